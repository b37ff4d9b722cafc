"""A network lowered to a short list of operations, which the forward pass, exporters, audit and mind view all read.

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
    """`size` rows of the table, from `row` on. If `is_memory`, they start at 0 and are kept from step to step."""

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
        """The number of columns of the matrix."""
        raise NotImplementedError

    @property
    def genes(self) -> int:
        return (self.inputs + 1) * self.units

    def matrix(self, genome: "Floats") -> "Floats":
        """Give the matrix, as a view into the genome."""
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
        """Give, for each source, the rows of the matrix that it is multiplied by."""
        matrix = self.matrix(genome)
        first = self.sources[0].row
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
        """The slice of `gates` that has the forget gates."""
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
        """Give, for each position, the row of the table that each input is read from, or −1 for an input that is 0."""
        first = self.source.row + self.start
        channels = range(self.channels)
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
    """Pools entities. The source has `units` values for each entity, none of them below 0.

    An entity counts if its sense, which `present` names, is above 0. The target's first half has each unit's maximum,
    or 0 if no entity counts. Its second half has each unit's sum divided by `len(present)`.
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
    """How a sense x becomes a whole number: `clip(round(x × per_unit) − least, 0, kinds − 1)`."""

    per_unit: int
    least: int
    kinds: int


@dataclass(frozen=True)
class Digits:
    """`target[n]` is `source[n]`, rounded to a whole number as `digits[n]` says."""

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
        """The first row of each tuple, and then the row of the biases."""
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
    """A network's operations, on a table of `rows` values.

    `layers` has the vector that each layer gives, of which the last is the network's outputs. `features` has the
    vectors that the first layer reads: the senses, or with encoders, any plain senses and each encoder's result.
    """

    inputs: Vector
    operations: tuple[Operation, ...]
    layers: tuple[Vector, ...]
    rows: int
    features: tuple[Vector, ...]

    @property
    def weighted(self) -> list[Affine | Convolve | Lookup]:
        """The operations that have weights, in the order of their matrices in the genome."""
        return [operation for operation in self.operations if isinstance(operation, Affine | Convolve | Lookup)]

    @property
    def multiplications(self) -> int:
        """The number of multiplications in one forward pass, where a convolution has some at each position."""
        return sum(one.genes * one.target.size // one.units for one in self.weighted)

    @property
    def outputs(self) -> Vector:
        return self.layers[-1]

    @property
    def affines(self) -> list[Affine]:
        """The `Affine` operations, of which each dense or LSTM layer has one."""
        return [operation for operation in self.operations if isinstance(operation, Affine)]

    @property
    def cell_updates(self) -> list[UpdateCells]:
        return [operation for operation in self.operations if isinstance(operation, UpdateCells)]

    @property
    def memory(self) -> list[Vector]:
        return [vector for update in self.cell_updates for vector in (update.hidden, update.cell)]
