"""Models that compute their replies, so that the real SDK runs with no account."""

import asyncio
import json
from collections.abc import Sequence
from functools import partial
from typing import Any

from .billing import Tariff, billed, dollars, list_price
from .events import blocks_of, to_events
from .model import Events, KitModel, Question
from .request import Answer, Reply, Request, Rule, ToolCall, count_tokens, estimate_usage

STAND_IN = "stand-in"
CONTEXT_TOKENS = 200_000
USUAL_REPLY_TOKENS = 4096  # What a cap sets aside for a reply that a function will write.


class RuleModel(KitModel):
    """Answers each request with `rule`, after `delay` seconds. It is billed as Claude Sonnet."""

    def __init__(self, rule: Rule, delay: float = 0.0, longest: int = USUAL_REPLY_TOKENS) -> None:
        self.rule, self.delay = rule, delay
        self.config: dict[str, Any] = {"model_id": STAND_IN, "context_window_limit": CONTEXT_TOKENS}
        self.billed_as = lambda: STAND_IN
        usd = partial(dollars, price=list_price())
        basis = "estimated at Claude Sonnet prices, nothing spent"
        self._tariff = Tariff(
            STAND_IN, basis, usd, usd, reply_limit=lambda: longest, simulated=True
        )

    def get_config(self) -> dict[str, Any]:
        return self.config

    def update_config(self, **model_config: Any) -> None:
        self.config.update(model_config)

    def answer(self, question: Question) -> Events:
        return billed(question, question.answered_by(self._events(question)), self._tariff)

    async def _events(self, question: Question) -> Events:
        if self.delay:
            await asyncio.sleep(self.delay)
        request = question.request  # Never the caller's state, which no real model sees either.
        reply = Reply.of(self.rule(request))
        if question.schema and reply.tool_calls:
            reply = Reply(json.dumps(reply.tool_calls[0].input, separators=(",", ":")))
        blocks = blocks_of(reply, request.replies_so_far)
        for event in to_events(blocks, estimate_usage(request, reply)):
            yield event


def scripted(*replies: Answer | Rule | Exception, delay: float = 0.0) -> RuleModel:
    """A model that gives these replies in turn. Each new conversation starts from the first.

    A reply is text, a `ToolCall`, a `Reply` with both, an exception to raise, or a function from
    the `Request` to a reply.
    """
    lengths = [count_tokens(str(reply)) for reply in replies if isinstance(reply, Answer)]
    return RuleModel(_follow(replies), delay, max([USUAL_REPLY_TOKENS, *lengths]))


def _follow(script: Sequence[Answer | Rule | Exception]) -> Rule:
    """A rule that gives the script's nth line to a conversation that holds n replies.

    It keeps no position of its own, so a conversation that has used the script up starts again.
    """
    if not script:
        raise ValueError("scripted() needs at least one reply.")
    never_ends_turn = all(
        isinstance(line, ToolCall) or getattr(line, "tool_calls", None) for line in script
    )

    def rule(request: Request) -> Answer:
        if never_ends_turn and len(request.tool_results) >= len(script):
            return "[stand-in] The script has no more replies."
        line = script[request.replies_so_far % len(script)]
        if isinstance(line, Exception):
            raise line
        return line(request) if callable(line) else line

    return rule
