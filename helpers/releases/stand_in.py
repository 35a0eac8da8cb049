"""What the stand-in does in each release-notes role. It knows the request, and nothing else."""

import json
import re
from dataclasses import replace

from helpers.kit import Answer, Reply, Request, ToolCall
from helpers.models import Rules
from helpers.releases.capstone import entries_in
from helpers.releases.drafts import (
    Draft,
    as_markdown,
    assemble,
    draft_of,
    notes_by_rule,
    with_denials,
)
from helpers.releases.evidence import Evidence, examine
from helpers.releases.git import Release
from helpers.releases.markdown import (
    BREAKING,
    MIGRATION,
    NO_EVIDENCE,
    SECURITY,
    escape,
    link,
)
from helpers.releases.prompt import (
    colleagues_in,
    commits_in,
    inputs_in,
    passages_in,
    release_in,
    to_prompt,
)
from helpers.releases.wording import FEATURES, FIXES, OTHER, section_of

RULES = Rules()

HANDOFF = "handoff_to_agent"
NO_COMMITS = "I was given no commits, so I cannot tell."
NO_CHANGES = "None of the commits changes anything for users."
NOT_MINE = "None of the changes is for me to write up."
NO_DRAFTS = "I was given no drafts to assemble."

_KINDS = {
    BREAKING: "breaking",
    MIGRATION: "migration",
    SECURITY: "security",
    FEATURES: "feature",
    FIXES: "fix",
    OTHER: "other",
}
_SPECIALISTS = {"security_analyst": (SECURITY,), "api_docs": (BREAKING, MIGRATION)}
_VERDICT = re.compile(r'^\{"breaking":(?:true|false),"reason":".*"\}$', re.MULTILINE)


def _read(request: Request) -> tuple[Release, Evidence]:
    prompt = request.prompt
    release = release_in(prompt) or Release("", "", "", tuple(commits_in(prompt)))
    return release, examine(release.commits)


def _draft(request: Request) -> Draft:
    """Everything that the commits in the request support. Empty if there are none."""
    release, evidence = _read(request)
    return with_denials(draft_of(evidence, release.remote)) if release.commits else {}


def _only(draft: Draft, *headings: str) -> Draft:
    return {heading: lines for heading, lines in draft.items() if heading in headings}


@RULES.role(r"You extract user-facing changes")
def extract_changes(request: Request) -> str:
    release, evidence = _read(request)
    unlinked = [replace(change, references=()) for change in evidence.changes]
    draft = draft_of(replace(evidence, changes=unlinked), remote=None)
    lines = [f"- {_KINDS[head]}: {line[2:]}" for head in draft for line in draft[head]]
    return "\n".join(lines) or (NO_CHANGES if release.commits else NO_COMMITS)


@RULES.role(r"You link commits to issues")
def link_issues(request: Request) -> str:
    release, evidence = _read(request)
    lines = [
        f"- {change.id}: {', '.join(link(each, release.remote) for each in change.references)}"
        for change in evidence.changes
        if change.references
    ]
    return "\n".join(lines) or ("No references." if release.commits else NO_COMMITS)


@RULES.role(r"You group release changes")
def summarise(request: Request) -> str:
    prompt = "\n".join(passages_in(request.prompt))
    links = dict(re.findall(r"^- ([0-9a-f]{7,}): (.+)$", prompt, re.MULTILINE))
    draft = {
        heading: [
            f"- {text}{links[id] + ', ' if id in links else ''}{id})"
            for text, id in re.findall(rf"^- {kind}: (.*[( ])(\w+)\)$", prompt, re.MULTILINE)
        ]
        for heading, kind in _KINDS.items()
    }
    if not any(draft.values()) and NO_CHANGES not in prompt:
        return "I was given no changes to group."
    return as_markdown(with_denials(draft))


@RULES.role(r"You write the changelog of a release")
def changelog(request: Request) -> str:
    return as_markdown(_draft(request) | {MIGRATION: []}) or NO_COMMITS


@RULES.role(r"You decide whether a release has breaking changes")
def breaking_check(request: Request) -> Answer:
    release, evidence = _read(request)
    if not release.commits:
        return NO_COMMITS
    reason = "; ".join(f"{change.title} ({change.id})" for change in evidence.breaking)
    is_breaking = bool(reason)
    if not is_breaking:
        mentions = [f'"{c.subject}"' for c in release.commits if "breaking" in c.subject.lower()]
        reason = f"Only a mention: {', '.join(mentions)}" if mentions else "No commit says so."
    for tool in request.tools:
        if "breaking" in tool["inputSchema"]["json"].get("properties", {}):
            if request.tool_results:  # The schema wants more than this rule knows.
                return "[stand-in] I can fill in only the fields `breaking` and `reason`."
            return ToolCall(tool["name"], {"breaking": is_breaking, "reason": reason})
    return f"{'BREAKING' if is_breaking else 'CLEAN'}. {reason}"


@RULES.role(r"You read one commit of a library")
def commit_check(request: Request) -> Answer:
    if request.tool_results or not request.tool("Reading"):
        return "[stand-in] I can fill in only a `Reading` with the fields `does` and `kind`."
    subject = request.prompt.partition("\n")[0]
    kind = "addition" if section_of(subject) == FEATURES else "repair"
    return ToolCall("Reading", {"does": subject, "kind": kind})


@RULES.role(r"You write the migration guide")
def migration_guide(request: Request) -> str:
    if not (draft := _draft(request)):
        return NO_COMMITS
    return as_markdown(_only(draft, MIGRATION)) or "I found nothing to migrate."


