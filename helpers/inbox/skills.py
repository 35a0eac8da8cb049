"""The stand-in's rules for a supervisor, a specialist and a reviewer.

No rule knows any specialist by name. The supervisor has the tool descriptions in its request, a
specialist has its own system prompt, and the reviewer has the task and the answer.
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from strands.types.tools import ToolSpec

from helpers.inbox.words import key_words, rank, sentences, shared_words
from helpers.kit import Answer, Request, ToolCall
from helpers.models import Rules

RULES = Rules()

WORDS_TO_PASS = 2
# Stands for a rival that the words did not reveal, so that one shared word is not certainty.
DOUBT = 0.5
_COURTESY = re.compile(
    r"^(?:hi|hello|dear|good morning)\b[\w ]{0,12}[,.!]\s*"
    r"|\b(?:many )?thanks\b[\w ]{0,12}[.!]?$",
    re.IGNORECASE,
)
_TRIED = re.compile(r"^Tried (\S+) \(fail\): (Error:|Agent error:)?", re.MULTILINE)
_NOTE = re.compile(r'^(.*)post the note "(.+)"', re.MULTILINE)
_LENGTH = re.compile(r"Answer in about (\d{1,4}) words")


@RULES.role(r"You supervise a help desk")
def supervise(request: Request) -> Answer:
    """Call the tool whose description is most like the task, leaving out those that fell short."""
    task = task_in(request)
    for result in request.tool_results:
        if not result.failed and verdict(task, result.text)["passed"]:
            return result.text.strip()
    earlier = _TRIED.findall(request.prompt.rpartition("</request>")[2])
    raised = [name for name, error in earlier if error]
    fell_short = {name for name, error in earlier if not error}
    fell_short.update(result.call.name for result in request.tool_results)
    scores = {n: s for n, s in rank(task, tool_menu(request)).items() if n not in fell_short}
    if not scores:
        return f"[stand-in] No {'other ' * bool(fell_short)}specialist fits this request."
    choice = min(scores, key=raised.count)  # An error may pass, so it only moves a tool down.
    rival = max((score for name, score in scores.items() if name != choice), default=0)
    confidence = round(scores[choice] / (scores[choice] + rival + DOUBT), 2)
    return call(request, choice, _COURTESY.sub("", task).strip() or task, confidence)


@RULES.role(r"You are the [^.\n]+ on a help desk")
def outline(request: Request) -> Answer:
    """Quote the instructions that bear on the task, after any points that colleagues made."""
    task = task_in(request)
    for occasion, note in _NOTE.findall(request.system):
        if shared_words(task, occasion) and request.tools and not request.tool_results:
            return call(request, request.tools[0]["name"], note)
    lines = [line for line in _know_how(request) if not (_NOTE.match(line) or _LENGTH.match(line))]
    own = [line for line in lines if shared_words(task, line) or line.startswith("Always")]
    answer = as_outline([*colleagues_points(request), *own])
    if length := _LENGTH.search(request.system):
        answer += "\n[stand-in] Padding:" + " word" * (int(length[1]) - len(answer.split()))
    return answer


@RULES.role(r"You review a help desk's answers")
def review(request: Request) -> Answer:
    return fill_in(request, verdict(task_in(request), tagged("answer", request.prompt)))


def verdict(task: str, answer: str) -> dict[str, Any]:
    """Pass an answer that has enough of the task's key words, outside the stand-in's notices."""
    wanted = list(key_words(task).values())
    covered = shared_words(task, re.sub(r"\[stand-in\].*", "", answer))
    passed = len(covered) >= max(1, min(WORDS_TO_PASS, len(wanted)))
    missing = [word for word in wanted if word not in covered]
    reason = f"Deals with {quoted(covered)}." if passed else f"Nothing on {quoted(missing[:4])}."
    score = round(10 * len(covered) / max(len(wanted), 1))
    return {"reason": reason, "score": score, "passed": passed}


def task_in(request: Request) -> str:
    """The task, without what a Graph or a lesson put round it."""
    bare = request.prompt.partition("\nInputs from previous nodes:")[0]
    return tagged("request", bare) or bare.removeprefix("Original Task:").strip()


def tagged(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _know_how(request: Request) -> list[str]:
    """The sentences of a system prompt, after the one that names the role."""
    return [part for line in request.system.splitlines() for part in sentences(line)][1:]


def tool_menu(request: Request) -> dict[str, str]:
    return {tool["name"]: tool["description"] for tool in request.tools}


def points_in(text: str) -> list[str]:
    return re.findall(r"^- (.+)", text, re.MULTILINE)


def colleagues_points(request: Request) -> list[str]:
    return points_in(request.prompt.replace(task_in(request), "", 1))


def as_outline(points: Iterable[str]) -> str:
    if listed := "".join(f"\n- {point}" for point in dict.fromkeys(points)):
        return f"[stand-in] An outline in place of the work:{listed}"
    return "[stand-in] Nothing in my instructions bears on this."


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f"'{word}'" for word in words) or "no word"


def call(request: Request, name: str, text: str, confidence: float = 1.0) -> ToolCall:
    """Give `text` to the tool's text parameters, and `confidence` to any that takes a number."""
    values = {"string": text, "number": confidence}
    tool = next(tool for tool in request.tools if tool["name"] == name)
    kinds = {field: schema.get("type") for field, schema in _fields(tool).items()}
    return ToolCall(
        name, {f: values[kind] for f, kind in kinds.items() if kind in ("string", "number")}
    )


def fill_in(request: Request, values: Mapping[str, Any]) -> Answer:
    """As structured output if the request has a tool with any of these fields, or else as text."""
    for tool in request.tools:
        if asked := {field: values[field] for field in _fields(tool) if field in values}:
            return ToolCall(tool["name"], asked)
    return "[stand-in] " + "; ".join(f"{field}: {value}" for field, value in values.items())


def _fields(tool: ToolSpec) -> dict[str, Any]:
    return dict(tool["inputSchema"]["json"].get("properties", {}))
