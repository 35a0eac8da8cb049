"""What lesson 12 says of the SDK."""

from pydantic import BaseModel
from strands import Agent
from strands.multiagent import GraphBuilder, Status

from helpers.kit import Meter, scripted


class Ids(BaseModel):
    ids: list[str]


def chain(**options):
    builder = GraphBuilder()
    for name in ("first", "second"):
        agent = Agent(name=name, model=scripted("Words."), callback_handler=None, **options)
        builder.add_node(agent, name)
    builder.add_edge("first", "second")
    return builder.build()


def test_a_graph_sends_its_task_to_every_node():
    with Meter() as meter:
        chain()("The task")
    assert ["The task" in call.request.prompt for call in meter.calls] == [True, True]


def test_an_agent_that_uses_up_its_attempts_fails_the_graph_without_raising():
    result = chain(structured_output_model=Ids)("Go", limits={"structured_output_attempts": 2})
    assert result.status is Status.FAILED
    assert "second" not in result.results
