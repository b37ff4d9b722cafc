"""The neurons that the mind draws as tables: grids and entities, their features, and a choice of cells."""

from collections.abc import Sequence
from typing import NamedTuple

from evoarena.brains.encoders import GridEncoder
from evoarena.brains.network import CellChoice, Network
from evoarena.brains.operations import Convolve, Vector
from evoarena.brains.tuple_encoder import UNIT_STEP, TupleEncoder
from evoarena.games.senses import Grid, Structure


class Block(NamedTuple):
    """A table of neurons, ordered by row, column and plane.

    `first` is the index of its first neuron among the senses, the features or the actions. With `kinds`, a cell's value
    is a whole number below that. Entities have `fields`, which name the columns.
    """

    name: str
    first: int
    rows: int
    columns: int
    planes: int = 1
    kinds: int | None = None
    fields: tuple[str, ...] | None = None

    @property
    def size(self) -> int:
        return self.rows * self.columns * self.planes


def sense_blocks(structures: Sequence[Structure]) -> list[Block]:
    return [
        Block(shape.name, start, shape.rows, shape.columns, shape.planes or 1, shape.kinds)
        if isinstance(shape, Grid)
        else Block(shape.name, start, shape.most, 1 + len(shape.fields), fields=("present", *shape.fields))
        for start, shape in structures
    ]


def feature_blocks(network: Network, senses: Sequence[str]) -> dict[Vector, Block]:
    """A block for each encoder's output. A grid's block has one neuron for each position, for all its filters."""
    features = network.program.features
    blocks = dict[Vector, Block]()
    for encoder, vector in zip(network.encoders, features[len(features) - len(network.encoders) :], strict=True):
        shape = _positions(network, encoder, vector) if isinstance(encoder, GridEncoder) else (vector.size, 1)
        shape = (UNIT_STEP, vector.size // UNIT_STEP) if isinstance(encoder, TupleEncoder) else shape
        first = sum(block.size for block in blocks.values())
        name = "tuples" if isinstance(encoder, TupleEncoder) else senses[encoder.start].rsplit("[", 1)[0]
        blocks[vector] = Block(name, first, *shape)
    return blocks


def _positions(network: Network, encoder: GridEncoder, vector: Vector) -> tuple[int, int]:
    """The rows and columns of a vector inside a grid's encoder. A position lies at the centre of its kernel."""
    for operation in network.program.weighted:
        if isinstance(operation, Convolve) and operation.target == vector:
            _, source_columns = _positions(network, encoder, operation.source)
            columns = len({cells[len(cells) // 2] % source_columns for cells in operation.neighbours})
            return len(operation.neighbours) // columns, columns
    return encoder.rows, encoder.columns


def action_blocks(network: Network, actions: Sequence[str]) -> list[Block]:
    last = network.layers[-1]
    if not (isinstance(last, CellChoice) and isinstance(grid := network.encoders[last.encoder], GridEncoder)):
        return []
    if grid.rows * grid.columns != last.cells:
        return []
    return [Block(actions[last.first].partition("=")[0], last.first, grid.rows, grid.columns, last.per_cell)]
