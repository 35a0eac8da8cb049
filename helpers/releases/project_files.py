"""What a project's files say: which of them ship, its changelog, and the runtime that it needs.

Everything here reads text. No code of the project is imported or run.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from helpers.releases.wording import NOTHING, entry_breaks, entry_secures
lazy from helpers.releases.git import FileChange

CHANGELOG = re.compile(
    r"(?i)(?:docs?/(?:\w+/){0,2})?(?:change(?:s|log)|history|news|releases|release[_-]?notes)"
    r"(?:[_-]v?\d[\d.x]*)?(?:\.(?:md|markdown|rst|txt|adoc|rdoc))?"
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
    r"|(?:\.lock|\.sha\d+|go\.sum|_test\.go)$"
    r"|(?:^|/)(?:tests?|__tests__|testdata|fixtures)/|^(?:examples?|bench(?:es|marks?)|spec|fuzz)/"
    r"|(?:^|/)(?:\.|test_[^/]+$)|\.(?:test|spec)\.[cm]?[jt]sx?$|[.-]lock\.(?:json|yaml)$"
    r"|(?:^|/)(?:conftest\.py|noxfile\.py|tox\.ini|mkdocs\.yml|makefile|licen[cs]e|authors|codeowners)$"
    r"|^(?:change(?:s|log)|news|gemfile|rakefile|manifest\.in|(?:phpunit|phpstan|psalm)[\w.-]+)$"
    r"|requirements[\w/-]*\.in$|^docs?/(?:conf\.py|_.*|.*\.\d)$"
)

_VERSION = r"v?(\d+(?:\.\d+)*)([-.]?[a-z][\w.]*|-\d+|)"
_RELEASE = re.compile(rf"\W*(?:[\w@/.-]+ (?:in )?)?\[?(?=v?\d+\.\d)({_VERSION})", re.I)
_HEADING = re.compile(
    r"(?m)^([\w\[`].*\n[=~^+-]{3,}|[#=]+ .*|\*\*[^*\n]{,40}\*\*:?|[A-Z(][\w &/()-]{2,30}:"
    r"|(?<!.\n)(?:(?i:unreleased|(?:version )?v?\d+\.\d.{,30})|[A-Z]\w+(?: \w+)?(?=\n+ *[*-] ))"
    r"|(?<===\n)\w+ \d+\.[\d.]+)$"
)
# A bullet with all that is wrapped or indented below it, a block of code, or a paragraph.
_BLOCK = re.compile(
    r"(?m)^( {,6})[-*+] +(?P<bullet>\S.*(?:\n+\1[ \t].*|\n(?!\1[-*+] |\[.*\]: |Thanks).+)*)"
    r"|^```(?s:.*?)(?:^```|\Z)|^(?!\[.*\]: |\.\. )(?P<prose>.+(?:\n(?! *[-*+] ).+)*)"
)
_GROUP = re.compile(r"\**([A-Za-z]+(?:[ /-][A-Za-z]+){,2})[*:]*(?=\n+ +[-*+] )")
_MARKUP = {  # The links of reStructuredText and Markdown, and what is kept of each.
    r":(?:issue|pr|pull):`#?(\d+), *(\d+)`": r"#\1, #\2",
    r":(?:issue|pr|pull):`#?(\d+)`": r"#\1",
    r"(?i):(cve|ghsa):`(?:\1-)?([^`]+)`": r"\1-\2",
    r":\w+:(?=`)|\[([^\[\]]+)\](?:\([^()]*\)|\[\w*\])|\[(#\d+)\]|`([^`<]+)\s<[^<>]+>`_+": r"\1\2\3",
    r"https://github\.com/([\w.-]+/[\w.-]+)/(?:pull|issues)/(\d+)\b": r"\1#\2",
}


class News(NamedTuple):
    """An entry of a changelog, or a news fragment."""

    heading: str
    text: str
    final: bool = False  # The range ends at a tag, so its changelog is finished.
    fragment: bool = False

    @property
    def warns(self) -> set[str]:
        """The flags that it raises."""
        rules = {"breaking": entry_breaks, "security": entry_secures}
        return {flag for flag, raises in rules.items() if raises(self.heading, self.text)}


class Version(NamedTuple):
    numbers: tuple[int, ...]
    final: bool  # So that a pre-release sorts before its release.
    suffix: str


@lru_cache(maxsize=65_536)
def is_supporting(path: str) -> bool:
    """Whether a file is documentation, a test or tooling, which users do not run."""
    return bool(_SUPPORTING.search(path.lower()) or FRAGMENT.fullmatch(path))


def ships(files: Sequence[FileChange], manifests: bool = False) -> bool:
    """Whether they are part of what users run. In doubt they are, as when none is named."""
    paths = (file.path for file in files if not is_supporting(file.path))
    return not files or any(manifests or not MANIFEST.fullmatch(path) for path in paths)


def split_tag(tag: str) -> tuple[str, Version] | None:
    """`lid-v1.2.0` is a version of the series `lid-`."""
    found = re.fullmatch(rf"(|.*?[-/@_]){_VERSION}", tag, re.I)
    return found and (found[1], Version(_numbers(found[2]), not found[3], found[3]))


def changelog_entries(text: str, after: Version | None = None) -> Iterator[tuple[int, News]]:
    """Each entry with the index of its first line, except those of versions up to `after`."""
    rows = (row.rstrip().expandtabs(4) for row in text.removeprefix("\ufeff").split("\n"))
    pieces = ["", *_HEADING.split("\n".join(rows))]
    is_old, line = False, 0
    for title, body in zip(pieces[::2], pieces[1::2], strict=True):
        heading = title.partition("\n")[0].strip("#=*: ")
        if (release := _RELEASE.match(heading)) and (tag := split_tag(release[1])):
            is_old, heading = bool(after and tag[1] <= after), ""
        if not is_old and not re.search("(?i)contribut|thank", heading):
            yield from _entries(heading, body, line + title.count("\n"))
        line += title.count("\n") + body.count("\n")


def _entries(heading: str, body: str, line: int) -> Iterator[tuple[int, News]]:
    """The bullets under a heading, and the paragraphs that warn of something."""
    blocks, seen = [each for each in _BLOCK.finditer(body) if not NOTHING.match(each[0])], 0
    for block in blocks:
        line, seen = line + body.count("\n", seen, block.start()), block.start()
        bullet, text = block["bullet"] or "", plain(block["bullet"] or block["prose"] or "")
        if group := _GROUP.match(bullet):  # A bullet that is the heading of those below it.
            yield from _entries(f"{heading} {group[1]}".strip(), bullet[group.end() :], line)
        elif bullet or News(heading, text).warns:
            yield line, News(heading, text)


def fragment_news(path: str, text: str) -> News:
    heading = "".join(FRAGMENT.findall(path))  # Its kind.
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
    for link, words in _MARKUP.items():
        text = re.sub(link, words, text)
    return " ".join(text.split())


def _numbers(version: str) -> tuple[int, ...]:
    return (*map(int, version.split(".")), 0, 0, 0)[:4]
