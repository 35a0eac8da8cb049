"""A learner's own copy of the course's files."""

from pathlib import Path
from tempfile import TemporaryDirectory

from helpers.errors import CourseError
from helpers.paths import IS_CHECKOUT, NOTEBOOKS

FIRST_LESSON = "00_start_here.ipynb"
DEFAULT_FOLDER = "strands-patterns-lessons"
_LESSONS = "[0-9][0-9]_*.ipynb"


def course_files() -> list[Path]:
    """The lessons and their solutions, relative to the notebooks folder."""
    patterns = [_LESSONS, "solutions/*.md", "solutions/*.py"]
    found = [path for pattern in patterns for path in NOTEBOOKS.glob(pattern)]
    return sorted(path.relative_to(NOTEBOOKS) for path in found)


def has_lessons(folder: Path) -> bool:
    return any((folder / path).is_file() for path in course_files() if path.match(_LESSONS))


def copy_lessons(folder: Path) -> tuple[list[Path], list[Path]]:
    return copy_missing({path: NOTEBOOKS / path for path in course_files()}, folder, "the lessons")


def copy_missing(
    sources: dict[Path, Path], folder: Path, what: str
) -> tuple[list[Path], list[Path]]:
    """Add the files that `folder` lacks. Return those, and the ones there that differ from ours."""
    copied, differing = [], []
    try:
        for path, source in sources.items():
            ours, theirs = source.read_bytes(), folder / path
            theirs.parent.mkdir(parents=True, exist_ok=True)
            if not (theirs.exists() or theirs.is_symlink()):
                _create(theirs, ours)
                copied.append(path)
            elif not theirs.is_file() or theirs.read_bytes() != ours:
                differing.append(path)
    except OSError as error:
        raise CourseError(f"Cannot copy {what} into {folder}: {error.strerror}.") from error
    return copied, differing


def _create(file: Path, content: bytes) -> None:
    """Written aside and then moved, so that a full disk or a kill leaves no half of a file."""
    with TemporaryDirectory(dir=file.parent, prefix=".") as aside:
        draft = Path(aside, file.name)
        draft.write_bytes(content)
        draft.rename(file)


def default_folder() -> Path:
    """The current folder if it holds lessons, else the checkout's, else a new one here."""
    if has_lessons(Path.cwd()):
        return Path.cwd()
    return NOTEBOOKS if IS_CHECKOUT else Path.cwd() / DEFAULT_FOLDER
