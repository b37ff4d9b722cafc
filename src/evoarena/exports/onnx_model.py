"""An agent as ONNX. Dense and LSTM layers are MatMul, Add, Mul and activations alone, which every runtime has."""

import functools
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.controls import option_counts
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
    Vector,
)
from evoarena.errors import needing_extra
from evoarena.exports.exporter import Exporter, ExportOptions, calling_advice, networks_of
from evoarena.exports.recorded import dial_of
from evoarena.exports.sense_layout import sense_layout
from evoarena.kernels.lanes import Floats

with needing_extra("onnx"):
    import onnx
    from onnx import helper, numpy_helper

_OPSET = 13
_IR_VERSION = 7
_PRODUCER_FIELD = b"\x12\x08evoarena"  # producer_name, as protobuf encodes it
_SAMPLING_ADVICE = (
    "This agent samples its choices, and the model does not: draw each choice from the softmax of its allowed "
    "options' outputs. Always taking the highest output is not the play that it has learned."
)


@dataclass
class _Pending:
    """An affine operation and its activations, not yet added to the graph.

    Each part that is read gets nodes of its own, so that an LSTM needs no Slice.
    """

    terms: dict[str, Floats]  # weights, by the name of the value that they multiply
    biases: Floats
    functions: NDArray[Any]  # each unit's activation


def _int64s(*numbers: ArrayLike) -> NDArray[np.int64]:
    return np.array(numbers, np.int64)


