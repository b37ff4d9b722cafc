"""Laying a network out: rows of the table for its vectors, and places in the genome for its matrices."""

import itertools
from collections.abc import Sequence

from evoarena.brains.operations import Activate, Affine, Operation, Vector, Weighted


class Lowering:
    """Collects a network's operations. Vectors that no `Affine` needs as neighbours get rows from `spare_row` on."""

    def __init__(self, senses: Vector, spare_row: int) -> None:
        self.senses = senses
        self.rows = spare_row
        self.genes = 0
        self.operations: list[Operation] = []

    def spare(self, name: str, size: int, *, is_memory: bool = False) -> Vector:
        self.rows += size
        return Vector(name, self.rows - size, size, is_memory)

    def add(self, operation: Operation) -> None:
        """The matrix of a `Weighted` one must start at `genes`."""
        self.operations.append(operation)
        if isinstance(operation, Weighted):
            self.genes += operation.genes

    def affine(self, sources: Sequence[Vector], target: Vector, functions: Sequence[str] = ()) -> None:
        self.add(Affine(tuple(sources), target, self.genes))
        self.activate(target, functions)

    def activate(self, target: Vector, functions: Sequence[str]) -> None:
        """`functions` has one for each value."""
        start = 0
        for function, run in itertools.groupby(functions):
            stop = start + len(list(run))
            if function != "linear":
                self.add(Activate(target, start, stop, function))
            start = stop
