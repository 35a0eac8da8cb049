"""Whom a commit concerns: the project's users, or only the people who work on it."""

import re

from helpers.history.records import Commit
from helpers.history.wording import CONVENTIONAL

_BOT = re.compile(r"\[bot\]|^(?:dependabot|renovate|pyup|snyk|greenkeeper|depfu|scala.steward)\b")
# Coding assistants commit as bots too, and what they commit is the project's own work.
_BUMP = re.compile(
    r"^(?:\S+ )?(?:\[security\] )?(?:(?:bump|update|upgrade)s? \S+ (?:requirement )?from \S*\d.* to "
    r"|bump the \S+ group|update (?:dependency|module|rust crate) \S+ to |update \S+ (?:action|digest) to "
    r"|lock file maintenance|pre-commit autoupdate|update (?:all )?(?:\S+ )?dependencies\b)"
    r"|^(?:chore|build|ci)\(deps(?:-dev)?\): (?:bump|update|upgrade|pin)"
)
_BUMP_VERB = re.compile(r"\b(?:bump|update|upgrade|pin|autoupdate)|\(deps")
_BOT_BODY = re.compile(
    r"^(?:Bumps \[|updated-dependencies:|This PR contains the following upd)", re.M
)
_QUOTED = re.compile(
    r"<(details|blockquote)>.*?(?:</\1>|\Z)|<!--.*?(?:-->|\Z)|^```.*?(?:^```|\Z)"
    r"|^(?:Bumps \[|updated-dependencies:).*?(?=^\* |\Z)|^(?:>|[ *-]*\[ \])[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_VERSION = r"v?\d+\.\d+[\w.+-]*"
_RELEASE = re.compile(
    r"(?:\w+(?:\(\w+\))?: )?(?:(?:release[ds]?|version|bump(?:ed)?|start|prepare|prep|for|to|the"
    rf"|update|set|tag|publish|changelog|next|development):? )*{_VERSION}(?: release)?"
    r"(?: \(#\d+\)| \[.*\])*|(?:\w+: )?(?:bump version|version bump)\b.*"
)
_PORT = re.compile(
    rf"\bforward[ -]?port|^(?:bring|merge|sync|port)\b.*?(?<![\w/.-]){_VERSION}.* (?:in)?to "
    r"'?(?:main|master|develop|trunk)\b|^merge (?:tag|branch) '(?:stable|v?\d|release)"
)
_INTERNAL_TYPES = {"build", "chore", "ci", "doc", "docs", "refactor", "style", "test", "tests"}
_INTERNAL_SCOPES = {"ci", "doc", "docs", "test", "tests", "website", "deps-dev"}
_SUPPORTING_FILE = re.compile(
    r"(?:^|/)(?:tests?|testing|__tests__|testdata|fixtures|docs?|website|examples?|benchmarks?"
    r"|changelog(?:\.d)?|\.[\w.-]+)/|(?:^|/)(?:\.[^/]+|test_[^/]+|conftest\.py|noxfile\.py|tox\.ini"
    r"|mkdocs\.yml|(?:readme|changelog|changes|history|news|contributing|authors|security|licen[cs]e"
    r"|code_of_conduct)(?:\.(?:md|rst|txt))?|[\w-]*requirements[\w/-]*\.(?:txt|in)|package-lock\.json)$"
    r"|(?:_test\.go|\.(?:test|spec)\.[jt]sx?|\.lock)$"
)


def is_bump(commit: Commit) -> bool:
    """Whether this updates a dependency, in which case its body is about another project."""
    subject = commit.subject.lower()
    if _BUMP.search(subject):
        return not re.search(
            r"\b(?:version|minimum|python|node|msrv|default|timeout) from", subject
        )
    by_bot = _BOT.search(commit.author.lower()) or _BOT_BODY.match(commit.body)
    return bool(by_bot and _BUMP_VERB.search(subject))


def own_words(body: str) -> str:
    """The body without quotations, code blocks and what a pull request template left in it."""
    return _QUOTED.sub("", body).strip() if body else ""


def is_release(commit: Commit) -> bool:
    return bool(_RELEASE.fullmatch(commit.subject.lower()))


def is_forward_port(commit: Commit) -> bool:
    """Whether this carries over what another branch has already released."""
    return bool(_PORT.search(commit.subject.lower()))


def is_housekeeping(commit: Commit) -> bool:
    """Whether its own label says that users will not notice it."""
    label = CONVENTIONAL.match(commit.subject)
    return bool(label and label["type"].lower() in _INTERNAL_TYPES)


def ships_nothing(commit: Commit) -> bool:
    """Whether it changes only tests, documentation or tooling, by its label or by its files."""
    label = CONVENTIONAL.match(commit.subject.lower())
    if label and _INTERNAL_SCOPES.intersection([label["type"], label["scope"]]):
        return True
    return bool(commit.files) and all(
        _SUPPORTING_FILE.search(file.path.lower()) for file in commit.files
    )
