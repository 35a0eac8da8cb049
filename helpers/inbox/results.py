"""Answer a whole inbox into a CSV file that keeps every row that was paid for."""

import codecs
import csv
import io
import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
from filelock import FileLock, Timeout
from strands.models import Model
from tqdm import tqdm

from helpers import kit
from helpers.errors import CourseError
from helpers.inbox.desk import Attempt, Team
from helpers.inbox.tasks import NOBODY, Task, read_inbox
from helpers.models import STAND_IN, chosen_model, course_model, is_live, stand_in

Desk = Callable[[str, Team, Model], Sequence[Attempt]]
Row = dict[str, str]

VERSION = "1"
# The version comes last, so a row that has one was written to its end.
COLUMNS = (
    *("task", "label", "choice", "reason", "answer", "verdict", "review"),
    *("attempts", "tokens", "usd", "error", "version"),
)
REHEARSED_ROWS = 10
MOST_FAILURES_IN_A_ROW = 5
# What a spreadsheet would take for a formula, a number, a truth value or a date.
_NOT_TEXT = re.compile(r"[\W\d]|(true|false)$|[a-z]{3,9}[ /-]\d[\d ,/-]*$", re.IGNORECASE)


def answer_inbox(
    path: str | Path, desk: Desk, team: Team, spend: bool = False, encoding: str = "utf-8-sig"
) -> pd.DataFrame | None:
    """Run `desk` on the tasks that have no result yet, on the chosen model. Return all results.

    They go to a file beside the inbox, one for each model. A real model runs only with `spend`.
    """
    path = Path(path).expanduser()
    tasks = read_inbox(path, team, encoding)
    model_name = re.sub(r"[^\w.]+", "-", chosen_model() if is_live() else STAND_IN)[-80:]
    file = ResultsFile(path.with_name(f"{path.stem}.results.{model_name}.csv"), tasks)
    try:
        with FileLock(file.path.with_name(f".{file.path.name}.lock"), timeout=0):
            left = file.left()
            if done := len(tasks) - len(left):
                print(f"Already in {file.path.name}: {done:,}. To redo them, rename that file.")
            if left:
                print(_estimate(left, desk, team))
                if is_live() and not spend:
                    print("Nothing was run. To run it, set spend=True.")
                    return None
                _answer_rows(left, desk, team, file)
            results = pd.DataFrame(file.read()[1]).drop(columns="version")
    except Timeout as error:
        raise CourseError(f"Another run is writing {file.path.name}. Wait for it.") from error
    except OSError as error:
        raise CourseError(
            f"Cannot write {file.path}: {error.strerror}. If a spreadsheet has it open, close "
            "that. The rows already in it are safe."
        ) from error
    print(f"Saved in {file.path.name}, beside the inbox.")
    if failed := len(file.left()):
        print(f"Failed: {failed:,}. The column `error` says why. Run again to retry only those.")
    return results


