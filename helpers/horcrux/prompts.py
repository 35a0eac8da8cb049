"""The game in words: what the agents are told, and how their replies are read."""

import re
from collections.abc import Iterable

from helpers.horcrux import rules
from helpers.horcrux.rules import ACTIONS, HARRY, PLACES, VOLDEMORT, Event, Move, Threat

_USES = rules.VOLDEMORT_USES
_MAP = "\n".join(f"- {name}: {', '.join(places)}" for name, places in rules.REGIONS.items())
RULES = f"""\
Voldemort has hidden {rules.HORCRUXES} Horcruxes, each in a different place. Harry wins if he \
destroys them all within {rules.TURNS} turns. He loses when the turns run out, or when he has \
fewer attacks left than there are Horcruxes. The places lie in five regions:
{_MAP}

Each turn Harry takes one action at one place. He starts with {rules.MAGIC} magic.
- search: says whether the place has a trace, and is right {rules.ACCURACY:.0%} of the time. \
Horcruxes and decoys both leave a trace. The place cannot be searched again for \
{rules.SEARCH_COOLDOWN} turns.
- attack: destroys whatever is at the place. {ACTIONS["attack"].uses} uses.
- ally: says for certain whether the place holds a Horcrux. {ACTIONS["ally"].magic} magic, \
{ACTIONS["ally"].uses} uses, cooldown of {ACTIONS["ally"].cooldown} turns.
- investigate: one search of the place's whole region, which does not say where in it the trace \
is. {ACTIONS["investigate"].magic} magic, cooldown of {ACTIONS["investigate"].cooldown} turns.
- fortify: wards the place's region for {rules.WARD_TURNS} turns. Nothing moves in or out, and \
searches there are always right. {ACTIONS["fortify"].magic} magic, {ACTIONS["fortify"].uses} \
uses, cooldown of {ACTIONS["fortify"].cooldown} turns.
- retreat: Harry rests at the place, regains {rules.RETREAT_MAGIC} magic and ends any corruption.

Then Voldemort takes one action. Harry learns which, but not where.
- relocate: the Horcrux at the place flees to a random empty place. {_USES["relocate"]} uses.
- decoy: plants a decoy at an empty place. {_USES["decoy"]} uses.
- corrupt (no place): for {rules.CORRUPTION_TURNS} turns Harry's searches are right only \
{rules.CORRUPTED_ACCURACY:.0%} of the time. {_USES["corrupt"]} uses.
- wait (no place): does nothing.
When Harry gets a positive answer, the places that it covers are his lead, and Voldemort is told \
what is really there.

The audience may give Harry up to {rules.AUDIENCE_SEARCHES} free searches. An illegal move is \
rejected with the reason, and the player is asked again."""

RULES_IN_BRIEF = {
    HARRY: "Destroy every Horcrux by turn 50; attacks are scarce. search and investigate (a "
    "region) can be wrong, ally cannot, fortify pins a region, retreat ends corruption. Options "
    "are [move, chance of a Horcrux, score].",
    VOLDEMORT: "Keep one Horcrux until turn 50. relocate saves one, decoy and corrupt mislead "
    "Harry; all are scarce. lead is where he just saw a trace.",
}
EXPLAIN = "Explain your reasoning in a paragraph, then end with one line: MOVE: <action> <place>"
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
    rf"MOVE\W*:\W*({'|'.join(TOLD)})\b[^\w\n]*(?:(?:at|to|around|the) )*({ANY_PLACE})?",
    re.IGNORECASE,
)
_SPELLING = {place.lower(): place for place in PLACES}


def system_prompt(actor: str, brief: bool = False, explain: bool = True) -> str:
    parts = [f"You are {actor} in Horcrux Hunt.", RULES_IN_BRIEF[actor] if brief else RULES]
    return "\n\n".join([*parts, EXPLAIN] if explain else parts)


def tell(event: Event) -> str:
    what = f"{event.actor} {TOLD[event.action]} {event.place}".strip()
    return f"{what}: {event.result}." if event.result else f"{what}."


def news(events: Iterable[Event]) -> list[str]:
    return [tell(event) for event in events if event.action != "wait"]


def tell_threat(threat: Threat) -> str:
    if not threat.lead:
        return ""
    lead = ", ".join(f"{place} holds {contents}" for place, contents in threat.lead.items())
    left = ", ".join(f"{action} {uses}" for action, uses in threat.uses_left.items())
    return f"His lead: {lead}.{' He is sure.' * threat.sure} Uses left: {left}."


def rejection(move: Move | None, objection: str) -> str:
    return f"{REJECTED} ({move or 'no move'}): {objection}. Try again."


def read_move(reply: str) -> Move | None:
    """The reply's last `MOVE:` line, in any case and with or without Markdown."""
    if not (found := _MOVE.findall(reply)):
        return None
    action, place = (word.lower() for word in found[-1])
    return Move(action, "" if action in ("wait", "corrupt") else _SPELLING.get(place, ""))
