"""The parts of a commit message: its label, its author's own words and its sentences."""

import re

# Conventional Commits: "fix(cache)!: title".
LABEL = re.compile(r"(?P<type>[A-Za-z]+)(?:\((?P<scope>[^()\n]*)\))?(?P<bang>!)?: *(?P<title>\S.*)")

# A backport's "[5.0.x]", a ticket, a gitmoji or Azure's "Merged PR 12:", before the real subject.
_DECORATION = re.compile(
    r"(?:\[[\w./ -]{0,30}\d\.[\dx]+\] *|\[?[A-Z]{2,10}-\d+\]?:? +|Merged PR \d+: "
    r"|(?![💥🔒]|:boom:|:lock:)(?:[^\w\x00-\x7f]{1,4} *|:\w+: +)){1,4}"
)
_QUOTED = re.compile(
    r"<details>.*?(?:</details>|\Z)|<blockquote>.*?(?:</blockquote>|\Z)|<!--.*?(?:-->|\Z)"
    r"|^```release-note\n(?P<note>.*?)(?:^```|\Z)"  # Kubernetes fences its words for users.
    r"|^```.*?(?:^```|\Z)|^(?:Bumps \[|updated-dependencies:).*?(?=^\* |\Z)"
    r"|^(?:>|[ *-]{0,8}\[ \]|[\w-]{1,30}-[Bb]y: |Change-Id: |-{3,}$)[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[A-Z`])|\n[ \t]*(?:\n|(?=[*-] ))")
_LONGEST_SENTENCE = 500  # What runs on for longer is a pasted log.


def undecorated(subject: str) -> str:
    """The subject from its label or verb on. The gitmoji that raise a flag stay."""
    return subject[found.end() :] if (found := _DECORATION.match(subject)) else subject


def own_words(body: str) -> str:
    """The body without quotations, code, sign-offs and a pull request template's leavings."""
    return _QUOTED.sub(lambda quoted: quoted["note"] or "", body).strip()


def sentences(subject: str, body: str) -> list[str]:
    """The subject, then each sentence or bullet of the body on one line."""
    found = (" ".join(each.split()) for each in _SENTENCE_END.split(body))
    return [
        each if len(each) < _LONGEST_SENTENCE else each[:_LONGEST_SENTENCE].rsplit(" ", 1)[0]
        for each in (subject, *filter(None, found))
    ]
