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
    """Each array has a first axis by role. `error` is how far a search of one move usually moves an estimate."""

    table: Floats  # [row, unit], with the biases as the last row
    head: Floats  # [output, unit]
    biases: NDArray[np.float64]
    error: float


@dataclass(frozen=True)
class ValueFunction:
    """Tuples and then a linear layer, which say what the team that acts will yet gain, and then the teams after it.

    Two teams in a contest need one output, since one gains what the other loses. If `is_for_wins`, a gain is 1 for a
    win and −1 for a loss, and outputs are squashed. Else gains are rewards, times `discount` for each step before them.
    Its weights are those of `ValueWeights`, in that order.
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
        """From the end of each role's genome. They are rounded so that sums are exact, in whatever order."""
        units, own = self.encoder.units, genomes[:, -self.genes :]
        rows, biases = own[:, : -self.outputs - 1].reshape(len(own), -1, units), own[:, -self.outputs - 1 : -1]
        most = _MOST_SUM // (2 * len(self.encoder.tuples) + 2)
        table, head = np.rint(rows[:, : -self.outputs]).clip(-most, most), rows[:, -self.outputs :]
        unit = np.exp2(np.frexp(np.abs(head).max())[1] - _HEAD_BITS, dtype=float)
        head = (np.rint(head / unit) * unit).astype(np.float32)
        return ValueWeights(table, head, biases.astype(float), float(np.abs(own[:, -1]).mean()))
