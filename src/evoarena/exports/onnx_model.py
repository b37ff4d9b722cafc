"""An agent as ONNX, in MatMul, Add, Mul and activations alone, which every game engine's runtime has."""

import functools
import json
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.operations import Activate, Affine, Operation, UpdateCells, Vector
from evoarena.errors import needing_extra
from evoarena.exports.exporter import Exporter, ExportOptions, calling_advice, networks_of
from evoarena.exports.recorded import warn_if_changed
from evoarena.kernels.lanes import Floats

with needing_extra("onnx"):
    import onnx
    from onnx import helper, numpy_helper

_OPSET, _IR_VERSION = 13, 7
_PRODUCER_FIELD = b"\x12\x08evoarena"  # producer_name, as protobuf encodes it


@dataclass
class _Pending:
    """An affine operation and the activations after it. Without Slice, each part that is read is computed by itself."""

    terms: dict[str, Floats]  # by the name of the value that they multiply
    biases: Floats
    functions: NDArray[Any]  # a unit


class _Graph:
    def __init__(self, genome: Floats) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._genome, self._values = genome, dict[Vector, str | _Pending]()

    def apply(self, operator: str, *operands: str | ArrayLike, name: str | None = None) -> str:
        """Operands are the names of values, or constants."""
        names = [operand if isinstance(operand, str) else self._constant(operand) for operand in operands]
        self.nodes.append(helper.make_node(operator, names, [name := name or f"value_{len(self.nodes)}"]))
        return name

    def _constant(self, value: ArrayLike) -> str:
        self.constants.append(
            numpy_helper.from_array(np.array(value, np.float32), name := f"weights_{len(self.constants)}")
        )
        return name

    def read(self, vector: Vector, part: slice = slice(None)) -> str:
        """The name of its value now. Senses and memory begin as the model's inputs."""
        if isinstance(value := self._values.get(vector, vector.name), str):
            return value
        sums: str | Floats = value.biases[part]
        for source, weights in value.terms.items():
            sums = self.apply("Add", self.apply("MatMul", source, weights[:, part]), sums)
        functions, parts = value.functions[part], []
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
                pending = self._values[target]
                assert isinstance(pending, _Pending)
                pending.functions[start:stop] = function
            case UpdateCells(gates, cell, hidden):
                parts = (slice(gate * cell.size, (gate + 1) * cell.size) for gate in range(4))
                input_gate, forget_gate, candidate, output_gate = (self.read(gates, part) for part in parts)
                kept, news = self.apply("Mul", forget_gate, cell.name), self.apply("Mul", input_gate, candidate)
                squashed = self.apply("Tanh", self.apply("Add", kept, news, name=f"{cell.name}_out"))
                self._values[hidden] = self.apply("Mul", output_gate, squashed, name=f"{hidden.name}_out")


def to_onnx(agent: Agent, options: ExportOptions) -> bytes:
    (network,) = networks_of(agent, options)
    policy = network.policy()
    warn_if_changed(agent, options)
    if advice := calling_advice(agent):
        options.notify(advice)
    program, graph = policy.program, _Graph(policy.genome)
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
    facts = {"senses": policy.senses, "actions": policy.outputs, "decisions_per_second": policy.decisions_per_second}
    names = {"world": policy.world} | ({"role": options.roles[0]} if options.roles else {})
    helper.set_model_props(model, names | {key: json.dumps(fact) for key, fact in facts.items()})
    return bytes(model.SerializeToString())


EXPORTER = Exporter([".onnx"], to_onnx, _PRODUCER_FIELD, has_file_per_role=True)
