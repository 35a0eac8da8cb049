"""How often the flags that the capstone's judge adds are right, on real releases.

    python -m tests.benchmarks.real_judge CLONES

CLONES is as for real_releases. Each range ends before the release's own commit, since a judge is
most needed while the changelog is unwritten. COURSE_MODEL names the model. With COURSE_RECORD set,
a run that is stopped carries on.
"""

import argparse
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path

from strands.types.exceptions import MaxTokensReachedException

from helpers.kit import Meter
from helpers.models import course_model, is_live
from helpers.releases import LIMITS, capstone
from helpers.releases.evidence import examine
from helpers.releases.git import read_release
from tests.benchmarks.real_releases import LABELS, output

PROJECTS = "urllib3", "express", "commander.js", "gin", "h2", "rack"


def main(clones):
    if not is_live():
        raise SystemExit("Set COURSE_MODEL to a real model: the stand-in has no judgement.")
    model, total = course_model(), Counter()
    for labels in tomllib.loads(LABELS.read_text(encoding="utf-8"))["release"]:
        clone = clones / labels["project"].partition("/")[2]
        if clone.name not in PROJECTS:
            continue
        release = read_release(clone, labels["start"], labels["unreleased"], line_counts=False)
        changes = [change for change in examine(release.commits).changes if not change.flagged]
        if not changes:
            continue
        judge = capstone.role("judge", capstone.JUDGE, model, capstone.Judgement)
        verdict = None
        with Meter() as meter, suppress(MaxTokensReachedException):
            verdict = judge(capstone.details_of(changes), limits=LIMITS).structured_output
        if meter.problems:
            raise SystemExit(str(meter.problems[0]))
        total.update(releases=1, changes=len(changes), no_verdict=verdict is None)
        said = capstone.Suggestions(judgement=dict(verdict or {}))
        for flag in ("breaking", "security"):
            spans = [f"{commit}^..{commit}" for commit in labels[flag]]
            true = {sha[:7] for s in spans for sha in output(clone, "git", "rev-list", s).split()}
            for change in changes:
                raised, due = (
                    change.key in said.flagged(flag),
                    change.id[:7] in true,
                )
                total.update(right=raised and due, wrong=raised and not due, missed=due > raised)
        print(labels["project"], labels["end"], dict(total), flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    main(**vars(parser.parse_args()))
