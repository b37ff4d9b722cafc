"""An n-tuple network's weights while it learns, and their conversion to and from an agent's genome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.tuple_encoder import STEPS_IN_ONE, TupleEncoder
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.value.descent import Model

_FIRST_SPREAD = 0.3  # the standard deviation of a feature in a new network


@dataclass(frozen=True)
class Shape:
    """The layout of one network's weights in a flat array.

    First comes the table with its row of biases, then a row of the head for each output, and then the head's biases.
    """

    encoder: TupleEncoder
    outputs: int

    @property
    def size(self) -> int:
        """The length of the array, padded so that the next network's rows are aligned too."""
        return (self.encoder.rows + 1 + self.outputs + -(-self.outputs // self.encoder.units)) * self.encoder.units

    def parts(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Give views of the table, the head and the head's biases."""
        rows = weights.reshape(-1, self.encoder.units)
        table_rows = self.encoder.rows + 1
        head = rows[table_rows : table_rows + self.outputs]
        return rows[:table_rows], head, rows[table_rows + self.outputs :].reshape(-1)[: self.outputs]

    def randomise(self, weights: Floats, rng: np.random.Generator) -> None:
        table, head, _ = self.parts(weights)
        table[:] = rng.standard_normal(table.shape, np.float32) * (_FIRST_SPREAD / np.sqrt(len(self.encoder.tuples)))
        head[:] = rng.standard_normal(head.shape) * np.sqrt(2 / self.encoder.units)

    def rounded(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Give the `parts` as an agent has them, with whole numbers in the table. Adding 0 keeps −0 out of its file."""
        table, head, biases = self.parts(weights)
        return np.rint(table * STEPS_IN_ONE) + 0, head / np.float32(STEPS_IN_ONE), biases

    def take_rounded(self, weights: Floats, table: Floats, head: ArrayLike, biases: ArrayLike) -> None:
        """Fill `weights` from an agent's parts, as the reverse of `rounded`."""
        own_table, own_head, own_biases = self.parts(weights)
        own_table[:] = table / STEPS_IN_ONE
        own_head[:] = np.multiply(head, STEPS_IN_ONE)
        own_biases[:] = biases

    def model(self, weights: Floats) -> Model:
        """Give the model with which a kernel changes `weights` in place."""
        lookup = self.encoder.lookup
        vectors = self.encoder.units // WIDTH
        members, strides = np.pad(np.array(lookup.padded, np.uint32), [(0, 0), (0, 1), (0, 0)])
        table, head, biases = self.parts(weights)
        return Model(
            table=table.reshape(-1, WIDTH),
            head=head.reshape(-1, WIDTH),
            biases=biases,
            members=members,
            strides=strides * vectors,
            first_vectors=np.array(lookup.first_rows, np.uint32) * vectors,
            picked=np.zeros(len(members), np.uint32),
            features=aligned_zeros((vectors, WIDTH)),
            gradients=aligned_zeros((vectors, WIDTH)),
            listed=np.arange(self.outputs + 1, dtype=np.uint32),
            outputs=aligned_zeros((self.outputs + 1,)),
            wanted=aligned_zeros((self.outputs + 1,)),
        )


@dataclass
class Weights:
    """All that is learned. Each array of weights has a row for each role. The running means become the agent.

    `scale` has three numbers: the values' centre, their spread, and `ValueWeights.error`.
    """

    values: Floats
    policies: Floats
    mean_values: Floats
    mean_policies: Floats
    scale: np.typing.NDArray[np.float64]

    def copy(self) -> Self:
        copies = {name: aligned_zeros(array.shape, array.dtype) for name, array in vars(self).items()}
        for name, copy in copies.items():
            copy[:] = vars(self)[name]
        return type(self)(**copies)
