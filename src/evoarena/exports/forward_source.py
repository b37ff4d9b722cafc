"""A program's operations as portable code: the forward pass of an exported agent."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from evoarena.brains.operations import (
    Activate,
    Affine,
    Convolve,
    Copy,
    Digits,
    Lookup,
    OneHot,
    Operation,
    Pool,
    Program,
    UpdateCells,
    Vector,
)
from evoarena.exports.portable import Constant
from evoarena.kernels.lanes import Floats

_FORMULAS = {"tanh": "tanh({0})", "sigmoid": "0.5 + 0.5 * tanh(0.5 * {0})", "relu": "max({0}, 0.0)"}

_ADD_ROW = """
def _add_row(self, sums: Floats, factor: float, weights: Floats, row: int) -> None:
    first: int = row * len(sums)
    for u in range(len(sums)):
        sums[u] += factor * weights[first + u]
"""

_CONVOLVE = '''
def _convolve(
    self, source: Floats, start: int, channels: int, neighbours: Ints, weights: Floats, row: int, shared: Floats,
    target: Floats
) -> None:
    """Set each position of `target` to `shared` plus the weighted sum of its neighbouring cells.

    The weights begin at row `row` of `weights`.
    """
    units: int = len(shared)
    positions: int = len(target) // units
    taps: int = len(neighbours) // positions
    for position in range(positions):
        at: int = position * units
        for u in range(units):
            target[at + u] = shared[u]
        for tap in range(taps):
            cell: int = neighbours[position * taps + tap]
            if cell < 0:
                continue
            for channel in range(channels):
                value = source[start + cell * channels + channel]
                if value != 0.0:
                    first: int = (row + tap * channels + channel) * units
                    for u in range(units):
                        target[at + u] += value * weights[first + u]
'''


def _name(vector: Vector) -> str:
    """The vector's name in code. grid1_1 becomes grid1_layer1, so that in camel case it still differs from grid11."""
    return re.sub(r"_(?=\d)", "_layer", vector.name)


def array_of(vector: Vector) -> str:
    return vector.name if vector.row == 0 else f"self._{_name(vector)}"


def _weights(operation: Affine | Convolve | Lookup) -> str:
    return f"_{_name(operation.target).upper()}_WEIGHTS"


def _shared(convolve: Convolve) -> str:
    """The array for what all positions have in common: the biases, and what the context adds."""
    return f"{array_of(convolve.target)}_shared"


def _plus(offset: int, index: str) -> str:
    return f"{offset} + {index}" if offset else index


