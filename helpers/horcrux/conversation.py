"""One side's talk with its model: through a Strands `Agent`, or straight to the stand-in's rule."""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

from strands import Agent
from strands.models import Model
from strands.tools import convert_pydantic_to_tool_spec
from strands.types.content import Message, Messages
from strands.types.tools import ToolSpec

from helpers.horcrux.boundary import choice_of
from helpers.kit import Meter, Reply, Request, Rule
from helpers.kit.request import count_tokens, input_tokens


class Said(NamedTuple):
    text: str
    input_tokens: int
    output_tokens: int


class Conversation(ABC):
    def __init__(self, system: str) -> None:
        self.system = system
        self.messages: Messages = []
        self.history_tokens = 0

    def say(self, prompt: str, choices: Sequence[str] = ()) -> Said:
        """With `choices`, a schema holds the reply to one of them."""
        self.remember(prompt)
        try:
            said = self._choose(choices) if choices else self._talk(prompt)
        except BaseException:  # An interrupt or the spending cap: leave it fit to go on.
            self.messages.pop()
            self.history_tokens -= count_tokens(prompt)
            raise
        self.remember(said.text.strip() or "(no reply)")  # Bedrock refuses a blank message.
        return said

    def remember(self, text: str) -> None:
        message: Message = {
            "role": "assistant" if len(self.messages) % 2 else "user",
            "content": [{"text": text}],
        }
        self.messages.append(message)
        self.history_tokens += count_tokens(text)

    def forget(self) -> None:
        self.messages, self.history_tokens = [], 0

    @abstractmethod
    def _talk(self, prompt: str) -> Said: ...

    @abstractmethod
    def _choose(self, choices: Sequence[str]) -> Said: ...


class ThroughAgent(Conversation):
    """Tokens come from the meter, which sees every thread: play one such game at a time."""

    def __init__(self, name: str, system: str, model: Model) -> None:
        super().__init__(system)
        self.agent = Agent(
            name=name,
            model=model,
            system_prompt=system,
            context_manager=False,
            callback_handler=None,
        )

    def _talk(self, prompt: str) -> Said:
        self.agent.messages = self.messages[:-1]
        with Meter() as meter:
            result = self.agent(prompt, limits={"turns": 1})
        return _metered(str(result).strip(), meter)

    def _choose(self, choices: Sequence[str]) -> Said:
        async def choose() -> Any:
            events = self.agent.model.structured_output(
                choice_of(choices), self.messages, self.system
            )
            return [event async for event in events][-1]["output"]

        text = ""
        # In a thread, since Jupyter's own loop is running. ValueError is an invalid reply.
        with Meter() as meter, ThreadPoolExecutor(1) as thread, suppress(ValueError):
            text = f"MOVE: {thread.submit(asyncio.run, choose()).result().move}"
        return _metered(text, meter)


class Direct(Conversation):
    """The same requests with no agent loop, and with the history's tokens as a running total."""

    def __init__(self, system: str, rule: Rule) -> None:
        super().__init__(system)
        self._rule = rule

    def _talk(self, prompt: str) -> Said:
        text = Reply.of(self._rule(Request(self.system, self.messages))).text
        return Said(text, count_tokens(self.system) + self.history_tokens, count_tokens(text))

    def _choose(self, choices: Sequence[str]) -> Said:
        # Building a pydantic class takes longer than the rest of a turn, so fill in a template.
        tool: ToolSpec = json.loads(_tool_template().replace('["a", "b"]', json.dumps(choices)))
        reply = Reply.of(self._rule(Request(self.system, self.messages, (tool,), tool["name"])))
        chosen = reply.tool_calls[0].input
        sent = input_tokens(Request(self.system, [], (tool,))) + self.history_tokens
        written = count_tokens(json.dumps(chosen, separators=(",", ":")))
        return Said(f"MOVE: {chosen['move']}", sent, written)


@cache
def _tool_template() -> str:
    return json.dumps(convert_pydantic_to_tool_spec(choice_of(["a", "b"])))


def _metered(text: str, meter: Meter) -> Said:
    sent = sum(call.input_tokens for call in meter.calls)
    return Said(text, sent, meter.tokens - sent)
