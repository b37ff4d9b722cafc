"""The messages that describe a network to the page. web/src/mind/protocol.ts has their types."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from evoarena.brains.brain import LayerState
from evoarena.brains.network import Network
from evoarena.kernels.lanes import Floats
from evoarena.viewer.stream import Json, numbers

MAX_EDGES = 6000


def network_scene(
    network: Network, genome: Floats, senses: Sequence[str], actions: Sequence[str], groups: Mapping[str, Sequence[int]]
) -> Json:
    """The topology, and the strongest edges. A neuron's number is its row in the program's table of values."""
    program, edges = network.program, []
    for affine, layer in zip(program.affines, program.layers, strict=True):
        for source, weights in affine.weights(genome).items():
            rows, columns = np.indices(weights.shape).reshape(2, -1)
            # The edges to each of a cell's gates are drawn to the cell.
            edges.append(np.stack([source.row + rows, layer.row + columns % layer.size, weights.ravel()]))
    table = np.concatenate(edges, axis=1)
    sources, targets, strongest = table[:, np.argsort(-np.abs(table[2]))[:MAX_EDGES]]
    return {
        "type": "network",
        "shape": str(network),
        "senses": list(senses),
        "actions": list(actions),
        "groups": [{"name": name, "senses": list(members)} for name, members in groups.items()],
        "layers": [{"units": layer.size, "hasCells": layer.is_memory} for layer in program.layers],
        "edgeCount": table.shape[1],
        "edges": {
            "from": sources.astype(int).tolist(),
            "to": targets.astype(int).tolist(),
            "weight": numbers(strongest),
        },
    }


def activity_scene(senses: ArrayLike, layers: Sequence[LayerState], blind: Sequence[str]) -> Json:
    """`blind` names the groups of senses that are knocked out."""
    return {
        "senses": numbers(senses, 7),
        "layers": [{k: numbers(v, 5) for k, v in vars(layer).items() if v is not None} for layer in layers],
        "blind": list(blind),
    }
