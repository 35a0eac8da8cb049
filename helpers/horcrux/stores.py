"""Where saved games and metrics go: a local folder, or AWS when you hand over a boto3 client."""

import json
import re
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from math import isnan
from pathlib import Path
from typing import Any

from botocore.exceptions import BotoCoreError, ClientError

from helpers.errors import CourseError
from helpers.horcrux.match import GameOutcome

_TAKEN = "{!r} is already saved. Choose another name, or pass overwrite=True."


class NameTaken(CourseError):
    """A saved game has this name."""


@dataclass(frozen=True)
class Folder:
    """Games as NAME.json, and metrics as lines of metrics.jsonl."""

    path: Path | str = "horcrux_games"

    def put(self, name: str, text: str, overwrite: bool) -> None:
        file = self._file(name)
        with _explained(f"write {file}"):
            file.parent.mkdir(parents=True, exist_ok=True)
            # Written aside and then moved, so that an interrupt cannot spoil the earlier save.
            with tempfile.TemporaryDirectory(dir=file.parent) as aside:
                draft = Path(aside, file.name)
                draft.write_text(text, encoding="utf-8")
                try:
                    file.touch(exist_ok=overwrite)  # Of two saves at once, only one can create it.
                except FileExistsError:
                    raise NameTaken(_TAKEN.format(name)) from None
                draft.replace(file)

    def get(self, name: str) -> bytes:
        with _explained(f"read the saved game {name!r}"):
            return self._file(name).read_bytes()

    def emit(self, rung: str, metrics: Mapping[str, Any]) -> None:
        file = Path(self.path, "metrics.jsonl")
        with _explained(f"write {file}"):
            file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("a+b") as lines:
                lines.seek(max(lines.tell() - 1, 0))
                start = "" if lines.read(1) in b"\n" else "\n"  # An editor may drop the last one.
                lines.write(
                    f"{start}{json.dumps({'version': 2, 'rung': rung, **metrics})}\n".encode()
                )

    def _file(self, name: str) -> Path:
        if not re.fullmatch(r"\w[\w -]*", name):
            raise CourseError(f"Name a game with letters, digits, spaces and dashes, not {name!r}.")
        return Path(self.path, f"{name}.json")


@dataclass(frozen=True)
class DynamoDB:
    """A table that you have made, whose partition key is the string `name`."""

    client: Any
    table: str

    def put(self, name: str, text: str, overwrite: bool) -> None:
        item = {"name": {"S": name}, "game": {"S": text}}
        only_if_new = {
            "ConditionExpression": "attribute_not_exists(#name)",
            "ExpressionAttributeNames": {"#name": "name"},
        }
        with _explained(f"write to the DynamoDB table {self.table!r}"):
            try:
                self.client.put_item(
                    TableName=self.table, Item=item, **({} if overwrite else only_if_new)
                )
            except self.client.exceptions.ConditionalCheckFailedException:
                raise NameTaken(_TAKEN.format(name)) from None

    def get(self, name: str) -> bytes:
        with _explained(f"read from the DynamoDB table {self.table!r}"):
            key = {"name": {"S": name}}
            found = self.client.get_item(TableName=self.table, Key=key, ConsistentRead=True)
        if not (text := found.get("Item", {}).get("game", {}).get("S")):
            raise CourseError(f"The table {self.table!r} has no saved game {name!r}.")
        return str(text).encode()


@dataclass(frozen=True)
class CloudWatch:
    client: Any
    namespace: str = "HorcruxHunt"

    def emit(self, rung: str, metrics: Mapping[str, Any]) -> None:
        dimensions = [{"Name": "rung", "Value": rung}]
        data = [
            {"MetricName": name, "Value": value, "Dimensions": dimensions}
            for name, value in metrics.items()
            if isinstance(value, int | float)
        ]
        with _explained("send metrics to CloudWatch"):
            self.client.put_metric_data(Namespace=self.namespace, MetricData=data)


Store = Folder | DynamoDB


def report(outcome: GameOutcome, rung: str, sink: Folder | CloudWatch | None = None) -> None:
    """Record one game's figures under the label `rung`."""
    metrics = {
        "won": int(outcome.won),
        "turns": outcome.turns,
        "calls": len(outcome.charges),
        "rejected": sum(charge.rejected for charge in outcome.charges),
        "usd": None if isnan(outcome.usd) else round(outcome.usd, 6),
        "basis": sorted({charge.basis for charge in outcome.charges}),
    }
    (sink or Folder()).emit(rung, metrics)


@contextmanager
def _explained(doing: str) -> Iterator[None]:
    try:
        yield
    except (OSError, BotoCoreError, ClientError) as error:
        raise CourseError(f"Could not {doing}: {error}") from error
