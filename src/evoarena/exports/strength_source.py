"""The portable code with which an export draws its choices, and plays below its full strength.

The generator is L'Ecuyer's combination of two multiplicative congruential generators (1988). Its numbers are whole and
below 2^53, so doubles hold them exactly, and every language gives the same sequence.
"""

import inspect

from evoarena.brains.dial import Calibration, Dial
from evoarena.exports.classes import PortableClass

_CHANCE = '''
class Chance:
    """A random number generator that gives the same numbers in every language."""

    def __init__(self) -> None:
        self._first_state: float = 1.0
        self._second_state: float = 1.0
        self.set_seed(fresh_seed())

    def set_seed(self, number: float) -> None:
        require(abs(number) < 1e15, "a seed is a whole number of up to 15 digits")
        "Squaring scrambles the seed, so that neighbouring seeds give unrelated numbers."
        low = self._remainder(number, 16777213.0)
        scrambled = low
        for _turn in range(4):
            scrambled = self._remainder((scrambled + 40692.0) * (scrambled + 40014.0) + low, 16777213.0)
        self._first_state = 1.0 + self._remainder(number, 2147483562.0)
        self._second_state = 1.0 + scrambled
        self.uniform()

    def _remainder(self, value: float, modulus: float) -> float:
        return value - modulus * floor(value / modulus)

    def uniform(self) -> float:
        """A random number from 0 up to 1."""
        self._first_state = self._remainder(40014.0 * self._first_state, 2147483563.0)
        self._second_state = self._remainder(40692.0 * self._second_state, 2147483399.0)
        return self._remainder(self._first_state - self._second_state, 2147483562.0) / 2147483562.0
'''

AGENT_METHODS = '''
def set_seed(self, number: float) -> None:
    """Make the agent's random choices repeatable.

    A seed is a whole number, and gives the same random numbers in every language. `reset` does not reseed.
    """
    self._chance.set_seed(number)

def set_strength(self, strength: float) -> None:
    """Set how well `decide` plays, from 0 to 1; see the class Dial. `step` is not affected."""
    self._dial.set_strength(strength)

def _drawn_option(self, outputs: Floats, first: int, count: int, allowed: Flags, flag: int, best: int) -> int:
    """Draw an allowed option from the softmax of the `count` outputs that begin at `first`."""
    temperature = self._TEMPERATURE + self._dial.policy_temperature()
    if temperature == 0.0:
        return best
    total = 0.0
    for option in range(count):
        if allowed is None or allowed[flag + option]:
            total += exp((outputs[first + option] - outputs[first + best]) / temperature)
    left = self._chance.uniform() * total
    for option in range(count):
        if allowed is None or allowed[flag + option]:
            left -= exp((outputs[first + option] - outputs[first + best]) / temperature)
            if left < 0.0:
                return option
    return best

def _blunder(self, allowed: Flags) -> None:
    """Weaken the actions: sometimes repeat the last ones, and add noise to the continuous ones."""
    holds: bool = self._chance.uniform() < self._dial.hold_chance() and self._has_decided
    memory = self._dial.wobble_memory()
    flag: int = 0
    for action in range(len(self._actions)):
        is_allowed: bool = True
        if self.OPTION_COUNTS[action] == 0:
            fresh = sqrt(3.0 * (1.0 - memory * memory)) * (2.0 * self._chance.uniform() - 1.0)
            self._noise[action] = memory * self._noise[action] + fresh
            width = self._HIGHS[action] - self._LOWS[action]
            offset = self._dial.wobble() * self._noise[action] * (0.5 * width if width < 1e29 else 1.0)
            self._actions[action] = clamp(self._actions[action] + offset, self._LOWS[action], self._HIGHS[action])
        elif holds and allowed is not None:
            is_allowed = allowed[flag + floor(self._held[action]) - self.FIRST_OPTIONS[action]]
        if holds and is_allowed:
            self._actions[action] = self._held[action]
        self._held[action] = self._actions[action]
        flag += self.OPTION_COUNTS[action]
    self._has_decided = True
'''


def strength_classes(calibration: Calibration) -> list[PortableClass]:
    return [PortableClass(inspect.getsource(Dial), calibration.constants()), PortableClass(_CHANCE)]
