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
from evoarena.worlds.life.heredity import draft_copy, new_workshop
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
    Realm,
    Records,
    Sight,
    Tally,
)

COHORTS = 4


def empty_realm(settings: LifeSettings) -> Realm:
    slots = settings.max_population
    realm = Realm(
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
        workshop=new_workshop(settings.max_connections),
    )
    realm.laws[0] = tuple(getattr(settings, name) for name in Laws.__annotations__)
    realm.ground["occupant"], realm.tally["is_seeding"] = NOBODY, settings.seeding_count > 0
    return realm


def sight_of(realm: Realm, width: int) -> Sight:
    donors, situations = np.zeros(len(realm.ground), np.int32), np.zeros(SITUATIONS + 1, np.int32)
    return Sight(realm.ground.view(np.float32), view_offsets(width), view_corner(width), donors, situations)


@entry_point
def _pack(realm: Realm, slots: NDArray[np.int64], packed: Records) -> None:
    done = 0
    for slot in slots:
        done += draft_copy(packed[done:], realm.links[slot, : realm.creatures[slot].links])


@entry_point
def _unpack(realm: Realm, slots: NDArray[np.int64], packed: Records) -> None:
    """Each brain is arranged anew, so a file need only be trusted for its links' ends."""
    done = 0
    for slot in slots:
        count = draft_copy(realm.workshop.draft, packed[done : done + realm.creatures[slot].links])
        install(realm.creatures[slot], realm.links[slot], realm.workshop, count)
        done += count


def state_of(realm: Realm) -> dict[str, Any]:
    slots, tally = np.flatnonzero(realm.is_alive), realm.tally[0]
    links = np.zeros(realm.creatures["links"][slots].sum(), realm.links.dtype)
    _pack(realm, slots, links)
    return {
        "tally": {name: value.item() for name, value in columns(realm.tally).items()},
        "action_counts": realm.action_counts.copy(),
        "ground": columns(realm.ground),
        "slots": slots,
        "creatures": columns(realm.creatures[slots]),
        "links": columns(links),
        "lineage": columns(realm.lineage[: tally["lineage_rows"]]),
    }


def restore(realm: Realm, state: Mapping[str, Any]) -> None:
    """Into an empty realm of the same size."""
    slots, links = np.array(state["slots"]), np.zeros(len(state["links"]["weight"]), realm.links.dtype)
    places: dict[str, tuple[Records, Any]] = {
        "tally": (realm.tally, slice(None)),
        "ground": (realm.ground, slice(None)),
        "links": (links, slice(None)),
        "creatures": (realm.creatures, slots),
        "lineage": (realm.lineage, slice(state["tally"]["lineage_rows"])),
    }
    for part, (records, where) in places.items():
        for name in records.dtype.names or ():
            records[name][where] = state[part][name]
    realm.is_alive[slots], realm.action_counts[:] = True, state["action_counts"]
    _unpack(realm, slots, links)
