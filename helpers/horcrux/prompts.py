"""The game in words and in types: what the agents are told, and how their replies are read."""

import re
from collections.abc import Iterable, Sequence
from typing import Any, Literal

from pydantic import BaseModel, Field, create_model

from helpers.horcrux.beliefs import Belief
from helpers.horcrux.game import (
    ACCURACY,
    ACTIONS,
    AUDIENCE_SEARCHES,
    CORRUPTED_ACCURACY,
    CORRUPTION_TURNS,
    HARRY,
    HORCRUXES,
    MAGIC,
    PLACES,
    REGIONS,
    RETREAT_MAGIC,
    SEARCH_COOLDOWN,
    TURNS,
    VOLDEMORT,
    VOLDEMORT_USES,
    WARD_TURNS,
    Event,
    Game,
    Move,
    Status,
    Threat,
)
from helpers.horcrux.strategies import Option

_USES = VOLDEMORT_USES
_MAP = "\n".join(f"- {name}: {', '.join(places)}" for name, places in REGIONS.items())
RULE_BOOK = f"""\
Voldemort has hidden {HORCRUXES} Horcruxes, each in a different place. Harry wins if he \
destroys them all within {TURNS} turns. He loses when the turns run out, or when he has \
fewer attacks left than there are Horcruxes. The places lie in five regions:
{_MAP}

Each turn Harry takes one action at one place. He starts with {MAGIC} magic.
- search: says whether the place has a trace, and is right {ACCURACY:.0%} of the time. \
Horcruxes and decoys both leave a trace. The place cannot be searched again for \
{SEARCH_COOLDOWN} turns.
- attack: destroys whatever is at the place. {ACTIONS["attack"].uses} uses.
- ally: says for certain whether the place holds a Horcrux. {ACTIONS["ally"].magic} magic, \
{ACTIONS["ally"].uses} uses, cooldown of {ACTIONS["ally"].cooldown} turns.
- investigate: one search of the place's whole region, which does not say where in it the trace \
is. {ACTIONS["investigate"].magic} magic, cooldown of {ACTIONS["investigate"].cooldown} turns.
- fortify: wards the place's region for {WARD_TURNS} turns. Nothing moves in or out, and \
searches there are always right. {ACTIONS["fortify"].magic} magic, {ACTIONS["fortify"].uses} \
uses, cooldown of {ACTIONS["fortify"].cooldown} turns.
- retreat: Harry rests at the place, regains {RETREAT_MAGIC} magic and ends any corruption.

Then Voldemort takes one action. Harry learns which, but not where.
- relocate: the Horcrux at the place flees to a random empty place. {_USES["relocate"]} uses.
- decoy: plants a decoy at an empty place. {_USES["decoy"]} uses.
- corrupt (no place): for {CORRUPTION_TURNS} turns Harry's searches are right only \
{CORRUPTED_ACCURACY:.0%} of the time. {_USES["corrupt"]} uses.
- wait (no place): does nothing.
When Harry gets a positive answer, the places that it covers are his lead, and Voldemort is told \
what is really there.

The audience may give Harry up to {AUDIENCE_SEARCHES} free searches. An illegal move is \
rejected with the reason, and the player is asked again."""

RULES_IN_BRIEF = {
    HARRY: "Destroy every Horcrux by turn 50; attacks are scarce. search and investigate (a "
    "region) can be wrong, ally cannot, fortify pins a region, retreat ends corruption. Options "
    "are [move, chance of a Horcrux, score].",
    VOLDEMORT: "Keep one Horcrux until turn 50. relocate saves one, decoy and corrupt mislead "
    "Harry; all are scarce. lead is where he just saw a trace.",
}
ReplyForm = Literal["paragraph", "line", "schema"]
ASK_FOR = {
    "paragraph": "Explain your reasoning in a paragraph, then end with one line: "
    "MOVE: <action> <place>",
    "line": "Reply with one line and nothing else: MOVE: <action> <place>",
    "schema": "",
}
REJECTED = "Rejected"

TOLD = {
    "search": "searched",
    "attack": "attacked",
    "ally": "sent an ally to",
    "investigate": "investigated around",
    "fortify": "fortified around",
    "retreat": "retreated to",
    "relocate": "relocated a Horcrux",
    "decoy": "planted a decoy",
    "corrupt": "corrupted the signals",
    "wait": "waited",
}
ANY_PLACE = "|".join(PLACES)
_MOVE = re.compile(
    r"(?P<line_start>^[^a-z\n]{0,8})?(?<![a-z])(?P<label>MOVE)\W{0,8}:\W{0,20}"
    rf"(?P<action>{'|'.join(TOLD)})\b[^\w\n]*(?:(?:at|to|around|the) )*(?P<place>{ANY_PLACE})?",
    re.IGNORECASE | re.MULTILINE,
)
_SPELLING = {place.lower(): place for place in PLACES}


