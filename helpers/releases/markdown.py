"""Writing commit text into Markdown so that it stays text, and reading finished notes."""

import html
import re

from helpers.releases.evidence import Change
from helpers.releases.identifiers import address, advisories_in
from helpers.releases.wording import FEATURES, FIXES, OTHER

BREAKING, MIGRATION, SECURITY = "Breaking changes", "Migration guide", "Security"
SECTIONS = (BREAKING, MIGRATION, SECURITY, FEATURES, FIXES, OTHER)
LAST_LINE = "End of the notes."  # Models are told to write it. It belongs to no section.
NO_EVIDENCE = {
    heading: f"No evidence of a {what} in the commit messages. That does not rule one out."
    for heading, what in ((BREAKING, "breaking change"), (SECURITY, "security fix"))
}

_SPECIAL = re.compile(
    r"(?P<code>(?<!`)(?P<ticks>``?)[^`]+(?P=ticks)(?!`))"
    # GitHub notifies an @name and links an address even after a backslash, but not in a code span.
    r"|(?P<live>(?:(?<![\w.+-])[\w.+-]+)?@(?:[\w/#!.-]|:(?=//))*\w"
    r"|(?i:(?:https?|ftp)://|www\.)[^\s`<>]*[^\s`<>.,;:)])"
    r"|[\\`*\[\]<>&~$|]|(?<![^\W_])_|_(?![^\W_])|^[#+-]|(?<=^\d)[.)](?= )|(?<=^\d\d)[.)](?= )"
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_HEADING = re.compile(r"\s*(?:(#{1,6}) +(.+?)[ #:]*|\*\*([^*]+?):?\*\*:?\s*)")
_DENIAL = re.compile(
    r"\W*(?:no(?! longer)|none|nothing|n/a|there (?:are|is|were) no"
    r"|(?:the )?commit(?:s| messages) (?:\w+ no|do not))\b",
    re.IGNORECASE,
)
_CITATION = re.compile(r"\b[0-9a-f]{7,64}\)")


def escape(text: str) -> str:
    """One line of Markdown that shows `text` as it was written. Its code spans stay code."""
    pieces: list[str] = []
    line, end = " ".join(_CONTROL.sub(" ", text).split()), 0
    for match in _SPECIAL.finditer(line):
        found = match[0]
        if match["code"] or match["live"]:
            touches_span = pieces and match.start() == end and pieces[-1].endswith("`")
            found = f"{' ' * bool(touches_span)}`{found.strip('`')}`"
        else:
            found = _ENTITIES.get(found, f"\\{found}")
        pieces += [line[end : match.start()], found]
        end = match.end()
    return "".join(pieces) + line[end:]


def unescape(markdown: str) -> str:
    """Undo `escape`, which leaves the inside of a code span alone."""
    return re.sub(
        r"\\([^\w\s]|_)|(`[^`\n]+`)|&(?:lt|gt|amp);",
        lambda match: match[1] or match[2] or html.unescape(match[0]),
        markdown,
    )


def link(reference: str, remote: str | None) -> str:
    return f"[{reference}]({address(reference, remote)})" if remote else reference


def bullet(
    change: Change, remote: str | None = None, text: str | None = None, reason: str = ""
) -> str:
    """A line of the notes: the change's title or `text`, where it came from, and any `reason`."""
    text = text or change.title
    shown = advisories_in(f"{text} {reason}")
    advisories = (each for each in change.advisories if each not in shown)
    sources = [*advisories, *(link(each, remote) for each in change.references), change.id]
    line = f"- {escape(text)} ({', '.join(sources)})"
    return f"{line}. {escape(reason)}" if reason else line


def sections(markdown: str) -> dict[str, list[str]]:
    """The lines under each heading, without the blank ones. Lines above the first go under "".

    A subheading of one of `SECTIONS` is one of its lines, unless it raises a flag of its own.
    """
    found: dict[str, list[str]] = {}
    heading, level = "", 0
    for line in markdown.splitlines():
        if match := _HEADING.fullmatch(line):
            words = match[2] or match[3]
            named = section_named(words)
            depth = len(match[1]) if match[1] else 2 if named else 7  # Bold text has no level.
            is_inside = 1 < level < depth and section_named(heading)
            if not is_inside or named in (BREAKING, MIGRATION, SECURITY):
                heading, level = words, depth
                found.setdefault(heading, [])
                continue
        if line.strip() not in ("", LAST_LINE):
            found.setdefault(heading, []).append(line)
    return found


def section_named(heading: str) -> str | None:
    """Which of `SECTIONS` a heading means, however a model has worded it."""
    stems = (
        r"(?<!non-)(?<!no )breaking",
        "migrat|upgrad",
        "security",
        "feature|added",
        "fix",
        "other",
    )
    named = zip(SECTIONS, stems, strict=True)
    return next((name for name, stem in named if re.search(stem, heading.lower())), None)


def denies(line: str) -> bool:
    """Whether a line says that there is nothing to report."""
    return bool(_DENIAL.match(line))


def announced(markdown: str, section: str) -> str:
    """What the notes list in a section. "None" lists nothing, and nor does a remark after it."""
    listed = []
    for heading, lines in sections(markdown).items():
        if section_named(heading) == section:
            is_denied = any(map(denies, lines[:1]))
            for line in lines:
                is_remark = is_denied and line[0].isalpha()
                if _CITATION.search(line) or not (denies(line) or is_remark):
                    listed.append(line)
    return "\n".join(listed)
