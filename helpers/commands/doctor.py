"""Check the install, and the chosen model with one tiny call."""

import argparse
import logging

lazy from helpers.models import use_model
lazy from helpers.models.doctor import doctor


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "model",
        metavar="MODEL",
        nargs="?",
        help="such as ollama:gpt-oss:20b (default: COURSE_MODEL)",
    )


def run(args: argparse.Namespace) -> None:

    logging.getLogger("strands").setLevel(logging.CRITICAL)  # It would say the same, with no cure.
    if args.model:
        use_model(args.model)
    doctor()
