"""The first half of a tick: everyone decides from the same unchanged world, so threads may share the schedule."""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import keyed, uniform_at
from evoarena.kernels.memory import prefetch
from evoarena.worlds.life.genetics.sparse_brain import DecisionBuffers, forward
from evoarena.worlds.life.genetics.variation import mutate_newborn
from evoarena.worlds.life.rules.inputs import CELL_FLOATS, FIRST_SIGNAL, VIEW
from evoarena.worlds.life.rules.marks import signature
from evoarena.worlds.life.world_arrays import (
    BLANK,
    BORDER,
    INTACT,
    SWAPPED,
    UNMUTATED,
    Cell,
    Creature,
    Records,
    Sensors,
    WorldArrays,
)

_ENERGY_STEPS = (0.0, 3.0, 10.0, 40.0, 200.0)
SITUATIONS = 4 * (len(_ENERGY_STEPS) + 1)
_LINKS_PER_LINE = 8  # links in one cache line


@inlined
def situation(cell: Cell, hidden_food: int) -> int:
    """A coarse class for what anyone can see of a cell: its occupant's energy, if it has one, and its food."""
    level = 0
    for step in _ENERGY_STEPS:
        level += cell.energy > step
    return 4 * level + (0 if hidden_food else (cell.food >= 0) + (cell.food > 1 / 3) + (cell.food > 2 / 3))


@entry_point
def list_situations(ground: Records, sensors: Sensors, cells: NDArray[np.int32], out: NDArray[np.int64]) -> None:
    for number, cell in enumerate(cells):
        out[number] = situation(ground[cell], sensors.hidden_food)


@entry_point
def sort_donors(ground: Records, sensors: Sensors) -> None:
    """Sort the marked cells by situation into `sensors.donors`, from which swapped marks are drawn."""
    starts = sensors.situations
    for kind in range(len(starts)):
        starts[kind] = 0
    for cell in ground:
        starts[situation(cell, sensors.hidden_food)] += cell.writer != 0
    for kind in range(1, len(starts)):
        starts[kind] += starts[kind - 1]
    for number, cell in enumerate(ground):
        if cell.writer:
            kind = situation(cell, sensors.hidden_food)
            starts[kind] -= 1
            sensors.donors[starts[kind]] = number


@inlined
def _read_altered(
    creature: Creature,
    links: Records,
    ground: Records,
    sensors: Sensors,
    marks: int,
    food: float,
    key: np.uint64,
    buffers: DecisionBuffers,
) -> None:
    """Copy the inputs that a creature uses into `buffers.inputs`, with marks altered as `marks` says.

    A swapped mark comes from a random cell in the same situation. If food is hidden, every food input reads `food`.
    """
    start = creature.cell * CELL_FLOATS - sensors.corner
    for link in links[: creature.sensing_links]:
        place = start + sensors.offsets[creature.facing, link.source]
        value = sensors.values[place]
        cell = ground[place // CELL_FLOATS]
        is_mark = link.source >= FIRST_SIGNAL and marks != INTACT and cell.writer != 0
        if sensors.hidden_food and 1 <= link.source <= VIEW:
            value = np.float32(food)
        elif is_mark and (marks == BLANK or cell.writer != signature(creature)):
            value = np.float32(0)
            if marks == SWAPPED:
                kind = situation(cell, sensors.hidden_food)
                first, last = sensors.situations[kind], sensors.situations[kind + 1]
                donor = ground[sensors.donors[first + int((last - first) * uniform_at(key, place // CELL_FLOATS))]]
                value = donor.signal_a if link.source < FIRST_SIGNAL + VIEW else donor.signal_b
        buffers.inputs[link.source] = value


@inlined
def _fetch_ahead(arrays: WorldArrays, slot: int, width: int) -> None:
    """Prefetch a creature's links and view. Without this, a large world spends most of its time waiting for memory."""
    creature = arrays.creatures[slot]
    for link in range(
        0, creature.links if creature.live_middles == UNMUTATED else creature.live_links, _LINKS_PER_LINE
    ):
        prefetch(arrays.links, slot * arrays.links.shape[1] + link)
    for row in range(1 - BORDER, BORDER):
        for column in (-2, 0, 2):
            prefetch(arrays.ground, creature.cell + row * width + column)


@entry_point
def decide(arrays: WorldArrays, sensors: Sensors, marks: int, first: int, last: int, buffers: DecisionBuffers) -> None:
    """Choose the actions of the schedule's creatures from `first` up to `last`. `marks` says how signals are read."""
    width = arrays.params[0].width
    tick_key = keyed(arrays.dice[1], ~arrays.tally[0].tick)
    for number in range(first, last):
        _fetch_ahead(arrays, arrays.schedule[min(number + 2, last - 1)], width)
        creature = arrays.creatures[arrays.schedule[number]]
        links = arrays.links[arrays.schedule[number]]
        if creature.live_middles == UNMUTATED:
            mutate_newborn(arrays, arrays.schedule[number], buffers.scratch, 1.0)
        arrays.ground[creature.cell].noise = uniform_at(tick_key, creature.id)
        if marks == INTACT and not sensors.hidden_food:
            start = creature.cell * CELL_FLOATS - sensors.corner
            forward(creature, links, sensors.values, start, sensors.offsets[creature.facing], buffers)
        else:
            key = keyed(tick_key, -creature.id)
            taste = arrays.ground[creature.cell].food * (uniform_at(key, 0) < arrays.params[0].taste_chance)
            _read_altered(creature, links, arrays.ground, sensors, marks, taste, key, buffers)
            forward(creature, links, buffers.inputs, 0, buffers.in_order, buffers)
