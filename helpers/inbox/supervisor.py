"""The supervisor that lesson 07 builds."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic import BaseModel, Field
from strands import Agent, ToolContext, tool
from strands.hooks import AfterToolCallEvent, AfterToolsEvent
from strands.tools.executors import SequentialToolExecutor
from strands.types.tools import AgentTool

from helpers.inbox.team import model

SUPERVISE = """You supervise a help desk. Reword the request as a clear task, keeping its details,
and give it to the one specialist who fits best. If an answer falls short, try another specialist
or a clearer task. Return a good answer as it is. If no specialist fits, call none and say so."""

REVIEW = """You review a help desk's answers. Pass an answer only if it deals with what the
request asks for. Fail one that is off the subject, vague, or a refusal."""


def new_supervisor(tools: Sequence[AgentTool]) -> Agent:
    return Agent(
        name="supervisor",
        system_prompt=SUPERVISE,
        tools=list(tools),
        tool_executor=SequentialToolExecutor(),
        model=model,
        callback_handler=None,
    )


class Review(BaseModel):
    """Your verdict on the answer."""

    reason: str = Field(description="One sentence on what the answer does or lacks.")
    passed: bool
    score: int = Field(ge=0, le=10, description="10 is a complete answer.")


def review(task: str, answer: str) -> Review:
    reviewer = Agent(name="reviewer", system_prompt=REVIEW, model=model, callback_handler=None)
    verdict = reviewer(
        f"<request>{task}</request>\n<answer>{answer}</answer>",
        structured_output_model=Review,
        limits={"structured_output_attempts": 1, "turns": 2},
    ).structured_output
    if isinstance(verdict, Review):
        return verdict
    return Review(reason="The reviewer gave no verdict.", passed=False, score=0)


@dataclass
class Attempt:
    specialist: str
    answer: str
    review: Review
    confidence: float | None = None

    def __str__(self) -> str:
        verdict = "pass" if self.review.passed else "fail"
        return f"Tried {self.specialist} ({verdict}): {self.review.reason}"


def end_turn(event: AfterToolsEvent) -> None:
    event.end_turn = True


def try_once(
    task: str, tools: Sequence[AgentTool], earlier: Sequence[Attempt] = ()
) -> Attempt | None:
    calls: list[AfterToolCallEvent] = []
    supervisor = new_supervisor(tools)
    supervisor.add_hook(lambda event: calls.append(event), AfterToolCallEvent)
    supervisor.add_hook(end_turn, AfterToolsEvent)
    supervisor("\n".join([f"<request>{task}</request>", *map(str, earlier)]))
    if not calls:
        return None
    asked, result = calls[0].tool_use, calls[0].result
    answer = "".join(block.get("text", "") for block in result["content"]).strip()
    if result["status"] == "error":
        return Attempt(asked["name"], "", Review(reason=answer, passed=False, score=0))
    confidence = float(asked["input"]["confidence"]) if "confidence" in asked["input"] else None
    return Attempt(asked["name"], answer, review(task, answer), confidence)


@dataclass
class Outcome:
    attempts: list[Attempt]

    @property
    def accepted(self) -> Attempt | None:
        passed = [attempt for attempt in self.attempts if attempt.review.passed]
        return max(passed, key=lambda attempt: attempt.review.score, default=None)

    @property
    def answer(self) -> str | None:
        return self.accepted.answer if self.accepted else None

    def __str__(self) -> str:
        if not self.attempts:
            return "No answer: the supervisor chose no specialist."
        best = self.accepted
        end = f"From {best.specialist}: {best.answer}" if best else "No answer: none passed."
        return "\n".join([*map(str, self.attempts), end])


def supervise(task: str, tools: Sequence[AgentTool], max_attempts: int = 3) -> Outcome:
    outcome = Outcome([])
    while not outcome.accepted and len(outcome.attempts) < max_attempts:
        attempt = try_once(task, tools, outcome.attempts)
        if attempt is None:
            break
        outcome.attempts.append(attempt)
    return outcome


def with_confidence(specialist: Agent) -> AgentTool:
    @tool(name=specialist.name, description=specialist.description, context=True)
    def consult(task: str, confidence: float, tool_context: ToolContext) -> str:
        """Consult a specialist.

        Args:
            task: What the specialist should do.
            confidence: From 0 to 1, how sure you are that this is the right specialist.
        """
        specialist.messages.clear()
        return str(specialist(task, invocation_context=tool_context.invocation_context))

    return consult


def supervise_twice_if_unsure(task: str, tools: Sequence[AgentTool], threshold: float) -> Outcome:
    outcome = supervise(task, tools)
    first = outcome.accepted
    if first and (first.confidence or 0) < threshold:
        tried = {attempt.specialist for attempt in outcome.attempts}
        others = [other for other in tools if other.tool_name not in tried]
        if others and (second := try_once(task, others)):
            outcome.attempts.append(second)
    return outcome
