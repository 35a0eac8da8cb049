"""The stand-in's rules for agents that merge, delegate, debate, vote and bid."""

import random
import re
from collections import defaultdict

from helpers.inbox.skills import (
    as_outline,
    call,
    colleagues_points,
    fill_in,
    points_in,
    quoted,
    tagged,
    task_in,
    tool_menu,
)
from helpers.inbox.tasks import NOBODY
from helpers.inbox.words import best_match, key_words, sentences, shared_words
from helpers.kit import Answer, Reply, Request
from helpers.models import Rules

RULES = Rules()

# Simulated: the share of its votes that a voter casts at random.
SLIP_RATE = 0.4
_CLAIM = re.compile(r"I say ([\w-]+), because of (.*)\.")


@RULES.role(r"You merge a help desk's drafts")
def merge(request: Request) -> Answer:
    return as_outline(colleagues_points(request))


@RULES.role(r"You lead part of a help desk")
def delegate(request: Request) -> Answer:
    """Give each sentence to the tool whose description is most like it, and join the results."""
    if results := request.tool_results:
        return as_outline(point for result in results for point in points_in(result.text))
    shares = defaultdict(list)
    for sentence in sentences(task_in(request)):
        if name := best_match(sentence, tool_menu(request)):
            shares[name].append(sentence)
    calls = tuple(call(request, name, " ".join(share)) for name, share in shares.items())
    return Reply(tool_calls=calls) if calls else "[stand-in] Nobody who reports to me fits this."


@RULES.role(r"You debate who at a help desk")
def argue(request: Request) -> Answer:
    """Back the specialist with the most evidence, one's own or the opponent's, and say why."""
    task, menu = task_in(request), _listed_menu(request)
    mine = best_match(task, menu) or NOBODY
    evidence = shared_words(task, menu.get(mine, ""))
    claims = _claims(task, tagged("opponent", request.prompt))
    if not claims:
        return f"[stand-in] {_claim(mine, evidence)}"
    theirs, cited = claims[-1]
    if theirs == mine:
        return f"[stand-in] I agree. {_claim(mine, list(dict.fromkeys(cited + evidence)))}"
    if len(cited) > len(evidence):
        unweighed = quoted(word for word in cited if word not in evidence)
        return f"[stand-in] I agree: I had not weighed {unweighed}. {_claim(theirs, cited)}"
    overlooked = [word for word in evidence if word not in cited]
    return (
        f"[stand-in] Your case for {theirs} rests on {quoted(cited)} "
        f"and leaves out {quoted(overlooked)}. {_claim(mine, evidence)}"
    )


@RULES.role(r"You judge a help desk's debate")
def judge(request: Request) -> Answer:
    """Rule for the claim that cites the most words of the task; the later one wins a tie."""
    claims = _claims(task_in(request), tagged("debate", request.prompt))
    winner, _ = max(reversed(claims), key=lambda claim: len(claim[1]), default=(NOBODY, []))
    return fill_in(request, {"specialist": winner})


@RULES.role(r"You vote on who at a help desk")
def vote(request: Request) -> Answer:
    """Choose as the supervisor would, but for simulated slips.

    The request seeds the slips, so voters with the same system prompt slip together.
    """
    task, menu = task_in(request), _listed_menu(request)
    luck = random.Random(request.system + task)
    slips = luck.random() < SLIP_RATE
    choice = luck.choice([*menu, NOBODY]) if slips else best_match(task, menu) or NOBODY
    return fill_in(request, {"specialist": choice})


@RULES.role(r"You bid for a help desk's requests")
def bid(request: Request) -> Answer:
    """Bid the share of the task's key words that the bidder's own skills have."""
    task = task_in(request)
    known = shared_words(task, tagged("skills", request.system))
    return fill_in(request, {"fit": round(len(known) / max(len(key_words(task)), 1), 2)})


def _listed_menu(request: Request) -> dict[str, str]:
    """The specialists that a system prompt lists, each as `<name>what it does</name>`."""
    return dict(re.findall(r"<([\w-]+)>(.*?)</\1>", request.system, re.DOTALL))


def _claim(name: str, evidence: list[str]) -> str:
    return f"I say {name}, because of {quoted(evidence)}."


def _claims(task: str, text: str) -> list[tuple[str, list[str]]]:
    """Each claim in the text, with those of its cited words that the task really has."""
    return [
        (name, shared_words(" ".join(re.findall(r"'(\w+)'", cited)), task))
        for name, cited in _CLAIM.findall(text)
    ]
