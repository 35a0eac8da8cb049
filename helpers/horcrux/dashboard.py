"""The widgets: one game to watch or play, and a progress bar for tournaments."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import ipywidgets as widgets
from IPython.display import display
from strands.models import Model

from helpers import kit
from helpers.errors import CourseError
from helpers.horcrux import prompts
from helpers.horcrux.beliefs import Tracker
from helpers.horcrux.designs import RUNGS, Design, design_of, rung_of
from helpers.horcrux.game import ACTIONS, HARRY, PLACES, TURNS, Move
from helpers.horcrux.match import Match
from helpers.horcrux.pictures import draw_board
from helpers.horcrux.results import Results, tournament
from helpers.horcrux.saves import resume, save
from helpers.horcrux.stand_in import DEFAULT_PLAYER, Player
from helpers.horcrux.stores import NameTaken
from helpers.kit.request import text_of
from helpers.models import stand_in

SHOWN_EVENTS = 4
WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


class Dashboard(kit.Panel):
    """Both sides are Strands agents on the stand-in, unless you give another `model`."""

    def __init__(
        self, rung: str = "naive", seed: int = 0, turns: int = 0, model: Model | None = None
    ) -> None:
        self._model = model
        self.match = Match(design_of(rung), seed)
        self.rung = _fitted(widgets.Dropdown, "Design", options=list(RUNGS), value=rung)
        self.seed = _fitted(widgets.IntText, "Seed", "9em", value=seed)
        self.reveal = _fitted(widgets.Checkbox, "Show what is hidden", indent=False)
        self.clock = widgets.Play(max=10 * TURNS, interval=700, show_repeat=False)
        self.action = _fitted(widgets.Dropdown, "You as Harry", options=list(ACTIONS))
        self.place = _fitted(widgets.Dropdown, "", options=PLACES)
        self.ballot = _fitted(widgets.Dropdown, "Audience: search", options=PLACES)
        self.name = _fitted(widgets.Text, "Name", "14em", value="my game")
        self.votes: Counter[str] = Counter()
        acts: dict[str, Callable[[], str | None]] = {
            "Step": self._step,
            "New game": self._new_game,
            "Move": self._move,
            "Vote": self._vote,
            "Save": self._save,
            "Resume": self._resume,
        }
        self.buttons = {label: self._button(label, act) for label, act in acts.items()}
        step, new_game, move, vote, *save_and_resume = self.buttons.values()
        groups = [
            [self.clock, step, self.reveal],
            [self.rung, self.seed, new_game],
            [self.action, self.place, move],
            [self.ballot, vote],
            [self.name, *save_and_resume],
        ]
        super().__init__([widgets.HBox(group) for group in groups])
        self._adopt(self.match)
        self.clock.observe(self._tick, "value")
        self.reveal.observe(lambda _: self._draw(), "value")
        for setting in (self.rung, self.seed):
            setting.observe(self._follow_settings, "value")
        self._do(lambda: self._play(turns))

    def _button(self, label: str, act: Callable[[], str | None]) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "auto", "flex": "none"})
        button.on_click(lambda _: self._do(act))
        return button

    def _do(self, act: Callable[[], str | None]) -> None:
        """Whatever `act` returns is a notice for the reader, and pauses the game."""
        with self.metering():
            try:
                notice = act() or ""
            except (CourseError, kit.ModelError) as error:  # Such as an illegal move or a cap.
                notice = str(error)
            if notice or self.match.game.over:
                self.clock.playing = False
            self._draw(notice)

    def _tick(self, change: Any) -> None:
        if change.new > change.old:  # The stop button winds the clock back.
            self._do(self._step)

    def _follow_settings(self, _change: Any) -> None:
        if (RUNGS[self.rung.value], self.seed.value) != (self.match.design, self.match.game.seed):
            self._do(self._new_game)

    def _new_game(self) -> None:
        self._adopt(Match(RUNGS[self.rung.value], self.seed.value))

    def _adopt(self, match: Match, saved_as: str = "") -> None:
        match.model = self._model or stand_in(match.player)
        self.match, self._saved_as = match, saved_as
        self.votes.clear()
        self.clock.value = 0

    def _save(self) -> str:
        name = self.name.value.strip()
        try:
            save(self.match, name, overwrite=name == self._saved_as)
        except NameTaken:
            return f"Another game is saved as {name!r}. Choose another name, or resume that one."
        self._saved_as = name
        return f"Saved as horcrux_games/{name}.json."

    def _resume(self) -> str:
        name = self.name.value.strip()
        self._adopt(match := resume(name), saved_as=name)
        with self.rung.hold_trait_notifications(), self.seed.hold_trait_notifications():
            self.rung.value, self.seed.value = rung_of(match.design), match.game.seed
        return f"Resumed {name!r}."

    def _vote(self) -> None:
        if self.match.game.over:
            raise CourseError("This game is over, so there is nothing to vote on.")
        if not self.match.game.audience_searches:
            raise CourseError("The audience has used all its searches.")
        self.votes[self.ballot.value] += 1

    def _move(self) -> None:
        move = Move(self.action.value, self.place.value)
        if objection := self.match.game.objection(HARRY, move):
            raise CourseError(f"You cannot play {str(move)!r}: {objection}.")
        self._step(move)

    def _step(self, move: Move | None = None) -> None:
        if self.votes and self.match.game.to_move == HARRY:
            self.match.audience_search(self.votes.most_common(1)[0][0])
            self.votes.clear()
        self.match.step(move)
        if self.match.game.over:
            self.votes.clear()

    def _play(self, turns: int) -> None:
        self.match.play(turns)

    def _draw(self, notice: str = "") -> None:
        match, game, status = self.match, self.match.game, self.match.game.status()
        belief, whose = match.belief, "Harry's own belief"
        if not match.design.belief:
            belief, whose = Tracker(), "what the clues imply (this Harry is not shown it)"
            for event in game.events:
                belief.observe(event)
        tally = ", ".join(f"{place} {votes}" for place, votes in self.votes.most_common())
        lines = [
            notice,
            game.ending or f"Turn {game.turn} of {TURNS}.",
            f"Horcruxes left: {status.horcruxes_left}. Attacks: {status.uses_left['attack']}. "
            f"Allies: {status.uses_left['ally']}. Magic: {status.magic}.",
            "The signals are corrupted." if status.corrupted else "",
            f"Circles: {whose}.",
            f"Votes: {tally or 'none'}. Audience searches left: {game.audience_searches}.",
            *prompts.news(game.events)[-SHOWN_EVENTS:],
            _behind_the_last_move(match),
        ]
        self.show(draw_board(match, belief, self.reveal.value), "\n".join(filter(None, lines)))


def _behind_the_last_move(match: Match) -> str:
    turn = max((event.turn for event in match.game.events if event.actor == HARRY), default=0)
    charges = [charge for charge in match.charges if charge.agent == HARRY]
    if not charges or charges[-1].turn < turn:
        return f"Harry's model was not asked on turn {turn}." if turn else ""
    reply = text_of(match.harry.messages[-1]) if match.harry.messages else ""
    verdict = ", which was rejected" if charges[-1].rejected else ""
    return f"Harry's reply on turn {charges[-1].turn}{verdict}: {reply}"


def _fitted(kind: Any, label: str, width: str = "auto", **options: Any) -> Any:
    style = {"description_width": "initial"}
    layout = {"width": width, "margin": "2px 4px 2px 12px"}
    return kind(description=label, style=style, layout=layout, **options)


def tournaments[Name](
    designs: Mapping[Name, Design | tuple[Design, Player]], seeds: Sequence[int]
) -> dict[Name, Results]:
    """Play every design on the same seeds. Pair one with a `Player` to change the assumptions."""
    games = len(designs) * len(seeds)
    bar = widgets.IntProgress(max=games, description="Playing")
    caption = f"{games:,} games on the stand-in, whichever model is chosen. Nothing is spent."
    view = {WIDGET_VIEW: bar._repr_mimebundle_()[WIDGET_VIEW], "text/plain": caption}
    shown = display(view, raw=True, display_id=True)

    def advance(finished: int) -> None:
        bar.value += finished

    results = {}
    try:
        for name, entry in designs.items():
            design, player = (entry, DEFAULT_PLAYER) if isinstance(entry, Design) else entry
            results[name] = tournament(design, seeds, player, on_games=advance)
    finally:
        if shown:  # Plain text is left, which a saved notebook can show with no kernel.
            shown.update({"text/plain": caption if len(results) == len(designs) else ""}, raw=True)
        bar.close()
    return results
