"""What the stand-in does in the capstone's three roles."""

import re

from helpers.kit import Request, ToolCall
from helpers.models import Rules
from helpers.releases.digests import entries_in
from helpers.releases.prompt import inputs_in

RULES = Rules()

# Hints that are too loose for the rules, which is why their flags are marked as a model's.
_BREAKS = re.compile(
    r"\b(?:(?:users|callers|clients|you) (?:now must|must now|(?:will )?now (?:need|have) to)"
    r"|(?:is|are) now (?:mandatory|keyword-only)|no longer accepts?)\b"
)
_FIRST_LETTER = re.compile(r"((?:\S+: )?)([a-z])(?=[a-z]* )")
_SECURES = re.compile(r"\b(?:attackers?|malicious(?:ly)? crafted)\b")


def _entries(request: Request) -> list[tuple[str, str, str]]:
    return entries_in("\n".join(inputs_in(request.prompt).values()) or request.prompt)


@RULES.role(r"You reword commit titles")
def reword(request: Request) -> str:
    lines = [f"{id} {_as_heading(title)}" for id, title, _ in _entries(request)]
    return "\n".join(lines) or "I was given no titles."


@RULES.role(r"You judge which changes put users at risk")
def judge(request: Request) -> ToolCall:
    texts = {id: f"{title} {detail}".lower() for id, title, detail in _entries(request)}
    breaking = [id for id, text in texts.items() if "no" in text and _BREAKS.search(text)]
    security = [id for id, text in texts.items() if _SECURES.search(text)]
    return ToolCall("Judgement", {"breaking": breaking, "security": security})


@RULES.role(r"You tell users how to adapt")
def guide(request: Request) -> str:
    # A body of bullets lists a branch's steps, which is no advice.
    lines = [f"{id} {detail}" for id, _, detail in _entries(request) if detail[:1] not in "*"]
    return "\n".join(lines) or "None of them says what to do."


def _as_heading(title: str) -> str:
    """With a capital after any scope, unless that word looks like a name from the code."""
    first = _FIRST_LETTER.match(title)
    return f"{first[1]}{first[2].upper()}{title[first.end() :]}" if first else title
