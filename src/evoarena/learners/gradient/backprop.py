"""A network's operations on a tile of samples, forwards and backwards. tiles.py says what a tile is."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import Network
from evoarena.brains.operations import Activate, Affine, Convolve, Copy, OneHot, Operation, Pool, Program
from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, load, maximum, spread, store, where
from evoarena.kernels.maths import one_if, tanh
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.learners.gradient.tiles import TILE, VECTORS, Rows, combine_rows, correlate_rows

_LINEAR, _TANH, _RELU, _COPY, _ONE_HOT, _POOL = range(6)


class Stage:
    """An operation, encoded as numbers for the kernels.

    `Tape.rows`, from `first` on, has `lines` lines of `width` entries, which name the rows that the stage works on. A
    linear stage's line has the rows of its inputs, the row of ones, and the rows of its units. A pool's line has the
    row that says whether an entity is present, and then the rows of its units. Any other line has a source and a
    target.
    """

    kind: int
    first: int
    lines: int
    width: int
    count: int  # linear: its inputs, with the row of ones; one-hot: its kinds; pool: its first target
    gene: int
    reads_senses: int  # if so, no gradient need be passed back
    is_rectified: bool  # set on a linear stage and the relu after it; forwards, the linear stage does both


class Tape(NamedTuple):
    """A network as these kernels read it, with the tables of one thread. The outputs' activation is left out."""

    stages: NDArray[Any]
    rows: Rows
    values: Floats  # the same memory as `table`, seen as vectors
    gradients: Floats
    table: Floats  # the values, by row and sample
    gradient_table: Floats
    output: int  # the first row of the outputs
    has_forks: bool  # whether any row is read by several lines, whose gradients must then be added


def new_tape(network: Network) -> Tape:
    program = network.program
    stages, rows = _stages_of(network)
    table, gradients = aligned_zeros((program.rows + 2, TILE)), aligned_zeros((program.rows + 2, TILE))
    table[-1] = 1  # the row before it stays 0
    vectors = table.reshape(-1, WIDTH), gradients.reshape(-1, WIDTH)
    return Tape(stages, rows, *vectors, table, gradients, program.outputs.row, bool(network.encoders))


@functools.cache
def _stages_of(network: Network) -> tuple[NDArray[Any], Rows]:
    program = network.program
    stages = []
    rows = []
    first = 0
    relus = [one for one in program.operations if isinstance(one, Activate) and one.function == "relu"]
    rectified = {one.target for one in relus if one.stop - one.start == one.target.size} - {program.outputs}
    constants = {program.inputs, *(one.target for one in program.operations if isinstance(one, OneHot))}
    for operation in program.operations:
        for kind, lines, count in _encoded(operation, program):
            source = operation.sources[0] if isinstance(operation, Affine) else getattr(operation, "source", None)
            rows.append(table := np.array(lines, np.int64) * VECTORS)
            flags = source in constants, getattr(operation, "target", None) in rectified
            stages.append((kind, first, *table.shape, count, getattr(operation, "gene", 0), *flags))
            first += table.size
    return np.array(stages, dtype_of(Stage)), np.concatenate([table.ravel() for table in rows])


