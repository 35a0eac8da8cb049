"""A recording on disk: a line of JSON for each reply, only ever appended to."""

import hashlib
import json
import threading
import warnings
from collections import Counter, defaultdict
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from .errors import RecordingError
from .events import Block
from .model import Question

VERSION = 1
_LINE_START = '{"version":'


class Take(BaseModel, extra="forbid"):
    """What a model did the nth time that it was sent one request."""

    version: int = VERSION
    key: str
    n: int
    agent: str
    model: str
    context_tokens: int | None = None
    reasoning: list[dict[str, Any]] = []  # Only if signed: the provider wants that back.
    reply: list[Block] = []
    stop: str | None = None
    input_tokens: int = 0
    output_tokens: int = 0
    usd: float | None = None
    estimated: bool = False
    cut: bool = False
    invalid: str | None = None  # Why the reply was not an instance of the schema.
    failure: str | None = None  # Never a provider's own message, which can name an account.


def request_key(question: Question) -> str:
    """A digest of who asked what. Stored recordings depend on it: changing it is a new version."""
    request, ids = question.request, dict[str, int]()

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
    direct = question.schema is not None
    parts = [question.asker, request.system, messages, tools, request.forced_tool, direct]
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=repr).encode()).hexdigest()


class Recording:
    """One reader's view of a file to which other processes may be appending."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path).expanduser().absolute()
        self.takes: dict[str, dict[int, Take]] = defaultdict(dict)
        self.latest: Take | None = None
        self._asked: Counter[str] = Counter()
        self._to_ask_again: dict[str, list[int]] = defaultdict(list)
        self._bytes_read = self._lines_read = 0
        self._ends_midline = False
        self._lock = threading.RLock()

    def count_asking(self, key: str) -> int:
        """How often this request has been asked before."""
        with self._lock:
            if self._to_ask_again[key]:
                return self._to_ask_again[key].pop()
            self._asked[key] += 1
            return self._asked[key] - 1

    def forget_asking(self, key: str, n: int) -> None:
        """So that a retry takes the place of the attempt that failed."""
        with self._lock:
            self._to_ask_again[key].append(n)

    def read(self) -> None:
        """Take in what has been appended since the last time."""
        with self._lock:
            try:
                with self.path.open("rb") as file:
                    file.seek(self._bytes_read)
                    *lines, unfinished = file.read().split(b"\n")
            except OSError as error:
                cause = f"Cannot read the recording {self.path}: {error.strerror}."
                raise RecordingError(cause) from error
            for number, line in enumerate([*lines, unfinished], self._lines_read + 1):
                if take := self._parse(line, number):
                    self._add(take)
            self._bytes_read += sum(len(line) + 1 for line in lines)
            self._lines_read += len(lines)
            self._ends_midline = bool(unfinished)

    def check(self, model: str) -> None:
        """Before anything is spent: this file can be written to, and holds no other model."""
        self.append(None)
        if self.latest and self.latest.model != model:
            raise RecordingError(
                f"{self.path} is a recording of {self.latest.model}. "
                f"Record {model} to another file."
            )

    def append(self, take: Take | None) -> None:
        try:
            with self._lock, self.path.open("ab", buffering=0) as file:
                self.read()
                if take:
                    fields = take.model_dump(exclude_defaults=True)
                    line = json.dumps({"version": VERSION, **fields})
                    # One write, which the system does not interleave with another process's.
                    file.write(f"{chr(10) * self._ends_midline}{line}\n".encode())
                    self.read()
        except OSError as error:
            raise RecordingError(f"Cannot record to {self.path}: {error.strerror}.") from error

    def _add(self, take: Take) -> None:
        """The first whole answer stands, because later requests quote it."""
        earlier = self.takes[take.key].get(take.n)
        if earlier is None or earlier.failure or (earlier.cut and not take.failure):
            self.takes[take.key][take.n] = take
        if not take.failure:
            self.latest = take

    def _parse(self, line: bytes, number: int) -> Take | None:
        if not (text := line.decode("utf-8-sig", errors="replace").strip()):
            return None
        try:
            fields = json.loads(text)
            if fields["version"] > VERSION:
                raise RecordingError(
                    f"{self.path} is a version {fields['version']} recording, and this kit reads "
                    f"up to version {VERSION}. Update it."
                )
            return Take.model_validate(fields)
        except json.JSONDecodeError as error:
            if _is_half_written(text, error):
                skipped = f"Line {number} of {self.path} is unfinished, and was skipped."
                warnings.warn(skipped, stacklevel=1)
                return None
            cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{first['loc'][0]}: {first['msg']}"
        except LookupError, TypeError:
            cause = "It has no version"
        raise RecordingError(
            f"Line {number} of {self.path} is not part of a recording, which is UTF-8 text with "
            f"one JSON object a line. {cause}. Mend it or choose another file; this one has not "
            "been changed."
        )


def _is_half_written(text: str, error: json.JSONDecodeError) -> bool:
    """Whether the line is the start of a good one, as a writer that was killed leaves it."""
    rest = text[error.pos :]
    ran_out = error.msg.startswith("Unterminated") or (len(rest) < 6 and "}" not in rest)
    starts_right = _LINE_START.startswith(text[: len(_LINE_START)])
    return starts_right and ran_out and error.msg != "Extra data"
