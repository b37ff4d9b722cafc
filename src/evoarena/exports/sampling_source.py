"""The portable code with which an exported agent draws its choices.

The generator is L'Ecuyer's combination of two multiplicative congruential generators (1988). Its numbers are whole and
below 2^53, so doubles hold them exactly, and every language gives the same.
"""

from typing import NamedTuple


class SamplingSource(NamedTuple):
    """What an agent's class gets: lines for `__init__`, lines for `decide` once it has the `best`, and methods."""

    fields: list[str]
    choosing: list[str]
    methods: str


_METHODS = '''
def set_seed(self, number: float) -> None:
    """Make its choices repeat: a whole number gives the same ones in every language. `reset` keeps the dice."""
    require(abs(number) < 1e15, "a seed is a whole number of up to 15 digits")
    "Squaring scrambles the seed, so that neighbouring seeds give unrelated numbers."
    low = self._remainder(number, 16777213.0)
    scrambled = low
    for _turn in range(4):
        scrambled = self._remainder((scrambled + 40692.0) * (scrambled + 40014.0) + low, 16777213.0)
    self._first_die = 1.0 + self._remainder(number, 2147483562.0)
    self._second_die = 1.0 + scrambled
    self._uniform()

def _remainder(self, value: float, modulus: float) -> float:
    return value - modulus * floor(value / modulus)

def _uniform(self) -> float:
    """A random number from 0 up to 1."""
    self._first_die = self._remainder(40014.0 * self._first_die, 2147483563.0)
    self._second_die = self._remainder(40692.0 * self._second_die, 2147483399.0)
    return self._remainder(self._first_die - self._second_die, 2147483562.0) / 2147483562.0

def _drawn_option(self, outputs: Floats, first: int, count: int, allowed: Flags, flag: int, best: int) -> int:
    """An allowed option, by the softmax of the outputs from `first` on."""
    total = 0.0
    for option in range(count):
        if allowed is None or allowed[flag + option]:
            total += exp(outputs[first + option] - outputs[first + best])
    left = self._uniform() * total
    for option in range(count):
        if allowed is None or allowed[flag + option]:
            left -= exp(outputs[first + option] - outputs[first + best])
            if left < 0.0:
                return option
    return best
'''

_SEED_WITHOUT_EFFECT = '''
def set_seed(self, number: float) -> None:
    """This agent always takes its best option, so a seed changes nothing."""
    return
'''

SAMPLING = SamplingSource(
    ["self._first_die: float = 1.0", "self._second_die: float = 1.0", "self.set_seed(fresh_seed())"],
    ["if best >= 0:", "    best = self._drawn_option(outputs, first, count, allowed, flag, best)"],
    _METHODS,
)
NO_SAMPLING = SamplingSource([], [], _SEED_WITHOUT_EFFECT)
"""The agent still has `set_seed`, so that a game's code need not change with whether a champion samples."""
