"""How long a built-in bot thinks."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass

from evoarena.errors import InputError
from evoarena.worlds.pods.sim.rule_numbers import TURN_MS

MAX_HORIZON = 60  # turns
_SLICE = 32  # simulations between looks at the clock


@dataclass(frozen=True, kw_only=True)
class Effort:
    """How hard a built-in bot thinks.

    The bot answers within `think_ms`. If `simulations` is given, it tries that many plans instead, which makes games
    repeatable. `horizon` is how many turns it looks ahead; each bot has its own default.
    """

    think_ms: float = TURN_MS
    simulations: int | None = None
    horizon: int | None = None

    def __post_init__(self) -> None:
        if not 0 < self.think_ms <= 60_000:
            raise InputError(f"the time to think must be above 0 and at most 60,000 ms, not {self.think_ms}")
        if self.simulations is not None and not (isinstance(self.simulations, int) and 1 <= self.simulations <= 10**9):
            raise InputError(f"simulations must be a whole number from 1 to a billion, not {self.simulations}")
        if self.horizon is not None and not (isinstance(self.horizon, int) and 1 <= self.horizon <= MAX_HORIZON):
            raise InputError(f"the horizon must be 1 to {MAX_HORIZON} whole turns, not {self.horizon}")

    def spend(self, search: Callable[[int], object], asked_at: float, share: float = 1.0) -> None:
        """Call `search(simulations)` repeatedly, until `share` of the turn's effort is spent."""
        if self.simulations is not None:
            for left in range(math.ceil(share * self.simulations), 0, -_SLICE):
                search(min(left, _SLICE))
            return
        # Leave some time for answering, and for delays on a busy machine.
        deadline = asked_at + share * max(0.8 * self.think_ms, self.think_ms - 15) / 1000
        search(_SLICE)
        while time.perf_counter() < deadline:
            search(_SLICE)
