"""Read an inbox from a CSV file, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from helpers.errors import CourseError
from helpers.inbox.desk import TEAM
from helpers.paths import DATA

# A model wrote and labelled both. The second was written before any prompt was tuned on the first.
TUNING, HELD_OUT = DATA / "inbox.csv", DATA / "inbox_held_out.csv"
NOBODY = "nobody"
MAX_MEGABYTES = 20
MAX_TITLE_LINES = 50
DELIMITERS = ",;\t|"
_NO_DELIMITER = "\x1f"
_PLAIN = str.maketrans("‘’“”\N{NO-BREAK SPACE}", "''\"\" ")
_PLURALS = {"tasks": "task", "labels": "label"}


@dataclass(frozen=True)
class Task:
    """`labels` names those who may rightly take the task. It is empty if nobody has said."""

    text: str
    labels: tuple[str, ...] = ()


def read_inbox(
    path: str | Path,
    specialists: Collection[str] = tuple(TEAM),
    encoding: str = "utf-8-sig",
) -> list[Task]:
    """Read a CSV file that has a `task` column and, if you like, a `label` column.

    A label is one of the `specialists`, or `nobody`, or several of these joined by `or`.
    """
    path = Path(path).expanduser()
    lines = _read_lines(path, encoding)
    known = {NOBODY, *map(_keyword, specialists)}
    tasks = []
    for where, row in _rows(path.name, lines):
        labels = tuple(filter(None, re.split(r"\s+or\s+", _keyword(row.get("label", "")))))
        if not row.get("task"):
            raise CourseError(f"{where} has no task. Fill it in or delete the row.")
        if unknown := set(labels) - known:
            raise CourseError(
                f"{where} has the label {min(unknown)!r}. Use {', '.join(sorted(known))}, "
                "or several joined by 'or', or add that specialist to the team."
            )
        tasks.append(Task(row["task"], labels))
    if not tasks:
        raise CourseError(f"{path.name} has headings but no tasks.")
    return tasks


def _read_lines(path: Path, encoding: str) -> list[str]:
    try:
        if path.stat().st_size > MAX_MEGABYTES * 1_000_000:
            raise CourseError(f"{path.name} is over the limit of {MAX_MEGABYTES} MB. Split it.")
        text = path.read_text(encoding=encoding)
    except OSError as error:
        raise CourseError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeError as error:
        raise CourseError(
            f"{path.name} is not text in the encoding {encoding}. Save it as 'CSV UTF-8', or name "
            "its encoding: encoding='cp1252' for Excel's plain CSV in western Europe and the "
            "Americas, encoding='utf-16' for its Unicode Text."
        ) from error
    # A table copied from a chat comes inside a Markdown fence.
    return list(io.StringIO(text.rstrip().removesuffix("\n```")))


def _rows(name: str, lines: list[str]) -> Iterator[tuple[str, dict[str, str]]]:
    """Each row under the headings that is not blank, and where to find it."""
    start, delimiter, headings = _find_headings(name, lines)
    reader = csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True, strict=True)
    where = f"{name}, line {start + 1}"
    try:
        for row in reader:
            cells = [_as_typed(cell) for cell in row]
            if any(cells[len(headings) :]):
                raise CourseError(
                    f"{where} has more cells than there are headings. "
                    f"Put double quotes round text that holds {delimiter!r}."
                )
            if any(cells) and list(map(_heading, cells)) != headings:
                yield where, dict(zip(headings, cells, strict=False))
            where = f"{name}, line {start + reader.line_num + 1}"
    except csv.Error as error:
        raise CourseError(
            f"{where} has a stray or unclosed double quote, or too long a cell ({error})."
        ) from error


def _find_headings(name: str, lines: list[str]) -> tuple[int, str, list[str]]:
    """The line with a `task` cell, and the delimiter that shows it. Titles may come first.

    A title can be just "Tasks", so the line with the most cells wins. A line that follows one as
    full as itself is data, such as a tracker's row of the type "Task".
    """
    top = lines[:MAX_TITLE_LINES]
    found = []
    for delimiter in (_NO_DELIMITER, *DELIMITERS):
        widest = 0
        for number, line in enumerate(top):
            reader = csv.reader([line[:10_000]], delimiter=delimiter, skipinitialspace=True)
            cells = list(map(_heading, next(reader, [])))
            filled = sum(map(bool, cells))
            if "task" in cells and (filled > widest or widest <= 2):
                found.append((filled, number, delimiter, cells))
            widest = max(widest, filled)
    if not found:
        raise CourseError(
            f"{name} has no column headed 'task' in its first {MAX_TITLE_LINES} lines. "
            "Put that word above the tasks."
        )
    _, number, delimiter, headings = max(found, key=lambda line: (line[0], -line[1]))
    if headings.count("task") > 1 or headings.count("label") > 1:
        raise CourseError(f"{name}, line {number + 1} has the same heading twice. Rename one.")
    return number, delimiter, headings


def _as_typed(cell: str) -> str:
    """Undo autocorrect and split accents, so that tasks that look the same are the same."""
    return unicodedata.normalize("NFC", cell).translate(_PLAIN).strip()


def _heading(cell: str) -> str:
    name = _keyword(cell)
    return _PLURALS.get(name, name)


def _keyword(cell: str) -> str:
    return unicodedata.normalize("NFKC", cell).lower().strip().rstrip(".:")
