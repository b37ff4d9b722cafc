"""The messages that describe a network to the page. web/src/mind/protocol.ts has their types."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.brain import LayerState
from evoarena.brains.network import Network
from evoarena.brains.operations import Copy
from evoarena.games.senses import Structure
from evoarena.kernels.lanes import Floats
from evoarena.viewer.mind_blocks import action_blocks, feature_blocks, sense_blocks
from evoarena.viewer.stream import Json, numbers

MAX_EDGES = 6000


def _neurons(network: Network, senses: Sequence[str]) -> NDArray[np.int64]:
    """The neuron that stands for each row of the program's table, or −1. Senses come first, then features and layers.

    An LSTM cell stands for its gates too, and a grid's position for all its filters.
    """
    program = network.program
    neurons = np.full(program.rows, -1)
    count = 0
    features = {vector: block.size for vector, block in feature_blocks(network, senses).items()}
    for vector in (program.inputs, *features, *program.layers):
        size = features.get(vector, vector.size)
        neurons[vector.rows] = count + np.arange(vector.size) // (vector.size // size)
        count += size
    for update in program.cell_updates:
        neurons[update.gates.rows] = np.tile(neurons[update.hidden.rows], 4)
    for copy in (one for one in program.operations if isinstance(one, Copy)):
        source = neurons[copy.source.rows][copy.start :][: copy.count]
        target = neurons[copy.target.rows][copy.at :][: copy.count]
        source[:] = target[:] = np.maximum(source, target)
    return neurons


def network_scene(
    network: Network,
    genome: Floats,
    senses: Sequence[str],
    actions: Sequence[str],
    groups: Mapping[str, Sequence[int]],
    structures: Sequence[Structure] = (),
    *,
    samples: bool = False,
) -> Json:
    """The network's topology and its strongest edges. Weights that cells or entities share are not drawn as edges."""
    program = network.program
    neurons = _neurons(network, senses)
    edges = []
    for affine in program.affines:
        for source, weights in affine.weights(genome).items():
            ends = np.meshgrid(neurons[source.rows], neurons[affine.target.rows], indexing="ij")
            edges.append(np.stack([*ends, weights]).reshape(3, -1))
    table = np.concatenate(edges, axis=1)
    table = table[:, table[1] >= 0]
    blocks = {
        "sense": sense_blocks(structures),
        "feature": [*feature_blocks(network, senses).values()],
        "action": action_blocks(network, actions),
    }
    sources, targets, strongest = table[:, np.argsort(-np.abs(table[2]))[:MAX_EDGES]]
    return {
        "type": "network",
        "shape": str(network),
        "senses": list(senses),
        "actions": list(actions),
        "groups": [{"name": name, "senses": list(members)} for name, members in groups.items()],
        "layers": [{"units": layer.size, "hasCells": layer.is_memory} for layer in program.layers],
        "blocks": {role: [block._asdict() for block in each] for role, each in blocks.items()},
        "samples": samples,
        "edgeCount": table.shape[1],
        "edges": {
            "from": sources.astype(int).tolist(),
            "to": targets.astype(int).tolist(),
            "weight": numbers(strongest),
        },
    }


def activity_scene(
    senses: ArrayLike, layers: Sequence[LayerState], blind: Sequence[str], features: ArrayLike = ()
) -> Json:
    """The neurons' current values. `blind` names the groups of senses that are switched off."""
    return {
        "senses": numbers(senses, 7),
        "features": numbers(features),
        "layers": [{k: numbers(v, 5) for k, v in vars(layer).items() if v is not None} for layer in layers],
        "blind": list(blind),
    }
