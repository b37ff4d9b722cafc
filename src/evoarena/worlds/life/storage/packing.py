"""Allocating a world's arrays, and packing them into a state of plain arrays and back."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import new_dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import aligned_zeros, columns, dtype_of
from evoarena.worlds.life.genetics.lineage import ROWS_PER_CREATURE
from evoarena.worlds.life.genetics.sparse_brain import install
from evoarena.worlds.life.genetics.variation import mutate_newborns, new_scratch
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.rules.decisions import SITUATIONS
from evoarena.worlds.life.rules.inputs import neighbours, view_corner, view_offsets
from evoarena.worlds.life.world_arrays import (
    ACTIONS,
    MOST_NEW_LINKS,
    NOBODY,
    Ancestor,
    Cell,
    Creature,
    LifeParams,
    Link,
    Records,
    Sensors,
    Tally,
    WorldArrays,
)

COHORTS = 4
LATER_TOTALS = ("reseedings",)  # left out of a state while 0, so that states from before them keep their digests


def _row_for(links: int) -> int:
    """The width of a row for a brain of so many links, with room to grow, in whole cache lines."""
    return (links * 5 // 4 + MOST_NEW_LINKS + 7) // 8 * 8


def empty_arrays(settings: LifeSettings) -> WorldArrays:
    slots = settings.max_population
    arrays = WorldArrays(
        params=np.zeros(1, dtype_of(LifeParams)),
        tally=aligned_zeros((1,), dtype_of(Tally)),
        ground=aligned_zeros((settings.width * settings.height,), dtype_of(Cell)),
        creatures=aligned_zeros((slots,), dtype_of(Creature)),
        is_alive=np.zeros(slots, bool),
        links=aligned_zeros((slots, _row_for(2 * settings.first_connections)), dtype_of(Link)),
        lineage=np.zeros(ROWS_PER_CREATURE * slots, dtype_of(Ancestor)),
        schedule=np.zeros(slots, np.int32),
        around=neighbours(settings.width),
        action_counts=np.zeros(len(ACTIONS), np.int64),
        free_slot=np.zeros(1, np.int64),
        overflow_slot=np.full(1, NOBODY),
        dice=new_dice(seeds.stream(settings.seed, "life")),
        scratch=new_scratch(settings.max_connections, settings.middle_nodes),
    )
    arrays.params[0] = tuple(getattr(settings, name) for name in LifeParams.__annotations__)
    arrays.ground["occupant"] = NOBODY
    arrays.tally["is_seeding"] = settings.seeding_count > 0
    return arrays


def widened(arrays: WorldArrays, links: int) -> WorldArrays:
    """The arrays, with rows wide enough for so many links. A child that waits in `overflow_slot` gets its row."""
    if links + MOST_NEW_LINKS > (old := arrays.links).shape[1]:
        used = arrays.tally[0]["slots_used"]
        arrays = arrays._replace(links=aligned_zeros((len(old), _row_for(links)), old.dtype))
        arrays.links.view(np.uint64)[:used, : old.shape[1]] = old.view(np.uint64)[:used]
    if (slot := arrays.overflow_slot[0]) != NOBODY:
        count = arrays.creatures["links"][slot]
        arrays.overflow_slot[0] = NOBODY
        arrays.links[slot, :count] = arrays.scratch.draft[:count]
    return arrays


def sensors_of(arrays: WorldArrays, settings: LifeSettings) -> Sensors:
    width = settings.width
    hidden = settings.hidden_food
    donors = np.zeros(len(arrays.ground), np.int32)
    situations = np.zeros(SITUATIONS + 1, np.int32)
    values = arrays.ground.view(np.float32)
    return Sensors(values, view_offsets(width), view_corner(width), hidden, donors, situations)


class _LinkColumns(NamedTuple):
    """The links of all brains, as columns. A large world has no memory for a second copy of them as records."""

    weight: Floats
    layer: NDArray[np.uint8]
    source: NDArray[np.uint8]
    target: NDArray[np.uint8]
    middle: NDArray[np.uint8]


@entry_point
def _pack(arrays: WorldArrays, slots: NDArray[np.int64], out: _LinkColumns) -> None:
    row = 0
    for slot in slots:
        for link in arrays.links[slot, : arrays.creatures[slot].links]:
            out.weight[row] = link.weight
            out.layer[row] = link.layer
            out.middle[row] = link.middle
            out.source[row], out.target[row] = link.source, link.target
            row += 1


@entry_point
def _unpack(arrays: WorldArrays, slots: NDArray[np.int64], packed: _LinkColumns) -> None:
    """Install each brain anew, so that neither the order of a file's links nor their `middle` need be trusted."""
    row = 0
    for slot in slots:
        for link in arrays.scratch.draft[: arrays.creatures[slot].links]:
            link.weight = packed.weight[row]
            link.layer = packed.layer[row]
            link.source, link.target = packed.source[row], packed.target[row]
            row += 1
        install(arrays.creatures[slot], arrays.links[slot], arrays.scratch, arrays.creatures[slot].links)


def state_of(arrays: WorldArrays) -> dict[str, Any]:
    mutate_newborns(arrays)
    slots = np.flatnonzero(arrays.is_alive)
    tally = arrays.tally[0]
    count = arrays.creatures["links"][slots].sum()
    links = _LinkColumns(*(np.zeros(count, arrays.links.dtype[name]) for name in _LinkColumns._fields))
    _pack(arrays, slots, links)
    totals = {name: value.item() for name, value in columns(arrays.tally).items()}
    return {
        "tally": {name: value for name, value in totals.items() if value or name not in LATER_TOTALS},
        "action_counts": arrays.action_counts.copy(),
        "ground": columns(arrays.ground),
        "slots": slots,
        "creatures": columns(arrays.creatures[slots]),
        "links": links._asdict(),
        "lineage": columns(arrays.lineage[: tally["lineage_rows"]]),
    }


def restored(arrays: WorldArrays, state: Mapping[str, Any]) -> WorldArrays:
    """Fill empty arrays from a state. They must be made for the same size of map and of population."""
    slots = np.array(state["slots"])
    arrays = widened(arrays, int(state["creatures"]["links"].max(initial=0)))
    places: dict[str, tuple[Records, Any]] = {
        "tally": (arrays.tally, slice(None)),
        "ground": (arrays.ground, slice(None)),
        "creatures": (arrays.creatures, slots),
        "lineage": (arrays.lineage, slice(state["tally"]["lineage_rows"])),
    }
    for part, (records, where) in places.items():
        for name in state[part].keys() & set(records.dtype.names or ()):
            records[name][where] = state[part][name]
    arrays.is_alive[slots] = True
    arrays.action_counts[:] = state["action_counts"]
    links = (np.require(state["links"][name], requirements="W") for name in _LinkColumns._fields)
    _unpack(arrays, slots, _LinkColumns(*links))
    return arrays
