"""What a position is worth: the part of an agent that a search uses."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats

_HEAD_BITS = 14
_MOST_SUM = 2**24  # up to which float32 holds every whole number


class ValueWeights(NamedTuple):
    """A value function's weights. Each array has a first axis by role, before the axes that are noted here.

    `error` is the root mean square of the difference between a position's estimate and its worth by a short search.
    """

    table: Floats  # [row, unit], with the biases as the last row
    head: Floats  # [output, unit]
    biases: NDArray[np.float64]
    error: float


@dataclass(frozen=True)
class ValueFunction:
    """An n-tuple network and a linear layer, which estimate what each team will yet gain, the acting team first.

    Two teams in a contest need only one output, since one gains what the other loses. If `is_for_wins`, a gain is 1 for
    a win and −1 for a loss, and outputs are squashed to that range. Otherwise a gain is the sum of the rewards, each
    multiplied by `discount` for every step before it. In a genome, the weights lie in the order of `ValueWeights`.
    """

    encoder: TupleEncoder
    outputs: int
    is_for_wins: bool
    discount: float

    def __post_init__(self) -> None:
        if type(self.outputs) is not int or self.outputs < 1 or not 0 <= self.discount <= 1:
            raise InputError("a value function has at least one output, and a discount from 0 to 1")
        object.__setattr__(self, "is_for_wins", bool(self.is_for_wins))
        object.__setattr__(self, "discount", float(self.discount))

    @property
    def genes(self) -> int:
        return (self.encoder.rows + 1 + self.outputs) * self.encoder.units + self.outputs + 1

    def weights(self, genomes: Floats) -> ValueWeights:
        """Read the weights from the end of each role's genome, rounded so that sums are exact in any order."""
        units = self.encoder.units
        own = genomes[:, -self.genes :]
        rows = own[:, : -self.outputs - 1].reshape(len(own), -1, units)
        biases = own[:, -self.outputs - 1 : -1]
        most = _MOST_SUM // (2 * len(self.encoder.tuples) + 2)
        table = np.rint(rows[:, : -self.outputs]).clip(-most, most)
        head = rows[:, -self.outputs :]
        unit = np.exp2(np.frexp(np.abs(head).max())[1] - _HEAD_BITS, dtype=float)
        head = (np.rint(head / unit) * unit).astype(np.float32)
        return ValueWeights(table, head, biases.astype(float), float(np.abs(own[:, -1]).mean()))
