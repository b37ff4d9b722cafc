"""The life world's benchmarks: deciding against dense NumPy, and a large world against a small one."""

import functools
import math
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.bench.timing import Benchmark, best_rates, one_core
from evoarena.errors import Notify
from evoarena.evaluators.threads import available_cores
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.rules.inputs import CELL_FLOATS
from evoarena.worlds.life.rules.seeding import open_tick
from evoarena.worlds.life.running import run
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.world_arrays import ACTIONS, INPUTS, OUTPUTS

_DENSITY = 0.25
_RUN_TICKS = 3000


def crowded_world(creatures: int, seed: int) -> Simulation:
    """Make a world of random brains with 180 connections, with too much energy to die soon and no room to breed."""
    side = math.ceil(math.sqrt(creatures / _DENSITY))
    sizes = {"width": side, "height": side, "seeding_corner": side, "max_population": creatures, "census_ticks": 10**9}
    seeding = {
        "seeding_count": 2 * creatures,
        "seeding_energy": 5000,
        "established_count": 0,
        "steal_share": 0.001,
    }
    (world := Simulation(settings_of(sizes | seeding | {"seed": seed}))).step(2)
    return world


class DenseBrains:
    """The baseline: it makes the creatures' decisions with dense weight matrices, batched over the population."""

    def __init__(self, world: Simulation) -> None:
        self._world = world
        slots = np.flatnonzero(world.arrays.is_alive)
        middle = world.settings.middle_nodes
        self._weights = [np.zeros((len(slots), *shape), np.float32) for shape in ((INPUTS, middle), (middle, OUTPUTS))]
        for number, (links, count) in enumerate(zip(world.arrays.links[slots], world.living["links"], strict=True)):
            for layer, weights in enumerate(self._weights):
                own = links[:count][links[:count]["layer"] == layer]
                weights[number, own["source"], own["target"]] = own["weight"]
        self._cells = world.living["cell"]
        self._facings = world.living["facing"]

    def decide(self) -> NDArray[Any]:
        sensors = self._world.sensors
        inputs = sensors.values[(self._cells * CELL_FLOATS - sensors.corner)[:, None] + sensors.offsets[self._facings]]
        outputs = (np.tanh(0.5 * (inputs[:, None] @ self._weights[0])) @ self._weights[1])[:, 0]
        np.tanh(0.5 * outputs[:, len(ACTIONS) :])
        return np.asarray(outputs[:, : len(ACTIONS)].argmax(axis=1))


def _deciding(world: Simulation, repeats: int) -> int:
    count = open_tick(world.arrays)
    for _ in range(repeats):
        world.decide(count, "intact")
    return repeats * count


def _living(world: Simulation, ticks: int) -> int:
    world.step(ticks)
    return ticks * world.population


def bench_life(seed: int, notify: Notify) -> list[Benchmark]:
    notify("Timing life's decisions on one core.")
    usual, small, large = (crowded_world(count, seed) for count in (2000, 10_000, 100_000))
    _deciding(usual, 1)
    dense = DenseBrains(usual)
    if (dense.decide() == usual.living["action"]).mean() < 0.98:  # rounding may tip a near tie
        raise AssertionError("the NumPy baseline decides something else")
    contenders: dict[str, Callable[[], int]] = {
        "ours": functools.partial(_deciding, usual, 30),
        "dense": lambda: len(dense.decide()),
        "small": functools.partial(_living, small, 10),
        "large": functools.partial(_living, large, 2),
    }
    with one_core():
        rates = best_rates(contenders, rounds=10)
    return [
        Benchmark("life, deciding phase alone", rates["ours"], "dense NumPy", rates["dense"]),
        Benchmark("life, whole ticks of 100,000", rates["large"], "of 10,000", rates["small"]),
        *_bench_runs(seed, notify),
    ]


def _bench_runs(seed: int, notify: Notify) -> list[Benchmark]:
    """Time real runs, with their actions, births, censuses and checkpoints."""

    def rate(workers: int) -> float:
        with tempfile.TemporaryDirectory() as folder:
            result = run(preset="predators", ticks=_RUN_TICKS, seed=seed, workers=workers, run=folder)
        return result.decisions / result.seconds

    notify("Timing whole runs.")
    cores = available_cores()
    return [Benchmark(f"life, whole run, {cores} workers", rate(cores), "1 worker", rate(1))]
