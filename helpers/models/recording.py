"""The recording file: a line of JSON for each reply, only ever appended to."""

import hashlib
import json
import threading
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from filelock import FileLock
from pydantic import BaseModel, ValidationError
from strands.types.event_loop import StopReason

from helpers.models.events import Block
from helpers.models.exchange import Exchange, ModelError

VERSION = 1
_LINE_START = '{"version":'


class Take(BaseModel):
    """What a model did the nth time that one cell sent it a request."""

    version: int = VERSION
    key: str
    n: int
    agent: str
    model: str
    context_tokens: int | None = None
    reply: list[Block] = []
    stop: StopReason | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    estimated: bool = False
    cut: bool = False
    invalid: str | None = None  # Why the reply was not an instance of the schema.
    failure: str | None = None  # The course's own message; a provider's can name an account.


def request_key(exchange: Exchange) -> str:
    """A digest of who asked what. Stored recordings depend on it: changing it is a new version."""
    request, ids = exchange.request, dict[str, int]()

    def stable(block: Any) -> Any:
        for kind in ("toolUse", "toolResult"):
            if part := block.get(kind):  # Tool call ids are random, so number them.
                number = ids.setdefault(part["toolUseId"], len(ids))
                fields = ("name", "input", "content", "status")
                return {kind: [number, *(part.get(name) for name in fields)]}
        return block

    messages = [
        [message["role"], [stable(b) for b in message["content"] if "reasoningContent" not in b]]
        for message in request.messages
    ]
    tools = {
        tool["name"]: [tool["description"], tool["inputSchema"]]
        for tool in request.tools
        if request.forced_tool in (None, tool["name"])  # Only Bedrock is sent the others too.
    }
    direct = exchange.schema is not None
    parts = [exchange.agent, request.system, messages, tools, request.forced_tool, direct]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


class Recording:
    """One cell's view of a file to which other kernels may be appending."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.takes: dict[str, dict[int, Take]] = defaultdict(dict)
        self.latest: Take | None = None
        self._asked: Counter[str] = Counter()
        self._bytes_read = self._lines_read = 0
        self._ends_midline = False
        self._lock = threading.RLock()

    def times_asked_before(self, key: str) -> int:
        with self._lock:
            self._asked[key] += 1
            return self._asked[key] - 1

    def read(self) -> None:
        """Take in what has been appended since the last time."""
        with self._lock:
            try:
                with self.path.open("rb") as file:
                    file.seek(self._bytes_read)
                    *lines, unfinished = file.read().split(b"\n")
            except OSError as error:
                raise ModelError(
                    f"Cannot read the recording {self.path}: {error.strerror}. "
                    "A relative path starts in the lesson's folder."
                ) from error
            for number, line in enumerate([*lines, unfinished], self._lines_read + 1):
                if take := self._parse(line, number):
                    self._add(take)
            self._bytes_read += sum(len(line) + 1 for line in lines)
            self._lines_read += len(lines)
            self._ends_midline = bool(unfinished)

    def append(self, take: Take | None) -> None:
        """With None, only make sure that this is a recording and can be written to."""
        try:
            with self._lock, self.path.open("ab") as file:
                self.read()  # Before a lock file appears beside something else.
                with FileLock(f"{self.path}.lock", timeout=60):
                    self.read()
                    if take:
                        fields = take.model_dump(exclude_defaults=True)
                        line = json.dumps({"version": VERSION, **fields})
                        file.write(f"{chr(10) * self._ends_midline}{line}\n".encode())
                        file.flush()
                self.read()
        except OSError as error:
            raise ModelError(
                f"Cannot record to {self.path}: {error.strerror or error}. Correct COURSE_RECORD."
            ) from error

    def _add(self, take: Take) -> None:
        """The first answer stands, because later requests quote it. A failure gives way."""
        earlier = self.takes[take.key].get(take.n)
        if earlier is None or earlier.failure:
            self.takes[take.key][take.n] = take
        if not take.failure:
            self.latest = take

    def _parse(self, line: bytes, number: int) -> Take | None:
        text = line.decode("utf-8-sig", errors="replace").strip()
        try:
            fields = json.loads(text)
            if fields["version"] > VERSION:
                raise ModelError(
                    f"{self.path} is a version {fields['version']} recording, and this course "
                    f"reads up to version {VERSION}. Update the course."
                )
            return Take.model_validate(fields)
        except json.JSONDecodeError as error:
            if _LINE_START.startswith(text[: len(_LINE_START)]) and error.msg != "Extra data":
                return None  # A blank line, or one whose writer was interrupted.
        except (ValidationError, LookupError, TypeError):
            pass
        raise ModelError(
            f"Line {number} of {self.path} is not part of a recording, which is UTF-8 text with "
            "one JSON object a line. Choose another file; this one has not been changed."
        )