class _Graph:
    """An ONNX graph that is being built. Each of the program's vectors is a value of shape [batch, size]."""

    def __init__(self, genome: Floats, senses: Vector) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._genome = genome
        self._senses = senses
        self._values = dict[Vector, str | _Pending]()
        self._copies = dict[Vector, dict[int, str]]()  # for a vector that is made of copies: its parts, by offset

    def apply(self, operator: str, *operands: str | ArrayLike, name: str | None = None, **attributes: Any) -> str:
        """Add a node, and give its output's name.

        An operand is a value's name or a constant. Constants become floats, unless they come from `_int64s`.
        """
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self.nodes.append(helper.make_node(operator, names, [name := name or f"value_{len(self.nodes)}"], **attributes))
        return name

    def _constant(self, value: ArrayLike) -> str:
        array = np.array(value, np.int64 if np.asarray(value).dtype == np.int64 else np.float32)
        self.constants.append(numpy_helper.from_array(array, name := f"weights_{len(self.constants)}"))
        return name

    def _shaped(self, value: str, *shape: int) -> str:
        """Reshape a value to [batch, *shape]."""
        return self.apply("Reshape", value, _int64s(0, *shape))

    def _part(self, vector: Vector, start: int, count: int) -> str:
        if count == vector.size:
            return self.read(vector)
        return self.apply("Slice", self.read(vector), _int64s(start), _int64s(start + count), _int64s(1))

    def _convolved(self, convolve: Convolve) -> str:
        neighbours = _int64s(*convolve.neighbours)
        matrix = convolve.matrix(self._genome)
        count = int(neighbours.max()) + 1
        channels = convolve.channels
        cells = self._shaped(self._part(convolve.source, convolve.start, count * channels), count, channels)
        if (neighbours < 0).any():
            cells = self.apply("Pad", cells, _int64s(0, 0, 0, 0, 1, 0))  # one more cell, which is all 0
        width = neighbours.shape[1] * channels
        if not np.array_equal(neighbours, np.arange(count)[:, None]):
            gathered = self.apply("Gather", cells, np.where(neighbours < 0, count, neighbours), axis=1)
            cells = self._shaped(gathered, len(neighbours), width)
        sums = self.apply("Add", self.apply("MatMul", cells, matrix[:width]), matrix[-1])
        if convolve.context:
            shared = self.apply("MatMul", self.read(convolve.context), matrix[width:-1])
            sums = self.apply("Add", sums, self._shaped(shared, 1, convolve.units))
        return self._shaped(sums, convolve.target.size)

    def _pooled(self, pool: Pool) -> str:
        flags = self.apply("Gather", self.read(self._senses), _int64s(*pool.present)[:, None], axis=1)
        is_present = self.apply("Cast", self.apply("Greater", flags, 0.0), to=onnx.TensorProto.FLOAT)
        units = self.apply("Mul", self._shaped(self.read(pool.source), len(pool.present), pool.units), is_present)
        halves = (self.apply(operator, units, axes=[1], keepdims=0) for operator in ("ReduceMax", "ReduceMean"))
        return self.apply("Concat", *halves, axis=1)

    def _looked_up(self, lookup: Lookup) -> str:
        matrix = lookup.matrix(self._genome)
        members, strides = lookup.padded
        digits = self.apply("Gather", self.read(lookup.source), _int64s(*members), axis=1)
        offsets = self.apply("ReduceSum", self.apply("Mul", digits, np.array(strides, float)), _int64s(2), keepdims=0)
        rows = self.apply(
            "Add", self.apply("Cast", offsets, to=onnx.TensorProto.INT64), _int64s(*lookup.first_rows[:-1])
        )
        picked = self.apply("Gather", matrix[:-1], rows, axis=0)
        return self.apply("Add", self.apply("ReduceSum", picked, _int64s(1), keepdims=0), matrix[-1])

    def read(self, vector: Vector, part: slice = slice(None)) -> str:
        """The name of the vector's current value. Senses and memory begin as the model's inputs."""
        if copies := self._copies.get(vector):
            return self.apply("Concat", *(copies[at] for at in sorted(copies)), axis=1)
        if isinstance(value := self._values.get(vector, vector.name), str):
            return value
        sums: str | Floats = value.biases[part]
        for source, weights in value.terms.items():
            sums = self.apply("Add", self.apply("MatMul", source, weights[:, part]), sums)
        functions = value.functions[part]
        parts = []
        for function in dict.fromkeys(functions):
            whole = str(sums) if function == "linear" else self.apply(function.title(), sums)
            parts.append(whole if (functions == function).all() else self.apply("Mul", whole, functions == function))
        return functools.reduce(functools.partial(self.apply, "Add"), parts)

    def add(self, operation: Operation) -> None:
        match operation:
            case Affine(_, target):
                terms = {self.read(source): rows for source, rows in operation.weights(self._genome).items()}
                linear = np.full(target.size, "linear", object)
                self._values[target] = _Pending(terms, operation.matrix(self._genome)[-1], linear)
            case Activate(target, start, stop, function):
                if isinstance(value := self._values[target], _Pending):
                    value.functions[start:stop] = function
                else:
                    assert stop - start == target.size
                    self._values[target] = self.apply(function.title(), value)
            case Convolve(target=target):
                self._values[target] = self._convolved(operation)
            case Digits(source, digits, target):
                per_units, leasts, kinds = np.array(digits, float).T
                rounded = self.apply("Floor", self.apply("Add", self.apply("Mul", self.read(source), per_units), 0.5))
                self._values[target] = self.apply(
                    "Min", self.apply("Relu", self.apply("Sub", rounded, leasts)), kinds - 1
                )
            case Lookup(target=target):
                self._values[target] = self._looked_up(operation)
            case Pool(target=target):
                self._values[target] = self._pooled(operation)
            case Copy(source, start, count, target, at):
                self._copies.setdefault(target, {})[at] = self._part(source, start, count)
            case OneHot(source, start, kinds, target):
                cells = self._shaped(self._part(source, start, target.size // kinds), target.size // kinds, 1)
                is_of_kind = self.apply("Equal", cells, np.arange(kinds, dtype=np.float32))
                planes = self.apply("Cast", is_of_kind, to=onnx.TensorProto.FLOAT)
                self._values[target] = self._shaped(planes, target.size)
            case UpdateCells(gates, cell, hidden):
                parts = (slice(gate * cell.size, (gate + 1) * cell.size) for gate in range(4))
                input_gate, forget_gate, candidate, output_gate = (self.read(gates, part) for part in parts)
                kept = self.apply("Mul", forget_gate, cell.name)
                news = self.apply("Mul", input_gate, candidate)
                squashed = self.apply("Tanh", self.apply("Add", kept, news, name=f"{cell.name}_out"))
                self._values[hidden] = self.apply("Mul", output_gate, squashed, name=f"{hidden.name}_out")


def to_onnx(agent: Agent, options: ExportOptions) -> bytes:
    (network,) = networks_of(agent, options)
    policy = network.policy()
    calibration = dial_of(agent, options)
    dials = [calibration.dial(notch / 10) for notch in range(11)]
    if agent.strength < 1:
        options.notify("The model has the full strength. The property `dial` has the numbers by which to weaken it.")
    if advice := f"{calling_advice(agent)} {_SAMPLING_ADVICE * policy.samples}".strip():
        options.notify(advice)
    if agent.think:
        options.notify("The model is the agent's policy. Its search is only in the exports of code.")
    program = policy.program
    graph = _Graph(policy.genome, policy.program.inputs)
    for operation in program.operations:
        graph.add(operation)
    graph.apply("Identity", graph.read(program.outputs), name="actions")
    states = {vector.name: vector.size for vector in program.memory}
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size]) for name, size in sizes.items()]
        for sizes in (
            {"senses": program.inputs.size} | states,
            {"actions": program.outputs.size} | {f"{name}_out": size for name, size in states.items()},
        )
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "agent", inputs, outputs, graph.constants),
        producer_name="evoarena",
        doc_string=advice,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    facts = {
        "senses": policy.senses,
        "sense_layout": sense_layout(agent),
        "actions": policy.outputs,
        "option_counts": option_counts(policy.controls),
        "samples": policy.samples,
        "dial": {
            "strength": [dial.strength() for dial in dials],
            "temperature": [policy.samples + dial.policy_temperature() for dial in dials],
            "hold_chance": [dial.hold_chance() for dial in dials],
            "wobble": [dial.wobble() for dial in dials],
        },
        "decisions_per_second": policy.decisions_per_second,
    }
    names = {"world": policy.world} | ({"role": options.roles[0]} if options.roles else {})
    helper.set_model_props(model, names | {key: json.dumps(fact) for key, fact in facts.items()})
    return bytes(model.SerializeToString())


EXPORTER = Exporter([".onnx"], to_onnx, _PRODUCER_FIELD, has_file_per_role=True)
