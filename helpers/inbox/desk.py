"""The help desk that lesson 07 builds, for the lesson after it. Its cells hold the same code."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model
from strands import Agent
from strands.models import Model
from strands.types.content import Messages
from strands.types.exceptions import MaxTokensReachedException

Team = dict[str, str]

TEAM = {
    "coder": "Writes, debugs and fixes software: code, SQL, git, tests, builds, crashes, errors.",
    "writer": "Writes and edits text for people to read: emails, posts, adverts, speeches.",
    "researcher": "Looks up facts about the world: history, science, markets, laws, comparisons.",
    "planner": "Organises work and events: plans, schedules, checklists, agendas, priorities.",
}
FOR_NOBODY = "Errands, purchases, payments, accounts, the building, emergencies, spam and chat."

CHOOSE = """You sort a help desk's messages. The choices:
{menu}
Reply on one line, like this: {{"need": "a sandwich", "choice": "nobody", "confidence": <0-100>}}"""

REVIEW = """You review a help desk's answers. Pass an answer only if it gives what the message \
asks for. Fail one that is off the subject, wrong, or a refusal."""


def hire(name: str, description: str, model: Model) -> Agent:
    return Agent(
        name=name,
        description=description,
        system_prompt=f"You are the {name} on a help desk. {description} Use at most 50 words.",
        model=model,
        callback_handler=None,
    )


@dataclass
class Route:
    choice: str
    reason: str
    confidence: int | None = None


def ask_directly(model: Model, system: str, text: str, form: type[BaseModel]) -> Any:
    async def ask() -> Any:
        messages: Messages = [{"role": "user", "content": [{"text": text}]}]
        events = [event async for event in model.structured_output(form, messages, system)]
        return events[-1]["output"]

    with ThreadPoolExecutor(1) as thread:  # Jupyter's own thread already runs an event loop.
        return thread.submit(asyncio.run, ask()).result()


def route_by_choice(task: str, team: Team, model: Model) -> Route:
    choices = team | {"nobody": FOR_NOBODY}
    menu = "\n".join(f"{name}: {description}" for name, description in choices.items())
    names: Any = Literal[tuple(choices)]
    form = create_model("Choice", need=str, choice=names, confidence=int)
    try:
        reply = ask_directly(model, CHOOSE.format(menu=menu), f"Message: {task}", form)
    except ValueError:
        return Route("unreadable", "The reply was cut short, or did not fit the form.")
    return Route(reply.choice, reply.need, reply.confidence)


class Review(BaseModel):
    """Your verdict on the answer."""

    reason: str = Field(description="One short sentence.")
    passed: bool


def review(task: str, answer: str, model: Model) -> Review:
    reviewer = Agent(name="reviewer", system_prompt=REVIEW, model=model, callback_handler=None)
    with suppress(MaxTokensReachedException):
        verdict = reviewer(
            f"<message>{task}</message>\n<answer>{answer}</answer>",
            structured_output_model=Review,
            limits={"structured_output_attempts": 1, "turns": 2},
        ).structured_output
        if isinstance(verdict, Review):
            return verdict
    return Review(reason="The reviewer gave no verdict.", passed=False)


@dataclass
class Attempt:
    route: Route
    draft: str = ""
    review: Review | None = None  # None if no specialist was chosen.

    @property
    def answer(self) -> str | None:
        return self.draft if self.review and self.review.passed else None

    def __str__(self) -> str:
        chosen = f"Chose {self.route.choice}: {self.route.reason}"
        if not self.review:
            return chosen
        return f"{chosen}\n{'Passed' if self.review.passed else 'Failed'}: {self.review.reason}"


def try_once(task: str, earlier: list[Attempt], team: Team, model: Model) -> Attempt:
    brief = "\n".join([task, *map(str, earlier)])
    route = route_by_choice(brief, team, model)
    if route.choice not in team:
        return Attempt(route)
    try:
        draft = str(hire(route.choice, team[route.choice], model)(brief)).strip()
    except MaxTokensReachedException:
        return Attempt(route, "", Review(reason="The answer was cut short.", passed=False))
    return Attempt(route, draft, review(task, draft, model))


def supervise(task: str, team: Team, model: Model, max_attempts: int = 2) -> list[Attempt]:
    attempts: list[Attempt] = []
    while True:
        attempts.append(last := try_once(task, attempts, team, model))
        if not last.review or last.review.passed or len(attempts) >= max_attempts:
            return attempts
