"""What lesson 09 says of the SDK."""

import pytest
from strands import Agent

from helpers.kit import Meter, scripted


@pytest.mark.parametrize(("options", "sent"), [({}, 41), ({"context_manager": False}, 59)])
def test_an_agent_resends_its_last_40_messages_or_all_of_them(options, sent):
    agent = Agent(model=scripted("Yes."), callback_handler=None, **options)
    with Meter() as meter:
        for _ in range(30):
            agent("Again?")
    assert len(meter.calls[-1].request.messages) == sent
