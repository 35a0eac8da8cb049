"""How often a real model gives lesson 02's Graph the right verdict: does this release break code?

    python -m tests.benchmarks.real_verdicts CLONES

It asks about the four samples and eight real releases of PROJECTS: the first four of each answer
whose changes fit in one prompt. CLONES is as for real_releases. COURSE_MODEL names the model.
"""

import argparse
import tomllib
from collections import Counter
from pathlib import Path

from helpers import releases
from helpers.models import course_model, is_live
from helpers.releases.git import read_release
from helpers.releases.samples import expected
from tests.benchmarks.real_releases import LABELS

PROJECTS = "starlette", "pyopenssl", "wheel"  # The prompt was not tuned on these.
LONGEST_PROMPT = 8_000  # Characters, as in one batch of `notes` with a context of 16,384 tokens.


def cases(clones):
    for name in releases.SAMPLES:
        yield releases.sample(name), bool(expected(name).breaking)
    taken = Counter()
    for labels in tomllib.loads(LABELS.read_text(encoding="utf-8"))["release"]:
        breaks = bool(labels["breaking"])
        clone = clones / labels["project"].partition("/")[2]
        if clone.name in PROJECTS and taken[breaks] < 4:
            release = read_release(clone, labels["start"], labels["end"])
            if len(releases.task_for(releases.trimmed(release))) <= LONGEST_PROMPT:
                taken[breaks] += 1
                yield release, breaks


def main(clones):
    if not is_live():
        raise SystemExit("Set COURSE_MODEL to a real model: the stand-in has no judgement.")
    right = Counter()
    for release, breaks in cases(clones):
        task = releases.task_for(releases.trimmed(release))
        result = releases.breaking_check(course_model())(task, limits=releases.LIMITS)
        said = result.structured_output and result.structured_output.breaking
        by_rule = bool(releases.examine(release.commits).breaking)
        right.update(releases=1, model=said == breaks, rules=by_rule == breaks)
        print(f"{release.title}: label {breaks}, model {said}, rules {by_rule}", flush=True)
    print(dict(right))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    main(**vars(parser.parse_args()))
