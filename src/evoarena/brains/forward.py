"""The compiled forward pass: a network's operations, carried out for eight agents at once.

All of a network's state is one table of `values`, with a column an agent. Its first rows are the inputs.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import Network
from evoarena.brains.operations import Activate, Affine, Operation, UpdateCells
from evoarena.brains.products import weighted_sums
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, Mask, load, maximum, store, where
from evoarena.kernels.maths import sigmoid, tanh
from evoarena.kernels.records import aligned_zeros, dtype_of

_AFFINE, _UPDATE_CELLS, _TANH, _SIGMOID, _RELU = range(5)
_FUNCTIONS = {"tanh": _TANH, "sigmoid": _SIGMOID, "relu": _RELU}


class Instruction:
    """An operation as numbers. It writes `count` rows from `target`."""

    kind: int
    target: int
    count: int
    source: int  # the first row of an affine's inputs, or of the gates, which their cells follow
    inputs: int
    gene: int


class Plan(NamedTuple):
    """A network as kernels read it."""

    instructions: NDArray[Any]
    rows: int
    first_output: int
    outputs: int

    def new_values(self) -> Floats:
        """The state of eight agents that remember nothing."""
        return aligned_zeros((self.rows, WIDTH))


def _encoded(operation: Operation) -> tuple[int, ...]:
    match operation:
        case Affine(sources, target, gene):
            return _AFFINE, target.row, target.size, sources[0].row, operation.inputs, gene
        case Activate(target, start, stop, function):
            return _FUNCTIONS[function], target.row + start, stop - start, 0, 0, 0
        case UpdateCells(gates, _, hidden):
            return _UPDATE_CELLS, hidden.row, hidden.size, gates.row, 0, 0


@functools.cache
def plan_of(network: Network) -> Plan:
    program = network.program
    instructions = np.array(list(map(_encoded, program.operations)), dtype_of(Instruction))
    return Plan(instructions, program.rows, program.outputs.row, program.outputs.size)


@functools.cache
def memory_rows(network: Network) -> NDArray[np.int64]:
    """The rows of the values that last from step to step."""
    rows = [row for vector in network.program.memory for row in range(vector.row, vector.row + vector.size)]
    return np.array(rows, np.int64)


def side_by_side(genomes: Floats) -> Floats:
    """Weights with a column for each of up to eight genomes, for agents that differ."""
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


@inlined
def _carry_out(step: Instruction, weights: Floats, values: Floats) -> None:
    first, count = step.target, step.count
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
    else:
        _update_cells(values, step.source, first, count)


@kernel
def forward(plan: Plan, weights: Floats, values: Floats) -> int:
    """Run the network on the first rows of `values`, and return the first row of its outputs."""
    for index in range(len(plan.instructions)):
        _carry_out(plan.instructions[index], weights, values)
    return plan.first_output


@kernel
def forward_in_turns(plan: Plan, genomes: Floats, chosen: NDArray[np.int64], values: Floats) -> None:
    """The same for several tables of values, each with the genome chosen for it, or with none if that is below 0.

    They take turns at each instruction: a small network mostly waits for its own results, and so the waits overlap.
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
