"""A game in progress under one design: who decides each move, and what that costs."""

import json
from collections.abc import AsyncGenerator, Sequence
from contextlib import suppress
from functools import cache, partial
from typing import Any, NamedTuple, Self

from pydantic import ValidationError
from strands import Agent
from strands.hooks import AfterToolsEvent
from strands.middleware import InvokeModelContext, InvokeModelStage
from strands.models import Model
from strands.tools import convert_pydantic_to_tool_spec
from strands.types.content import Message, Messages
from strands.types.events import ModelStopReason
from strands.types.exceptions import MaxTokensReachedException
from strands.types.tools import ToolSpec

from helpers import kit
from helpers.errors import CourseError
from helpers.horcrux import prompts
from helpers.horcrux.beliefs import LastSignal
from helpers.horcrux.designs import ESTIMATE, Charge, Design, list_usd
from helpers.horcrux.game import AUDIENCE, HARRY, TURNS, VOLDEMORT, WAIT, Game, Move
from helpers.horcrux.stand_in import DEFAULT_PLAYER, Player
from helpers.horcrux.strategies import Option, default_move, score_moves
from helpers.kit.request import input_tokens, usage_of

ATTEMPTS = 3  # After that, code makes the move.
RECENT_EVENTS = 24  # What crosses the boundary when neither a belief nor a solver sums them up.


class GameOutcome(NamedTuple):
    seed: int
    won: bool
    turns: int
    model_turns: int  # Harry's turns on which a model's reply chose among several moves.
    usd: float  # NaN when the model has no price.
    charges: tuple[Charge, ...]


class Conversation:
    """One side's talk with its model: through a Strands `Agent`, or straight to a rule."""

    def __init__(self, name: str, system: str) -> None:
        self.name, self.system = name, system
        self.messages: Messages = []
        self.tokens = 0  # Of the messages, as a running total.
        self.told = 0  # How many of the game's events this side has heard of.

    def say(
        self, model: Model | kit.Rule, prompt: str, choices: Sequence[str]
    ) -> tuple[str, Charge]:
        """The reply, and a charge that is `rejected` if it was cut. A failure changes nothing."""
        if isinstance(model, Model):
            text, charge = self._ask_agent(model, prompt, choices)
        else:
            text, charge = self._ask_rule(model, prompt, choices)
        self.remember(prompt)
        self.remember(text or "(no reply)")  # Bedrock refuses a blank message.
        return text, charge

    def remember(self, text: str) -> None:
        role: Any = "assistant" if len(self.messages) % 2 else "user"
        self.messages.append({"role": role, "content": [{"text": text}]})
        self.tokens += kit.count_tokens(text)

    def keep_last(self, replies: int) -> None:
        while len(self.messages) > 2 * replies:
            self.tokens -= kit.count_tokens(self.messages.pop(0)["content"][0]["text"])

    def _ask_agent(self, model: Model, prompt: str, choices: Sequence[str]) -> tuple[str, Charge]:
        # A new agent sends all that it is given, and drops old messages only if they overflow.
        agent = Agent(
            name=self.name,
            model=kit.metered(model),
            system_prompt=self.system,
            messages=list(self.messages),
            callback_handler=None,
        )
        agent.add_hook(_end_the_turn)
        if choices:
            agent.add_middleware(InvokeModelStage, partial(_under_schema, self.system, choices))
        with kit.Meter() as meter:
            try:
                text = str(agent(prompt))
            except MaxTokensReachedException:
                text = meter.calls[-1].reply.text
        last, sent = meter.calls[-1], sum(call.input_tokens for call in meter.calls)
        written = meter.tokens - sent
        self.keep_last(last.request.replies_so_far)
        usd, basis = None if last.usd is None else meter.usd, f"{last.model}: {last.basis}"
        return text.strip(), Charge(0, self.name, sent, written, self.tokens, last.cut, usd, basis)

    def _ask_rule(self, rule: kit.Rule, prompt: str, choices: Sequence[str]) -> tuple[str, Charge]:
        """The same request and the same tokens, with no agent loop."""
        asked: Message = {"role": "user", "content": [{"text": prompt}]}
        tools, forced = ((_choice_tool(choices),), "Choice") if choices else ((), None)
        reply = kit.Reply.of(rule(kit.Request(self.system, [*self.messages, asked], tools, forced)))
        text = raw = reply.text
        if choices:
            chosen = reply.tool_calls[0].input
            text, raw = f"MOVE: {chosen['move']}", json.dumps(chosen, separators=(",", ":"))
        sent = self.tokens + input_tokens(kit.Request(self.system, [asked], tools))
        written = kit.count_tokens(raw)
        usd, basis = list_usd(sent, written), f"stand-in: {ESTIMATE}, nothing spent"
        return text, Charge(0, self.name, sent, written, self.tokens, False, usd, basis)


def _end_the_turn(event: AfterToolsEvent) -> None:
    """For a model that invents a tool. A limit of one turn would stop an overflow's retry too."""
    event.end_turn = True


async def _under_schema(
    system: str, choices: Sequence[str], context: InvokeModelContext, _usual_call: Any
) -> AsyncGenerator[ModelStopReason]:
    """Middleware that gives the schema to the provider, and so keeps the agent's retries.

    `structured_output_model=` would first offer it as a tool, in more tokens than the question has.
    """
    text, schema = "", prompts.choice_of(choices)
    with suppress(ValueError):  # An invalid reply, or one that was cut.
        events: Any = context.model.structured_output(schema, context.messages, system)
        text = "MOVE: " + [event async for event in events][-1]["output"].move
    reply: Message = {"role": "assistant", "content": [{"text": text}]}
    yield ModelStopReason("end_turn", reply, usage_of(0, 0), {"latencyMs": 0})


