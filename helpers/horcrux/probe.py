"""How often a model's move is invalid, with and without a schema."""

from strands.models import Model

from helpers.horcrux import prompts
from helpers.horcrux.conversation import ThroughAgent
from helpers.horcrux.match import Match
from helpers.horcrux.rules import HARRY
from helpers.horcrux.rungs import NO_MODEL


def count_invalid(model: Model, moves: int = 20) -> dict[str, int]:
    """Ask for Harry's move in that many positions, once each way, with no retries."""
    invalid = {"free": 0, "constrained": 0}
    for seed in range(moves):
        match = Match(NO_MODEL, seed).play(turns=seed % 5 + 1)
        options = match.options()
        for way, choices in (("free", []), ("constrained", [str(o.move) for o in options])):
            system = prompts.system_prompt(HARRY, brief=True, explain=not choices)
            said = ThroughAgent(HARRY, system, model).say(match.question(options), choices)
            move = prompts.read_move(said.text)
            invalid[way] += move is None or bool(match.game.objection(HARRY, move))
    return {"moves": moves, **invalid}
