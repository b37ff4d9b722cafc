"""Drafting brains: at random, by mutation and by crossover. Each function gives the draft's number of links.

Links are matched by their layer and their ends, never by their place in a list.
"""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import Dice, below, signed, uniform
from evoarena.kernels.records import dtype_of
from evoarena.worlds.life.settings import MAX_MIDDLE
from evoarena.worlds.life.state import INPUTS, OUTPUTS, GenomeScratch, Laws, Link, Records


def new_scratch(max_connections: int) -> GenomeScratch:
    draft = np.zeros(4 * max_connections + 2, dtype_of(Link))  # room for two whole parents
    return GenomeScratch(draft, np.zeros((2, MAX_MIDDLE, MAX_MIDDLE), np.int16), np.zeros((2, MAX_MIDDLE), np.uint8))


@inlined
def _index(links: Records, places: NDArray[np.int16], is_on: bool) -> None:
    for place, link in enumerate(links):
        places[link.layer, link.source, link.target] = (place + 1) * is_on


@inlined
def _count(links: Records, layer: int) -> int:
    count = 0
    for link in links:
        count += link.layer == layer
    return count


@kernel
def _add(draft: Records, count: int, layer: int, laws: Laws, dice: Dice) -> int:
    """A random link, unless the draft has one with those ends."""
    source = below(dice, laws.middle_nodes if layer else INPUTS)
    target = below(dice, OUTPUTS if layer else laws.middle_nodes)
    for link in draft[:count]:
        if link.target == target and link.source == source and link.layer == layer:
            return count
    new = draft[count]
    new.layer, new.source, new.target = layer, source, target
    new.weight = signed(dice) * min(laws.first_weight, laws.max_weight)
    return count + 1


@kernel
def _remove(draft: Records, count: int, layer: int, dice: Dice) -> int:
    place = below(dice, count)
    while draft[place].layer != layer:
        place = below(dice, count)
    draft[place] = draft[count - 1]
    return count - 1


@kernel
def draft_at_random(draft: Records, laws: Laws, dice: Dice) -> int:
    count = 0
    while count < 2 * laws.first_connections:
        count = _add(draft, count, count // laws.first_connections, laws, dice)
    return count


@kernel
def draft_copy(draft: Records, parent: Records) -> int:
    for place, link in enumerate(parent):
        draft[place] = link
    return len(parent)


@kernel
def draft_crossing(scratch: GenomeScratch, mother: Records, father: Records, laws: Laws, dice: Dice) -> int:
    """A shared link comes from either parent, and any other is kept half of the time."""
    draft, places, count = scratch.draft, scratch.places, 0
    _index(father, places, True)
    for link in mother:
        his, is_hers = places[link.layer, link.source, link.target], below(dice, 2)
        places[link.layer, link.source, link.target] = 0
        if is_hers or his:
            draft[count] = link if is_hers else father[his - 1]
            count += 1
    for link in father:
        if places[link.layer, link.source, link.target] and below(dice, 2):
            draft[count] = link
            count += 1
    _index(father, places, False)
    for layer in range(2):
        for _ in range(_count(draft[:count], layer) - laws.max_connections):
            count = _remove(draft, count, layer, dice)
        if _count(draft[:count], layer) == 0:
            for link in mother:
                if link.layer == layer:
                    draft[count] = link
            count += 1
    return count


@kernel
def mutate(draft: Records, count: int, laws: Laws, dice: Dice) -> int:
    rate = laws.mutation_rate
    for link in draft[:count]:
        weight = float(link.weight)
        for sign in (1.0, -1.0):
            if uniform(dice) < rate:
                weight *= 1 + sign * laws.weight_step * uniform(dice)
        link.weight = min(max(weight, -laws.max_weight), laws.max_weight)
    for layer in range(2):
        if uniform(dice) < rate and _count(draft[:count], layer) < laws.max_connections:
            count = _add(draft, count, layer, laws, dice)
        if uniform(dice) < rate and _count(draft[:count], layer) > 1:
            count = _remove(draft, count, layer, dice)
    return count


@entry_point
def measure_distances(
    links: Records,
    creatures: Records,
    places: NDArray[np.int16],
    slot: int,
    others: NDArray[np.int64],
    out: NDArray[np.float64],
) -> None:
    """From one creature to others: the share of the links in either brain that are not in both."""
    own = links[slot, : creatures[slot].links]
    _index(own, places, True)
    for number, other in enumerate(others):
        theirs, shared = links[other, : creatures[other].links], 0
        for link in theirs:
            shared += places[link.layer, link.source, link.target] > 0
        out[number] = 1 - shared / (len(own) + len(theirs) - shared)
    _index(own, places, False)
