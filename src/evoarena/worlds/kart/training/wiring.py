"""How the search is laid over the network when skills are scored together.

Each hidden unit starts out serving one skill. Weights within a skill vary freely and learn from that skill's fitness;
weights and credit across skills are turned down to `cross_talk`. Three small searches then share each evaluation,
instead of one large search in which every skill is noise to the others. At `cross_talk` 1 there is no such structure.
"""

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import Lstm
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Search
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, SENSE_COUNT, SENSE_GROUPS, KartAction, Sense

DRIVE, ALGEBRA, BEAT, NOBODY = range(4)

# Sigmoids start half on, and a kart that never moves has nothing to learn from.
FIRST_BIASES = {KartAction.THROTTLE: 1.0, KartAction.BRAKE: -2.0, KartAction.HANDBRAKE: -4.0}

# Weights on a sense that moves little must be large to matter; those on a constant or noisy one had better be small.
_SENSE_SCALES = {
    4.0: (Sense.RAY_RIGHT_90, Sense.RAY_RIGHT_45, Sense.RAY_LEFT_45, Sense.RAY_LEFT_90, Sense.HEADING_ERROR),
    3.0: (Sense.RAY_RIGHT_20, Sense.RAY_LEFT_20, Sense.BEARING_15M, Sense.C),
    2.0: (
        *(Sense.RAY_RIGHT_7, Sense.RAY_AHEAD, Sense.RAY_LEFT_7, Sense.FORWARD_SPEED, Sense.BEARING_40M),
        *(Sense.STEP_PHASE, Sense.SINCE_NOTE),
    ),
    1.5: (Sense.BEARING_80M, *range(Sense.CHOICE_1, Sense.CHOICE_5 + 1)),
    0.5: (Sense.FORWARD_ACCELERATION, Sense.LAST_STEER, Sense.LAST_THROTTLE, Sense.TYRE_SLIP),
    0.3: (Sense.ON_ROAD, Sense.UPRIGHT, Sense.RECENT_IMPACT, Sense.LAST_OUTCOME),
}


def search_together(settings: KartSettings) -> Search:
    network = settings.network
    scale, spread, owner = (np.ones(network.genes, np.float32) for _ in range(3))
    sources, gains = _sense_owners(), sense_gains(settings)
    views = zip(network.layers, *map(network.matrices, (scale, spread, owner)), strict=True)
    for depth, (layer, its_scale, its_spread, its_owner) in enumerate(views, 1):
        units = _action_owners() if depth == len(network.layers) else _shared_out(layer.units, settings.unit_shares)
        its_owner[:] = columns = np.tile(units, 4) if isinstance(layer, Lstm) else units
        if isinstance(layer, Lstm):
            sources, gains = np.append(sources, units), np.append(gains, np.ones(len(units)))
        coupling = np.where(sources[:, None] == columns, 1.0, settings.cross_talk)
        its_scale[:-1] = coupling * gains[:, None]
        its_spread[:-1] = its_scale[:-1] / np.sqrt(np.maximum((coupling**2).mean(axis=0), 1 / len(sources)))
        sources, gains = units, np.ones(len(units))

    scale *= np.array(settings.skill_scales, np.float32)[owner.astype(int)]

    def start(rng: np.random.Generator) -> Floats:
        genome = network.random_genome(rng) * spread
        network.matrices(genome)[-1][-1, list(FIRST_BIASES)] = list(FIRST_BIASES.values())
        return genome

    weights = np.array([[settings.drive_weight], [settings.algebra_weight], [settings.beat_weight]])
    return Search(
        start, scale, credit=weights * np.where(owner == [[DRIVE], [ALGEBRA], [BEAT]], 1, settings.cross_talk)
    )


def _sense_owners() -> NDArray[np.int64]:
    owners = np.full(SENSE_COUNT, DRIVE)
    for group, owner in {"algebra": ALGEBRA, "beat": BEAT, "clock": NOBODY}.items():
        owners[SENSE_GROUPS[group]] = owner
    return owners


def sense_gains(settings: KartSettings) -> NDArray[np.float64]:
    gains = np.ones(SENSE_COUNT)
    for gain, senses in _SENSE_SCALES.items() if settings.scale_senses else ():
        gains[list(senses)] = gain
    return gains


def _action_owners() -> NDArray[np.int64]:
    return np.searchsorted([KartAction.SCORE_1, KartAction.NOTE], np.arange(ACTION_COUNT), side="right")


def _shared_out(units: int, shares: tuple[int, int, int]) -> NDArray[np.int64]:
    """The owner of each of a layer's units."""
    return np.searchsorted(np.cumsum(shares) / sum(shares), (np.arange(units) + 0.5) / units)
