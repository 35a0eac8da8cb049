"""Where the course's own files are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel carries data/ and notebooks/ inside the package; a checkout has them beside it.
IS_CHECKOUT = not (_PACKAGE / "course").is_dir()
_ROOT = _PACKAGE.parent if IS_CHECKOUT else _PACKAGE / "course"

DATA = _ROOT / "data"
NOTEBOOKS = _ROOT / "notebooks"
RECORDINGS = DATA / "recordings"
