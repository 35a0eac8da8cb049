import asyncio

from pydantic import BaseModel
from strands import Agent, tool

from helpers.models import ToolCall, course_model


class Verdict(BaseModel):
    """Whether it breaks."""

    breaking: bool


@tool
def ping() -> str:
    """Answer."""
    return "pong"


def agent(name="asker", **options):
    return Agent(name=name, model=course_model(), callback_handler=None, **options)


def ask(prompt="Hi."):
    return str(agent()(prompt)).strip()


def ping_first(request):
    return "Done." if request.tool_results else ToolCall("ping")


def constrained(prompt="Does it break?"):
    async def last():
        messages = [{"role": "user", "content": [{"text": prompt}]}]
        return [event async for event in course_model().structured_output(Verdict, messages)][-1]

    return asyncio.run(last())["output"]