def _choice_tool(choices: Sequence[str]) -> ToolSpec:
    """Building a pydantic class takes longer than the rest of a turn, so fill in a template."""
    tool: ToolSpec = json.loads(_tool_template().replace('["a", "b"]', json.dumps(choices)))
    return tool


@cache
def _tool_template() -> str:
    return json.dumps(convert_pydantic_to_tool_spec(prompts.choice_of(["a", "b"])))


class Match:
    """With a `model`, both sides are Strands agents. Without, `player` is called directly."""

    def __init__(
        self, design: Design, seed: int, model: Model | None = None, player: Player = DEFAULT_PLAYER
    ) -> None:
        self.design, self.model, self.player = design, model, player
        self.game = Game(seed)
        self.belief = (design.belief or LastSignal)()
        self.charges: list[Charge] = []
        self.model_turns = 0
        self.harry, self.voldemort = (
            Conversation(name, prompts.system_prompt(name, bool(design.boundary), design.reply))
            for name in (HARRY, VOLDEMORT)
        )

    def play(self, turns: int = TURNS) -> Self:
        """Play that many more turns, or to the end."""
        for _ in range(min(turns, TURNS)):
            if not self.game.over:
                self.step()
        return self

    def step(self, move: Move | None = None) -> None:
        """Play one turn. Give a `move` to make Harry's move yourself."""
        if self.game.over:
            raise CourseError("This game is over.")
        if move or self.game.to_move == HARRY:  # Not so after an interrupt in the middle of a turn.
            self.apply(HARRY, move or self._harrys_move())
        if not self.game.over:
            self.apply(VOLDEMORT, self._voldemorts_move())

    def audience_search(self, place: str) -> None:
        """A free search, which Harry hears of before his next move."""
        self.apply(AUDIENCE, Move("search", place))

    def apply(self, actor: str, move: Move) -> None:
        self.belief.observe(self.game.play(actor, move))

    def options(self) -> Sequence[Option]:
        """Harry's shortlist, if the design has a solver."""
        design, status = self.design, self.game.status()
        if not design.solver or self.game.over:
            return ()
        moves = design.solver(status)
        return design.shortlist(
            score_moves(moves, status, self.belief, design.worth, design.tactics)
        )

    def question(self, options: Sequence[Option]) -> str:
        """The message that Harry would be sent now."""
        design, status = self.design, self.game.status()
        if design.boundary and options:
            notes = ""
        elif design.belief:
            notes = prompts.tell_belief(self.belief, status, design.tactics.attack_bar(status))
        else:
            since = -RECENT_EVENTS if design.boundary else self.harry.told
            notes = " ".join(prompts.news(self.game.events[since:]))
        if design.boundary:
            try:
                briefing = design.boundary(status, options, notes)
            except ValidationError as error:
                first = error.errors()[0]
                cause = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
                raise CourseError(f"The boundary refused Harry's message. {cause}.") from error
            return briefing.model_dump_json(exclude_defaults=True)
        listed = [f"{o.move} (chance {o.chance:.2f}, score {o.score:.2f})" for o in options]
        return prompts.in_words(status.turn, notes, listed)

    def outcome(self) -> GameOutcome:
        game, usd = self.game, self.design.usd(self.charges)
        turns = game.turn - (game.to_move == HARRY)
        return GameOutcome(game.seed, game.won, turns, self.model_turns, usd, tuple(self.charges))

    def _harrys_move(self) -> Move:
        design, options = self.design, self.options()
        if options and design.ask_when and not design.ask_when(options):
            return options[0].move
        moves = [option.move for option in options]
        forgets = bool(design.belief or design.boundary)
        move = self._ask(self.harry, self.question(options), moves, forgets)
        self.model_turns += move is not None and len(moves) != 1
        return move or (moves[0] if moves else default_move(self.game))

    def _voldemorts_move(self) -> Move:
        design, threat = self.design, self.game.threat()
        if design.heuristics and (move := design.heuristics(threat)):
            return move
        moves = (threat.legal if threat.lead else (WAIT,)) if design.solver else ()
        listed = [str(move) for move in moves]
        if design.boundary:
            briefing = prompts.ThreatBriefing(**threat._asdict(), options=listed)
            prompt = briefing.model_dump_json(exclude_defaults=True)
        else:
            notes = prompts.tell_threat(threat, self.game.events[self.voldemort.told :])
            prompt = prompts.in_words(threat.turn, notes, listed)
        forgets = bool(design.boundary)
        return self._ask(self.voldemort, prompt, moves, forgets) or default_move(self.game)

    def _ask(
        self, side: Conversation, prompt: str, moves: Sequence[Move], forgets: bool
    ) -> Move | None:
        """A legal move from the model, or None when it has used up its attempts."""
        choices = [str(move) for move in moves] if self.design.reply == "schema" else []
        if len(choices) == 1:
            return moves[0]
        if (window := 0 if forgets else self.design.window) is not None:
            side.keep_last(window)
        for _ in range(ATTEMPTS):
            text, charge = side.say(self.model or self.player, prompt, choices)
            side.told = len(self.game.events)
            move = None if charge.rejected else prompts.read_move(text)
            no_move = "the reply was too long" if charge.rejected else "no MOVE line"
            objection = self.game.objection(side.name, move) if move else no_move
            self.charges.append(charge._replace(turn=self.game.turn, rejected=bool(objection)))
            if not objection:
                return move
            prompt = prompts.rejection(move, objection)
        return None
