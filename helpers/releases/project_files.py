"""What a project's files say: which of them ship, its changelog, and the runtime that it needs.

Everything here reads text. No code of the project is imported or run.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

CHANGELOG = re.compile(
    r"(?:docs?/)?(?:change(?:s|log)|history|news|release[_-]?notes)(?:\.(?:md|rst|txt|adoc))?", re.I
)
# One change's news, as towncrier and Changesets keep it.
FRAGMENT = re.compile(
    r"(?:\S+/)?(?:change(?:s|log)(?:\.d)?|news(?:fragments)?)/[\w+-]+\.(?P<kind>[a-z]{3,})"
    r"(?:(?:\.\d+)?\.(?:md|rst|txt)|(?<=bugfix)|(?<=feature|removal)|(?<=security|breaking))"
    r"|\.changeset/(?!README)[\w-]+\.md"
)
MANIFEST = re.compile(
    r"(?:(?:packages|crates)/[\w.-]+/)?"
    r"(?:pyproject\.toml|setup\.(?:py|cfg)|(?:package|composer)\.json|go\.mod|Cargo\.toml"
    r"|[\w.-]+\.gemspec)"
)
_MINIMUM = {
    "Python": r"""(?:requires-python|python_requires|^python) *= *["']?[^"'\n]*?(?:>=|\^|~=) *""",
    "Node.js": r'"engines"\s*:\s*\{[^}]*?"node"\s*:\s*"[>=^~v ]*',
    "Go": r"^go +",
    "Rust": r'^rust-version *= *"',
    "Ruby": r"required_ruby_version *=[^\d\n]*",
    "PHP": r'"require"\s*:\s*\{[^}]*?"php"\s*:\s*"[>=^~ ]*',
}
# A folder called docs or website may hold a web application, and one in the source may hold
# prompts or icons. So it takes both the place and the kind of file to make documentation.
_SUPPORTING = re.compile(
    r"(?:^|(?:^|/)(?:docs?|documentation|website|news|change\w+|requirements)/.*|^assets/)[^/]*"
    r"(?<!cmakelists)\.(?:mdx?|rst|txt|adoc|png|jpe?g|gif|svg)$|(?:readme|changelog)[\w.-]*\.md$"
    r"|(?:\.lock|go\.sum|_test\.go)$"
    r"|(?:^|/)(?:tests?|__tests__|testdata|fixtures)/|^(?:examples?|bench(?:es|marks?)|spec)/"
    r"|(?:^|/)(?:\.|test_[^/]+$)|\.(?:test|spec)\.[cm]?[jt]sx?$|[.-]lock\.(?:json|yaml)$"
    r"|(?:^|/)(?:conftest\.py|noxfile\.py|tox\.ini|mkdocs\.yml|makefile|licen[cs]e|authors|codeowners)$"
    r"|requirements[\w/-]*\.in$|^docs?/(?:conf\.py|_.*|.*\.\d)$"
)

_VERSION = r"v?(?P<numbers>\d+(?:\.\d+)*)(?P<suffix>[-.]?[a-z][\w.]*|-\d+)?"
_RELEASE = re.compile(rf"\W*(?:[\w@/.-]+ (?:in )?)?\[?(?=v?\d+\.\d){_VERSION}", re.I)
_UNRELEASED = re.compile(r"\W*(?:unreleased|upcoming|next)\b|.*\bunreleased\b", re.I)
_HEADING = re.compile(
    r"(?m)^([\w\[`].*\n[=~^-]{3,}|#+ .*|\*\*[^*\n]+\*\*:?|[A-Z][\w &]{2,30}:"
    r"|(?i:unreleased|v?\d+\.\d.{,30}))$"
)
# A bullet, the lines that it wraps on to, and whatever is indented below it.
_ENTRY = re.compile(
    r"(?m)^( {0,4})[-*+] +(?P<text>\S.*(?:\n+\1[ \t].*|\n(?!\1[-*+] |\[.*\]: |Thanks).+)*)"
)
_PROSE = re.compile(r"(?s)(?P<text>\S.*)")
_LINK = re.compile(r"\[([^\[\]]+)\](?:\([^()]*\)|\[\w*\])|\[(#\d+)\]|`([^`<]+) <[^<>]+>`_+")
_ROLE = re.compile(r":(\w+):(`[^`]+`)")
_PREFIXES = {"issue": "#", "pr": "#", "pull": "#", "ghsa": "GHSA-", "cve": "CVE-"}


