"""A learner's own copy of the lessons."""

from pathlib import Path

from helpers.errors import CourseError
from helpers.paths import IS_CHECKOUT, NOTEBOOKS

FIRST_LESSON = "00_start_here.ipynb"
DEFAULT_FOLDER = "strands-patterns-lessons"
_LESSONS = "[0-9][0-9]_*.ipynb"


def course_files() -> list[Path]:
    """The lessons and their solutions, relative to the notebooks folder."""
    found = [*NOTEBOOKS.glob(_LESSONS), *NOTEBOOKS.glob("solutions/*.md")]
    return sorted(path.relative_to(NOTEBOOKS) for path in found)


def has_lessons(folder: Path) -> bool:
    return any((folder / path).is_file() for path in course_files() if path.match(_LESSONS))


def copy_lessons(folder: Path) -> tuple[list[Path], list[Path]]:
    """Add the files that `folder` lacks. Return those, and the ones there that differ from ours."""
    copied, differing = [], []
    try:
        for path in course_files():
            ours, theirs = (NOTEBOOKS / path).read_bytes(), folder / path
            theirs.parent.mkdir(parents=True, exist_ok=True)
            try:
                with theirs.open("xb") as file:
                    file.write(ours)
                copied.append(path)
            except FileExistsError:
                if theirs.read_bytes() != ours:
                    differing.append(path)
    except OSError as error:
        raise CourseError(f"Cannot copy the lessons into {folder}: {error.strerror}.") from error
    return copied, differing


def default_folder() -> Path:
    """The current folder if it holds lessons, else the checkout's, else a new one here."""
    if has_lessons(Path.cwd()):
        return Path.cwd()
    return NOTEBOOKS if IS_CHECKOUT else Path.cwd() / DEFAULT_FOLDER
