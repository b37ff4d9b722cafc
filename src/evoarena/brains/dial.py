"""The strength dial, which turns a strength from 0 to 1 into a way of playing. matches/calibration.py measures it."""

from math import exp, floor, log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError

Doubles = NDArray[np.float64]
NOTCHES = 21
doubles = np.zeros


class Calibration(NamedTuple):
    """The measurements behind one agent's dial. The defaults are for an agent that could not be measured."""

    handicaps: tuple[float, ...] = tuple(np.linspace(0.6, 0, NOTCHES).round(3).tolist())  # at even steps of strength
    score_gap: float = 1.0  # how far the policy's best option usually leads the mean of the allowed ones
    worth_gap: float = 0.5  # the same lead, in a search's worths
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
        """Give the steps in a quarter of a second, or 0 for a game of turns: one with at most 2 decisions a second."""
        return 0.25 * decisions_per_second * (decisions_per_second > 2)

    def constants(self) -> dict[str, float | Doubles]:
        """Give the constants that `Dial` reads."""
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
    """A strength from 0 to 1, which can adapt to a person's results.

    Equal steps of strength make equal steps in results. A weaker agent thinks less, reacts later, aims worse, and more
    often takes an option that is nearly its best.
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
        """Set the strength. A number below 0 counts as 0, and a number above 1 as 1."""
        self._strength = min(strength, 1.0) if strength > 0.0 else 0.0
        place = self._strength * (len(self._HANDICAPS) - 1)
        notch: int = min(floor(place), len(self._HANDICAPS) - 2)
        step = self._HANDICAPS[notch + 1] - self._HANDICAPS[notch]
        self._handicap = self._HANDICAPS[notch] + (place - notch) * step if self._strength < 1.0 else 0.0

    def strength(self) -> float:
        return self._strength

    def adapt(self, points: float) -> float:
        """Call this after each game with the person's points: 1 for a win, 0.5 for a draw and 0 for a loss.

        The dial moves to the strength at which the person should win half of the games, and gives that strength.
        """
        "The beliefs are the chances of 61 strengths that the person may have, evenly spaced from -0.25 to 1.25."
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
        """Give the size of the agent's errors: 0 at full strength, and up to 20."""
        return self._handicap * self._handicap / (1.05 - self._handicap)

    def policy_temperature(self) -> float:
        return self._SCORE_GAP * self.sloppiness()

    def search_temperature(self) -> float:
        return self._WORTH_GAP * self.sloppiness()

    def positions(self, think: int) -> int:
        """Give the number of positions to search at this strength. `think` is the number at full strength."""
        return floor(exp(log(1.0 * think) * max(1.0 - 2.5 * self._handicap, 0.0)) + 0.5)

    def hold_chance(self) -> float:
        """Give the chance that the agent repeats its last actions for one more step."""
        steps = self._LAG * min(self.sloppiness(), 3.0)
        return steps / (1.0 + steps)

    def wobble(self) -> float:
        """Give the usual error of a continuous action, as a share of half its range."""
        return min(self.sloppiness(), 3.0)

    def wobble_memory(self) -> float:
        """Give the share of a continuous action's error that is left after a step."""
        return self._LAG / (1.0 + self._LAG)
