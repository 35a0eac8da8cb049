"""The spending cap: one account for the whole process, whichever thread or agent calls."""

import asyncio
import math
import threading
import time
from dataclasses import dataclass, field

from helpers.models import settings
from helpers.models.exchange import ModelError


@dataclass
class Account:
    """Lets a call start only if the cap holds even when every call in flight costs its most.

    So the total passes the cap by less than the cost of the last call to start. A call that might
    still fit waits for those in flight; it is refused only once the cap is really spent.
    """

    cap: settings.Setting
    amount: str
    raise_it: str
    spent: float = 0.0
    _held: list[float] = field(default_factory=list)
    _lock: threading.Lock = field(default_factory=threading.Lock)
    _last_settled: float = 0.0

    async def reserve(self, most: float) -> None:
        began = time.monotonic()
        while not self._try_to_reserve(most):
            # Code that blocks an event loop can keep a call in flight for ever.
            if time.monotonic() - max(began, self._last_settled) > settings.TIMEOUT_SECONDS.get():
                raise self._refusal("Calls that have not finished may use up the spending cap")
            await asyncio.sleep(0.02)  # Callers are on many event loops, so they poll.

    def settle(self, most: float, cost: float) -> None:
        with self._lock:
            self._held.remove(most)
            self.spent += cost
            self._last_settled = time.monotonic()

    def _try_to_reserve(self, most: float) -> bool:
        with self._lock:
            left = self.cap.get() - self.spent
            if left <= 0:
                raise self._refusal("The spending cap stopped this run")
            if fits := math.fsum(self._held) < left:
                self._held.append(most)
            return fits

    def _refusal(self, cause: str) -> ModelError:
        higher = math.ceil(max(2 * self.cap.get(), 1.5 * self.spent, self.cap.default))
        return ModelError(
            f"{cause}: {self}. To raise it, run `from helpers.models import set_budget; "
            f"{self.raise_it.format(higher)}` "
            f"in a cell, or set {self.cap.name} before you start."
        )

    def __str__(self) -> str:
        return self.amount.format(spent=self.spent, cap=self.cap.get())


DOLLARS = Account(settings.BUDGET_USD, "${spent:,.4f} spent of ${cap:,g}", "set_budget({:_})")
TOKENS = Account(
    settings.BUDGET_TOKENS,
    "{spent:,.0f} tokens used of {cap:,.0f}, the cap for models with no list price",
    "set_budget(tokens={:_})",
)


def set_budget(usd: float | None = None, *, tokens: int | None = None) -> None:
    """Change this kernel's cap. What it has already spent still counts."""
    for account, value in ((DOLLARS, usd), (TOKENS, tokens)):
        if value is not None:
            account.cap.set(value)
