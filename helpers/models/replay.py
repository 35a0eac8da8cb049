"""Record a real model's replies, and give them back with no model."""

import asyncio
import threading
from pathlib import Path
from typing import Any

from strands.types.event_loop import Usage

from helpers.models.events import stop_reason, stream_blocks, to_blocks
from helpers.models.exchange import Exchange, ModelError
from helpers.models.live import Live
from helpers.models.recording import Recording, Take, request_key

_recordings: dict[Path, Recording] = {}
_lock = threading.Lock()


def recording_at(file: str) -> Recording:
    path = Path(file).expanduser().absolute()
    with _lock:
        return _recordings.setdefault(path, Recording(path))


def rewind() -> None:
    """Count repeated requests from the start again, so that cells can be run in any order."""
    _recordings.clear()


class Replay:
    def __init__(self, file: str, delay: float = 0.0) -> None:
        self._recording, self._delay = recording_at(file), delay

    def get_config(self) -> dict[str, Any]:
        """The recorded model's, so that code which fits prompts to the context does the same."""
        self._recording.read()
        latest = self._recording.latest
        if latest is None:
            return {}
        model_id = latest.model.partition(":")[-1]
        return {"model_id": model_id, "context_window_limit": latest.context_tokens}

    def update_config(self, **model_config: Any) -> None:
        """The replies are already written."""

    async def answer(self, exchange: Exchange) -> None:
        exchange.refused = True
        key = request_key(exchange)
        self._recording.read()
        takes = self._recording.takes.get(key)
        if not takes:
            raise ModelError(
                f"The recording {self._recording.path.name} does not have this request. A replay "
                "answers only what was recorded, so a changed prompt, tool, agent name or input "
                'needs use_model("stand-in") or a real model.',
                f"({exchange.agent} asked: {exchange.request.prompt[:80]!r})",
            )
        n = self._recording.times_asked_before(key)
        await asyncio.sleep(self._delay)
        _play(takes.get(n) or takes[sorted(takes)[n % len(takes)]], exchange)


class Recorder:
    """Asks the real model only what the file does not answer yet.

    Two lessons may send the same request. If each got a reply of its own, a replay could not know
    which to give, and the requests that quote the other would be missing.
    """

    def __init__(self, live: Live, file: str) -> None:
        self._live, self._recording = live, recording_at(file)
        self.provider = live.provider

    def get_config(self) -> dict[str, Any]:
        return self._live.get_config()

    def update_config(self, **model_config: Any) -> None:
        self._live.update_config(**model_config)

    async def answer(self, exchange: Exchange) -> None:
        exchange.refused = True
        self.check()
        key = request_key(exchange)
        n = self._recording.times_asked_before(key)
        known = self._recording.takes[key].get(n)
        if known and not known.failure:
            return _play(known, exchange)
        try:
            await self._live.answer(exchange)
        except ModelError as error:
            if not exchange.refused:
                self._recording.append(self._take(key, n, exchange, failure=error.advice))
            raise
        except ValueError as error:
            self._recording.append(self._take(key, n, exchange, invalid=str(error)))
            raise
        mine = self._take(key, n, exchange)
        self._recording.append(mine)
        first = self._recording.takes[key][n]
        if first != mine:  # Another kernel asked the same at the same time, and wrote first.
            _reply_with(first, exchange)

    def check(self) -> None:
        """Before anything is spent."""
        self._recording.append(None)
        latest = self._recording.latest
        if latest and latest.model != self._live.choice:
            raise ModelError(
                f"{self._recording.path} is a recording of {latest.model}. "
                f"To record {self._live.choice}, set COURSE_RECORD to another file."
            )

    def _take(self, key: str, n: int, exchange: Exchange, **outcome: Any) -> Take:
        return Take(
            key=key,
            n=n,
            agent=exchange.agent,
            model=exchange.model,
            context_tokens=self.get_config().get("context_window_limit"),
            reply=[exchange.reply.text] if exchange.output else to_blocks(exchange.events),
            stop=stop_reason(exchange.events),
            input_tokens=exchange.usage["totalTokens"] - exchange.usage["outputTokens"],
            output_tokens=exchange.usage["outputTokens"],
            usd=exchange.usd,
            estimated=exchange.estimated,
            cut=exchange.cut,
            **outcome,
        )


def _play(take: Take, exchange: Exchange) -> None:
    sent, written = take.input_tokens, take.output_tokens
    exchange.usage = Usage(inputTokens=sent, outputTokens=written, totalTokens=sent + written)
    exchange.model, exchange.usd = take.model, take.usd
    exchange.estimated, exchange.cut = take.estimated, take.cut
    exchange.replayed, exchange.refused = True, False
    _reply_with(take, exchange)


def _reply_with(take: Take, exchange: Exchange) -> None:
    exchange.events = list(stream_blocks(take.reply, exchange.usage, take.stop))
    exchange.output = None
    if take.failure:
        raise ModelError(f"This call failed when it was recorded. {take.failure}")
    if take.invalid:
        raise ValueError(take.invalid)
    if exchange.schema:
        text = exchange.reply.text
        exchange.output = exchange.schema.model_validate_json(text, by_name=True)
