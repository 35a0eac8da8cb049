"""The rules of `notes`, and git-cliff, against the maintainers' changelogs of real releases.

    python -m tests.benchmarks.real_releases CLONES [--set tuning|held-out] [--errors]

CLONES holds a full clone of each project in real_releases.toml, under the name that `git clone`
gives it. git-cliff must be on the PATH.
"""

import argparse
import json
import re
import subprocess
import tomllib
from collections import Counter
from functools import cache, partial
from pathlib import Path

from helpers.releases.evidence import examine
from helpers.releases.git import read_release
from helpers.releases.identifiers import ADVISORY

LABELS = Path(__file__).with_suffix(".toml")


def output(clone, *command):
    return subprocess.run(command, cwd=clone, capture_output=True, check=True).stdout.decode()


@cache
def with_branch(clone, commit):
    """A merge stands for its branch too, in a label and in a line of the notes."""
    return [sha[:7] for sha in output(clone, "git", "rev-list", f"{commit}^..{commit}").split()]


def by_rules(clone, start, end):
    """The commit and the text of each line, and the two flags."""
    found = examine(read_release(clone, start, end, line_counts=False).commits)
    lines = [(change.id[:7], change.title) for change in found.changes]
    return lines, bool(found.breaking), bool(found.security)


def by_git_cliff(config, clone, start, end):
    """It has no security flag, so a group of that name or an advisory's id counts as one."""
    command = "git-cliff", "--offline", "--context", "--config", config, f"{start}..{end}"
    commits = [each for part in json.loads(output(clone, *command)) for each in part["commits"]]
    words = " ".join(f"{each['group']} {each['message']}" for each in commits)
    lines = [(each["id"][:7], each["message"].partition("\n")[0]) for each in commits]
    breaking = any(each.get("breaking") for each in commits)
    return lines, breaking, bool(re.search("Security", words) or ADVISORY.search(words))


TOOLS = {
    "notes": by_rules,
    "git-cliff, defaults": partial(by_git_cliff, "cliff.toml"),
    "git-cliff, keepachangelog": partial(by_git_cliff, "keepachangelog"),
}


def marks(tool, clone, labels, end):
    """The counts for one release, and its errors in words."""
    lines, *flags = tool(clone, labels["start"], end)
    in_range = {
        sha[:7] for sha in output(clone, "git", "rev-list", f"{labels['start']}..{end}").split()
    }
    entries = [entry for entry in labels["entries"] if in_range & {*entry}]
    aside = in_range & {*labels["aside"]}
    # A labelled commit may have a line for each of its entries. More are repeats, and so extra.
    allowed = Counter([*aside, *(commit for entry in entries for commit in entry)])
    labelled = {sha: commit for commit in allowed for sha in with_branch(clone, commit)}
    cited, extra = set(), []
    for commit, title in lines:
        meant = {labelled[sha] for sha in with_branch(clone, commit) if sha in labelled}
        cited |= meant
        if free := sorted(each for each in meant if allowed[each]):
            allowed[free[0]] -= 1
        else:
            extra.append(f"extra: {commit} {title}")
    missed = [f"missed: {entry}" for entry in entries if not cited & {*entry}]
    wrong = [
        f"{name} should be {not flag}"
        for name, flag in zip(("breaking", "security"), flags, strict=True)
        if flag != bool(labels[name])
    ]
    counts = Counter(
        releases=1,
        right=not wrong,
        entries=len(entries),
        found=len(entries) - len(missed),
        aside=len(aside),
        aside_found=len(aside & cited),
        lines=len(lines),
        extra=len(extra),
    )
    return counts, wrong + missed + extra


def share(part, whole):
    return f"{part}/{whole} ({part / max(whole, 1):.0%})"


def main(clones, chosen, errors):
    releases = tomllib.loads(LABELS.read_text(encoding="utf-8"))["release"]
    for end in ("end", "unreleased"):
        print("As tagged" if end == "end" else "Before the release's own commit")
        for name, tool in TOOLS.items():
            total = Counter()
            for labels in (each for each in releases if each["set"] == chosen):
                clone = clones / labels["project"].partition("/")[2]
                counts, found = marks(tool, clone, labels, labels[end])
                total.update(counts)
                for error in found if errors and tool is by_rules else ():
                    print("   ", labels["project"], labels["end"], error[:120])
            with_aside = total["found"] + total["aside_found"], total["entries"] + total["aside"]
            print(
                f"  {name:26} flags right {share(total['right'], total['releases'])}, "
                f"entries found {share(total['found'], total['entries'])}, "
                f"with those set aside {share(*with_aside)}, "
                f"lines extra {share(total['extra'], total['lines'])}"
            )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("clones", type=Path)
    parser.add_argument("--set", dest="chosen", choices=("tuning", "held-out"), default="held-out")
    parser.add_argument("--errors", action="store_true", help="list the errors of `notes`")
    main(**vars(parser.parse_args()))
