import asyncio

from pydantic import BaseModel
from strands import Agent, tool

from helpers.kit import ToolCall
from helpers.models import course_model
from helpers.models.switch import KERNEL


class Verdict(BaseModel):
    """Whether it breaks."""

    breaking: bool


@tool
def ping() -> str:
    """Answer."""
    return "pong"


def agent(name="asker", **options):
    return Agent(name=name, model=course_model(), callback_handler=None, **options)


def dollar_cap():
    return KERNEL.caps()[0]


def token_cap():
    return KERNEL.caps()[1]


def ask(prompt="Hi."):
    """With no conversation manager, which would put its own words over an overflow's."""
    return str(agent(context_manager=False)(prompt)).strip()


def ping_first(request):
    return "Done." if request.tool_results else ToolCall("ping")


def constrained(prompt="Does it break?"):
    async def last():
        messages = [{"role": "user", "content": [{"text": prompt}]}]
        return [event async for event in course_model().structured_output(Verdict, messages)][-1]

    return asyncio.run(last())["output"]