class ForwardSource:
    """Writes the forward pass. With several roles, each table of weights holds the roles' matrices in order."""

    def __init__(self, program: Program, genomes: Sequence[Floats]) -> None:
        self._program = program
        self._genomes = genomes
        self._convolutions = [one for one in program.weighted if isinstance(one, Convolve)]
        distinct = dict.fromkeys(one.neighbours for one in self._convolutions)
        self._neighbours = {table: f"_NEIGHBOURS{number}" for number, table in enumerate(distinct)}

    def fields(self) -> list[str]:
        written = [one.target for one in self._program.operations if not isinstance(one, UpdateCells)]
        sizes = {array_of(vector): vector.size for vector in (*written, *self._program.memory)}
        sizes |= {_shared(one): one.units for one in self._convolutions}
        return [f"{array}: Floats = floats({size})" for array, size in sizes.items()]

    def methods(self) -> str:
        """The source of the methods that the statements call, apart from `_clear`."""
        return _ADD_ROW + _CONVOLVE * bool(self._convolutions)

    def constants(self) -> dict[str, Constant]:
        weighted = self._program.weighted
        return {
            **{_weights(one): np.array([one.matrix(genome) for genome in self._genomes]) for one in weighted},
            **{name: np.array(table, np.int64) for table, name in self._neighbours.items()},
            **{name: np.array(table, np.int64) for one in self._program.operations for name, table in _tables(one)},
        }

    def statements(self) -> list[str]:
        return [line for operation in self._program.operations for line in self._statements(operation)]

    def _row(self, operation: Affine | Convolve | Lookup, row: object) -> str:
        """A row of the operation's matrix, in the role's part of the table."""
        return f"self._role * {operation.inputs + 1} + {row}" if len(self._genomes) > 1 else str(row)

    def _sums(self, operation: Affine | Convolve | Lookup, sums: str, sources: Sequence[Vector]) -> list[str]:
        """Statements that set `sums` to biases + sources × weights. The sources' rows come just before the biases'."""
        weights = f"self.{_weights(operation)}"
        row = operation.inputs - sum(source.size for source in sources)
        lines = [f"self._clear({sums})"]
        lines += [f"self._add_row({sums}, 1.0, {weights}, {self._row(operation, operation.inputs)})"]
        for source in sources:
            own_row = self._row(operation, _plus(row, "i"))
            lines += [f"for i in range({source.size}):"]
            lines += [f"    self._add_row({sums}, {array_of(source)}[i], {weights}, {own_row})"]
            row += source.size
        return lines

    def _statements(self, operation: Operation) -> list[str]:
        match operation:
            case Affine(sources, target):
                return self._sums(operation, array_of(target), sources)
            case Convolve(source, start, channels, neighbours, target, _, context):
                cells = f"{array_of(source)}, {start}, {channels}, self.{self._neighbours[neighbours]}"
                weights = f"self.{_weights(operation)}, {self._row(operation, 0)}"
                return [
                    *self._sums(operation, _shared(operation), [context] if context else []),
                    f"self._convolve({cells}, {weights}, {_shared(operation)}, {array_of(target)})",
                ]
            case Activate(target, start, stop, function):
                value = f"{array_of(target)}[u]"
                return [f"for u in range({start}, {stop}):", f"    {value} = {_FORMULAS[function].format(value)}"]
            case Copy(source, start, count, target, at):
                copy = f"{array_of(target)}[{_plus(at, 'i')}] = {array_of(source)}[{_plus(start, 'i')}]"
                return [f"for i in range({count}):", f"    {copy}"]
            case OneHot(source, start, kinds, target):
                is_of_kind = f"{array_of(source)}[{_plus(start, 'cell')}] == kind"
                return [
                    f"for cell in range({target.size // kinds}):",
                    f"    for kind in range({kinds}):",
                    f"        {array_of(target)}[cell * {kinds} + kind] = 1.0 if {is_of_kind} else 0.0",
                ]
            case Digits(source, _, target):
                rounded = f"floor(clamp({array_of(source)}[i] * self._PER_UNITS[i] + 0.5, -1e6, 1e6))"
                digit = f"max(min({rounded} - self._LEASTS[i], self._KINDS[i] - 1), 0)"
                return [f"for i in range({target.size}):", f"    {array_of(target)}[i] = {digit}"]
            case Lookup(source, _, tuples, target):
                length = max(map(len, tuples))
                weights = f"self.{_weights(operation)}"
                return [
                    *self._sums(operation, array_of(target), []),
                    f"for number in range({len(tuples)}):",
                    "    row: int = self._FIRST_ROWS[number]",
                    f"    for k in range(number * {length}, (number + 1) * {length}):",
                    f"        row += floor({array_of(source)}[self._MEMBERS[k]]) * self._STRIDES[k]",
                    f"    self._add_row({array_of(target)}, 1.0, {weights}, {self._row(operation, 'row')})",
                ]
            case Pool():
                return _pooling(operation)
            case UpdateCells():
                return _cell_update(operation)


def _tables(operation: Operation) -> Iterable[tuple[str, Sequence[Any]]]:
    """The named tables of integers that a tuple operation needs. A network has only one set of tuples."""
    if isinstance(operation, Digits):
        return zip(("_PER_UNITS", "_LEASTS", "_KINDS"), zip(*operation.digits, strict=True), strict=True)
    if isinstance(operation, Lookup):
        return zip(("_MEMBERS", "_STRIDES", "_FIRST_ROWS"), (*operation.padded, operation.first_rows), strict=True)
    return ()


def _pooling(pool: Pool) -> list[str]:
    """Statements that pool the present entities by maximum and by mean. Entities are evenly spaced in the senses."""
    pooled = array_of(pool.target)
    units = pool.units
    count = len(pool.present)
    step = pool.present[1] - pool.present[0] if count > 1 else 0
    return [
        f"self._clear({pooled})",
        f"for entity in range({count}):",
        f"    if senses[{_plus(pool.present[0], 'entity')} * {step}] > 0.0:",
        f"        for u in range({units}):",
        f"            value = {array_of(pool.source)}[entity * {units} + u]",
        f"            {pooled}[u] = max({pooled}[u], value)",
        f"            {pooled}[{units} + u] += value / {count}.0",
    ]


def _cell_update(update: UpdateCells) -> list[str]:
    gates, cell, hidden = map(array_of, (update.gates, update.cell, update.hidden))
    names = "input_gate", "forget_gate", "candidate", "output_gate"
    return [
        f"for u in range({update.cell.size}):",
        *(f"    {name} = {gates}[{n * update.cell.size} + u]" for n, name in enumerate(names)),
        f"    {cell}[u] = forget_gate * {cell}[u] + input_gate * candidate",
        f"    {hidden}[u] = output_gate * tanh({cell}[u])",
    ]
