"""The compiled forward pass, for eight agents at once.

All of a network's state is one table of `values`, with a column an agent. Its rows are the inputs, then each layer's
outputs, then each LSTM's gates and cells. A layer's outputs follow its inputs, so an LSTM reads both as one range.
"""

import functools
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import ACTIVATIONS, Lstm, Network
from evoarena.brains.products import weighted_sums
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, Mask, load, maximum, store, where
from evoarena.kernels.maths import sigmoid, tanh
from evoarena.kernels.records import aligned_zeros, dtype_of

_TANH, _SIGMOID, _RELU = (ACTIVATIONS.index(name) for name in ("tanh", "sigmoid", "relu"))


class Stage:
    """Where one layer finds its weights and rows."""

    gene: int
    source: int
    inputs: int
    target: int
    units: int
    gates: int  # the first of an LSTM's 4 × units gate rows, which its cells follow; 0 for a dense layer


class Plan(NamedTuple):
    """A network as kernels read it."""

    stages: NDArray[Any]
    activations: NDArray[np.uint8]  # for each row of values, an index into ACTIVATIONS

    def new_values(self) -> Floats:
        """The state of eight agents that remember nothing."""
        return aligned_zeros((len(self.activations), WIDTH))


@functools.cache
def plan_of(network: Network) -> Plan:
    stages = np.zeros(len(network.layers), dtype_of(Stage))
    activations = [0] * (network.inputs + sum(layer.units for layer in network.layers))
    gene, source, inputs = 0, 0, network.inputs
    for index, layer in enumerate(network.layers):
        target, gates = source + inputs, 0
        if isinstance(layer, Lstm):
            gates = len(activations)
            activations += [0] * (5 * layer.units)
        else:
            activations[target : target + layer.units] = map(ACTIVATIONS.index, layer.unit_activations)
        stages[index] = gene, source, inputs, target, layer.units, gates
        rows, columns = layer.matrix_shape(inputs)
        gene, source, inputs = gene + rows * columns, target, layer.units
    return Plan(stages, np.array(activations, np.uint8))


def side_by_side(genomes: Floats) -> Floats:
    """Weights with a column for each of up to eight genomes, for agents that differ."""
    weights = aligned_zeros((genomes.shape[1], WIDTH))
    weights[:, : len(genomes)] = genomes.T
    return weights


@inlined
def _dense(stage: Stage, activations: NDArray[np.uint8], weights: Floats, values: Floats) -> None:
    weighted_sums(weights, stage.gene, values, stage.source, stage.inputs, stage.target, stage.units)
    for row in range(stage.target, stage.target + stage.units):
        if activations[row] == _TANH:
            store(values, row, tanh(load(values, row)))
        elif activations[row] == _SIGMOID:
            store(values, row, sigmoid(load(values, row)))
        elif activations[row] == _RELU:
            store(values, row, maximum(load(values, row), 0.0))


@inlined
def _lstm(stage: Stage, weights: Floats, values: Floats) -> None:
    units, target = stage.units, stage.target
    admit = stage.gates
    keep, candidate, show, cell = admit + units, admit + 2 * units, admit + 3 * units, admit + 4 * units
    weighted_sums(weights, stage.gene, values, stage.source, stage.inputs + units, admit, 4 * units)
    # Short loops of independent rows let the processor overlap the long divisions.
    for row in range(admit, candidate):
        store(values, row, sigmoid(load(values, row)))
    for unit in range(units):
        store(values, show + unit, sigmoid(load(values, show + unit)))
        news = load(values, admit + unit) * tanh(load(values, candidate + unit))
        store(values, cell + unit, load(values, keep + unit) * load(values, cell + unit) + news)
    for unit in range(units):
        store(values, target + unit, load(values, show + unit) * tanh(load(values, cell + unit)))


@kernel
def forward(plan: Plan, weights: Floats, values: Floats) -> int:
    """Run the network on the first rows of `values`, and return the first row of its outputs."""
    for index in range(len(plan.stages)):
        stage = plan.stages[index]
        if stage.gates:
            _lstm(stage, weights, values)
        else:
            _dense(stage, plan.activations, weights, values)
    return int(plan.stages[len(plan.stages) - 1].target)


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
