"""The compiled forward pass: a network's operations, carried out for eight agents at once.

All of a network's state is one table of `values`, with a column for each agent. Its first rows are the inputs.
"""

import functools
import itertools
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import Network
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
    UpdateCells,
)
from evoarena.brains.products import weighted_sums
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, Mask, floor, gather, load, maximum, spread, store, where
from evoarena.kernels.maths import clip, one_if, sigmoid, tanh
from evoarena.kernels.records import aligned_zeros, dtype_of

_AFFINE, _UPDATE_CELLS, _TANH, _SIGMOID, _RELU, _COPY, _ONE_HOT, _POOL, _DIGIT, _INDEX, _LOOK_UP = range(11)
_FUNCTIONS = {"tanh": _TANH, "sigmoid": _SIGMOID, "relu": _RELU}


class Instruction:
    """An operation, encoded as numbers for the kernels. It writes `count` rows, beginning at row `target`."""

    kind: int
    target: int
    count: int
    source: int  # the first row that it reads. An LSTM's cells lie after its gates. A copy from −1 writes 0
    inputs: int  # affine: its inputs; one-hot: the kinds; pool: the entities; digit: `per_unit`; index: the stride
    gene: int  # affine, look-up: the first weight; pool: the sense that says if the entity is present; digit: `least`


class Plan(NamedTuple):
    """A network as kernels read it."""

    instructions: NDArray[Any]
    rows: int
    first_output: int
    outputs: int

    def new_values(self) -> Floats:
        """Make the table of values for eight agents, with empty memories."""
        return aligned_zeros((self.rows, WIDTH))


def _encoded(operation: Operation, scratch: int) -> Iterator[tuple[int, ...]]:
    """Yield the operation's instructions. Rows from `scratch` on hold a convolution's inputs or a tuple's pick."""
    match operation:
        case Affine(sources, target, gene):
            yield _AFFINE, target.row, target.size, sources[0].row, operation.inputs, gene
        case Activate(target, start, stop, function):
            yield _FUNCTIONS[function], target.row + start, stop - start, 0, 0, 0
        case UpdateCells(gates, _, hidden):
            yield _UPDATE_CELLS, hidden.row, hidden.size, gates.row, 0, 0
        case Copy(source, start, count, target, at):
            yield _COPY, target.row + at, count, source.row + start, 0, 0
        case OneHot(source, start, kinds, target):
            yield _ONE_HOT, target.row, target.size, source.row + start, kinds, 0
        case Pool(source, target, present):
            yield _COPY, target.row, target.size, -1, 0, 0
            for entity, sense in enumerate(present):
                yield _POOL, target.row, operation.units, source.row + entity * operation.units, len(present), sense
        case Digits(source, digits, target):
            for n, (per_unit, least, kinds) in enumerate(digits):
                yield _DIGIT, target.row + n, kinds, source.row + n, per_unit, least
        case Lookup(source, _, tuples, target, gene):
            yield _COPY, target.row, target.size, -1, 0, 0
            for senses, strides, first in zip(
                [*tuples, ()], [*operation.strides, []], operation.first_rows, strict=True
            ):
                yield _COPY, scratch, 1, -1, 0, 0
                for n, stride in zip(senses, strides, strict=True):
                    yield _INDEX, scratch, 1, source.row + n, stride, 0
                yield _LOOK_UP, target.row, target.size, scratch, 0, gene + first * target.size
        case Convolve(target=target, gene=gene, units=units, inputs=inputs):
            for position, rows in enumerate(operation.input_rows()):
                runs = itertools.groupby(enumerate(rows), key=lambda pair: pair[1] < 0 or (pair[1] - pair[0],))
                for (at, row), *others in (list(run) for _, run in runs):
                    yield _COPY, scratch + at, 1 + len(others), row, 0, 0
                yield _AFFINE, target.row + position * units, units, scratch, inputs, gene


@functools.cache
def plan_of(network: Network) -> Plan:
    program = network.program
    encoded = [instruction for operation in program.operations for instruction in _encoded(operation, program.rows)]
    scratch = max(one.inputs if isinstance(one, Convolve) else int(isinstance(one, Lookup)) for one in program.weighted)
    return Plan(np.array(encoded, dtype_of(Instruction)), program.rows + scratch, program.outputs.row, network.outputs)


@functools.cache
def memory_rows(network: Network) -> NDArray[np.int64]:
    """Give the rows of the values that last from step to step."""
    rows = [row for vector in network.program.memory for row in range(vector.row, vector.row + vector.size)]
    return np.array(rows, np.int64)


