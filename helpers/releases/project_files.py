"""What a project's files say: which of them ship, its changelog, and the runtime that it needs.

Everything here reads text. No code of the project is imported or run.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

CHANGELOG = re.compile(
    r"(?:docs?/)?(?:change(?:s|log)|history|news|release[_-]?notes)(?:\.(?:md|rst|txt|adoc))?", re.I
)
# One change's news, as towncrier, Changesets and CPython's blurb keep it.
FRAGMENT = re.compile(
    r"(?:\S+/)?(?:change(?:s|log)(?:\.d)?|news(?:fragments)?)/[\w+-]+\.(?P<kind>[a-z]{3,})"
    r"(?:(?:\.\d+)?\.(?:md|rst|txt)|(?<=bugfix)|(?<=feature|removal)|(?<=security|breaking))"
    r"|\.changeset/(?!README)[\w-]+\.md|Misc/NEWS\.d/next/(?P<folder>\w+)/\S+\.rst"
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
_HEADING = re.compile(r"#+ .*|\*\*[^*]+\*\*:?|[A-Z][\w &]{2,30}:|(?i:unreleased|v?\d+\.\d.{,30})")
_UNDERLINE = re.compile(r"([=~^-])\1{2,}")
# A bullet, the lines that it wraps on to, and whatever is indented below it.
_ENTRY = re.compile(
    r"^( {0,4})[-*+] +(?P<text>\S.*(?:\n+\1[ \t].*|\n(?!\1[-*+] |\[.*\]: |Thanks).+)*)",
    re.MULTILINE,
)
_LINK = re.compile(
    r"\[([^\[\]]+)\](?:\([^()]*\)|\[\w*\])|\[(#\d+)\]|`([^`<]+) <[^<>]+>`_+"
    r"|:(?P<role>\w+):`(?P<target>[^`]+)`"
)
_ROLES = {"issue": "#", "pr": "#", "pull": "#", "ghsa": "GHSA-", "cve": "CVE-"}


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
    version = None
    for heading, first, body in _sections(text):
        if _UNRELEASED.match(heading):
            version = None
        elif release := _RELEASE.match(heading):
            version, heading = _version(release), ""
        if (version and after and version <= after) or re.search("(?i)contribut|thank", heading):
            continue
        starts = list(_ENTRY.finditer(body))
        if not starts and re.search("(?i)breaking|security", heading) and body.strip():
            yield (
                first + body.count("\n", 0, _indent(body)),
                News(heading, plain(body), bool(version)),
            )
        seen = 0
        for entry in starts:
            first, seen = first + body.count("\n", seen, entry.start()), entry.start()
            yield first, News(heading, plain(entry["text"]), bool(version))


def fragment_news(path: str, text: str) -> News:
    name = FRAGMENT.fullmatch(path)
    heading = (name["kind"] or name["folder"] or "") if name else ""
    if front := re.match(r"(?s)\s*---(.*?)---", text):  # Changesets name the size of the bump.
        heading, text = "breaking" if re.search(r": *major", front[1]) else "", text[front.end() :]
    return News(heading, plain(text), fragment=True)


def minimum_runtime(manifest: str) -> tuple[str, tuple[int, ...]] | None:
    """Such as ("Python", (3, 9))."""
    for runtime, pattern in _MINIMUM.items():
        if found := re.search(rf"{pattern}(\d+(?:\.\d+)*)", manifest, re.MULTILINE):
            return runtime, tuple(map(int, found[1].split(".")))
    return None


def runtime_raised(before: str, after: str) -> str:
    """What users must now do, if the second text of a manifest asks more than the first."""
    old, new = minimum_runtime(before), minimum_runtime(after)
    # A later patch of the same minor version is an update that users make anyway.
    if not (old and new and old[0] == new[0] and (*old[1], 0)[:2] < (*new[1], 0)[:2]):
        return ""
    was, now = (".".join(map(str, each[1])) for each in (old, new))
    return f"Upgrade to {new[0]} {now} or later. The minimum was {was}."


def plain(text: str) -> str:
    """One line, in which each link of Markdown or reStructuredText is only its words."""

    def words(link: re.Match[str]) -> str:
        if prefix := _ROLES.get(link["role"]):
            targets = re.split(", *", link["target"])
            return ", ".join(prefix + each.removeprefix(prefix) for each in targets)
        return link[1] or link[2] or link[3] or f"`{link['target']}`"

    return _LINK.sub(words, " ".join(text.split()))


def _sections(text: str) -> Iterator[tuple[str, int, str]]:
    """Each heading, the index of the line below it, and the text up to the next heading."""
    rows = [row.rstrip() for row in text.removeprefix("\ufeff").split("\n")]
    heading, first = "", 0
    for index, (row, below) in enumerate(pairwise([*rows, ""])):
        underlined = bool(re.match(r"[\w\[`]", row) and _UNDERLINE.fullmatch(below))
        if underlined or _HEADING.fullmatch(row):
            yield heading, first, "\n".join(rows[first:index])
            heading, first = row.strip("#*: "), index + 1 + underlined
    yield heading, first, "\n".join(rows[first:])


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _version(found: re.Match[str]) -> Version:
    numbers = (*map(int, found["numbers"].split(".")), 0, 0, 0)[:4]
    return Version(numbers, not found["suffix"], found["suffix"] or "")
