"""Whom a commit concerns: the project's users, or only the people who work on it."""

import re
from collections.abc import Sequence
from functools import lru_cache

from helpers.releases.git import FileChange

_BUMP = re.compile(
    r"(?:\S+ )?(?:\[security\] )?(?:(?:bump|update|upgrade)s? "
    r"(?!version|python|node|msrv|go )\S+ (?:requirement )?from \S*\d\.\S+ to "
    r"|bump the \S+ group|update (?:dependency|module|rust crate) \S+ to "
    r"|update \S+ (?:action|digest) to |lock file maintenance|pre-commit autoupdate)"
)
# Coding assistants commit as bots too, and what they commit is the project's own work.
_BOT = re.compile(
    r"dependabot|renovate|pyup|snyk|greenkeeper|depfu|scala.steward|pre-commit-ci|github-actions"
)
_BUMP_VERB = re.compile(r"\b(?:bump|update|upgrade|pin|autoupdate)|\(deps")
_BOT_BODY = ("Bumps ", "Updates the requirements on", "This PR contains the following updates")
_VERSION = r"v?\d+\.\d[\w.+-]*"
_RELEASE = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:release[ds]?|version|bump(?:ed)?|start|prepar(?:e|ing)|prep|for"
    rf"|to|the|update|set|tag|publish|changelog|next|development):? )*{_VERSION}(?: release)?\.?"
    r"(?: \(#\d+\)| \[[^\]]*\])*|(?:\w+: )?(?:bump version|(?:post-release )?version bump)\b.*"
)
_PORT = re.compile(
    rf"(?:bring|merge|sync|(?:forward[ -]?)?port)\b.{{0,60}}(?<![\w/.-]){_VERSION}.{{0,60}} "
    r"(?:in)?to '?(?:main|master|develop|trunk)\b"
    rf"|forward[ -]?port.{{0,80}} from {_VERSION}|merge (?:tag|branch) '(?:stable|v?\d)"
)
_FOR_USERS = {"feat", "fix", "perf", "security"}
_HOUSEKEEPING = {"build", "chore", "refactor", "style", "bld", "sty"}
_SUPPORTING = {"ci", "doc", "docs", "test", "tests", "tst", "website", "deps-dev"}
_SUPPORTING_FILE = re.compile(
    r"(?:^|/)(?:tests?|__tests__|testdata|fixtures|changelog(?:\.d)?|\.[\w.-]+)/"
    r"|^(?:testing|docs?|website|examples?|benchmarks?|news|requirements)/"
    r"|(?:^|/)(?:\.[^/]+|test_[^/]+|conftest\.py|noxfile\.py|tox\.ini|mkdocs\.yml|package-lock\.json"
    r"|(?:readme|changelog|changes|history|news|contributing|authors|security|licen[cs]e"
    r"|code_of_conduct)(?:\.(?:md|rst|txt))?|[\w-]*requirements[\w-]*\.(?:txt|in))$"
    r"|(?:_test\.go|\.(?:test|spec)\.[jt]sx?|\.lock)$"
)

_PACKAGING = ("pyproject.toml", "setup.py", "setup.cfg", "package.json", "Cargo.toml", "Makefile")
# A news fragment, as towncrier and CPython's blurb name them.
_FRAGMENT = re.compile(r"\d\.(breaking|removal|security)(?:\.\d+)?\.(?:rst|md)$|/next/(Security)/")


def is_bump(subject: str, body: str, author: str) -> bool:
    """Whether this updates a dependency, in which case its body is about another project."""
    subject = subject.lower()
    if _BUMP.match(subject):
        return True
    co_authored = "[bot]" in body and _BOT.search(body)
    by_bot = co_authored or _BOT.search(author.lower()) or body.startswith(_BOT_BODY)
    return bool(by_bot and _BUMP_VERB.search(subject))


def is_release(subject: str) -> bool:
    return bool(_RELEASE.fullmatch(subject.lower()))


def is_forward_port(subject: str) -> bool:
    """Whether this carries over what another branch has already released."""
    return bool(_PORT.match(subject.lower()))


def is_housekeeping(label: re.Match[str] | None) -> bool:
    return bool(label and label["type"].lower() in _HOUSEKEEPING)


def is_labelled_supporting(label: re.Match[str] | None) -> bool:
    """Whether the label says tests, documentation or tooling."""
    return bool(label and (label["type"].lower() in _SUPPORTING or label["scope"] in _SUPPORTING))


def ships(label: re.Match[str] | None, files: Sequence[FileChange]) -> bool:
    """Whether it changes what users install: by its label if that says, or else by its files."""
    if is_labelled_supporting(label):
        return False
    if label and label["type"].lower() in _FOR_USERS:
        return True
    return not files or not all(is_supporting(file.path) for file in files)


def changes_only_packaging(label: re.Match[str] | None, files: Sequence[FileChange]) -> bool:
    if not files or (label and label["type"].lower() in _FOR_USERS):
        return False
    return all(file.path.endswith(_PACKAGING) or is_supporting(file.path) for file in files)


def news_kind(files: Sequence[FileChange]) -> str:
    """What a commit's news fragment calls it. A release deletes many, and so is called nothing."""
    if not any(file.path.endswith((".rst", ".md")) for file in files):
        return ""
    kinds = [found[1] or found[2] for file in files if (found := _FRAGMENT.search(file.path))]
    folds_them_in = any(re.fullmatch(r"(?i)(?:change(?:s|log)|news)\.\w+", f.path) for f in files)
    return kinds[0].lower() if len(kinds) == 1 and not folds_them_in else ""


@lru_cache(maxsize=4096)
def is_supporting(path: str) -> bool:
    return bool(_SUPPORTING_FILE.search(path.lower()))
