"""How the stand-in plays. It reads the request and nothing else, by the same rules on any rung."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from helpers.errors import CourseError
from helpers.horcrux.game import (
    ACTIONS,
    CORRUPT,
    FOUND,
    NOTHING,
    PLACES,
    SEARCH_COOLDOWN,
    TRACE,
    TURNS,
    WAIT,
    Move,
    Threat,
)
from helpers.horcrux.prompts import ANY_PLACE, ASK_FOR, REJECTED, TOLD
from helpers.horcrux.strategies import roll, voldemorts_move
from helpers.kit import Request, ToolCall
from helpers.kit.request import CHARACTERS_PER_TOKEN
from helpers.models import Rules

NEAR_THE_TOP = 0.8  # Among options that score this share of the best, it takes the likeliest.
LONGEST_PARAGRAPH = 4096

_NUMBER = r"(\d+(?:\.\d+)?)"
_TURN = re.compile(r"[Tt]urn\W+(\d+)")
_ANY_ACTION = "|".join(ACTIONS)
_OPTION = re.compile(
    rf"({_ANY_ACTION}) ({ANY_PLACE})\W+(?:chance )?{_NUMBER}\W+(?:score )?{_NUMBER}"
)
_TARGET = re.compile(rf"({ANY_PLACE})\W+{_NUMBER}")
_ATTACK_AT = re.compile(rf"[Aa]ttack.at\W+{_NUMBER}")
_JUST_SEARCHED = re.compile(r"[Jj]ust.searched([^.\]]*)")
_ACTION_TOLD = {words: action for action, words in TOLD.items()}
_NEWS = re.compile(rf"({'|'.join(TOLD.values())})(?: ({ANY_PLACE}))?(?:: ([\w ]+))?\.")
_LEAD = re.compile(rf'({ANY_PLACE})(?: holds |":")(a Horcrux|a decoy|nothing)')
_OFFERED = re.compile(r"[Oo]ptions(.*)")
_SURE = re.compile(r'He is sure|"sure":true')
_USES_LEFT = re.compile(r"(relocate|decoy|corrupt)\W+(\d)")

Thought = tuple[Move, str]


@dataclass(frozen=True)
class Player:
    """The stand-in as a player, and what it assumes of a real one.

    `recall` is how many turns back it reads; it takes in nothing older. `garble` is the share of
    its free-text replies that leave out the MOVE line. `paragraph` is the length of its reasoning
    in tokens, when it is asked for some; left alone, that comes to about a hundred.
    """

    recall: int = 10
    garble: float = 0.1
    paragraph: int | None = None

    def __post_init__(self) -> None:
        if not (self.recall >= 1 and 0 <= self.garble <= 1):
            raise CourseError("recall is at least 1 turn, and garble is a share from 0 to 1.")
        if not 0 <= (self.paragraph or 0) <= LONGEST_PARAGRAPH:
            raise CourseError(f"paragraph is from 0 to {LONGEST_PARAGRAPH:,} tokens.")

    def __call__(self, request: Request) -> str | ToolCall:
        recalled = _recalled(request, self.recall)
        start = next((n for n, text in enumerate(recalled) if not text.startswith(REJECTED)), 0)
        prompt, rejections = recalled[start], " ".join(recalled[:start])
        if request.system.startswith("You are Voldemort"):
            move, reasoning = _as_voldemort(prompt, rejections)
        else:
            thoughts = _as_harry(prompt, recalled, self.recall)
            move, reasoning = next(t for t in thoughts if f"({t[0]})" not in rejections)
        if request.forced_tool:
            return ToolCall(request.forced_tool, {"move": str(move)})
        is_garbled = roll(" ".join(recalled)) < self.garble
        ending = f"So I shall {move.action}, I think." if is_garbled else f"MOVE: {move}"
        if ASK_FOR["line"] in request.system:
            return ending
        if self.paragraph is not None:
            length = self.paragraph * CHARACTERS_PER_TOKEN
            reasoning = (f"{reasoning} " * (length // len(reasoning) + 1))[:length]
        return f"{reasoning}\n{ending}".strip()


DEFAULT_PLAYER = Player()
RULES = Rules()
RULES.role(r"You are (Harry|Voldemort) in Horcrux Hunt")(DEFAULT_PLAYER)


def _recalled(request: Request, turns: int) -> list[str]:
    """The game's messages of the last few turns, newest first."""
    texts: list[str] = []
    for message in reversed(request.messages):
        if message["role"] == "user":
            texts.append(message["content"][0].get("text", ""))
            turns -= not texts[-1].startswith(REJECTED)
            if not turns:
                break
    return texts