def side_by_side(genomes: Floats) -> Floats:
    """Lay up to eight genomes out as columns, so that each lane runs a different one."""
    weights = aligned_zeros((genomes.shape[1], WIDTH))
    weights[:, : len(genomes)] = genomes.T
    return weights


@inlined
def _update_cells(values: Floats, gates: int, hidden: int, units: int) -> None:
    input_gate, forget_gate, candidate = gates, gates + units, gates + 2 * units
    output_gate, cell = gates + 3 * units, gates + 4 * units
    for unit in range(units):
        news = load(values, input_gate + unit) * load(values, candidate + unit)
        memory = load(values, forget_gate + unit) * load(values, cell + unit) + news
        store(values, cell + unit, memory)
        store(values, hidden + unit, load(values, output_gate + unit) * tanh(memory))


@kernel
def _rearrange(step: Instruction, values: Floats) -> None:
    """Carry out an encoder's instruction that has no weights: a copy, a one-hot or a pool."""
    for index in range(step.count):
        row = step.target + index
        if step.kind == _COPY:
            store(values, row, load(values, step.source + index) if step.source >= 0 else spread(0.0))
        elif step.kind == _ONE_HOT:
            store(values, row, one_if(load(values, step.source + index // step.inputs) == index % step.inputs))
        else:
            value = where(load(values, step.gene) > 0.0, load(values, step.source + index), 0.0)
            store(values, row, maximum(value, load(values, row)))
            store(values, row + step.count, load(values, row + step.count) + value * (1 / step.inputs))


@kernel
def _look_up(step: Instruction, weights: Floats, values: Floats) -> None:
    """Carry out an instruction of an n-tuple network, for which all lanes must share one genome.

    A digit's `count` is its number of kinds.
    """
    source = load(values, step.source)
    if step.kind == _DIGIT:
        store(values, step.target, clip(floor(source * step.inputs + 0.5) - step.gene, 0.0, step.count - 1))
    elif step.kind == _INDEX:
        store(values, step.target, load(values, step.target) + source * step.inputs)
    elif weights.ndim == 1:
        table = weights[step.gene :][None]
        for unit in range(step.count):
            picked = gather(table, 0, source * step.count + unit)
            store(values, step.target + unit, load(values, step.target + unit) + picked)


@inlined
def _carry_out(step: Instruction, weights: Floats, values: Floats) -> None:
    first = step.target
    count = step.count
    if step.kind == _AFFINE:
        weighted_sums(weights, step.gene, values, step.source, step.inputs, first, count)
    elif step.kind == _TANH:
        for row in range(first, first + count):
            store(values, row, tanh(load(values, row)))
    elif step.kind == _SIGMOID:
        for row in range(first, first + count):
            store(values, row, sigmoid(load(values, row)))
    elif step.kind == _RELU:
        for row in range(first, first + count):
            store(values, row, maximum(load(values, row), 0.0))
    elif step.kind == _UPDATE_CELLS:
        _update_cells(values, step.source, first, count)
    elif step.kind < _DIGIT:
        _rearrange(step, values)
    else:
        _look_up(step, weights, values)


@kernel
def forward(plan: Plan, weights: Floats, values: Floats) -> int:
    """Run the network on the first rows of `values`, and return the first row of its outputs."""
    for index in range(len(plan.instructions)):
        _carry_out(plan.instructions[index], weights, values)
    return plan.first_output


@kernel
def forward_in_turns(plan: Plan, genomes: Floats, chosen: NDArray[np.int64], values: Floats) -> None:
    """Run the network on several tables of values.

    Table n uses `genomes[chosen[n]]`, or is skipped if that index is below 0. The tables take turns at each
    instruction. A small network mostly waits for its own results, and so the waits overlap.
    """
    for index in range(len(plan.instructions)):
        for table in range(len(chosen)):
            if chosen[table] >= 0:
                _carry_out(plan.instructions[index], genomes[chosen[table]], values[table])


@kernel
def forget(values: Floats, agents: Mask) -> None:
    """Clear the memory of some agents."""
    for row in range(len(values)):
        store(values, row, where(agents, 0.0, load(values, row)))


@entry_point
def run_sequence(plan: Plan, weights: Floats, values: Floats, inputs: Floats, outputs: Floats) -> None:
    """Take one step for each of `inputs` (steps, channels, 8), and fill `outputs` likewise."""
    for step in range(len(inputs)):
        for row in range(inputs.shape[1]):
            store(values, row, load(inputs[step], row))
        first = forward(plan, weights, values)
        for row in range(outputs.shape[1]):
            store(outputs[step], row, load(values, first + row))
