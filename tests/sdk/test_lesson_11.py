"""What lesson 11 says of the SDK."""

from strands import Agent
from strands.models import BedrockModel, CacheConfig

from helpers.horcrux import list_usd
from helpers.horcrux.prompts import choice_of
from helpers.kit import Meter, ToolCall, scripted


def test_one_argument_puts_a_cache_point_after_the_conversation():
    model = BedrockModel(cache_config=CacheConfig(strategy="auto"), region_name="us-east-1")
    request = model.format_request([{"role": "user", "content": [{"text": "Turn 1."}]}])
    assert "cachePoint" in request["messages"][-1]["content"][-1]


def test_sonnets_list_prices():
    a_million_of_each = [[10**6 * (kind == n) for kind in range(4)] for n in range(4)]
    assert [list_usd(*tokens) for tokens in a_million_of_each] == [3, 15, 0.3, 3.75]


def test_an_agent_first_offers_a_schema_as_a_tool_that_need_not_be_called():
    agent = Agent(model=scripted(ToolCall("Choice", {"move": "wait"})), callback_handler=None)
    with Meter() as meter:
        agent("Move.", structured_output_model=choice_of(["wait", "corrupt"]))
    assert meter.calls[0].request.tool("Choice")
    assert meter.calls[0].request.forced_tool is None