def _as_harry(prompt: str, recalled: Sequence[str], recall: int) -> Iterator[Thought]:
    """Moves that he would make, the favourite first, each with his reasons."""
    if offered := _OFFERED.search(prompt):
        yield from _from_options(_OPTION.findall(offered[1]))
    elif targets := _TARGET.findall(prompt):
        yield from _from_targets(prompt, targets)
    else:
        yield from _from_memory(prompt, recalled, recall)
    yield Move("retreat", PLACES[0]), "Nothing else is open to me, so I rest."


def _from_options(found: Sequence[tuple[str, str, str, str]]) -> Iterator[Thought]:
    options = [(Move(action, place), float(p), float(score)) for action, place, p, score in found]
    good_enough = NEAR_THE_TOP * max((score for _, _, score in options), default=0)
    seen = "; ".join(f"{move} has chance {p} and score {score}" for move, p, score in options)
    for move, _, _ in sorted(options, key=lambda o: (-min(o[2], good_enough), -o[1])):
        yield move, _reasons(f"Of my options, {seen}.", move)


def _from_targets(prompt: str, targets: Sequence[tuple[str, str]]) -> Iterator[Thought]:
    seen = f"The likeliest places are {', '.join(f'{place} at {p}' for place, p in targets)}."
    bar, barred = _ATTACK_AT.search(prompt), _JUST_SEARCHED.search(prompt)
    moves = [Move("attack", at) for at, p in targets if bar and float(p) >= float(bar[1])]
    moves += [Move("retreat", PLACES[0])] * ("corrupted" in prompt)
    moves += [Move("search", at) for at, _ in targets if not barred or at not in barred[1]]
    return ((move, _reasons(seen, move)) for move in moves)


def _from_memory(prompt: str, recalled: Sequence[str], recall: int) -> Iterator[Thought]:
    events = [event for text in reversed(recalled) for event in _read_news(text)]
    mine = [n for n, (action, _, _) in enumerate(events) if action in ACTIONS]
    events = events[mine[-recall] :] if len(mine) > recall else events
    traces: dict[str, int] = {}  # For each place that he remembers, its traces in a row.
    latest = ""
    for action, place, result in events:
        if action == "relocate" and latest:
            traces[latest] = 0
        elif action in ("search", "ally", "attack"):
            # Taken out and put back, so that the place visited longest ago comes first.
            counts = {TRACE: traces.pop(place, 0) + 1, FOUND: 2}
            traces[place], latest = counts.get(result, 0), place
    leads = sorted((place for place in traces if traces[place]), key=lambda at: -traces[at])
    cleared = [place for place in traces if not traces[place]]
    seen = (
        f"Looking back, I have ruled out {', '.join(cleared) or 'nowhere yet'}, and I have "
        f"{'a lead at ' + ', '.join(leads) if leads else 'no lead to follow'}."
    )
    own = [Move(action, place) for action, place, _ in events if action in ACTIONS]
    cooling = [move.place for move in own[-SEARCH_COOLDOWN:] if move.action == "search"]
    moves = [Move("attack", place) for place in leads if traces[place] > 1]
    if leads and _seems_to_have_an_ally(own, recalled):
        moves.append(Move("ally", leads[0]))
    if events and events[-1][0] == "corrupt":
        moves.append(Move("retreat", PLACES[0]))
    fresh = [place for place in PLACES if place not in traces]
    first = int(roll(f"{prompt} {seen}") * len(fresh))
    wanted = [*leads, *(fresh[first : first + 3] or cleared[:3])]
    moves += [Move("search", place) for place in wanted if place not in cooling]
    return ((move, _reasons(seen, move)) for move in moves)


