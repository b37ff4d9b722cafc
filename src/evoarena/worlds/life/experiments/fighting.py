"""Two evolved populations on one map."""

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import counting
from evoarena.files import StrPath
from evoarena.intervals import Estimate, mean_estimate
from evoarena.worlds.life.experiments.comparison import world_seeds
from evoarena.worlds.life.life_settings import LifeSettings, settings_of
from evoarena.worlds.life.life_world import World, simulation_of
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage.creature_files import (
    USUAL_COUNT,
    Creatures,
    free_cells,
    release,
    sample_creatures,
    settings_for,
)

_COHORTS = (1, 2)
_NOT_RULES = {"seed", "checkpoint_dir", "checkpoint_seconds", "keep_checkpoints", "preset", "seeding_count"}


@dataclass(frozen=True)
class Bout:
    """`a` and `b` count each side's living creatures at `tick`: the end, or when one side had died out."""

    seed: int
    a_side: str
    tick: int
    a: int
    b: int


@displayed
@dataclass(frozen=True)
class Fight:
    """`share` is A's mean share of the survivors. `winner` is "a" or "b" if that share's interval leaves out a half."""

    winner: str | None
    share: Estimate
    bouts: list[Bout]


def _bout(groups: list[Creatures], settings: LifeSettings, count: int, ticks: int, job: tuple[int, str]) -> Bout:
    seed, a_side = job
    world = Simulation(settings_of(settings.plain() | {"seed": seed}))
    cells = free_cells(world)
    is_a_s = (cells % settings.width < settings.width // 2) == (a_side == "left")
    for group, cohort, own in zip(groups, _COHORTS, (is_a_s, ~is_a_s), strict=True):
        slots = release(world, group, count, cells[own], seeds.stream(seed, "release", cohort))
        world.arrays.creatures["cohort"][slots] = cohort
    alive = [count, count]
    while world.tick < ticks and min(alive):
        world.step(min(10, ticks - world.tick))
        alive = np.bincount(world.living["cohort"], minlength=3)[list(_COHORTS)].tolist()
    return Bout(seed, a_side, world.tick, *alive)


def _group(source: World | StrPath, count: int) -> Creatures:
    if isinstance(source, World) or Path(source).is_dir():
        return sample_creatures(simulation_of(source), None, None, count, lambda _: None)
    return Creatures.read(source)


def _fight_settings(a: Creatures, b: Creatures, changes: Mapping[str, Any], notify: Notify) -> LifeSettings:
    home, away = a.settings.plain(), b.settings.plain()
    if "preset" not in changes and (odd := [key for key in home if key not in _NOT_RULES and home[key] != away[key]]):
        notify(f"They evolved under different settings ({', '.join(odd)}), and fight under A's.")
    return settings_for([a, b], {**changes, "seeding_count": 0})


def fight(
    a: World | StrPath,
    b: World | StrPath,
    *,
    worlds: int = 5,
    ticks: int = 2000,
    count: int = USUAL_COUNT,
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    on_world: Callable[[int, int], None] | None = None,
    notify: Notify = log,
) -> Fight:
    """Release `count` creatures of each side on its half of a new map, and count each side's survivors after `ticks`.

    A side is a world, a run's folder or a file of creatures. Each of `worlds` maps is played twice, with the halves
    swapped. The maps have A's settings, changed by `settings`; if `settings` names a preset, that replaces A's. There
    is no seeding. A child belongs to the side of the parent that bore it. Raises InputError for bad input.
    """
    if ticks < 1:
        raise InputError(f"ticks must be at least 1, not {ticks}")
    jobs = [(own, side) for own in world_seeds(seed, "fight", worlds) for side in ("left", "right")]
    groups = [_group(a, count), _group(b, count)]
    work = functools.partial(_bout, groups, _fight_settings(groups[0], groups[1], settings or {}, notify), count, ticks)
    with open_evaluator(workers, cluster) as evaluator:
        bouts = evaluator.map(work, jobs, counting(len(jobs), on_world))
    shares = [bout.a / (bout.a + bout.b) if bout.a + bout.b else 0.5 for bout in bouts]
    found = mean_estimate(np.reshape(shares, (worlds, 2)).mean(axis=1).tolist())
    share = Estimate(found.value, max(found.low, 0.0), min(found.high, 1.0))
    return Fight("a" if share.low > 0.5 else "b" if share.high < 0.5 else None, share, list(bouts))
