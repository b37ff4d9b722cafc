"""An agent as ONNX, in MatMul, Add, Mul and activations alone, which every game engine's runtime has."""

import json
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike
from onnx import helper, numpy_helper

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense
from evoarena.kernels.lanes import Floats

_OPSET, _IR_VERSION = 13, 7


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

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

    def affine(self, source: str, matrix: Floats) -> str:
        return self.apply("Add", self.apply("MatMul", source, matrix[:-1]), matrix[-1])

    def dense(self, source: str, layer: Dense, matrix: Floats) -> str:
        sums, kinds, total = self.affine(source, matrix), np.array(layer.unit_activations), None
        for kind in dict.fromkeys(layer.unit_activations):
            part = sums if kind == "linear" else self.apply(kind.title(), sums)
            part = part if (kinds == kind).all() else self.apply("Mul", part, kinds == kind)
            total = part if total is None else self.apply("Add", total, part)
        assert total
        return total

    def lstm(self, source: str, number: int, matrix: Floats) -> str:
        inputs = len(matrix) - 1 - matrix.shape[1] // 4
        admit, keep, candidate, show = (
            self.apply(
                squash,
                self.apply(
                    "Add", self.apply("MatMul", source, gate[:inputs]), self.affine(f"h{number}", gate[inputs:])
                ),
            )
            for squash, gate in zip(("Sigmoid", "Sigmoid", "Tanh", "Sigmoid"), np.split(matrix, 4, axis=1), strict=True)
        )
        cell = self.apply(
            "Add", self.apply("Mul", keep, f"c{number}"), self.apply("Mul", admit, candidate), name=f"c{number}_out"
        )
        return self.apply("Mul", show, self.apply("Tanh", cell), name=f"h{number}_out")


def to_onnx(agent: Agent) -> bytes:
    (network, genome), graph, value, states = agent.unscaled(), _Graph(), "senses", dict[str, int]()
    for layer, matrix in zip(network.layers, network.matrices(genome), strict=True):
        if isinstance(layer, Dense):
            value = graph.dense(value, layer, matrix)
        else:
            value = graph.lstm(value, number := len(states) // 2, matrix)
            states |= {f"h{number}": layer.units, f"c{number}": layer.units}
    graph.apply("Identity", value, name="actions")
    inputs, outputs = (
        [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["batch", size]) for name, size in sizes.items()]
        for sizes in (
            {"senses": network.inputs} | states,
            {"actions": network.outputs} | {f"{name}_out": size for name, size in states.items()},
        )
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "agent", inputs, outputs, graph.constants),
        producer_name="evoarena",
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    facts = {"senses": agent.senses, "actions": agent.actions, "decisions_per_second": agent.decisions_per_second}
    helper.set_model_props(model, {"world": agent.world} | {key: json.dumps(fact) for key, fact in facts.items()})
    return bytes(model.SerializeToString())
