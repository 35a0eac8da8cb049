"""The stand-in's rules for a help desk. They show who is called and sent what, never how well.

No rule knows a specialist by name. All that they know of meaning is that texts share key words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from helpers.inbox.tasks import NOBODY
from helpers.kit import Answer, Reply, Request, ToolCall
from helpers.models import Rules

RULES = Rules()

_COMMON = re.compile(
    "about|and|any|are|can|could|for|from|has|have|how|into|our|please|that|the|this|what|with|you"
)
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|e|y|(?<!s)s)$")
_FAILED = re.compile(r"^Chose (\S+): .*\nFailed: ", re.MULTILINE)
_NOTE = re.compile(r'^(.*)post the note "(.+)"', re.MULTILINE)


def key_words(text: str) -> dict[str, str]:
    """Each key word under its stem, so that "translates" and "translation" are one word."""
    words = re.findall(r"[^\W\d_]{3,}", text.lower())
    return {_ENDING.sub("", word)[:6]: word for word in words if not _COMMON.fullmatch(word)}


def shared_words(text: str, other: str) -> list[str]:
    theirs = key_words(other)
    return [word for stem, word in key_words(text).items() if stem in theirs]


def best_match(task: str, menu: Mapping[str, str]) -> str | None:
    """The entry whose description shares most words with the task. The first wins a tie.

    A word is worth one point, divided among the descriptions that have it.
    """
    shared = {name: shared_words(task, description) for name, description in menu.items()}
    owners = Counter(word for words in shared.values() for word in words)
    points = {name: sum(1 / owners[w] for w in words) for name, words in shared.items() if words}
    return max(points, key=points.__getitem__, default=None)


@RULES.role(r"You supervise a help desk")
def supervise(request: Request) -> Answer:
    if request.tool_results:
        return request.tool_results[-1].text.strip()
    task = _task_in(request)
    if name := best_match(task, _tool_menu(request)):
        return _call(request, name, task)
    return "[stand-in] No description shares a word with this message."


@RULES.role(r"You sort a help desk's messages")
def choose(request: Request) -> Answer:
    task, failed = _task_in(request), _FAILED.findall(request.prompt)
    menu = {name: text for name, text in _listed_menu(request).items() if name not in failed}
    choice = best_match(task, menu) or NOBODY
    words = _quoted(shared_words(task, menu.get(choice, "")))
    need = f"[stand-in] The description has {words} of the message."
    return _fill_in(request, need=need, choice=choice, confidence=50)


@RULES.role(r"You are the [^.\n]+ on a help desk")
def work(request: Request) -> Answer:
    """Add one line to any that colleagues wrote, after posting any note that it was told to."""
    task = _task_in(request)
    for occasion, note in _NOTE.findall(request.system):
        if shared_words(task, occasion) and request.tools and not request.tool_results:
            return _call(request, request.tools[0]["name"], note)
    name = re.findall(r"You are the (.+?) on a help desk", request.system, re.IGNORECASE)[0]
    own = f"[stand-in] The {name}'s work on {_quoted(list(key_words(task).values())[:3])}."
    return _joined([request.prompt, own])


@RULES.role(r"You review a help desk's answers")
def review(request: Request) -> Answer:
    words = shared_words(_task_in(request), _tagged("answer", request.prompt))
    reason = f"[stand-in] The answer has {_quoted(words)} of the message."
    return _fill_in(request, reason=reason, passed=bool(words))


@RULES.role(r"You merge a help desk's drafts")
def merge(request: Request) -> Answer:
    return _joined([request.prompt])


@RULES.role(r"You lead part of a help desk")
def delegate(request: Request) -> Answer:
    """Give each sentence to the tool whose description is most like it, and join the results."""
    if request.tool_results:
        return _joined(result.text for result in request.tool_results)
    shares = defaultdict(list)
    for sentence in re.split(r"(?<=[.!?])\s+", _task_in(request)):
        if name := best_match(sentence, _tool_menu(request)):
            shares[name].append(sentence)
    calls = tuple(_call(request, name, " ".join(share)) for name, share in shares.items())
    return Reply(tool_calls=calls) if calls else "[stand-in] Nobody who reports to me fits this."


@RULES.role(r"You work out a number for a help desk")
def guess(request: Request) -> Answer:
    """The prompt's length picks the number, so that agents with other prompts may disagree."""
    numbers = re.findall(r"\d+", request.prompt) or ["0"]
    number = numbers[len(request.system) % len(numbers)]
    return f"[stand-in] I cannot do sums, so I repeat a number that I was sent. Answer: {number}"


@RULES.role(r"You bid for a help desk's requests")
def bid(request: Request) -> Answer:
    """The share of the task's key words that the bidder's own skills have."""
    task = _task_in(request)
    known = shared_words(task, _tagged("skills", request.system))
    return _fill_in(request, fit=round(len(known) / max(len(key_words(task)), 1), 2))


def _task_in(request: Request) -> str:
    """The task, without what a Graph or a lesson put round it."""
    bare = re.split(r"\nInputs from previous nodes:|\nChose \S+: ", request.prompt)[0]
    return _tagged("message", bare) or re.sub("^(Original Task|Message):", "", bare).strip()


def _tagged(tag: str, text: str) -> str:
    return text.partition(f"<{tag}>")[2].rpartition(f"</{tag}>")[0].strip()


def _tool_menu(request: Request) -> dict[str, str]:
    return {tool["name"]: tool["description"] for tool in request.tools}


def _listed_menu(request: Request) -> dict[str, str]:
    """The lines of the system prompt that read `name: description`."""
    return dict(re.findall(r"^(?!You |Reply )([\w -]+): (.+)", request.system, re.MULTILINE))


def _joined(texts: Iterable[str]) -> str:
    """The specialists' lines in these texts, once each."""
    lines = re.findall(r"\[stand-in\] The [\w -]+'s work.*", "\n".join(texts))
    return "\n".join(dict.fromkeys(lines)) or "[stand-in] I was given no work to pass on."


def _quoted(words: Iterable[str]) -> str:
    return ", ".join(f"'{word}'" for word in words) or "no word"


def _call(request: Request, name: str, text: str) -> ToolCall:
    schema = next(tool for tool in request.tools if tool["name"] == name)["inputSchema"]["json"]
    return ToolCall(name, dict.fromkeys(schema.get("required", ()), text))


def _fill_in(request: Request, **values: Any) -> Answer:
    """As structured output if the request has a tool with any of these fields, or else as text."""
    for tool in request.tools:
        fields = tool["inputSchema"]["json"].get("properties", {})
        if asked := {field: values[field] for field in fields if field in values}:
            return ToolCall(tool["name"], asked)
    return "[stand-in] " + "; ".join(f"{field}: {value}" for field, value in values.items())
