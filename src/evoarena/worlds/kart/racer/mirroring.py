"""How evolution's genes map to a racer's weights, which are tied so that left and right bends are mirror images."""

import numpy as np

from evoarena.brains.encoding import Encoding, Mirror, weight_mirror
from evoarena.brains.network import Network
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Search
from evoarena.worlds.kart.racer.racer_channels import (
    ACTION_COUNT,
    FIRST_SENSE_COUNT,
    SENSE_MIRROR,
    RacerSense,
    sense_groups,
)
from evoarena.worlds.kart.racer.racer_settings import RacerSettings

_FIRST_BIASES = 0.0, 1.5, -3.0  # start with throttle and no brake, since a car that stands still learns nothing
_FIRST_SPREAD = 0.3
_CREDIT = {"alone": 1.0, "cars": 1.0, "recovery": 0.5, "traffic": 1.0}  # the weight of each part of the fitness
_VERSATILE_CREDIT = {"alone": 1.5, "cars": 1.2, "recovery": 0.9, "traffic": 1.7, "tight": 1.0}
_VERSATILE_CREDIT |= {"turn_rate": 0.7, "arcade": 1.0}
_TEACHING_PARTS = {
    "rivals": ["traffic"],
    "steering": ["cars", "turn_rate", "recovery"],
    "drift": ["turn_rate", "arcade", "recovery"],
}
"""The weights on each of these sense groups learn only from the listed parts of the fitness, where the group matters.
"""


def parts_of(settings: RacerSettings) -> dict[str, float]:
    """The parts of the fitness, each with its weight."""
    return _VERSATILE_CREDIT if settings.versatile else _CREDIT


def encoding_of(network: Network) -> Encoding:
    base = np.zeros(network.genes, np.float32)
    gain = np.ones(network.genes, np.float32)
    layers = [Mirror.of_units(layer.units, layer.units // 3) for layer in network.layers[:-1]]
    network.matrices(base)[-1][-1] = _FIRST_BIASES
    network.matrices(gain)[-1][:, 1:] = 3
    network.matrices(gain)[0][sense_groups(network.inputs)["rivals"]] = 1.5
    network.matrices(gain)[0][RacerSense.TOP_SPEED : RacerSense.OVER_PACE] = 0.5
    if network.inputs > FIRST_SENSE_COUNT:
        # Pace acts only through the sense `over_pace`, so that a higher pace is never slower.
        network.matrices(gain)[0][RacerSense.PACE] = 0
        network.matrices(gain)[0][[RacerSense.STEER_LAG, RacerSense.ON_OFF]] = 0.4
    senses = Mirror(SENSE_MIRROR.partner[: network.inputs], SENSE_MIRROR.sign[: network.inputs])
    return Encoding.of(base, gain, weight_mirror(network, senses, [*layers, Mirror.of(ACTION_COUNT, odd=[0])]))


def search_of(settings: RacerSettings) -> Search:
    network = settings.network
    encoding = encoding_of(settings.network)
    parts = parts_of(settings)
    credit = np.array([*parts.values()], np.float32)[:, None].repeat(network.genes, axis=1)
    for row, part in zip(credit, parts, strict=True):
        for group, senses in sense_groups(network.inputs).items():
            if part not in _TEACHING_PARTS.get(group, parts):
                network.matrices(row)[0][senses] = 0

    def start(rng: np.random.Generator) -> Floats:
        return _FIRST_SPREAD * network.random_genome(rng)[encoding.leaders]

    return Search(start, credit=credit[:, encoding.leaders], decode=encoding.decode)
