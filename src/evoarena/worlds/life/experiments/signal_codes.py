"""What a mark means in one world, and what receivers do about it. Each world invents a code of its own."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.world_arrays import ACTIONS, NOBODY

KINDS = ("move", "turn", "attack", "birth", "grow")
_IS_OF_KIND = np.array([[kind in action for kind in KINDS] for action in ACTIONS])
_TICKS = 30
_WEAK_AND_STRONG = (0.05, 0.95)


@dataclass(frozen=True)
class SignalCode:
    """A world's use of one `signal`, "A" or "B": whichever changes more decisions.

    `meaning` has the signal's correlations with the writer's food underfoot, energy and kind of action. `response` has
    the change in the share of each kind of action when every mark is strong rather than weak. `energy_lost` is the
    share of the gathered energy that scrambling the marks costs.
    """

    signal: str
    meaning: dict[str, float]
    response: dict[str, float]
    energy_lost: float


def _correlation(a: NDArray[np.float64], b: NDArray[np.float64]) -> float:
    return float(np.corrcoef(a, b)[0, 1]) if len(a) and a.std() * b.std() > 1e-9 else 0.0


def _response(world: Simulation, field: str) -> NDArray[np.float64]:
    ground = world.arrays.ground
    count = open_tick(world.arrays)
    shares = []
    marks = ground[field].copy()
    for strength in np.quantile(marks[ground["cost"] >= 0], _WEAK_AND_STRONG):
        ground[field] = strength
        world.decide(count, world.settings.marks)
        shares.append(_IS_OF_KIND[world.living["action"]].sum(axis=0) / max(count, 1))
    ground[field] = marks
    return np.asarray(shares[1] - shares[0])


def code_of(world: Simulation, seed: int, energy_lost: float) -> SignalCode:
    world = world.fork(seed=seed, seeding_count=0)
    writers = []
    foods = []
    for _ in range(_TICKS):
        world.step()
        writers.append((living := world.living)[living["action"] != NOBODY])
        foods.append(world.arrays.ground["food"][writers[-1]["cell"]])
    responses = {field: _response(world, field) for field in ("signal_a", "signal_b")}
    field = max(responses, key=lambda field: abs(responses[field]).sum())
    seen = np.concatenate(writers)
    written = np.maximum(seen[field], 0 if world.settings.mark_reach else -1)
    facts = {"food": np.concatenate(foods), "energy": seen["energy"]}
    facts |= dict(zip(KINDS, _IS_OF_KIND[seen["action"]].T, strict=True))
    meaning = {name: _correlation(written, values) for name, values in facts.items()}
    return SignalCode(field[-1].upper(), meaning, dict(zip(KINDS, responses[field].tolist(), strict=True)), energy_lost)
