"""Two sets of settings, compared over independently evolved worlds."""

import functools
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from evoarena import seeds
from evoarena.display import displayed
from evoarena.errors import InputError
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import counting
from evoarena.intervals import Estimate, difference_estimate, effect_size
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.simulation import Simulation

MAX_WORLDS = 10_000
_MEASURES = (
    "population",
    "births",
    "kills",
    "energy",
    "generation",
    "species",
    "predators",
    "attack",
    "grow",
    "gathered",
)


@dataclass(frozen=True)
class Comparison:
    """`a` and `b` are a measure's means under the two sets of settings, and `difference` is b − a.

    `effect_size` is the difference in standard deviations (Hedges' g), or None if nothing varied.
    """

    measure: str
    a: float
    b: float
    difference: Estimate
    effect_size: Estimate | None


@displayed
@dataclass(frozen=True)
class Experiment:
    """`a` and `b` have each world's seed, status and measures."""

    comparisons: list[Comparison]
    a: list[dict[str, Any]]
    b: list[dict[str, Any]]


def world_seeds(seed: int, purpose: str, worlds: int) -> list[int]:
    if not 2 <= worlds <= MAX_WORLDS:
        raise InputError(f"an interval needs 2 to {MAX_WORLDS:,} worlds, not {worlds}")
    return list(seeds.stream(seed, purpose).integers(2**31, size=worlds).tolist())


def _observe(ticks: int, settings: Mapping[str, Any]) -> dict[str, Any]:
    """Evolve one world, and give each measure's mean over the censuses of the last quarter of the ticks."""
    world = Simulation(settings_of(settings))
    censuses = []
    while world.tick < ticks:
        world.step()
        if 4 * world.tick > 3 * ticks and world.has_fresh_census:
            censuses.append(world.census)
    means = {measure: statistics.fmean(census[measure] for census in censuses) for measure in _MEASURES}
    ends = {"breeding": float(world.status == "breeding"), "reseedings": float(world.reseedings)}
    return {"seed": settings["seed"], "status": world.status, **ends, **means}


def experiment(
    a: Mapping[str, Any],
    b: Mapping[str, Any],
    *,
    worlds: int = 10,
    ticks: int = 30_000,
    seed: int = 0,
    workers: int | None = None,
    cluster: str | None = None,
    on_world: Callable[[int, int], None] | None = None,
) -> Experiment:
    """Evolve `worlds` under each of two sets of settings, all with seeds of their own, and compare them.

    `on_world` is given the number of worlds that are done, and the total. Raises InputError for bad settings.
    """
    if ticks < (least := 4 * max(settings_of(arm).census_ticks for arm in (a, b))):
        raise InputError(f"ticks must be at least {least}, so that the last quarter has a census")
    jobs = [{**arm, "seed": own} for name, arm in {"a": a, "b": b}.items() for own in world_seeds(seed, name, worlds)]
    with open_evaluator(workers, cluster) as evaluator:
        results = evaluator.map(functools.partial(_observe, ticks), jobs, counting(len(jobs), on_world))
    arms = (results[:worlds], results[worlds:])
    comparisons = []
    for measure in ("breeding", *_MEASURES, "reseedings"):
        first, second = ([result[measure] for result in arm] for arm in arms)
        means = statistics.fmean(first), statistics.fmean(second)
        comparisons.append(Comparison(measure, *means, difference_estimate(first, second), effect_size(first, second)))
    return Experiment(comparisons, *arms)
