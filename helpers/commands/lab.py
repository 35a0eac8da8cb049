"""Open the lessons in JupyterLab, on this machine only and behind Jupyter's token."""

import argparse
from pathlib import Path

lazy from jupyterlab.labapp import LabApp

from helpers.workspace import (
    DEFAULT_FOLDER,
    FIRST_LESSON,
    copy_lessons,
    default_folder,
    has_lessons,
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder",
        metavar="DIR",
        type=Path,
        nargs="?",
        help="the lessons are copied there if it has none (default: the current folder if it has "
        f"lessons, else the checkout's notebooks, else ./{DEFAULT_FOLDER})",
    )
    parser.add_argument("--port", type=int, default=8888, help="the first port to try")
    parser.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:

    folder = (args.folder or default_folder()).expanduser().resolve()
    if not has_lessons(folder):
        copy_lessons(folder)
    print(f"Lessons: {folder}", flush=True)
    page = f"/lab/tree/{FIRST_LESSON}" if (folder / FIRST_LESSON).exists() else "/lab"
    LabApp.launch_instance(
        [
            f"--ServerApp.root_dir={folder}",
            f"--LabApp.default_url={page}",
            "--ip=127.0.0.1",
            f"--port={args.port}",
            "--allow-root",  # In a container there is often no other user.
            # JupyterLab would otherwise go online for news, updates and extensions.
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
            *["--no-browser"] * args.no_browser,
        ]
    )
