"""A world's memory, and its state as plain arrays."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import new_dice
from evoarena.kernels.records import aligned_zeros, columns, dtype_of
from evoarena.worlds.life.brain import install
from evoarena.worlds.life.deciding import SITUATIONS
from evoarena.worlds.life.heredity import draft_copy, new_scratch
from evoarena.worlds.life.lineage import ROWS_A_CREATURE
from evoarena.worlds.life.senses import neighbours, view_corner, view_offsets
from evoarena.worlds.life.settings import LifeSettings
from evoarena.worlds.life.state import (
    ACTIONS,
    NOBODY,
    Ancestor,
    Cell,
    Creature,
    Laws,
    Link,
    Records,
    Sight,
    Tally,
    WorldArrays,
)

COHORTS = 4


def empty_arrays(settings: LifeSettings) -> WorldArrays:
    slots = settings.max_population
    arrays = WorldArrays(
        laws=np.zeros(1, dtype_of(Laws)),
        tally=aligned_zeros((1,), dtype_of(Tally)),
        ground=aligned_zeros((settings.width * settings.height,), dtype_of(Cell)),
        creatures=aligned_zeros((slots,), dtype_of(Creature)),
        is_alive=np.zeros(slots, bool),
        links=aligned_zeros((slots, 2 * settings.max_connections), dtype_of(Link)),
        lineage=np.zeros(ROWS_A_CREATURE * slots, dtype_of(Ancestor)),
        roster=np.zeros(slots, np.int32),
        around=neighbours(settings.width),
        action_counts=np.zeros(len(ACTIONS), np.int64),
        cohort_births=np.zeros(COHORTS, np.int64),
        free_slot=np.zeros(1, np.int64),
        dice=new_dice(seeds.stream(settings.seed, "life")),
        scratch=new_scratch(settings.max_connections),
    )
    arrays.laws[0] = tuple(getattr(settings, name) for name in Laws.__annotations__)
    arrays.ground["occupant"], arrays.tally["is_seeding"] = NOBODY, settings.seeding_count > 0
    return arrays


def sight_of(arrays: WorldArrays, width: int) -> Sight:
    donors, situations = np.zeros(len(arrays.ground), np.int32), np.zeros(SITUATIONS + 1, np.int32)
    return Sight(arrays.ground.view(np.float32), view_offsets(width), view_corner(width), donors, situations)


@entry_point
def _pack(arrays: WorldArrays, slots: NDArray[np.int64], packed: Records) -> None:
    done = 0
    for slot in slots:
        done += draft_copy(packed[done:], arrays.links[slot, : arrays.creatures[slot].links])


@entry_point
def _unpack(arrays: WorldArrays, slots: NDArray[np.int64], packed: Records) -> None:
    """Each brain is arranged anew, so a file need only be trusted for its links' ends."""
    done = 0
    for slot in slots:
        count = draft_copy(arrays.scratch.draft, packed[done : done + arrays.creatures[slot].links])
        install(arrays.creatures[slot], arrays.links[slot], arrays.scratch, count)
        done += count


def state_of(arrays: WorldArrays) -> dict[str, Any]:
    slots, tally = np.flatnonzero(arrays.is_alive), arrays.tally[0]
    links = np.zeros(arrays.creatures["links"][slots].sum(), arrays.links.dtype)
    _pack(arrays, slots, links)
    return {
        "tally": {name: value.item() for name, value in columns(arrays.tally).items()},
        "action_counts": arrays.action_counts.copy(),
        "ground": columns(arrays.ground),
        "slots": slots,
        "creatures": columns(arrays.creatures[slots]),
        "links": columns(links),
        "lineage": columns(arrays.lineage[: tally["lineage_rows"]]),
    }


def restore(arrays: WorldArrays, state: Mapping[str, Any]) -> None:
    """Into empty arrays of the same size."""
    slots, links = np.array(state["slots"]), np.zeros(len(state["links"]["weight"]), arrays.links.dtype)
    places: dict[str, tuple[Records, Any]] = {
        "tally": (arrays.tally, slice(None)),
        "ground": (arrays.ground, slice(None)),
        "links": (links, slice(None)),
        "creatures": (arrays.creatures, slots),
        "lineage": (arrays.lineage, slice(state["tally"]["lineage_rows"])),
    }
    for part, (records, where) in places.items():
        for name in records.dtype.names or ():
            records[name][where] = state[part][name]
    arrays.is_alive[slots], arrays.action_counts[:] = True, state["action_counts"]
    _unpack(arrays, slots, links)
