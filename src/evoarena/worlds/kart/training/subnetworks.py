"""The kart's network as three that lie side by side, one for each skill, with no weight between them.

Each can then be scored by itself, at a small part of the cost, and does in the whole exactly what it did alone.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.encoding import Encoding, Mirror, weight_mirror
from evoarena.brains.network import Dense, Lstm, Network
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Search
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.kart_channels import (
    ACTION_ACTIVATIONS,
    ACTION_COUNT,
    CHOICES,
    DRIVING_SENSES,
    KartAction,
    Sense,
)
from evoarena.worlds.kart.sim.wave_state import RAYS
from evoarena.worlds.kart.training import choice_pairs
from evoarena.worlds.kart.training.wiring import ALGEBRA, DRIVE, FIRST_BIASES, sense_gains

_SENSES = range(DRIVING_SENSES), range(Sense.A, Sense.LAST_OUTCOME), range(Sense.STEP_PHASE, Sense.CLOCK)
_ACTIONS = range(KartAction.SCORE_1), range(KartAction.SCORE_1, KartAction.NOTE), range(KartAction.NOTE, ACTION_COUNT)
_UNWIRED = [Sense.FORWARD_ACCELERATION, Sense.UPRIGHT, Sense.RECENT_IMPACT, Sense.TYRE_SLIP, Sense.LAST_THROTTLE]
_SENSE_MIRROR = Mirror.of(
    DRIVING_SENSES,
    odd=[Sense.SIDEWAYS_SPEED, Sense.YAW_RATE, Sense.LAST_STEER, *range(Sense.OFFSET, DRIVING_SENSES)],
    pairs=[(ray, RAYS - 1 - ray) for ray in range(RAYS // 2)],
)
# The usual values of the rays, of being on the road and of the forward speed. The other senses are near 0.
_CENTRES = np.array([0.06, 0.08, 0.16, 0.33, 0.5, 0.33, 0.16, 0.08, 0.06, 1.0, 0.65], np.float32)
_SHUT = -20.0  # a bias at which a gate is exactly 0
_FIRST_SPREADS = np.array([0.3, 0.5, 1.0], np.float32)  # of each skill's variables, against the usual
_GATE = 3  # the part of the fitness after the three skills
_GATE_SHARE = 0.2  # of the solver's last hidden layer, which serves the commit gate alone
_GATE_CREDIT = 0.05  # of the gate's fitness, for the rest of the solver


@dataclass(frozen=True, eq=False)
class Subnetwork:
    """One skill's. `variables` are its share of the search, and `places` say where its weights lie in the whole.

    With `centres`, the usual value of each sense, the first layer's biases are searched as if the senses had those
    values subtracted. Varying a weight then changes a unit's slope and leaves its usual level alone.
    """

    network: Network
    encoding: Encoding
    variables: slice
    places: NDArray[np.intp]
    centres: Floats | None

    def genomes(self, variables: Floats) -> Floats:
        genomes = self.encoding.decode(variables[..., self.variables])
        if self.centres is not None:
            rows, columns = self.network.layers[0].matrix_shape(self.network.inputs)
            first = genomes[..., : rows * columns].reshape(*genomes.shape[:-1], rows, columns)
            first[..., -1, :] -= (first[..., : len(self.centres), :] * self.centres[:, None]).sum(axis=-2)
        return genomes


def subnetworks_of(settings: KartSettings) -> list[Subnetwork]:
    """For driving, algebra and beats."""
    whole, subnetworks, first = settings.network, list[Subnetwork](), 0
    shares = [
        _divided(layer.units, settings.cell_shares if isinstance(layer, Lstm) else settings.unit_shares)
        for layer in whole.layers[:-1]
    ]
    for skill, encode in enumerate((_driver, _solver, _player)):
        units = [share[skill] for share in shares]
        hidden = [type(layer)(len(own)) for layer, own in zip(whole.layers, units, strict=False)]
        outputs = Dense(len(_ACTIONS[skill]), tuple(ACTION_ACTIVATIONS[action] for action in _ACTIONS[skill]))
        network = Network(len(_SENSES[skill]), [*hidden, outputs])
        gain = np.ones(network.genes, np.float32)
        network.matrices(gain)[0][: network.inputs] *= sense_gains(settings)[_SENSES[skill], None]
        encoding = encode(settings, network, np.zeros(network.genes, np.float32), gain)
        places = _places(whole, [np.array(_SENSES[skill]), *units, np.array(_ACTIONS[skill])])
        centres = _CENTRES if skill == DRIVE and settings.centre_senses else None
        subnetworks.append(Subnetwork(network, encoding, slice(first, first + len(encoding)), places, centres))
        first += len(encoding)
    return subnetworks


def _divided(units: int, shares: tuple[int, int, int]) -> list[NDArray[np.intp]]:
    """Each skill's units of a layer: one at least."""
    first = min(max(round(units * shares[0] / sum(shares)), 1), units - 2)
    second = min(max(round(units * sum(shares[:2]) / sum(shares)), first + 1), units - 1)
    return np.split(np.arange(units), [first, second])


def _places(whole: Network, units: Sequence[NDArray[np.intp]]) -> NDArray[np.intp]:
    """Of the weights between some units of each layer, the senses first."""
    places, matrices = [], whole.matrices(np.arange(whole.genes))  # type: ignore[arg-type]
    for layer, matrix, (rows, columns) in zip(whole.layers, matrices, itertools.pairwise(units), strict=True):
        if isinstance(layer, Lstm):
            rows = np.append(rows, len(matrix) - 1 - layer.units + columns)
            columns = (np.arange(4)[:, None] * layer.units + columns).ravel()
        places.append(matrix[np.append(rows, -1)][:, columns].ravel())
    return np.concatenate(places)


