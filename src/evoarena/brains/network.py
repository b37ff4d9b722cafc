"""The shape of a network, and where each of its weights lies in a genome."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from evoarena.brains.operations import Activate, Affine, Operation, Program, UpdateCells, Vector
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats

ACTIVATIONS = ("linear", "tanh", "sigmoid", "relu")
MAX_GENES = 2_000_000
MAX_LAYERS = 64


def _check_size(what: str, size: object) -> None:
    if type(size) is not int or size < 1:
        raise InputError(f"{what} must be a whole number of at least 1, not {size!r}")


@dataclass(frozen=True)
class Dense:
    """A fully connected layer. `activation` is one of linear, tanh, sigmoid and relu, or one of them for each unit."""

    units: int
    activation: str | tuple[str, ...] = "tanh"
    kind: ClassVar[str] = "dense"

    def __post_init__(self) -> None:
        _check_size("a layer's units", self.units)
        if not isinstance(self.activation, str):
            object.__setattr__(self, "activation", tuple(self.activation))
            if len(self.activation) != self.units:
                raise InputError(f"expected {self.units} activations, one a unit, and got {len(self.activation)}")
        for name in [self.activation] if isinstance(self.activation, str) else self.activation:
            if name not in ACTIVATIONS:
                raise InputError(f"unknown activation {name!r}; expected one of {', '.join(ACTIVATIONS)}")

    @property
    def unit_activations(self) -> tuple[str, ...]:
        """The activation of each unit."""
        return (self.activation,) * self.units if isinstance(self.activation, str) else self.activation

    def matrix_shape(self, inputs: int) -> tuple[int, int]:
        """One row an input and a last row of biases; one column a unit."""
        return inputs + 1, self.units

    def _lower(self, source: Vector, gene: int, number: int, spare_row: int) -> tuple[list[Operation], Vector, int]:
        """Its operations, the vector that they give, and how many rows they use from `spare_row` on.

        That vector follows the source in the table, and `number` counts the layers of this kind before it.
        """
        target = Vector(f"dense{number}", source.row + source.size, self.units)
        operations: list[Operation] = [Affine((source,), target, gene)]
        start = 0
        for function, run in itertools.groupby(self.unit_activations):
            stop = start + len(list(run))
            operations += [] if function == "linear" else [Activate(target, start, stop, function)]
            start = stop
        return operations, target, 0


@dataclass(frozen=True)
class Lstm:
    """A layer of standard LSTM cells, without peepholes."""

    units: int
    kind: ClassVar[str] = "lstm"

    def __post_init__(self) -> None:
        _check_size("a layer's units", self.units)

    def matrix_shape(self, inputs: int) -> tuple[int, int]:
        """Rows: the inputs, the layer's last output, the biases. Columns: input, forget, candidate, output gates."""
        return inputs + self.units + 1, 4 * self.units

    def _lower(self, source: Vector, gene: int, number: int, spare_row: int) -> tuple[list[Operation], Vector, int]:
        units = self.units
        hidden = Vector(f"h{number}", source.row + source.size, units, is_memory=True)
        gates = Vector(f"gates{number}", spare_row, 4 * units)
        operations: list[Operation] = [
            Affine((source, hidden), gates, gene),
            Activate(gates, 0, 2 * units, "sigmoid"),
            Activate(gates, 2 * units, 3 * units, "tanh"),
            Activate(gates, 3 * units, 4 * units, "sigmoid"),
            UpdateCells(gates, Vector(f"c{number}", spare_row + 4 * units, units, is_memory=True), hidden),
        ]
        return operations, hidden, 5 * units


Layer = Dense | Lstm


@dataclass(frozen=True, init=False)
class Network:
    """A stack of layers. A genome is their matrices, row by row, one after the other."""

    inputs: int
    layers: tuple[Layer, ...]

    def __init__(self, inputs: int, layers: Sequence[Layer]) -> None:
        _check_size("a network's inputs", inputs)
        if not 1 <= len(layers) <= MAX_LAYERS:
            raise InputError(f"a network has 1 to {MAX_LAYERS} layers, not {len(layers)}")
        object.__setattr__(self, "inputs", inputs)
        object.__setattr__(self, "layers", tuple(layers))
        if self.genes > MAX_GENES:
            raise InputError(f"the network {self} has {self.genes:,} weights; the limit is {MAX_GENES:,}")

    def __str__(self) -> str:
        names = (f"LSTM {layer.units}" if isinstance(layer, Lstm) else str(layer.units) for layer in self.layers)
        return " → ".join([str(self.inputs), *names])

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @cached_property
    def _shapes(self) -> list[tuple[int, int]]:
        widths = [self.inputs, *(layer.units for layer in self.layers[:-1])]
        return [layer.matrix_shape(width) for layer, width in zip(self.layers, widths, strict=True)]

    @property
    def genes(self) -> int:
        """The length of a genome."""
        return sum(rows * columns for rows, columns in self._shapes)

    @cached_property
    def program(self) -> Program:
        """The network lowered to operations. Its form may change between releases."""
        vectors, operations = [Vector("senses", 0, self.inputs)], list[Operation]()
        gene, rows = 0, self.inputs + sum(layer.units for layer in self.layers)
        for index, (layer, (height, width)) in enumerate(zip(self.layers, self._shapes, strict=True)):
            number = sum(earlier.kind == layer.kind for earlier in self.layers[:index])
            own, target, spare_rows = layer._lower(vectors[-1], gene, number, rows)
            vectors.append(target)
            operations += own
            gene, rows = gene + height * width, rows + spare_rows
        return Program(vectors[0], tuple(operations), tuple(vectors[1:]), rows)

    def matrices(self, genome: Floats) -> list[Floats]:
        """Each layer's weights, as a view into the genome, shaped as its `matrix_shape` says."""
        if genome.shape != (self.genes,):
            raise InputError(f"the network {self} needs {self.genes} weights, and got an array of shape {genome.shape}")
        ends = np.cumsum([rows * columns for rows, columns in self._shapes])
        return [part.reshape(shape) for part, shape in zip(np.split(genome, ends[:-1]), self._shapes, strict=True)]

    def random_genome(self, rng: np.random.Generator) -> Floats:
        """Normal weights of variance 1 / inputs and zero biases, except that LSTM cells start out remembering."""
        genome = np.zeros(self.genes, np.float32)
        for layer, matrix in zip(self.layers, self.matrices(genome), strict=True):
            weights, biases = matrix[:-1], matrix[-1]
            weights[:] = rng.standard_normal(weights.shape) / np.sqrt(len(weights))
            if isinstance(layer, Lstm):
                biases[layer.units : 2 * layer.units] = 1.0
        return genome

    def to_json(self) -> dict[str, Any]:
        """Plain data for files."""
        layers = [{"kind": layer.kind, **vars(layer)} for layer in self.layers]
        return {"inputs": self.inputs, "layers": layers}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Network":
        """The reverse of `to_json`. Raises InputError if the data describe no network."""
        kinds: dict[str, type[Layer]] = {Dense.kind: Dense, Lstm.kind: Lstm}
        try:
            layers = [
                kinds[layer["kind"]](**{key: value for key, value in layer.items() if key != "kind"})
                for layer in data["layers"]
            ]
            return cls(data["inputs"], layers)
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"the network's description is malformed: {error!r}") from None
