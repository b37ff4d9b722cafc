"""A network of tuples while it learns, and as a part of an agent's genome."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.tuple_encoder import STEPS_IN_ONE, TupleEncoder
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.value.descent import Model

_FIRST_SPREAD = 0.3  # of a feature


@dataclass(frozen=True)
class Shape:
    """Weights are one array: the table with its row of biases, a row of the head for each output, and their biases."""

    encoder: TupleEncoder
    outputs: int

    @property
    def size(self) -> int:
        """Padded, so that the next network's rows are aligned too."""
        return (self.encoder.rows + 1 + self.outputs + -(-self.outputs // self.encoder.units)) * self.encoder.units

    def parts(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """Views of the table, the head and the head's biases."""
        rows, table_rows = weights.reshape(-1, self.encoder.units), self.encoder.rows + 1
        head = rows[table_rows : table_rows + self.outputs]
        return rows[:table_rows], head, rows[table_rows + self.outputs :].reshape(-1)[: self.outputs]

    def randomise(self, weights: Floats, rng: np.random.Generator) -> None:
        table, head, _ = self.parts(weights)
        table[:] = rng.standard_normal(table.shape, np.float32) * (_FIRST_SPREAD / np.sqrt(len(self.encoder.tuples)))
        head[:] = rng.standard_normal(head.shape) * np.sqrt(2 / self.encoder.units)

    def rounded(self, weights: Floats) -> tuple[Floats, Floats, Floats]:
        """The same parts for an agent, whose table has whole numbers. Adding 0 turns −0 into 0, for its file."""
        table, head, biases = self.parts(weights)
        return np.rint(table * STEPS_IN_ONE) + 0, head / np.float32(STEPS_IN_ONE), biases

    def take_rounded(self, weights: Floats, table: Floats, head: ArrayLike, biases: ArrayLike) -> None:
        """The reverse of `rounded`."""
        own_table, own_head, own_biases = self.parts(weights)
        own_table[:] = table / STEPS_IN_ONE
        own_head[:] = np.multiply(head, STEPS_IN_ONE)
        own_biases[:] = biases

    def model(self, weights: Floats) -> Model:
        """What a kernel needs to change those weights in place."""
        lookup, vectors = self.encoder.lookup, self.encoder.units // WIDTH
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
    """All that is learned. Each network has a row for each role, and a running mean that makes the agent.

    `scale` has the centre and the spread of the values, and how far a search of one move usually moves an estimate.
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
