"""Copy the lessons into a folder. Files that are already there stay as they are."""

import argparse
from pathlib import Path

from helpers.workspace import copy_lessons


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="made if it does not exist")


def run(args: argparse.Namespace) -> None:
    folder = args.folder.expanduser()
    copied, differing = copy_lessons(folder)
    print(f"Copied {len(copied)} file{'s' * (len(copied) != 1)} into {folder}.")
    for path in differing:
        print(f"Kept your {path}. For a fresh copy, rename yours and run this again.")
