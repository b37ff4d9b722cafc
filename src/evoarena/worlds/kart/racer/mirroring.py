"""How the search is laid over a racer's network: it takes a left bend as the mirror image of a right one."""

import numpy as np

from evoarena.brains.encoding import Encoding, Mirror, weight_mirror
from evoarena.brains.network import Network
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Search
from evoarena.worlds.kart.racer.racer_channels import ACTION_COUNT, SENSE_GROUPS, SENSE_MIRROR, RacerSense
from evoarena.worlds.kart.racer.racer_settings import RacerSettings

_FIRST_BIASES = 0.0, 1.5, -3.0  # on the throttle and off the brake, since a car that stands has nothing to learn from
_FIRST_SPREAD = 0.3
_CREDIT = [[1.0], [1.0], [0.5], [1.0]]  # of each part of the fitness


def encoding_of(network: Network) -> Encoding:
    base, gain = np.zeros(network.genes, np.float32), np.ones(network.genes, np.float32)
    layers = [Mirror.of_units(layer.units, layer.units // 3) for layer in network.layers[:-1]]
    network.matrices(base)[-1][-1] = _FIRST_BIASES
    network.matrices(gain)[-1][:, 1:] = 3
    network.matrices(gain)[0][SENSE_GROUPS["rivals"]] = 1.5
    network.matrices(gain)[0][RacerSense.TOP_SPEED : RacerSense.OVER_PACE] = 0.5
    return Encoding.of(base, gain, weight_mirror(network, SENSE_MIRROR, [*layers, Mirror.of(ACTION_COUNT, odd=[0])]))


def search_of(settings: RacerSettings) -> Search:
    """The fitness has four parts: alone, in other cars, recovering and in traffic. Only the last meets rivals."""
    network, encoding = settings.network, encoding_of(settings.network)
    credit = np.array(_CREDIT, np.float32).repeat(network.genes, axis=1)
    for row, share in zip(credit, (0, 0, 0, 1), strict=True):
        network.matrices(row)[0][SENSE_GROUPS["rivals"]] = share

    def start(rng: np.random.Generator) -> Floats:
        return _FIRST_SPREAD * network.random_genome(rng)[encoding.leaders]

    return Search(start, credit=credit[:, encoding.leaders], decode=encoding.decode)