class Briefing(BaseModel):
    turn: int
    horcruxes_left: int
    attacks_left: int
    options: list[tuple[str, float, float]] = Field(default=[], max_length=4)
    notes: str = Field(default="", max_length=2000)


def brief(status: Status, options: Sequence[Option], notes: str) -> Briefing:
    return Briefing(
        turn=status.turn,
        horcruxes_left=status.horcruxes_left,
        attacks_left=status.uses_left["attack"],
        options=[(str(o.move), round(o.chance, 2), round(o.score, 2)) for o in options],
        notes=notes,
    )


class ThreatBriefing(BaseModel):
    turn: int
    lead: dict[str, str] = {}
    sure: bool = False
    uses_left: dict[str, int] = {}
    options: list[str] = []


def choice_of(moves: Sequence[str]) -> type[BaseModel]:
    """A schema whose only field can only be one of these moves."""
    one_of: Any = Literal[tuple(moves)]
    return create_model("Choice", __doc__="Make your move.", move=(one_of, ...))


def system_prompt(actor: str, brief: bool = False, reply: ReplyForm = "paragraph") -> str:
    rules = RULES_IN_BRIEF[actor] if brief else RULE_BOOK
    return f"You are {actor} in Horcrux Hunt.\n\n{rules}\n\n{ASK_FOR[reply]}".strip()


def tell(event: Event) -> str:
    what = f"{event.actor} {TOLD[event.action]} {event.place}".strip()
    return f"{what}: {event.result}." if event.result else f"{what}."


def news(events: Iterable[Event]) -> list[str]:
    return [tell(event) for event in events if event.action != "wait"]


def tell_belief(belief: Belief, status: Status, attack_at: float) -> str:
    top = sorted(PLACES, key=lambda place: -belief.chance((place,)))[:3]
    return (
        f"Horcruxes left: {status.horcruxes_left}. Attacks left: {status.uses_left['attack']}. "
        f"Likeliest: {', '.join(f'{place} ({belief.chance((place,)):.2f})' for place in top)}. "
        f"Attack at {attack_at:.2f}. Just searched: {', '.join(status.just_searched) or 'none'}."
    ) + (" Your signals are corrupted." if status.corrupted else "")


def tell_threat(threat: Threat, events: Iterable[Event]) -> str:
    """Voldemort is not told of his own moves."""
    lines = news(event for event in events if event.actor != VOLDEMORT)
    if threat.lead:
        lead = ", ".join(f"{place} holds {contents}" for place, contents in threat.lead.items())
        left = ", ".join(f"{action} {uses}" for action, uses in threat.uses_left.items())
        lines.append(f"His lead: {lead}.{' He is sure.' * threat.sure} Uses left: {left}.")
    return " ".join(lines)


def in_words(turn: int, notes: str, options: Sequence[str] = ()) -> str:
    parts = [f"Turn {turn}.", notes, f"Options: {'; '.join(options)}." if options else ""]
    return " ".join(filter(None, parts))


def latest_news(game: Game) -> str:
    """The naive game's message for the side to move: what has happened since it was last asked."""
    own = [n for n, event in enumerate(game.events) if event.actor == game.to_move]
    events = game.events[own[-1] if own else 0 :]
    if game.to_move == VOLDEMORT:
        return in_words(game.turn, tell_threat(game.threat(), events))
    return in_words(game.turn, " ".join(news(events)))


def rejection(move: Move | None, objection: str) -> str:
    return f"{REJECTED} ({move or 'no move'}): {objection}. Try again."


def read_move(reply: str) -> Move | None:
    """The reply's last `MOVE:` line, in any case and with or without Markdown.

    A line that starts with it beats a mention in a sentence, and capitals beat small letters.
    """

    def rank(found: re.Match[str]) -> tuple[bool, bool, int]:
        return found["line_start"] is not None, found["label"].isupper(), found.start()

    if not (found := max(_MOVE.finditer(reply), key=rank, default=None)):
        return None
    action, place = found["action"].lower(), (found["place"] or "").lower()
    return Move(action, "" if action in ("wait", "corrupt") else _SPELLING.get(place, ""))
