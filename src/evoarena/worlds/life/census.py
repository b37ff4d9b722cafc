"""A census counts the figures for one row of run.csv."""

from collections.abc import Mapping

import numpy as np

from evoarena.worlds.life.genetics.species import list_species
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.world_arrays import ACTIONS, WorldArrays

_MEANS = {"energy": "energy", "generation": "generation", "connections": "links"}  # column: the creatures' field


def totals_of(arrays: WorldArrays) -> list[int]:
    """The number of births, of kills and of each action since the world began."""
    return [int(arrays.tally[0]["births"]), int(arrays.tally[0]["kills"]), *arrays.action_counts.tolist()]


def take_census(
    arrays: WorldArrays, settings: LifeSettings, earlier_totals: list[int], earlier: Mapping[str, float]
) -> dict[str, float]:
    """`earlier` is the previous census, and `earlier_totals` is what `totals_of` gave then.

    If `earlier` has no `grown`, then `gathered` is the mean over all ticks, not over those since that census.
    """
    tally = arrays.tally[0]
    population = int(tally["population"])
    tick = int(tally["tick"])
    ticks = tick % settings.census_ticks or settings.census_ticks  # since the previous census
    births, kills, *actions = np.subtract(totals_of(arrays), earlier_totals).tolist()
    species = list_species(arrays.creatures, arrays.is_alive, settings.species_size)
    return {
        "tick": tick,
        "population": population,
        "seeding": int(tally["is_seeding"]),
        "decisions": int(tally["decisions"]),
        "births": births / ticks,
        "kills": kills / ticks,
        "gathered": float(tally["grown"] - earlier.get("grown", 0)) / (ticks if "grown" in earlier else tick or 1),
        "grown": float(tally["grown"]),
        "reseedings": int(tally["reseedings"]),
        **{
            name: float(arrays.creatures[field][arrays.is_alive].sum() / max(population, 1))
            for name, field in _MEANS.items()
        },
        "species": len(species),
        **{f"{diet}s": sum(one.members for one in species if one.diet == diet) for diet in ("predator", "grower")},
        **{name: count / max(sum(actions), 1) for name, count in zip(ACTIONS, actions, strict=True)},
    }