def _estimate(tasks: Sequence[Task], desk: Desk, team: Team) -> str:
    """By the dearest of a few rows, because the stand-in turns more away than a real model."""
    dearest = 0.0
    for task in tasks[:: -(-len(tasks) // REHEARSED_ROWS)]:
        with kit.Meter(apart=True) as meter:
            _row_for(task, desk, team, stand_in())
        dearest = max(dearest, meter.usd)
    return (
        f"To do: {len(tasks):,}, for about ${dearest * len(tasks):,.2f} (estimated on the "
        "stand-in, at Claude Sonnet prices; a real model may write more and try again)."
    )


def _answer_rows(tasks: Sequence[Task], desk: Desk, team: Team, file: ResultsFile) -> None:
    model, failures = course_model(), 0
    file.tidy()  # A file that cannot be written is found before anything is spent.
    try:
        for task in tqdm(tasks, unit="task", disable=not is_live() and len(tasks) < 50):
            file.append(row := _row_for(task, desk, team, model))
            failures = failures + 1 if row["error"] else 0
            if failures == MOST_FAILURES_IN_A_ROW:
                raise CourseError(
                    f"Stopped after {failures} failures in a row. {file.path.name} holds what was "
                    f"done, and the next run carries on from there. The last: {row['error']}"
                )
    finally:
        file.tidy()


def _row_for(task: Task, desk: Desk, team: Team, model: Model) -> Row:
    row = {"task": task.text, "label": " or ".join(task.labels), "error": ""}
    with kit.Meter() as meter:
        try:
            attempts = desk(task.text, team, model)
        except kit.Stopped:
            raise
        except Exception as error:  # A spent cap too, since it may be this row's own.
            attempts, row["error"] = [], str(error).partition("\n")[0] or type(error).__name__
    if attempts:
        route, review = attempts[-1].route, attempts[-1].review
        row |= {"choice": route.choice, "reason": route.reason, "answer": attempts[-1].answer or ""}
        if review:
            row |= {"verdict": "passed" if review.passed else "rejected", "review": review.reason}
        if route.choice not in (*team, NOBODY):
            row["error"] = route.reason
    usd = f"{meter.usd:.6f}" if all(call.usd is not None for call in meter.calls) else ""
    numbers = {"attempts": str(len(attempts)), "tokens": str(meter.tokens), "usd": usd}
    return {column: as_text(text) for column, text in row.items()} | numbers | {"version": VERSION}


def as_text(cell: str) -> str:
    """With a leading apostrophe if a spreadsheet would otherwise compute or convert it."""
    return f"'{cell}" if _NOT_TEXT.match(cell) else cell


def _is_unfinished(last: Row, text: str) -> bool:
    """A line that a person added in a spreadsheet has all its cells, and a line end."""
    return None in last.values() or not text.endswith(("\n", "\r"))


class ResultsFile:
    """Rows are added one by one, and the file is only ever replaced whole."""

    def __init__(self, path: Path, tasks: Sequence[Task]) -> None:
        self.path, self.tasks = path, tasks
        self.columns: Sequence[str] = COLUMNS

    def left(self) -> list[Task]:
        """The tasks with no result. Those that failed go last, so that they hold up no others."""
        rows = self.read()[1]
        done = Counter(row["task"] for row in rows if not row["error"])
        failed = {row["task"] for row in rows if row["error"]}
        left = []
        for task in self.tasks:
            done[as_text(task.text)] -= 1
            if done[as_text(task.text)] < 0:
                left.append(task)
        return sorted(left, key=lambda task: as_text(task.text) in failed)

    def read(self) -> tuple[Sequence[str], list[Row]]:
        """The headings and the rows, with any that a person has added."""
        if not self.path.exists():
            return COLUMNS, []
        content = self.path.read_bytes()
        usual_limit = csv.field_size_limit(len(content) + 1)
        try:
            # Unlike `bytes.decode`, this passes over half a character that a kill left at the end.
            text = codecs.getincrementaldecoder("utf-8-sig")().decode(content)
            reader = csv.DictReader(io.StringIO(text, newline=""))
            columns, rows = reader.fieldnames or (), list(reader)
        except (UnicodeError, csv.Error) as error:
            raise self._refusal("is no longer UTF-8 text") from error
        finally:
            csv.field_size_limit(usual_limit)
        if missing := [column for column in COLUMNS if column not in columns]:
            raise self._refusal(f"has no column {missing[0]!r} between commas")
        if len(set(columns)) < len(columns) or any(None in row for row in rows):
            raise self._refusal("has a column with no heading of its own")
        if rows and not rows[-1]["version"] and _is_unfinished(rows[-1], text):
            rows.pop()
        if unknown := {row["version"] for row in rows} - {VERSION, "", None}:
            raise CourseError(
                f"{self.path.name} is of version {min(unknown)}, and this course reads version "
                f"{VERSION}. Update the course, or rename the file."
            )
        return columns, rows

    def append(self, row: Row) -> None:
        with self.path.open("ab") as file:
            file.write(self._as_bytes([row]))

    def tidy(self) -> None:
        """Drop a row that a kill left unfinished, and failures that a later try has replaced."""
        self.columns, rows = self.read()
        left = Counter(as_text(task.text) for task in self.left())
        kept = []
        for row in reversed(rows):
            left[row["task"]] -= bool(row["error"])
            if not row["error"] or left[row["task"]] >= 0:
                kept.append(row)
        headings = dict(zip(self.columns, self.columns, strict=True))
        with TemporaryDirectory(dir=self.path.parent, prefix=".") as aside:
            draft = Path(aside, "results.csv")
            with draft.open("wb") as file:
                # Excel reads UTF-8 only after this mark.
                file.write(codecs.BOM_UTF8 + self._as_bytes([headings, *reversed(kept)]))
                file.flush()
                os.fsync(file.fileno())
            if self.path.exists():
                shutil.copymode(self.path, draft)
            draft.replace(self.path)

    def _as_bytes(self, rows: Iterable[Mapping[str, str]]) -> bytes:
        text = io.StringIO()
        csv.DictWriter(text, self.columns).writerows(rows)
        return text.getvalue().encode(errors="replace")

    def _refusal(self, fault: str) -> CourseError:
        return CourseError(
            f"{self.path.name} {fault}, so it was left as it is. Save it as 'CSV UTF-8' with "
            "commas and all its headings, or rename it to start afresh."
        )
