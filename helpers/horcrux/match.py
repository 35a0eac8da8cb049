"""A game in progress under one design: who decides each move, and what that costs."""

from collections.abc import Sequence
from typing import NamedTuple, Self

from strands.models import Model

from helpers.errors import CourseError
from helpers.horcrux import prompts, questions
from helpers.horcrux.beliefs import LastSignal
from helpers.horcrux.bill import Charge
from helpers.horcrux.conversation import Conversation, Direct, ThroughAgent
from helpers.horcrux.design import Design
from helpers.horcrux.engine import Game
from helpers.horcrux.rules import AUDIENCE, HARRY, PLACES, TURNS, VOLDEMORT, Move
from helpers.horcrux.skills import DEFAULT_PLAYER, Player
from helpers.horcrux.solver import Option, score_moves
from helpers.horcrux.voldemort import scheme

ATTEMPTS = 3  # After that, code makes the move.


class Outcome(NamedTuple):
    seed: int
    won: bool
    turns: int
    model_turns: int  # Harry's turns on which a model's reply chose among several moves.
    usd: float
    charges: tuple[Charge, ...]


def default_move(game: Game) -> Move:
    """What is played for a side whose model gave no legal move."""
    return Move("retreat", PLACES[0]) if game.to_move == HARRY else scheme(game.threat())


class Match:
    """With a `model`, both sides are Strands agents. Without, `player` is called directly."""

    def __init__(
        self, design: Design, seed: int, model: Model | None = None, player: Player = DEFAULT_PLAYER
    ) -> None:
        self.design, self.player = design, player
        self.game = Game(seed)
        self.belief = (design.belief or LastSignal)()
        self.charges: list[Charge] = []
        self.model_turns = 0
        self.told = {HARRY: 0, VOLDEMORT: 0}  # How many events each side has heard of.
        self.conversations: dict[str, Conversation] = {}
        for actor in self.told:
            system = prompts.system_prompt(actor, bool(design.boundary), not design.constrained)
            self.conversations[actor] = (
                ThroughAgent(actor, system, model) if model else Direct(system, player)
            )

    def play(self, turns: int = TURNS) -> Self:
        """Play that many more turns, or to the end."""
        for _ in range(turns):
            if not self.game.over:
                self.step()
        return self

    def step(self, move: Move | None = None) -> None:
        """Play one turn. Give a `move` to make Harry's move yourself."""
        if self.game.over:
            raise CourseError("This game is over.")
        if self.game.to_move == HARRY:  # Not so after an interrupt in the middle of a turn.
            self.apply(HARRY, move or self._harry())
        if not self.game.over:
            self.apply(VOLDEMORT, self._voldemort())

    def audience_search(self, place: str) -> None:
        """A free search, which Harry hears of before his next move."""
        self.apply(AUDIENCE, Move("search", place))

    def apply(self, actor: str, move: Move) -> None:
        self.belief.observe(self.game.play(actor, move))

    def options(self) -> Sequence[Option]:
        """Harry's shortlist, if the design has a solver."""
        design, status = self.design, self.game.status()
        if not design.solver:
            return ()
        moves = design.solver(status)
        return design.shortlist(
            score_moves(moves, status, self.belief, design.worth, design.tactics)
        )

    def question(self, options: Sequence[Option]) -> str:
        """The message that Harry would be sent now."""
        status, events = self.game.status(), self.game.events
        return questions.for_harry(
            self.design, status, events, self.told[HARRY], self.belief, options
        )

    def outcome(self) -> Outcome:
        game = self.game
        turns = game.turn - (game.to_move == HARRY)
        usd = self.design.pricing(self.charges)
        return Outcome(game.seed, game.won, turns, self.model_turns, usd, tuple(self.charges))

    def _harry(self) -> Move:
        design, options = self.design, self.options()
        if options and design.ask_when and not design.ask_when(options):
            return options[0].move
        moves = [option.move for option in options]
        keeps_history = not (design.belief or design.boundary)
        move = self._ask(HARRY, self.question(options), moves, keeps_history)
        self.model_turns += move is not None and len(moves) != 1
        return move or (moves[0] if moves else default_move(self.game))

    def _voldemort(self) -> Move:
        design, threat = self.design, self.game.threat()
        if design.heuristics and (move := design.heuristics(threat)):
            return move
        prompt = questions.for_voldemort(design, threat, self.game.events, self.told[VOLDEMORT])
        moves = questions.offered(design, threat)
        return self._ask(VOLDEMORT, prompt, moves, not design.boundary) or default_move(self.game)

    def _ask(
        self, actor: str, prompt: str, moves: Sequence[Move], keeps_history: bool
    ) -> Move | None:
        """A legal move from the model, or None when it has used up its attempts."""
        conversation = self.conversations[actor]
        choices = [str(move) for move in moves] if self.design.constrained else []
        if len(choices) == 1:
            return moves[0]
        if not keeps_history:
            conversation.forget()
        for _ in range(ATTEMPTS):
            replayed = conversation.history_tokens
            text, sent, written = conversation.say(prompt, choices)
            self.told[actor] = len(self.game.events)
            move = prompts.read_move(text)
            objection = self.game.objection(actor, move) if move else "no MOVE line"
            charge = Charge(self.game.turn, actor, sent, written, replayed, bool(objection))
            self.charges.append(charge)
            if not objection:
                return move
            prompt = prompts.rejection(move, objection)
        return None