class News(NamedTuple):
    """An entry of a changelog, or a news fragment."""

    heading: str
    text: str
    final: bool = False  # It stands under a version that has been tagged.
    fragment: bool = False


class Version(NamedTuple):
    numbers: tuple[int, ...]
    final: bool  # So that a pre-release sorts before its release.
    suffix: str


@lru_cache(maxsize=65_536)
def is_supporting(path: str) -> bool:
    """Whether a file is documentation, a test or tooling, which users do not run."""
    return bool(_SUPPORTING.search(path.lower()) or FRAGMENT.fullmatch(path))


def split_tag(tag: str) -> tuple[str, Version] | None:
    """`lid-v1.2.0` is a version of the series `lid-`."""
    found = re.fullmatch(rf"(|.*?[-/@_]){_VERSION}", tag, re.I)
    return found and (found[1], _version(found))


def changelog_entries(text: str, after: Version | None = None) -> Iterator[tuple[int, News]]:
    """Each entry with the index of its first line, except those of versions up to `after`."""
    rows = (row.rstrip() for row in text.removeprefix("\ufeff").split("\n"))
    pieces = ["", *_HEADING.split("\n".join(rows))]
    version, line = None, 0
    for title, body in zip(pieces[::2], pieces[1::2], strict=True):
        heading = title.partition("\n")[0].strip("#*: ")
        if _UNRELEASED.match(heading):
            version = None
        elif release := _RELEASE.match(heading):
            version, heading = _version(release), ""
        is_old = version and after and version <= after
        line, seen = line + title.count("\n"), 0
        warns = re.search("(?i)breaking|security", heading) and not _ENTRY.search(body)
        if not is_old and not re.search("(?i)contribut|thank", heading):
            for entry in (_PROSE if warns else _ENTRY).finditer(body):
                line, seen = line + body.count("\n", seen, entry.start()), entry.start()
                yield line, News(heading, plain(entry["text"]), bool(version))
        line += body.count("\n", seen)


def fragment_news(path: str, text: str) -> News:
    name = FRAGMENT.fullmatch(path)
    heading = (name["kind"] or "") if name else ""
    if front := re.match(r"(?s)\s*---(.*?)---", text):  # Changesets name the size of the bump.
        heading, text = "breaking" if re.search(r": *major", front[1]) else "", text[front.end() :]
    return News(heading, plain(text), fragment=True)


def runtime_raised(before: str, after: str) -> str:
    """What users must now do, if the second text of a manifest asks more than the first."""
    for runtime, pattern in _MINIMUM.items():
        old, new = (re.search(rf"(?m){pattern}(\d+(?:\.\d+)*)", each) for each in (before, after))
        # A later patch of the same minor version is an update that users make anyway.
        if old and new and _numbers(old[1])[:2] < _numbers(new[1])[:2]:
            return f"Upgrade to {runtime} {new[1]} or later. The minimum was {old[1]}."
    return ""


def plain(text: str) -> str:
    """One line, in which each link of Markdown or reStructuredText is only its words."""

    def words(role: re.Match[str]) -> str:
        prefix, targets = _PREFIXES.get(role[1]), re.split(", *", role[2].strip("`"))
        return (
            ", ".join(prefix + each.removeprefix(prefix) for each in targets) if prefix else role[2]
        )

    return _LINK.sub(r"\1\2\3", _ROLE.sub(words, " ".join(text.split())))


def _numbers(version: str) -> tuple[int, ...]:
    return (*map(int, version.split(".")), 0, 0, 0)[:4]


def _version(found: re.Match[str]) -> Version:
    return Version(_numbers(found["numbers"]), not found["suffix"], found["suffix"] or "")