def _seems_to_have_an_ally(own: Sequence[Move], recalled: Sequence[str]) -> bool:
    ally, used = ACTIONS["ally"], [move.action == "ally" for move in own]
    refused = any("(ally " in text for text in recalled)
    return sum(used) < ally.uses and not any(used[-ally.cooldown :]) and not refused


@lru_cache(maxsize=1024)
def _read_news(text: str) -> tuple[tuple[str, str, str], ...]:
    return tuple((_ACTION_TOLD[told], place, result) for told, place, result in _NEWS.findall(text))


def _as_voldemort(prompt: str, rejections: str) -> Thought:
    lead = dict(_LEAD.findall(prompt))
    left = {action: int(uses) for action, uses in _USES_LEFT.findall(prompt)}
    answers = {FOUND: "relocate", NOTHING: "decoy"}
    moves = [Move(answers[what], place) for place, what in lead.items() if what in answers]
    offered = _OFFERED.search(prompt)
    legal = [
        move
        for move in [*moves, CORRUPT]
        if left.get(move.action)
        and f"({move})" not in rejections
        and (not offered or str(move) in offered[1])
    ]
    turn = int(found[1]) if (found := _TURN.search(prompt)) else 0
    move = voldemorts_move(Threat(turn, lead, bool(_SURE.search(prompt)), left, (*legal, WAIT)))
    where = ", ".join(f"{place}, which holds {what}" for place, what in lead.items())
    seen = (
        f"It is turn {turn}, and Harry has "
        f"{'a lead at ' + where if lead else 'turned up nothing new that points him anywhere'}. "
        f"He has {TURNS - turn} turns left, and I win if one Horcrux outlasts them."
    )
    return move, _reasons(seen, move)


_WHY = {
    "search": "A search costs no magic and keeps my attacks for places that I am surer of. It can "
    "be wrong, and a decoy looks just the same, so I will want to confirm a trace before I act.",
    "attack": "That is as sure as I am likely to get. Attacks are scarce, but if I spend another "
    "turn checking, Voldemort may move the Horcrux and I will have to find it all over again.",
    "ally": "One trace could be a false signal or a decoy, and a wasted attack may lose the game. "
    "An ally is never wrong and is not fooled by decoys, which is worth the magic that it costs.",
    "investigate": "One question about a whole region can rule out three places at once, for a "
    "little magic. If it shows a trace, I will still have to search to learn where that is.",
    "fortify": "A ward stops Voldemort from moving anything out of the region, and my searches "
    "inside it cannot be wrong, so whatever I find there in the next few turns will stay found.",
    "retreat": "While the signals are corrupted a search is little better than a coin toss. "
    "Resting loses a turn, but it ends the corruption and gives me back some of my magic.",
    "relocate": "If I leave it there, he may destroy it on his next move. Moving it tells him that "
    "he was close and spends a scarce use, but he will have to start that hunt again.",
    "decoy": "The place is empty, and one more look would show him that. A decoy will bear out his "
    "mistake, and with luck he will waste one of the attacks that he cannot spare.",
    "corrupt": "He will want to follow that up at once. With the signals corrupted he must either "
    "trust answers that are little better than chance, or lose a turn in retreat.",
    "wait": "My relocations, decoys and corruptions are few, and each tells him something when I "
    "use it. They will be worth more later, when he is closer to a Horcrux than he is now.",
}


def _reasons(seen: str, move: Move) -> str:
    verdict = f"Weighing that against what else I could do, my best move this turn is to {move}."
    return f"{seen} {_WHY[move.action]} {verdict}"
