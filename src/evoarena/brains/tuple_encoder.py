"""An n-tuple network's first layer.

A tuple is a few senses. Read as the digits of one number, they pick a row of weights.
"""

import dataclasses
import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar

from evoarena.brains.lowering import Lowering
from evoarena.brains.operations import Digit, Digits, Lookup, Vector
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats

UNIT_STEP = 16
"""A tuple encoder's units come in blocks of this many, which kernels keep in registers."""

STEPS_IN_ONE = 256
"""A trained table holds whole numbers, each standing for 1 / STEPS_IN_ONE. That keeps files small and sums exact."""

_MOST_KINDS = 256
_LARGEST = 2**20


@dataclass(frozen=True)
class TupleEncoder:
    """An encoder that reads all senses. `digits` says how each sense is rounded, and each of `tuples` lists senses.

    The features are `relu(the sum of the rows that the tuples pick + a row of biases)`.
    """

    digits: tuple[Digit, ...]
    tuples: tuple[tuple[int, ...], ...]
    units: int
    kind: ClassVar[str] = "tuples"
    start: ClassVar[int] = 0

    def __post_init__(self) -> None:
        object.__setattr__(self, "digits", tuple(Digit(*digit) for digit in self.digits))
        object.__setattr__(self, "tuples", tuple(map(tuple, self.tuples)))
        numbers = [self.units, *itertools.chain(*self.digits, *self.tuples)]
        if any(type(number) is not int or abs(number) > _LARGEST for number in numbers):
            raise InputError("tuples are described by whole numbers")
        if self.units < 1 or self.units % UNIT_STEP:
            raise InputError(f"tuples have a multiple of {UNIT_STEP} units, not {self.units}")
        if not all(1 <= digit.kinds <= _MOST_KINDS for digit in self.digits):
            raise InputError(f"a digit has 1 to {_MOST_KINDS} kinds")
        are_sound = (0 < len(one) == len(set(one)) and all(n in self.senses for n in one) for one in self.tuples)
        if not (self.tuples and all(are_sound)):
            raise InputError("each tuple lists some of the senses, each once")

    def __str__(self) -> str:
        return f"{len(self.tuples)} tuples of {self.units}"

    @property
    def senses(self) -> range:
        return range(len(self.digits))

    @property
    def features(self) -> int:
        return self.units

    def lower(self, lowering: Lowering, features: Vector) -> None:
        digits = lowering.spare("digits", len(self.digits))
        lowering.add(Digits(lowering.senses, self.digits, digits))
        lowering.add(dataclasses.replace(self.lookup, source=digits, target=features, gene=lowering.genes))
        lowering.activate(features, ["relu"] * features.size)

    @functools.cached_property
    def lookup(self) -> Lookup:
        """The encoder's `Lookup`, outside any network. It says which rows the tuples pick."""
        digits = Vector("digits", 0, len(self.digits))
        features = Vector("features", len(self.digits), self.units)
        return Lookup(digits, tuple(digit.kinds for digit in self.digits), self.tuples, features, 0)

    def tables(self, weights: Floats) -> Iterator[tuple[tuple[int, ...], Floats]]:
        """Yield each tuple's senses and a view of its rows, with an axis for each sense, the last sense first."""
        for senses in self.tuples:
            shape = *(self.digits[sense].kinds for sense in reversed(senses)), self.units
            yield senses, weights[: math.prod(shape)].reshape(shape)
            weights = weights[math.prod(shape) :]

    @property
    def rows(self) -> int:
        """The number of rows in the table, without the row of biases."""
        return self.lookup.inputs
