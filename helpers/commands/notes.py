"""Write release notes for a range of a local git repository."""

import argparse
import gc
import json
import logging
import sys
from concurrent.futures import ThreadPoolExecutor

from helpers.errors import CourseError

PATTERNS = ("capstone", "workflow", "graph", "swarm")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("repo", metavar="REPO", help="a working tree or a bare repository")
    parser.add_argument("start", metavar="FROM", help="the previous release's tag")
    parser.add_argument("end", metavar="TO", help="this release's tag, or a branch or commit")
    parser.add_argument(
        "--pattern", choices=PATTERNS, default=PATTERNS[0], help="default: capstone"
    )
    parser.add_argument("--path", metavar="DIR", default="", help="only changes under this folder")
    parser.add_argument("--json", action="store_true", help="add the flags and the bill, as JSON")


def run(args: argparse.Namespace) -> None:
    gc.disable()  # Nearly every object lasts to the end, so collecting only costs time.
    try:
        _print_notes(args)
    finally:
        gc.freeze()
        gc.enable()


def _print_notes(args: argparse.Namespace) -> None:
    from helpers.releases.git import Repository

    repository = Repository(args.repo, args.path)
    with ThreadPoolExecutor(1) as git:  # git reads while the SDK loads.
        # Only the all-agent pipelines show line counts to their agents.
        reading = git.submit(repository.release, args.start, args.end, args.pattern != "capstone")
        from tqdm import tqdm

        from helpers.kit import Meter
        from helpers.models import course_model, guards
        from helpers.releases.publishing import release_notes

        release = reading.result()
    for name in ("strands", "strands_tools"):  # Their tracebacks would bury the cause.
        logging.getLogger(name).setLevel(logging.CRITICAL)

    with Meter() as meter:
        guards.stop_on_interrupt(meter)
        try:
            notes = release_notes(
                release,
                course_model(),
                args.pattern,
                progress=lambda batches: tqdm(batches, unit="batch", disable=len(batches) < 2),
            )
        except CourseError as error:
            # A Swarm or a tool swallows the spending cap's error, and then fails more vaguely.
            raise next(iter(meter.problems), error) from None
        finally:
            if meter.calls and not args.json:
                print(meter, file=sys.stderr)
    if args.json:
        bill = {"calls": len(meter.calls), "tokens": meter.tokens, "usd": meter.usd}
        print(
            json.dumps({**vars(notes), **bill, "bill": repr(meter)}, ensure_ascii=False, indent=2)
        )
    else:
        print(notes.markdown, end="")
    if notes.stopped:
        cause = next(iter(meter.problems), notes.stopped)
        raise CourseError(f"{cause}\nThe rest of the notes come from the rules alone.")
