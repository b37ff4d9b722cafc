"""A network lowered to a short list of operations: all that the forward pass, exporters, audit and mind view read.

Operations work on named vectors, which all lie in one table of values. A weight matrix lies in the genome.
"""

import functools
import itertools
import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from evoarena.kernels.lanes import Floats


@dataclass(frozen=True)
class Vector:
    """`size` rows of the table from `row`. Memory is zero at first, and is kept from step to step."""

    name: str
    row: int
    size: int
    is_memory: bool = False

    @property
    def rows(self) -> slice:
        return slice(self.row, self.row + self.size)


class Weighted:
    """An operation with a matrix that starts at `gene`: a row for each of its `inputs`, and a last row of biases."""

    gene: int

    @property
    def inputs(self) -> int:
        raise NotImplementedError

    @property
    def units(self) -> int:
        """The columns of the matrix."""
        raise NotImplementedError

    @property
    def genes(self) -> int:
        return (self.inputs + 1) * self.units

    def matrix(self, genome: "Floats") -> "Floats":
        """A view into the genome."""
        return genome[self.gene : self.gene + self.genes].reshape(-1, self.units)


@dataclass(frozen=True)
class Affine(Weighted):
    """`target = [*sources, 1] @ matrix`. The sources are neighbours in the table."""

    sources: tuple[Vector, ...]
    target: Vector
    gene: int

    @property
    def inputs(self) -> int:
        return sum(source.size for source in self.sources)

    @property
    def units(self) -> int:
        return self.target.size

    def weights(self, genome: "Floats") -> dict[Vector, "Floats"]:
        """The rows of the matrix that each source is multiplied by."""
        matrix, first = self.matrix(genome), self.sources[0].row
        return {source: matrix[source.row - first :][: source.size] for source in self.sources}


@dataclass(frozen=True)
class Activate:
    """`target[start:stop] = function(target[start:stop])`, where the function is tanh, sigmoid or relu."""

    target: Vector
    start: int
    stop: int
    function: str


@dataclass(frozen=True)
class UpdateCells:
    """`cell = forget * cell + input * candidate`, and then `hidden = output * tanh(cell)`.

    `gates` holds the input, forget, candidate and output gates, in that order and already activated.
    """

    gates: Vector
    cell: Vector
    hidden: Vector

    @property
    def forget(self) -> slice:
        """Within `gates`."""
        return slice(self.cell.size, 2 * self.cell.size)


Neighbours = tuple[tuple[int, ...], ...]


@dataclass(frozen=True)
class Convolve(Weighted):
    """For each position p: `target[p * units : (p + 1) * units] = [*cells of neighbours[p], *context, 1] @ matrix`.

    Cell c is the `channels` values of the source from `start + c * channels` on. A neighbour of −1 is all 0.
    """

    source: Vector
    start: int
    channels: int
    neighbours: Neighbours
    target: Vector
    gene: int
    context: Vector | None = None

    @property
    def inputs(self) -> int:
        return len(self.neighbours[0]) * self.channels + (self.context.size if self.context else 0)

    @property
    def units(self) -> int:
        return self.target.size // len(self.neighbours)

    def input_rows(self) -> list[list[int]]:
        """For each position, the row of the table that each input is read from; −1 for a 0."""
        first, channels = self.source.row + self.start, range(self.channels)
        context = range(self.context.row, self.context.row + self.context.size) if self.context else ()
        return [
            [*(-1 if cell < 0 else first + cell * self.channels + n for cell in cells for n in channels), *context]
            for cells in self.neighbours
        ]


@dataclass(frozen=True)
class OneHot:
    """`target[cell * kinds + kind] = 1 if source[start + cell] == kind else 0`."""

    source: Vector
    start: int
    kinds: int
    target: Vector


@dataclass(frozen=True)
class Pool:
    """The source has `units` values for each entity, none below 0. One counts if its sense in `present` is above 0.

    The target's first half has each unit's maximum, or 0, and its second half the unit's sum divided by `len(present)`.
    """

    source: Vector
    target: Vector
    present: tuple[int, ...]

    @property
    def units(self) -> int:
        return self.target.size // 2


@dataclass(frozen=True)
class Copy:
    """`target[at : at + count] = source[start : start + count]`."""

    source: Vector
    start: int
    count: int
    target: Vector
    at: int


class Digit(NamedTuple):
    """How a sense x becomes a whole number: x × `per_unit`, rounded, less `least`, and kept from 0 to `kinds` − 1."""

    per_unit: int
    least: int
    kinds: int


@dataclass(frozen=True)
class Digits:
    """`target[n]` is `source[n]` as `digits[n]`."""

    source: Vector
    digits: tuple[Digit, ...]
    target: Vector


@dataclass(frozen=True)
class Lookup(Weighted):
    """The target is the sum of the biases and of one row of the matrix for each tuple.

    Tuple t picks the row `first_rows[t] + Σ source[tuples[t][k]] × strides[t][k]`. `source[n]` is below `kinds[n]`.
    """

    source: Vector
    kinds: tuple[int, ...]
    tuples: tuple[tuple[int, ...], ...]
    target: Vector
    gene: int

    @functools.cached_property
    def strides(self) -> list[list[int]]:
        return [[math.prod(self.kinds[n] for n in one[:k]) for k in range(len(one))] for one in self.tuples]

    @functools.cached_property
    def first_rows(self) -> list[int]:
        """It has one more entry, which is the row of the biases."""
        return [0, *itertools.accumulate(math.prod(self.kinds[n] for n in one) for one in self.tuples)]

    @functools.cached_property
    def padded(self) -> tuple[list[list[int]], list[list[int]]]:
        """The tuples and their strides, each filled up with 0 to the length of the longest."""
        length = max(map(len, self.tuples))
        tuples, strides = ([[*row, *[0] * (length - len(row))] for row in rows] for rows in (self.tuples, self.strides))
        return tuples, strides

    @property
    def inputs(self) -> int:
        return self.first_rows[-1]

    @property
    def units(self) -> int:
        return self.target.size


Operation = Affine | Activate | UpdateCells | Convolve | OneHot | Pool | Copy | Digits | Lookup


@dataclass(frozen=True)
class Program:
    """`layers` are the vectors that the layers give, from the first to the network's outputs.

    `features` are the vectors that the first layer reads: the senses, or any plain senses and each encoder's result.
    """

    inputs: Vector
    operations: tuple[Operation, ...]
    layers: tuple[Vector, ...]
    rows: int
    features: tuple[Vector, ...]

    @property
    def weighted(self) -> list[Affine | Convolve | Lookup]:
        """In the order of their matrices in the genome."""
        return [operation for operation in self.operations if isinstance(operation, Affine | Convolve | Lookup)]

    @property
    def outputs(self) -> Vector:
        return self.layers[-1]

    @property
    def affines(self) -> list[Affine]:
        """One for each dense or LSTM layer."""
        return [operation for operation in self.operations if isinstance(operation, Affine)]

    @property
    def cell_updates(self) -> list[UpdateCells]:
        return [operation for operation in self.operations if isinstance(operation, UpdateCells)]

    @property
    def memory(self) -> list[Vector]:
        return [vector for update in self.cell_updates for vector in (update.hidden, update.cell)]