def _encoded(operation: Operation, program: Program) -> Iterator[tuple[int, list[list[int]], int]]:
    """Yield the `kind`, lines and `count` of the operation's stage, or nothing for an activation of the outputs."""
    zeros, ones = program.rows, program.rows + 1
    match operation:
        case Affine(sources, target, inputs=inputs):
            read = range(sources[0].row, sources[0].row + inputs)
            yield _LINEAR, [[*read, ones, *range(target.row, target.row + target.size)]], inputs + 1
        case Convolve(target=target, units=units, inputs=inputs):
            lines = [
                [
                    *(zeros if row < 0 else row for row in read),
                    ones,
                    *(target.row + units * position + np.arange(units)),
                ]
                for position, read in enumerate(operation.input_rows())
            ]
            yield _LINEAR, lines, inputs + 1
        case Activate(target, start, stop, function):
            if target != program.outputs and target.name != "other_outputs":
                yield {"tanh": _TANH, "relu": _RELU}[function], [[target.row + n] * 2 for n in range(start, stop)], 0
        case Copy(source, start, count, target, at):
            yield _COPY, [[source.row + start + n, target.row + at + n] for n in range(count)], 0
        case OneHot(source, start, kinds, target):
            yield _ONE_HOT, [[source.row + start + n // kinds, target.row + n] for n in range(target.size)], kinds
        case Pool(source, target, present, units=units):
            lines = [[sense, *(source.row + units * n + np.arange(units))] for n, sense in enumerate(present)]
            yield _POOL, lines, target.row * VECTORS
        case _:
            raise ValueError("the gradient learner has no memory")


@kernel
def forward_tile(tape: Tape, weights: Floats, vectors: int) -> None:
    """Compute the outputs from the senses, which are the table's first rows. Only `vectors` of each row are used."""
    for number in range(len(tape.stages)):
        stage: Stage = tape.stages[number]
        if stage.kind == _LINEAR:
            strides = stage.width - stage.count, np.int64(1)
            for line in range(stage.lines):
                own = tape.rows[stage.first + line * stage.width :][: stage.width]
                sources, targets = own[: stage.count], own[stage.count :]
                matrix = weights[stage.gene :]
                is_rectified = np.bool_(stage.is_rectified)
                combine_rows(matrix, strides, tape.values, sources, targets, vectors, np.False_, is_rectified)
        elif stage.kind == _POOL:
            _pool(tape.values, stage, tape.rows, vectors)
        elif not stage.is_rectified:
            _map_rows(tape.values, stage, tape.rows, vectors)


@inlined
def _map_rows(values: Floats, stage: Stage, rows: Rows, vectors: int) -> None:
    kind = stage.kind
    for line in range(stage.lines):
        source, target = rows[stage.first + 2 * line], rows[stage.first + 2 * line + 1]
        for vector in range(vectors):
            value = load(values, source + vector)
            if kind == _RELU:
                value = maximum(value, 0.0)
            elif kind == _TANH:
                value = tanh(value)
            elif kind == _ONE_HOT:
                value = one_if(value == line % stage.count)
            store(values, target + vector, value)


@inlined
def _pool(values: Floats, stage: Stage, rows: Rows, vectors: int) -> None:
    units = stage.width - 1
    target = stage.count
    for unit in range(units):
        for vector in range(vectors):
            highest = total = spread(0.0)
            for entity in range(stage.lines):
                own = rows[stage.first + entity * stage.width :][: stage.width]
                is_present = load(values, own[0] + vector) > 0.0
                value = where(is_present, load(values, own[1 + unit] + vector), 0.0)
                highest = maximum(value, highest)
                total = total + value * (1 / stage.lines)
            store(values, target + unit * VECTORS + vector, highest)
            store(values, target + (units + unit) * VECTORS + vector, total)


@inlined
def clear_gradients(tape: Tape, first_row: int) -> None:
    """Set the gradients to 0. Without forks only the outputs' need it, since the backward pass overwrites the rest."""
    for vector in range((first_row if tape.has_forks else tape.output) * VECTORS, len(tape.gradients)):
        store(tape.gradients, vector, 0.0)


@kernel
def backward_tile(tape: Tape, weights: Floats, sums: Floats, vectors: int) -> None:
    """Propagate the outputs' gradients backwards, and add each weight's gradient to its vector of `sums`."""
    for number in range(len(tape.stages) - 1, -1, -1):
        stage: Stage = tape.stages[number]
        if stage.kind == _LINEAR:
            lines = tape.rows[stage.first :][: stage.lines * stage.width]
            correlate_rows(sums[stage.gene :], tape.values, tape.gradients, lines, stage.count, stage.width, vectors)
            strides = np.int64(1), stage.width - stage.count
            for line in range(0 if stage.reads_senses else stage.lines):
                own = tape.rows[stage.first + line * stage.width :][: stage.width]
                units, inputs = own[stage.count :], own[: stage.count - 1]
                matrix = weights[stage.gene :]
                is_added = np.bool_(tape.has_forks)
                combine_rows(matrix, strides, tape.gradients, units, inputs, vectors, is_added, np.False_)
        elif stage.kind == _POOL:
            _unpool(tape, stage, vectors)
        elif not stage.reads_senses:
            _unmap_rows(tape, stage, vectors)


@inlined
def _unmap_rows(tape: Tape, stage: Stage, vectors: int) -> None:
    kind = stage.kind
    rows = tape.rows
    for line in range(stage.lines):
        source, target = rows[stage.first + 2 * line], rows[stage.first + 2 * line + 1]
        for vector in range(vectors):
            value, gradient = load(tape.values, target + vector), load(tape.gradients, target + vector)
            if kind == _RELU:
                gradient = where(value > 0.0, gradient, 0.0)
            elif kind == _TANH:
                gradient = gradient * (1.0 - value * value)
            store(tape.gradients, source + vector, gradient)


@inlined
def _unpool(tape: Tape, stage: Stage, vectors: int) -> None:
    """Pass gradients back through a pool. The maximum's gradient goes to the first entity that has that maximum."""
    units = stage.width - 1
    target = stage.count
    for unit in range(units):
        for vector in range(vectors):
            highest = load(tape.values, target + unit * VECTORS + vector)
            of_highest = load(tape.gradients, target + unit * VECTORS + vector)
            of_each = load(tape.gradients, target + (units + unit) * VECTORS + vector) * (1 / stage.lines)
            for entity in range(stage.lines):
                own = tape.rows[stage.first + entity * stage.width :][: stage.width]
                is_present = load(tape.values, own[0] + vector) > 0.0
                is_highest = is_present & (load(tape.values, own[1 + unit] + vector) == highest)
                gradient = where(is_present, of_each, 0.0) + where(is_highest, of_highest, 0.0)
                store(tape.gradients, own[1 + unit] + vector, gradient)
                of_highest = where(is_highest, 0.0, of_highest)
