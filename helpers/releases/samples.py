"""Four releases of lanternfish, a made-up HTTP client."""

from helpers.errors import CourseError
from helpers.paths import DATA
from helpers.releases.git import Release
from helpers.releases.prompt import release_in

SAMPLES = ("bugfix", "breaking", "security", "both")


def sample(name: str = "both") -> Release:
    if name not in SAMPLES:
        raise CourseError(f"There is no sample release {name!r}. Choose from {', '.join(SAMPLES)}.")
    file = DATA / "releases" / f"{name}.txt"
    release = release_in(file.read_text(encoding="utf-8-sig"))
    if release is None:
        raise CourseError(f"{file} lacks its first line, 'Release: PROJECT FROM to TO'.")
    return release
