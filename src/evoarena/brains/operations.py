"""A network lowered to a short list of operations: all that the forward pass, exporters, audit and mind view read.

Operations work on named vectors, which all lie in one table of values. A weight matrix lies in the genome.
"""

from dataclasses import dataclass
from typing import TYPE_CHECKING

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


@dataclass(frozen=True)
class Affine:
    """`target = [*sources, 1] @ matrix`. The sources are neighbours in the table, and the matrix starts at `gene`."""

    sources: tuple[Vector, ...]
    target: Vector
    gene: int

    @property
    def inputs(self) -> int:
        return sum(source.size for source in self.sources)

    @property
    def genes(self) -> int:
        return (self.inputs + 1) * self.target.size

    def matrix(self, genome: "Floats") -> "Floats":
        """A view: a row for each input and a last of biases, and a column for each value of the target."""
        return genome[self.gene : self.gene + self.genes].reshape(-1, self.target.size)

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


Operation = Affine | Activate | UpdateCells


@dataclass(frozen=True)
class Program:
    """`layers` are the vectors that the layers give, from the first to the network's outputs."""

    inputs: Vector
    operations: tuple[Operation, ...]
    layers: tuple[Vector, ...]
    rows: int

    @property
    def outputs(self) -> Vector:
        return self.layers[-1]

    @property
    def affines(self) -> list[Affine]:
        """One for each layer."""
        return [operation for operation in self.operations if isinstance(operation, Affine)]

    @property
    def cell_updates(self) -> list[UpdateCells]:
        return [operation for operation in self.operations if isinstance(operation, UpdateCells)]

    @property
    def memory(self) -> list[Vector]:
        return [vector for update in self.cell_updates for vector in (update.hidden, update.cell)]
