"""What each side is asked on its turn, under a given design."""

from collections.abc import Sequence

from helpers.horcrux import prompts
from helpers.horcrux.beliefs import Belief, LastSignal
from helpers.horcrux.boundary import ThreatBriefing
from helpers.horcrux.design import Design
from helpers.horcrux.engine import Game
from helpers.horcrux.rules import PLACES, VOLDEMORT, WAIT, Event, Move, Status, Threat
from helpers.horcrux.solver import Option

RECENT_EVENTS = 24  # What crosses the boundary when neither a belief nor a solver sums them up.


def for_harry(
    design: Design,
    status: Status,
    events: Sequence[Event],
    told: int,
    belief: Belief,
    options: Sequence[Option],
) -> str:
    """His conversation already holds the first `told` events."""
    if design.boundary and options:
        notes = ""
    elif design.belief:
        notes = _tell_belief(belief, status, design.tactics.attack_bar(status))
    else:
        notes = " ".join(prompts.news(events[-RECENT_EVENTS if design.boundary else told :]))
    if design.boundary:
        return design.boundary(status, options, notes).model_dump_json(exclude_defaults=True)
    listed = [f"{o.move} (chance {o.chance:.2f}, score {o.score:.2f})" for o in options]
    return _sentences(status.turn, notes, listed)


def for_voldemort(design: Design, threat: Threat, events: Sequence[Event], told: int) -> str:
    listed = [str(move) for move in offered(design, threat)]
    if design.boundary:
        message = ThreatBriefing(
            turn=threat.turn,
            lead=dict(threat.lead),
            sure=threat.sure,
            uses_left=dict(threat.uses_left),
            options=listed,
        )
        return message.model_dump_json(exclude_defaults=True)
    news = prompts.news(event for event in events[told:] if event.actor != VOLDEMORT)
    return _sentences(threat.turn, " ".join([*news, prompts.tell_threat(threat)]).strip(), listed)


def latest_news(game: Game) -> str:
    """The naive game's message for the side to move: what has happened since it was last asked."""
    own = [n for n, event in enumerate(game.events) if event.actor == game.to_move]
    told = own[-1] if own else 0
    if game.to_move == VOLDEMORT:
        return for_voldemort(Design(), game.threat(), game.events, told)
    return for_harry(Design(), game.status(), game.events, told, LastSignal(), ())


def offered(design: Design, threat: Threat) -> Sequence[Move]:
    """Voldemort's shortlist: the legal answers to Harry's lead, if he has one."""
    if not design.solver:
        return ()
    return threat.legal if threat.lead else (WAIT,)


def _tell_belief(belief: Belief, status: Status, attack_at: float) -> str:
    top = sorted(PLACES, key=lambda place: -belief.chance((place,)))[:3]
    return (
        f"Horcruxes left: {status.horcruxes_left}. Attacks left: {status.uses_left['attack']}. "
        f"Likeliest: {', '.join(f'{place} ({belief.chance((place,)):.2f})' for place in top)}. "
        f"Attack at {attack_at:.2f}. Just searched: {', '.join(status.just_searched) or 'none'}."
        + " Your signals are corrupted."
        * status.corrupted
    )


def _sentences(turn: int, notes: str, options: Sequence[str]) -> str:
    parts = [f"Turn {turn}.", notes, f"Options: {'; '.join(options)}." if options else ""]
    return " ".join(filter(None, parts))
