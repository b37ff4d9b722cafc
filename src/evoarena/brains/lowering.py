"""Laying a network out: rows of the table for its vectors, and places in the genome for its matrices."""

import itertools
from collections.abc import Sequence

from evoarena.brains.operations import Activate, Affine, Operation, Vector, Weighted


class Lowering:
    """Collects a network's operations, and hands out rows and genes to them.

    The sources of an `Affine` must be adjacent, so the caller places those. All other vectors get rows from `spare_row`
    on.
    """

    def __init__(self, senses: Vector, spare_row: int) -> None:
        self.senses = senses
        self.rows = spare_row
        self.genes = 0
        self.operations: list[Operation] = []

    def spare(self, name: str, size: int, *, is_memory: bool = False) -> Vector:
        self.rows += size
        return Vector(name, self.rows - size, size, is_memory)

    def add(self, operation: Operation) -> None:
        """Append an operation. If it is `Weighted`, its matrix must start at `self.genes`."""
        self.operations.append(operation)
        if isinstance(operation, Weighted):
            self.genes += operation.genes

    def affine(self, sources: Sequence[Vector], target: Vector, functions: Sequence[str] = ()) -> None:
        self.add(Affine(tuple(sources), target, self.genes))
        self.activate(target, functions)

    def activate(self, target: Vector, functions: Sequence[str]) -> None:
        """Add the activations of `target`. `functions` names one for each of its values."""
        start = 0
        for function, run in itertools.groupby(functions):
            stop = start + len(list(run))
            if function != "linear":
                self.add(Activate(target, start, stop, function))
            start = stop
