"""The model that follows `COURSE_MODEL`, and the kernel's spending cap, made of the kit."""

import math
import os
import threading
from collections.abc import Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from strands.models import Model, ModelInfo

from helpers import kit
from helpers.errors import CourseError
from helpers.kit.caps import Cap
from helpers.kit.errors import Refused
from helpers.kit.meter import note_problem
from helpers.kit.model import Events, KitModel, Question
from helpers.kit.recordings import Replay
from helpers.models import diagnosis, live, providers, settings
from helpers.models.diagnosis import CallFailed, CallRefused
from helpers.models.rules import stand_in
from helpers.models.settings import RECORDED, REPLAY, STAND_IN, chosen_model, is_live, using
from helpers.paths import RECORDINGS


class SpendingCapReached(CallRefused, kit.CapReached):
    """The kernel's cap, or that of a learner's own meter, is spent."""


class Unrecorded(CourseError):
    """A request that the course's recordings lack went to the stand-in."""


@dataclass
class Kernel:
    """What all of this process's course models share."""

    meter: kit.Meter = field(default_factory=lambda: kit.Meter(0, cap_tokens=0))
    configs: dict[str, dict[str, Any]] = field(default_factory=dict)  # From `update_config`.
    built: dict[tuple[Any, ...], Any] = field(default_factory=dict)
    lock: threading.RLock = field(default_factory=threading.RLock)

    def caps(self) -> list[Cap]:
        """The cap in dollars and the one in tokens, brought up to date with the settings."""
        caps = [*filter(None, [self.meter.dollar_cap, self.meter.token_cap])]
        ways = (settings.BUDGET_USD, ""), (settings.BUDGET_TOKENS, "tokens=")
        for cap, (setting, argument) in zip(caps, ways, strict=True):
            cap.limit, cap.patience = setting.get(), settings.TIMEOUT_SECONDS.get()
            higher = math.ceil(max(2 * cap.limit, 1.5 * cap.spent, setting.default))
            cap.cure = (
                f"To raise it, run `from helpers.models import set_budget; set_budget({argument}"
                f"{higher:_})` in a cell, or set {setting.name} before you start."
            )
        return caps

    def once[Result](self, key: tuple[Any, ...], build: Callable[[], Result]) -> Result:
        with self.lock:
            if key not in self.built:
                self.built[key] = build()
            return self.built[key]  # type: ignore[no-any-return]

    def new_cell(self) -> None:
        """Connect afresh, and count repeated requests from the start, so cells run in any order."""
        self.built.clear()

    def config(self, choice: str) -> dict[str, Any]:
        provider, _, model_id = choice.partition(":")
        config = {"model_id": model_id, "max_tokens": int(settings.MAX_TOKENS.get())}
        if provider == "ollama" or os.environ.get(settings.CONTEXT_TOKENS.name):
            config["context_window_limit"] = int(settings.CONTEXT_TOKENS.get())
        return config | self.configs.get(choice, {})

    def connect(self, choice: str) -> providers.Connection:
        """Again whenever a setting has changed."""
        config = self.config(choice)
        key = choice, repr(config), *os.environ.items()
        try:
            return self.once(key, lambda: providers.BUILDERS[choice.partition(":")[0]](config))
        except CourseError:
            raise
        except Exception as error:
            failure = diagnosis.explain(diagnosis.diagnose(error), choice, "", error)
            raise CallRefused(failure.advice, failure.detail) from error

    def real_model(self, choice: str, record_to: str | Path = "", plain: bool = False) -> Model:
        self.caps()
        connection = self.connect(choice)

        def build() -> Model:
            model = live.checked(choice, connection, plain)
            model = kit.metered(model, local=connection.is_local, name=choice, meter=self.meter)
            return kit.recorded(model, record_to) if record_to else model

        return self.once((id(connection), record_to, plain), build)

    def replay(self, path: str | Path, delay: float, as_sonnet: bool = False) -> Replay:
        recording = self.once((path,), lambda: kit.replayed(path).recording)
        return Replay(recording, delay, kit.list_price() if as_sonnet else None)


KERNEL = Kernel()


