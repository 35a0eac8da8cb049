"""Write a small, complete project into a folder. Files that are already there stay as they are."""

import argparse
from pathlib import Path

from helpers.paths import DATA
from helpers.workspace import copy_missing

TEMPLATE = DATA / "project"
KIT = Path(__file__).parents[1] / "kit"
# Named, so that no cache, environment or state that was left in the template is handed on.
TEMPLATE_FILES = [
    "README.md",
    "pyproject.toml",
    ".gitignore",
    ".github/workflows/*.yml",
    "release_desk/*.py",
    "tests/*.py",
]


def project_files() -> dict[Path, Path]:
    """Each file of a new project, and where it is copied from."""
    found = [file for pattern in TEMPLATE_FILES for file in sorted(TEMPLATE.glob(pattern))]
    kit = {Path("release_desk/kit", file.name): file for file in sorted(KIT.glob("*.py"))}
    return {file.relative_to(TEMPLATE): file for file in found} | kit


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")


def run(args: argparse.Namespace) -> None:
    folder = args.folder.expanduser()
    copied, differing = copy_missing(project_files(), folder, "the project")
    print(f"Wrote the project into {folder}." if copied else f"Nothing to add to {folder}.")
    for path in differing:
        print(f"Kept your {path}, which differs from the project's.")
    if differing:
        print("The project may not run with those. For a whole copy, name an empty folder.")
    else:
        print("In that folder, run `uv run pytest`, then read README.md.")
