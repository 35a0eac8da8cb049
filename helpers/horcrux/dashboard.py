"""Watch or play one game, with the audience's votes and a running bill."""

from collections import Counter
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from strands.models import Model

from helpers.errors import CourseError
from helpers.horcrux import prompts
from helpers.horcrux.drawing import draw_board
from helpers.horcrux.match import Match
from helpers.horcrux.rules import ACTIONS, HARRY, PLACES, TURNS, Move
from helpers.horcrux.rungs import RUNGS
from helpers.horcrux.tracker import Tracker
from helpers.kit import Panel
from helpers.models import stand_in

SHOWN_EVENTS = 4


class Dashboard(Panel):
    """Both sides are Strands agents on the stand-in, unless you give another `model`."""

    def __init__(
        self, rung: str = "naive", seed: int = 0, turns: int = 0, model: Model | None = None
    ) -> None:
        if rung not in RUNGS:
            raise CourseError(f"{rung!r} is not a rung. Choose from {', '.join(RUNGS)}.")
        self._model = model or stand_in()
        self.rung = _fitted(widgets.Dropdown, "Design", options=list(RUNGS), value=rung)
        self.seed = _fitted(widgets.IntText, "Seed", "9em", value=seed)
        self.reveal = _fitted(widgets.Checkbox, "Show what is hidden", indent=False)
        self.clock = widgets.Play(max=10 * TURNS, interval=700, show_repeat=False)
        self.action = _fitted(widgets.Dropdown, "You as Harry", options=list(ACTIONS))
        self.place = _fitted(widgets.Dropdown, "", options=PLACES)
        self.ballot = _fitted(widgets.Dropdown, "Audience: search", options=PLACES)
        self.votes: Counter[str] = Counter()
        self.buttons = {
            "Step": self._button("Step", self._step),
            "New game": self._button("New game", self._start),
            "Move": self._button("Move", self._move),
            "Vote": self._button("Vote", self._vote),
        }
        step, new_game, move, vote = self.buttons.values()
        rows = [
            [self.clock, step, self.rung, self.seed, new_game, self.reveal],
            [self.action, self.place, move, self.ballot, vote],
        ]
        wrapping = {"flex_flow": "row wrap", "width": "100%"}
        super().__init__([widgets.Box(row, layout=wrapping) for row in rows])
        self.clock.observe(self._tick, "value")
        self.reveal.observe(lambda _: self._draw(), "value")
        self._start()
        self.match.play(turns)
        self._draw()

    def _button(self, label: str, act: Callable[[], None]) -> widgets.Button:
        button = widgets.Button(description=label, layout={"width": "auto"})
        button.on_click(lambda _: self._do(act))
        return button

    def _do(self, act: Callable[[], None]) -> None:
        notice = ""
        try:
            act()
        except CourseError as error:  # An illegal move, a finished game or a spent cap.
            notice = str(error)
        if notice or self.match.game.over:
            self.clock.playing = False
        self._draw(notice)

    def _tick(self, change: Any) -> None:
        if change.new > change.old:  # The stop button winds the clock back.
            self._do(self._step)

    def _start(self) -> None:
        self.match = Match(RUNGS[self.rung.value], self.seed.value, self._model)
        self.votes.clear()
        self.clock.value = 0

    def _vote(self) -> None:
        if not self.match.game.audience_searches:
            raise CourseError("The audience has used all its searches.")
        self.votes[self.ballot.value] += 1

    def _move(self) -> None:
        self._step(Move(self.action.value, self.place.value))

    def _step(self, move: Move | None = None) -> None:
        if self.votes and not self.match.game.over:
            self.match.audience_search(self.votes.most_common(1)[0][0])
            self.votes.clear()
        self.match.step(move)

    def _draw(self, notice: str = "") -> None:
        match, game = self.match, self.match.game
        belief, whose = match.belief, "Harry's own belief"
        if not match.design.belief:
            belief, whose = Tracker(), "what the clues imply (this Harry is not shown it)"
            for event in game.events:
                belief.observe(event)
        status = game.status()
        ending = "Harry wins." if game.won else "Voldemort wins."
        tally = ", ".join(f"{place} {votes}" for place, votes in self.votes.most_common())
        replies = match.conversations[HARRY].messages[-1:]
        lines = [
            notice,
            f"{ending if game.over else f'Turn {game.turn} of {TURNS}.'} "
            f"Horcruxes left: {status.horcruxes_left}. Attacks: {status.uses_left['attack']}. "
            f"Allies: {status.uses_left['ally']}. Magic: {status.magic}."
            + " Signals corrupted."
            * status.corrupted,
            f"Circles: {whose}. Model calls: {len(match.charges)}.",
            f"Votes: {tally or 'none'}. Audience searches left: {game.audience_searches}.",
            *prompts.news(game.events)[-SHOWN_EVENTS:],
            *(f"Harry's latest reply: {reply['content'][0]['text']}" for reply in replies),
        ]
        self.show(draw_board(match, belief, self.reveal.value), "\n".join(filter(None, lines)))


def _fitted(kind: Any, label: str, width: str = "auto", **options: Any) -> Any:
    style = {"description_width": "initial"}
    layout = {"width": width, "margin": "2px 4px 2px 12px"}
    return kind(description=label, style=style, layout=layout, **options)