@RULES.role(r"You assemble the final release notes")
def editor(request: Request) -> str:
    passages = passages_in(request.prompt)
    draft = assemble(passages)
    if BREAKING not in draft and (found := _VERDICT.search("\n".join(passages))):
        verdict = json.loads(found[0])
        line = f"- {escape(verdict['reason'])}" if verdict["breaking"] else NO_EVIDENCE[BREAKING]
        draft[BREAKING] = [line]
    release = release_in(request.prompt.rpartition("\nCurrent Task:\n")[2])
    title = escape(release.title) if release else "Release notes"
    return f"# {title}\n\n{as_markdown(draft) or NO_DRAFTS}"


@RULES.role(r"You draft release notes for a team")
def changelog_writer(request: Request) -> Answer:
    draft = _draft(request)
    needed = _needed(request, draft, *_SPECIALISTS)
    theirs = {heading for name in needed for heading in _SPECIALISTS[name]} | {MIGRATION}
    return _hand_off(request, _only(draft, *draft.keys() - theirs), needed)


@RULES.role(r"You write the security advisories")
def security_analyst(request: Request) -> Answer:
    draft = _draft(request)
    return _hand_off(request, _only(draft, SECURITY), _needed(request, draft, "api_docs"))


@RULES.role(r"You document the API changes")
def api_docs(request: Request) -> Answer:
    return _hand_off(request, _only(_draft(request), BREAKING, MIGRATION), [])


def _needed(request: Request, draft: Draft, *specialists: str) -> list[str]:
    """Those of `specialists` who are in the swarm and have something to write about."""
    with_bullets = {heading for heading, lines in draft.items() if lines and lines[0][0] == "-"}
    present = colleagues_in(request.prompt)
    return [
        name for name in specialists if name in present and with_bullets & {*_SPECIALISTS[name]}
    ]


def _hand_off(request: Request, draft: Draft, needed: list[str]) -> Answer:
    """Write the draft where the system prompt says: the context, the message, or else the reply."""
    if request.tool_results:
        return "I have handed off."
    text = as_markdown(draft) or (NOT_MINE if commits_in(request.prompt) else NO_COMMITS)
    successors = [*needed, *({"editor"} & {*colleagues_in(request.prompt)})]
    if not (successors and request.tool(HANDOFF)):
        return text
    handoff = {"agent_name": successors[0], "message": "My part is done. Please add yours."}
    if re.search(r"\bcontext\b", request.system):
        return ToolCall(HANDOFF, handoff | {"context": {"draft": text}})
    if re.search(r"handoff(?:'s)? message", request.system):
        return ToolCall(HANDOFF, handoff | {"message": f"Here is my part.\n{text}"})
    return Reply(text, (ToolCall(HANDOFF, handoff),))


# The capstone's three roles. These hints are too loose for the rules, so they stand for a judge's.
_BREAKS = re.compile(
    r"\b(?:(?:users|callers|clients|you) (?:now must|must now|(?:will )?now (?:need|have) to)"
    r"|(?:is|are) now (?:mandatory|keyword-only)|no longer accepts?)\b"
)
_SECURES = re.compile(r"\b(?:attackers?|malicious(?:ly)? crafted)\b")
_FIRST_LETTER = re.compile(r"^((?:\S+: )?)([a-z])(?=[a-z]* )")  # Not that of a name from the code.


def _entries(request: Request) -> list[tuple[str, str, str]]:
    return entries_in("\n".join(inputs_in(request.prompt).values()) or request.prompt)


@RULES.role(r"You reword commit titles")
def reword(request: Request) -> str:
    lines = [
        f"{key} {_FIRST_LETTER.sub(lambda first: first[1] + first[2].upper(), title)}"
        for key, title, _ in _entries(request)
    ]
    return "\n".join(lines) or "I was given no titles."


@RULES.role(r"You judge which changes put users at risk")
def judge(request: Request) -> ToolCall:
    texts = {key: f"{title} {detail}".lower() for key, title, detail in _entries(request)}
    breaking = [key for key, text in texts.items() if "no" in text and _BREAKS.search(text)]
    security = [key for key, text in texts.items() if _SECURES.search(text)]
    ordinary = [key for key in texts if key not in breaking and key not in security]
    return ToolCall("Judgement", {"ordinary": ordinary, "breaking": breaking, "security": security})


@RULES.role(r"You tell users how to adapt")
def guide(request: Request) -> str:
    # A body of bullets lists a branch's steps, which is no advice.
    lines = [f"{key} {detail}" for key, _, detail in _entries(request) if detail[:1] not in "*"]
    return "\n".join(lines) or "None of them says what to do."


@RULES.role(r"You write a release's notes by yourself")
def one_agent(request: Request) -> str:
    release = release_in(request.prompt)
    return notes_by_rule(release) if release else NO_COMMITS


@RULES.role(r"You manage the writing of release notes")
def manager(request: Request) -> Reply | str:
    """Types the commits out for a tool that asks for input."""
    if not (release := release_in(request.prompt)):
        return "I was given no release."
    if results := request.tool_results:
        drafts = as_markdown(assemble(result.text for result in results if not result.failed))
        gaps = [f"The {result.call.name} tool failed." for result in results if result.failed]
        return "\n\n".join(filter(None, [f"# {escape(release.title)}", *gaps, drafts]))
    needed = ["changelog", *["migration_guide"] * bool(examine(release.commits).breaking)]
    calls = tuple(
        ToolCall(
            spec["name"],
            dict.fromkeys(spec["inputSchema"]["json"].get("required", ()), to_prompt(release)),
        )
        for spec in request.tools
        if spec["name"] in needed
    )
    return Reply(tool_calls=calls) if calls else "I have no changelog tool to call."