def _cells(network: Network, *genomes: Floats) -> list[tuple[int, list[Floats]]]:
    """The size of each LSTM layer, and its matrix in each genome."""
    views = zip(network.layers, *map(network.matrices, genomes), strict=True)
    return [(layer.units, matrices) for layer, *matrices in views if isinstance(layer, Lstm)]


def _driver(settings: KartSettings, network: Network, base: Floats, gain: Floats) -> Encoding:
    """It takes a left bend as it takes a right one, so that each teaches both."""
    for units, (matrix,) in _cells(network, gain):
        matrix[-1 - units : -1] = 0.5
    bases, gains = network.matrices(base), network.matrices(gain)
    gains[0][_UNWIRED] = 0
    gains[0][:RAYS] *= 0.4
    if settings.centre_senses:
        gains[0][[*range(RAYS), Sense.FORWARD_SPEED]] *= 2
        gains[0][Sense.OFFSET] *= 0.5
    gains[-1][:, [KartAction.THROTTLE, KartAction.BRAKE]] *= 3
    gains[-1][:, KartAction.HANDBRAKE] = 0
    bases[-1][-1] = [0, FIRST_BIASES[KartAction.THROTTLE], FIRST_BIASES[KartAction.BRAKE], _SHUT]
    layers = [
        Mirror.of_units(layer.units, layer.units // 3 * isinstance(layer, Dense)) for layer in network.layers[:-1]
    ]
    if layers:  # a pair's sum tells a bend from a straight only away from the middle of its activation
        bases[0][-1, np.flatnonzero(layers[0].partner != np.arange(len(layers[0].partner)))] = -1
    mirror = weight_mirror(network, _SENSE_MIRROR, [*layers, Mirror.of(network.outputs, odd=[KartAction.STEER])])
    return Encoding.of(base, gain, mirror)


def _solver(settings: KartSettings, network: Network, base: Floats, gain: Floats) -> Encoding:
    """Without memory, it answers at first sight or never, however often questions come."""
    for units, (its_base, its_gain) in _cells(network, base, gain):
        forget_gates = slice(units, 2 * units)
        its_gain[-1 - units : -1], its_gain[:, forget_gates], its_base[-1, forget_gates] = 0, 0, _SHUT
    first, outputs = network.matrices(gain)[0], network.matrices(gain)[-1]
    if _is_tied(settings, network):
        outputs *= 5
        return Encoding.of(base, gain, choice_pairs.pair_ties(network))
    first[Sense.C - Sense.A] *= 2
    outputs *= 3
    outputs[_gate_units(settings, network), :CHOICES] = 0
    return Encoding.of(base, gain)


def _is_tied(settings: KartSettings, solver: Network) -> bool:
    return settings.tie_choices and choice_pairs.has_room(solver)


def _gate_units(settings: KartSettings, solver: Network) -> range:
    units = solver.layers[-2].units if len(solver.layers) > 1 else 0
    if _is_tied(settings, solver):
        return range(choice_pairs.paired_units(solver, len(solver.layers) - 2), units)
    return range(units - round(units * _GATE_SHARE), units)


def _gate_weights(settings: KartSettings, solver: Network) -> NDArray[np.bool]:
    """Those that no choice's score depends on."""
    owned = np.zeros(solver.genes, bool)
    *hidden, outputs = solver.matrices(owned)
    outputs[:, CHOICES] = True
    for matrix in hidden[-1:]:
        matrix.reshape(len(matrix), -1, solver.layers[-2].units)[..., _gate_units(settings, solver)] = True
    return owned


def _player(settings: KartSettings, network: Network, base: Floats, gain: Floats) -> Encoding:
    """Its pitch varies less, or it sticks at an end of the octave."""
    network.matrices(gain)[-1][:, KartAction.PITCH - KartAction.NOTE] *= 0.6
    return Encoding.of(base, gain)


def search_apart(settings: KartSettings) -> Search:
    subnetworks, genes = subnetworks_of(settings), settings.network.genes
    owner = np.repeat(range(len(subnetworks)), [len(one.encoding) for one in subnetworks])

    def start(rng: np.random.Generator) -> Floats:
        starts = [one.network.random_genome(rng)[one.encoding.leaders] for one in subnetworks]
        return np.asarray(np.concatenate(starts) * _FIRST_SPREADS[owner])

    def decode(variables: Floats) -> Floats:
        genome = np.zeros((*variables.shape[:-1], genes), np.float32)
        for one in subnetworks:
            genome[..., one.places] = one.genomes(variables)
        return genome

    solver, part = subnetworks[ALGEBRA], owner.copy()
    part[solver.variables][_gate_weights(settings, solver.network)[solver.encoding.leaders]] = _GATE
    weights = np.array([settings.drive_weight, settings.algebra_weight, settings.beat_weight, settings.algebra_weight])
    credit = weights[:, None] * (part == np.arange(len(weights))[:, None])
    credit[_GATE, part == ALGEBRA] = _GATE_CREDIT * settings.algebra_weight
    return Search(start, np.array(settings.skill_scales, np.float32)[owner], credit, decode)
