"""Write release notes for a range of a local git repository."""

import argparse
import atexit
import gc
import json
import logging
import sys
from concurrent.futures import ThreadPoolExecutor
from math import fsum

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
    from helpers.releases.git import read_release

    # Most objects last for the whole run, so collect garbage seldom, and not on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    with ThreadPoolExecutor() as pool:  # git works while Python imports the SDK.
        reading = pool.submit(
            read_release, args.repo, args.start, args.end, line_counts=False, folder=args.path
        )
        from tqdm import tqdm

        from helpers.kit import Meter
        from helpers.models import course_model, guards
        from helpers.models.settings import PROVIDERS, chosen_model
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
        finally:
            if meter.calls and not args.json:
                print(meter, file=sys.stderr)
    if args.json:
        is_provider = chosen_model().startswith(PROVIDERS)
        # What a stopped run has already paid for is not part of this one's dollars.
        reused = [call.usd or 0 for call in meter.calls if call.replayed and is_provider]
        bill = {"calls": len(meter.calls), "tokens": meter.tokens, "usd": meter.usd - fsum(reused)}
        print(
            json.dumps({**vars(notes), **bill, "bill": repr(meter)}, ensure_ascii=False, indent=2)
        )
    else:
        print(notes.markdown, end="")
    if notes.stopped:
        raise CourseError(f"{notes.stopped}\nThe rest of the notes come from the rules alone.")
