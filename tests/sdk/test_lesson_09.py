"""What lesson 09 says of the SDK."""

import pytest
from strands import Agent
from strands.context_manager import Offload

from helpers.kit import Meter, scripted


@pytest.mark.parametrize(("options", "sent"), [({}, 41), ({"context_manager": False}, 59)])
def test_an_agent_resends_its_last_40_messages_or_all_of_them(options, sent):
    agent = Agent(model=scripted("Yes."), callback_handler=None, **options)
    with Meter() as meter:
        for _ in range(30):
            agent("Again?")
    assert len(meter.calls[-1].request.messages) == sent


def test_a_drop_strategy_keeps_the_first_exchange_and_the_latest_messages():
    window = {"strategies": [Offload.drop("*").when(preserve_recent=5)], "archive": False}
    agent = Agent(model=scripted("Yes."), context_manager=window, callback_handler=None)
    with Meter() as meter:
        for turn in range(10):
            agent(f"Turn {turn}")
    sent = meter.calls[-1].request
    assert [m["content"][0]["text"] for m in sent.messages[::2]] == [
        f"Turn {n}" for n in (0, 7, 8, 9)
    ]
    assert not sent.tools
