"""The shape of a network, and where each of its weights lies in a genome."""

import dataclasses
import functools
import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from evoarena.brains.encoders import Encoder, EntityEncoder, GridEncoder, each_alone
from evoarena.brains.lowering import Lowering
from evoarena.brains.operations import Convolve, Copy, Program, UpdateCells, Vector
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.brains.value_function import ValueFunction
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats

ACTIVATIONS = ("linear", "tanh", "sigmoid", "relu")
MAX_GENES = 2_000_000
MAX_LAYERS = 64
_SUMMARY_UNITS = 8
_CELL_UNITS = 16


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
        """Give the matrix's shape: a row for each input, a last row of biases, and a column for each unit."""
        return inputs + 1, self.units

    def _lower(self, lowering: Lowering, sources: Sequence[Vector], number: int, features: Sequence[Vector]) -> Vector:
        """Add the layer's operations, and give the vector of its results, which follows the sources in the table.

        `number` counts the earlier layers of this kind, and `features` has the result of each encoder.
        """
        target = _after(sources, f"dense{number}", self.units)
        lowering.affine(sources, target, self.unit_activations)
        return target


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

    def _lower(self, lowering: Lowering, sources: Sequence[Vector], number: int, features: Sequence[Vector]) -> Vector:
        units = self.units
        hidden = _after(sources, f"h{number}", units, is_memory=True)
        gates = lowering.spare(f"gates{number}", 4 * units)
        lowering.affine([*sources, hidden], gates, ["sigmoid"] * 2 * units + ["tanh"] * units + ["sigmoid"] * units)
        lowering.add(UpdateCells(gates, lowering.spare(f"c{number}", units, is_memory=True), hidden))
        return hidden