class CourseModel(KitModel):
    """Passes each call to the model that is chosen at that moment."""

    def __init__(self, delay: float, recording: str | None, plain: bool) -> None:
        self._stand_in, self._delay, self._plain = stand_in(delay=delay), delay, plain
        self._recording = RECORDINGS / f"{recording}.jsonl" if recording else None
        self.billed_as = lambda: cast(Any, self._described()).billed_as()

    def chosen(self) -> Model:
        choice = chosen_model()
        kind, _, file = choice.partition(":")
        if kind == RECORDED and self._recording:
            if source := os.environ.get("COURSE_RECORD_FROM"):
                source = settings.checked_choice(source)
                return KERNEL.real_model(source, self._recording, self._plain)
            return KERNEL.replay(self._recording, self._delay, as_sonnet=True)
        if kind in (RECORDED, STAND_IN):
            return self._stand_in
        if kind == REPLAY:
            return KERNEL.replay(file, self._delay)
        return KERNEL.real_model(choice, os.environ.get("COURSE_RECORD", "").strip(), self._plain)

    async def answer(self, question: Question) -> Events:
        try:
            model = self.chosen()
        except (CourseError, Refused) as error:
            note_problem(error)
            raise CallRefused(str(error)) from error
        if isinstance(model, Replay) and not is_live() and not model.has(question):
            note_problem(_unrecorded(question))
            model = self._stand_in
        try:
            async with aclosing(question.put_to(model)) as reply:
                async for item in reply:
                    yield item
        except kit.ModelError as error:
            if isinstance(error, CourseError | kit.Stopped):
                raise
            # Code in the course catches only the course's own kind of error.
            kinds = {kit.CapReached: SpendingCapReached, Refused: CallRefused, object: CallFailed}
            kind = next(ours for kits, ours in kinds.items() if isinstance(error, kits))
            raise kind(error.advice, error.detail) from error

    def get_config(self) -> Any:
        is_real = (choice := chosen_model()).startswith(settings.PROVIDERS)
        return KERNEL.config(choice) if is_real else self._described().get_config()

    def update_config(self, **model_config: Any) -> None:
        if "model_id" in model_config:
            raise CourseError("Change the model with use_model(...), so that the bill follows it.")
        KERNEL.configs.setdefault(chosen_model(), {}).update(model_config)
        self._stand_in.update_config(**model_config)

    @property
    def model_info(self) -> ModelInfo:
        """The provider's own, or the SDK would strip its signed reasoning."""
        return self._described().model_info

    @property
    def _supports_structured_output(self) -> bool:  # type: ignore[override]
        return self._described()._supports_structured_output

    def _described(self) -> Model:
        """Building an agent never fails for want of a setting. Its first call says so."""
        with suppress(CourseError, Refused):
            return self.chosen()
        return self._stand_in


def course_model(
    delay: float = 0.0, *, recording: str | None = None, plain: bool = False
) -> CourseModel:
    """Whichever model is chosen at the time of each call. `delay` slows no real model.

    Until one is chosen, the stand-in answers, or the file of that name in data/recordings.
    A real model is `kit.constrained` unless `plain`. A recording cannot tell the two apart, so
    give a plain model's agents names of their own.
    """
    return CourseModel(delay, recording, plain)


def live_sample[Result](what: str, run: Callable[[], Result], spend: bool = False) -> Result | None:
    """Say what `run()` would cost. Only with `spend`, run it on the chosen model and return it.

    The estimate is a rehearsal on the stand-in, so `run` has to build its agents afresh.
    """
    with using(STAND_IN), kit.Meter(apart=True) as rehearsal:
        run()
    print(f"Estimate for {what}: {rehearsal!r}.")
    print("A real model may write more and take more turns.")
    if spend and is_live():
        return run()
    missing = ["choose a real model with use_model(...)"] * (not is_live())
    missing += ["set spend=True"] * (not spend)
    print(f"Not run live. To run it, {' and '.join(missing)}.")
    return None


def _unrecorded(question: Question) -> Unrecorded:
    return Unrecorded(
        f"The recording has no reply to what the agent {question.asker!r} was sent, so the "
        "stand-in answered. For a real reply to a request of your own, choose a model with "
        "use_model(...)."
    )
