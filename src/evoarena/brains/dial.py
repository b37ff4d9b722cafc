"""The strength dial: from a strength of 0 to 1, to a way of playing. matches/calibration.py measures its steps."""

from math import exp, floor, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError

Doubles = NDArray[np.float64]
NOTCHES = 21
doubles = np.zeros


class Calibration(NamedTuple):
    """What one agent's dial needs. The defaults are for an agent whose dial could not be measured."""

    handicaps: tuple[float, ...] = tuple(np.linspace(0.6, 0, NOTCHES).round(3).tolist())  # at even steps of strength
    score_gap: float = 1.0  # by which the policy's best option usually leads the mean of the allowed ones
    worth_gap: float = 0.5  # the same in a search
    lag: float = 0.0  # steps in a quarter of a second; 0 in a game of turns
    span: float = 800.0  # in Elo, from strength 0 to 1

    @classmethod
    def from_json(cls, stored: dict[str, object]) -> "Calibration":
        handicaps, *others = (stored[name] for name in cls._fields)
        found = cls(tuple(np.array(handicaps, float).tolist()), *np.array(others, float).tolist())
        numbers = np.array([*found.handicaps, *found[1:]])
        if (
            len(found.handicaps) != NOTCHES
            or max(found.handicaps) > 1
            or not (np.isfinite(numbers) & (numbers >= 0)).all()
        ):
            raise InputError(f"a dial has {NOTCHES} handicaps from 0 to 1, and no number below 0")
        return found

    @staticmethod
    def lag_at(decisions_per_second: float) -> float:
        """A game with few decisions a second is one of turns."""
        return 0.25 * decisions_per_second * (decisions_per_second > 2)

    def constants(self) -> dict[str, float | Doubles]:
        """Those of `Dial`."""
        numbers = {f"_{name.upper()}": float(getattr(self, name)) for name in self._fields[1:]}
        return {"_HANDICAPS": np.array(self.handicaps, float), **numbers}

    def dial(self, strength: float) -> "Dial":
        dial = Dial()
        vars(dial).update(self.constants())
        dial.set_strength(strength)
        return dial


def check_strength(strength: float) -> None:
    if not isinstance(strength, int | float | np.floating) or not 0 <= strength <= 1:
        raise InputError(f"strength must be a number from 0 to 1, not {strength!r}")


class Dial:
    """A strength from 0 to 1, which can follow a person's results. Even steps of it are even steps in results.

    A weaker agent thinks less, reacts later, aims worse, and more often takes an option that is nearly its best.
    """

    _HANDICAPS: Doubles
    _SCORE_GAP: float
    _WORTH_GAP: float
    _LAG: float
    _SPAN: float

    def __init__(self) -> None:
        self._strength: float = 1.0
        self._handicap: float = 0.0
        self._beliefs: Doubles = doubles(61)
        for index in range(61):
            self._beliefs[index] = 1.0 / 61.0

    def set_strength(self, strength: float) -> None:
        """A number beyond 0 or 1 counts as that end."""
        self._strength = min(strength, 1.0) if strength > 0.0 else 0.0
        place = self._strength * (len(self._HANDICAPS) - 1)
        notch: int = min(floor(place), len(self._HANDICAPS) - 2)
        step = self._HANDICAPS[notch + 1] - self._HANDICAPS[notch]
        self._handicap = self._HANDICAPS[notch] + (place - notch) * step if self._strength < 1.0 else 0.0

    def strength(self) -> float:
        return self._strength

    def adapt(self, points: float) -> float:
        """After each game, give the person's points: 1 for a win, 0.5 for a draw and 0 for a loss.

        It moves to the strength at which the person should win half of the games, and gives that.
        """
        "Each belief is the chance that the person's own strength is one of 61, from -0.25 to 1.25."
        total = 0.0
        for index in range(61):
            lead = (index / 40.0 - 0.25 - self._strength) * self._SPAN
            chance = 0.01 + 0.98 / (1.0 + exp(-lead * log(10.0) / 400.0))
            self._beliefs[index] *= exp(points * log(chance) + (1.0 - points) * log(1.0 - chance))
            total += self._beliefs[index]
        "Old results fade, since people improve."
        mean = 0.0
        for index in range(61):
            mean += self._beliefs[index] / total * (index / 40.0 - 0.25)
            self._beliefs[index] = exp(0.97 * log(self._beliefs[index] / total + 1e-12))
        self.set_strength(mean)
        return self._strength

    def sloppiness(self) -> float:
        """0 at full strength, and up to 20."""
        return self._handicap * self._handicap / (1.05 - self._handicap)

    def policy_temperature(self) -> float:
        return self._SCORE_GAP * self.sloppiness()

    def search_temperature(self) -> float:
        return self._WORTH_GAP * self.sloppiness()

    def positions(self, think: int) -> int:
        """How many a search looks at, of the `think` that it has at full strength."""
        return floor(exp(log(1.0 * think) * max(1.0 - 2.5 * self._handicap, 0.0)) + 0.5)

    def hold_chance(self) -> float:
        """The chance that it keeps its last actions for one more step."""
        steps = self._LAG * min(self.sloppiness(), 3.0)
        return steps / (1.0 + steps)

    def wobble(self) -> float:
        """How far a continuous action usually strays, as a share of half its range."""
        return min(self.sloppiness(), 3.0)

    def wobble_memory(self) -> float:
        """The share of that error which is left after a step."""
        return self._LAG / (1.0 + self._LAG)
