"""Checks for lesson 09."""

from collections.abc import Callable
from itertools import pairwise
from math import isclose

from strands import Agent

from helpers.checks import exercise, expect
from helpers.horcrux import HARRY, NAIVE, Match
from helpers.horcrux.bill import Charge, usd
from helpers.horcrux.conversation import ThroughAgent
from helpers.horcrux.prompts import system_prompt
from helpers.kit import Meter
from helpers.models import stand_in


@exercise
def forecast(total_input: Callable[[int, int, int, int], int]) -> None:
    for turns, system, message, reply in ((1, 400, 20, 100), (2, 400, 20, 100), (50, 300, 35, 170)):
        sent = sum(system + message + earlier * (message + reply) for earlier in range(turns))
        answer = total_input(turns, system, message, reply)
        expect(
            answer == sent,
            f"with {turns=}, {system=}, {message=} and {reply=}, the calls are sent {sent:,} "
            f"tokens in all, and you return {answer}. Count the earlier messages and replies.",
        )


@exercise
def bounded(trim: Callable[[Agent], None]) -> None:
    harry = ThroughAgent(HARRY, system_prompt(HARRY), stand_in()).agent
    with Meter() as meter:
        for turn in range(1, 41):
            harry(f"Turn {turn}. Harry searched Azkaban: no trace.")
            trim(harry)
    expect(
        all(call.request.messages[0]["role"] == "user" for call in meter.calls),
        "a conversation began with a reply, which Bedrock refuses. Drop whole turns.",
    )
    last = [message["role"] for message in meter.calls[-1].request.messages]
    expect(
        all(role != following for role, following in pairwise(last)),
        "you dropped half of a turn. Keep each message together with its reply.",
    )
    most = max(call.input_tokens for call in meter.calls)
    expect(most <= 2500, f"in a game of 40 turns, one call was sent {most:,} tokens.")
    expect(
        "Turn 35." in str(meter.calls[-1].request),
        "on turn 40 he was no longer sent turn 35. A turn is two messages.",
    )


@exercise
def waste(wasted_share: Callable[[list[Charge]], float]) -> None:
    for seed in (4, 5):
        charges = Match(NAIVE, seed).play().charges
        share = usd([charge for charge in charges if charge.rejected]) / usd(charges)
        answer = wasted_share(charges)
        expect(
            isclose(answer, share, abs_tol=1e-4),
            f"on seed {seed} rejected replies took {share:.4f} of the dollars, and you return "
            f"{answer:.4f}. Late calls cost more than early ones, and output more than input.",
        )