@dataclass(frozen=True)
class CellChoice(Dense):
    """A last layer that scores the cells of a grid, with weights that all cells share.

    From output `first` on, each of the `cells` has `per_cell` outputs. They are computed from the cell's features in
    `network.encoders[encoder]`, and from a summary of the layer before. Any other outputs are those of a dense layer.
    """

    encoder: int = 0
    cells: int = 1
    first: int = 0
    per_cell: int = 1
    kind: ClassVar[str] = "cells"

    def _lower(self, lowering: Lowering, sources: Sequence[Vector], number: int, features: Sequence[Vector]) -> Vector:
        count = self.cells * self.per_cell
        alone = each_alone(self.cells)
        if not 0 <= self.encoder < len(features) or features[self.encoder].size % self.cells or count < 1:
            raise InputError("the choice of a cell does not fit the network's encoders")
        if not 0 <= self.first <= self.units - count:
            raise InputError("the choice of a cell does not fit the network's outputs")
        grid = features[self.encoder]
        target = _after(sources, "outputs", self.units)
        if rest := [*self.unit_activations[: self.first], *self.unit_activations[self.first + count :]]:
            lowering.affine(sources, others := lowering.spare("other_outputs", len(rest)), rest)
            for start, stop, at in ((0, self.first, 0), (self.first, len(rest), self.first + count)):
                if start < stop:
                    lowering.add(Copy(others, start, stop - start, target, at))
        lowering.affine(sources, summary := lowering.spare("summary", _SUMMARY_UNITS), ["relu"] * _SUMMARY_UNITS)
        hidden = lowering.spare("cell_hidden", self.cells * _CELL_UNITS)
        lowering.add(Convolve(grid, 0, grid.size // self.cells, alone, hidden, lowering.genes, summary))
        lowering.activate(hidden, ["relu"] * hidden.size)
        scores = lowering.spare("cell_scores", count) if rest else target
        lowering.add(Convolve(hidden, 0, _CELL_UNITS, alone, scores, lowering.genes))
        if rest:
            lowering.add(Copy(scores, 0, count, target, self.first))
        return target


def _after(sources: Sequence[Vector], name: str, size: int, *, is_memory: bool = False) -> Vector:
    return Vector(name, sources[-1].row + sources[-1].size, size, is_memory)


Layer = Dense | Lstm


@dataclass(frozen=True, init=False)
class Network:
    """A stack of layers. A genome is their matrices, row by row, one after the other.

    A game's grids and entities have `encoders`, whose matrices come first. The first layer then reads the other senses
    and the encoders' results. A network that can search also has a `value` function, whose weights come last.
    """

    inputs: int
    layers: tuple[Layer, ...]
    encoders: tuple[Encoder, ...]
    value: ValueFunction | None

    def __init__(
        self, inputs: int, layers: Sequence[Layer], encoders: Sequence[Encoder] = (), value: ValueFunction | None = None
    ) -> None:
        _check_size("a network's inputs", inputs)
        if not 1 <= len(layers) <= MAX_LAYERS:
            raise InputError(f"a network has 1 to {MAX_LAYERS} layers, not {len(layers)}")
        encoded = [encoder.senses for encoder in encoders]
        if any(one.stop > later.start for one, later in itertools.pairwise([*encoded, range(inputs, inputs)])):
            raise InputError(f"the encoders do not fit the network's {inputs} inputs")
        tuples = [one for one in (*encoders, value and value.encoder) if isinstance(one, TupleEncoder)]
        if (value or tuples) and not (value and [len(one.senses) for one in tuples] == [inputs, inputs]):
            raise InputError(f"a value function goes with a policy of tuples, and each reads all {inputs} inputs")
        if (units := sum(layer.units for layer in layers)) > MAX_GENES:
            raise InputError(f"the network has {units:,} units, and so over the limit of {MAX_GENES:,} weights")
        object.__setattr__(self, "inputs", inputs)
        object.__setattr__(self, "layers", tuple(layers))
        object.__setattr__(self, "encoders", tuple(encoders))
        object.__setattr__(self, "value", value)
        if self.genes > MAX_GENES:
            raise InputError(f"the network {self} has {self.genes:,} weights; the limit is {MAX_GENES:,}")

    def __str__(self) -> str:
        names = (f"LSTM {layer.units}" if isinstance(layer, Lstm) else str(layer.units) for layer in self.layers)
        encoded = f" ({', '.join(map(str, self.encoders))})" if self.encoders else ""
        value = f", and a value from {self.value.encoder}" if self.value else ""
        return " → ".join([f"{self.inputs}{encoded}", *names]) + value

    @property
    def outputs(self) -> int:
        return self.layers[-1].units

    @cached_property
    def genes(self) -> int:
        """The length of a genome."""
        return sum(operation.genes for operation in self.program.weighted) + (self.value.genes if self.value else 0)

    @property
    def plain_senses(self) -> list[range]:
        """The runs of senses that no encoder reads. Its form may change between releases."""
        ends = [0, *(end for one in self.encoders for end in (one.senses.start, one.senses.stop)), self.inputs]
        return [run for run in map(range, ends[::2], ends[1::2]) if run]

    @cached_property
    def program(self) -> Program:
        """The network lowered to operations. Its form may change between releases."""
        return _lowered(self.inputs, self.layers, self.encoders, tuple(self.plain_senses))

    def matrices(self, genome: Floats) -> list[Floats]:
        """Give each layer's weights as a view into the genome, shaped by `matrix_shape`. The encoders' come first."""
        if genome.shape != (self.genes,):
            raise InputError(f"the network {self} needs {self.genes} weights, and got an array of shape {genome.shape}")
        return [operation.matrix(genome) for operation in self.program.weighted]

    def random_genome(self, rng: np.random.Generator) -> Floats:
        """Draw normal weights of variance 1 / inputs. Biases are 0, except that an LSTM's forget gates start at 1."""
        genome = np.zeros(self.genes, np.float32)
        program = self.program
        forgetting = {update.gates: update.forget for update in program.cell_updates}
        for operation in program.weighted:
            weights, biases = np.split(operation.matrix(genome), [-1])
            weights[:] = rng.standard_normal(weights.shape) / np.sqrt(len(weights))
            biases[0, forgetting.get(operation.target, slice(0))] = 1.0
        if self.value:
            genome[-self.value.genes :] = rng.standard_normal(self.value.genes)
        return genome

    def to_json(self) -> dict[str, Any]:
        """Describe the network as plain data, for files."""
        parts = {"layers": self.layers, "encoders": self.encoders}
        listed = {key: [{"kind": one.kind, **_fields(one)} for one in each] for key, each in parts.items() if each}
        value = {"value": vars(self.value) | {"encoder": _fields(self.value.encoder)}} if self.value else {}
        return {"inputs": self.inputs, **listed, **value}

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "Network":
        """Make a network from what `to_json` gave. Raises InputError if the data describe no network."""

        def made(entries: Any, *classes: Any) -> list[Any]:
            kinds = {one.kind: one for one in classes}
            return [kinds[entry["kind"]](**{k: v for k, v in entry.items() if k != "kind"}) for entry in entries]

        try:
            layers = made(data["layers"], Dense, Lstm, CellChoice)
            encoders = made(data.get("encoders", ()), GridEncoder, EntityEncoder, TupleEncoder)
            if value := data.get("value"):
                value = ValueFunction(**value | {"encoder": TupleEncoder(**value["encoder"])})
            return cls(data["inputs"], layers, encoders, value or None)
        except (KeyError, TypeError, AttributeError, ZeroDivisionError) as error:
            raise InputError(f"the network's description is malformed: {error!r}") from None


def _fields(part: Any) -> dict[str, Any]:
    return {field.name: getattr(part, field.name) for field in dataclasses.fields(part)}


@functools.lru_cache(maxsize=256)
def _lowered(
    inputs: int, layers: tuple[Layer, ...], encoders: tuple[Encoder, ...], plain: tuple[range, ...]
) -> Program:
    """Lower a network to operations.

    The table's rows have the senses, then any features, then each layer's results, and then all other vectors.
    """
    vectors = [senses := Vector("senses", 0, inputs)]
    sizes = {"plain": sum(map(len, plain))} if encoders else {}
    sizes |= {f"{encoder.kind}{number}": encoder.features for number, encoder in enumerate(encoders)}
    for name, size in sizes.items():
        vectors += [_after(vectors, name, size)] if size else []
    features = tuple(vectors[1:] or vectors)
    lowering = Lowering(senses, sum(vector.size for vector in vectors) + sum(layer.units for layer in layers))
    for number, run in enumerate(plain if encoders else ()):
        lowering.add(Copy(senses, run.start, len(run), features[0], sum(map(len, plain[:number]))))
    encoded = features[len(features) - len(encoders) :]
    for encoder, vector in zip(encoders, encoded, strict=True):
        encoder.lower(lowering, vector)
    results: list[Vector] = []
    for index, layer in enumerate(layers):
        number = sum(earlier.kind == layer.kind for earlier in layers[:index])
        results.append(layer._lower(lowering, results[-1:] or features, number, encoded))
    return Program(senses, tuple(lowering.operations), tuple(results), lowering.rows, features)
