"""Making a draft of a brain: at random, by mutation or by crossover. Each way gives the draft's number of links.

Links are matched by their layer and their ends, never by their place in a list.
"""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import Dice, below, keyed, signed, uniform, uniform_at
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.worlds.life.genetics.sparse_brain import install
from evoarena.worlds.life.life_settings import MAX_MIDDLE
from evoarena.worlds.life.world_arrays import (
    INPUTS,
    OUTPUTS,
    UNMUTATED,
    GenomeScratch,
    LifeParams,
    Link,
    Records,
    Tally,
    WorldArrays,
)


def new_scratch(max_connections: int, middle_nodes: int) -> GenomeScratch:
    draft = np.zeros(4 * max_connections + 2, dtype_of(Link))  # room for two whole parents
    places = np.zeros((2, MAX_MIDDLE, MAX_MIDDLE), np.int16)
    middles = np.zeros((3, middle_nodes), np.uint8)
    return GenomeScratch(draft, places, middles, aligned_zeros((1,), np.uint64))


@inlined
def _index(links: Records, places: NDArray[np.int16], is_on: bool) -> None:
    for place, link in enumerate(links):
        places[link.layer, link.source, link.target] = (place + 1) * is_on


@inlined
def _count(links: Records, layer: int) -> int:
    count = 0
    for place in range(len(links)):
        count += links[place].layer == layer
    return count


@kernel
def _add(draft: Records, count: int, layer: int, params: LifeParams, dice: Dice) -> int:
    """Add a random link, unless the draft already has a link with the same ends."""
    source = below(dice, params.middle_nodes if layer else INPUTS)
    target = below(dice, OUTPUTS if layer else params.middle_nodes)
    for link in draft[:count]:
        if (link.target == target) & (link.source == source) & (link.layer == layer):
            return count
    new = draft[count]
    new.layer, new.source, new.target = layer, source, target
    new.weight = signed(dice) * min(params.first_weight, params.max_weight)
    return count + 1


@kernel
def _remove(draft: Records, count: int, layer: int, dice: Dice) -> int:
    place = below(dice, count)
    while draft[place].layer != layer:
        place = below(dice, count)
    draft[place] = draft[count - 1]
    return count - 1


@kernel
def draft_at_random(draft: Records, params: LifeParams, dice: Dice) -> int:
    count = 0
    while count < 2 * params.first_connections:
        count = _add(draft, count, count // params.first_connections, params, dice)
    return count


@kernel
def draft_copy(draft: Records, parent: Records) -> int:
    for place in range(len(parent)):
        draft[place] = parent[place]
    return len(parent)


@kernel
def draft_crossover(scratch: GenomeScratch, mother: Records, father: Records, params: LifeParams, dice: Dice) -> int:
    """A shared link comes from either parent, and any other is kept half of the time."""
    draft = scratch.draft
    places = scratch.places
    count = 0
    _index(father, places, True)
    for link in mother:
        father_place = places[link.layer, link.source, link.target]
        is_hers = below(dice, 2)
        places[link.layer, link.source, link.target] = 0
        if is_hers or father_place:
            draft[count] = link if is_hers else father[father_place - 1]
            count += 1
    for link in father:
        if places[link.layer, link.source, link.target] and below(dice, 2):
            draft[count] = link
            count += 1
    _index(father, places, False)
    for layer in range(2):
        for _ in range(_count(draft[:count], layer) - params.max_connections):
            count = _remove(draft, count, layer, dice)
        if _count(draft[:count], layer) == 0:
            for link in mother:
                if link.layer == layer:
                    draft[count] = link
            count += 1
    return count


@inlined
def _step(draw: float, params: LifeParams, scale: float) -> float:
    """The size of a weight's change. A uniform `draw` below the mutation rate gives both the event and its size."""
    return draw * (draw < params.mutation_rate) * (scale * params.weight_step / max(params.mutation_rate, 1e-12))


@kernel
def mutate(draft: Records, count: int, params: LifeParams, dice: Dice, scale: float) -> int:
    """Mutate the draft's weights, and perhaps add or remove a link in each layer. `scale` multiplies `weight_step`."""
    rate = params.mutation_rate
    most = params.max_weight
    key = keyed(dice[0], -2)
    for place in range(count):
        grows, shrinks = (
            _step(uniform_at(key, 2 * place), params, scale),
            _step(uniform_at(key, 2 * place + 1), params, scale),
        )
        draft[place].weight = min(max(draft[place].weight * (1 + grows) * (1 - shrinks), -most), most)
    for layer in range(2):
        if uniform(dice) < rate and _count(draft[:count], layer) < params.max_connections:
            count = _add(draft, count, layer, params, dice)
        if uniform(dice) < rate and _count(draft[:count], layer) > 1:
            count = _remove(draft, count, layer, dice)
    return count


@inlined
def is_seeding_late(tally: Tally, params: LifeParams) -> bool:
    return tally.is_seeding != 0 and 0 < params.late_seeding_tick <= tally.tick


@kernel
def mutate_newborn(arrays: WorldArrays, slot: int, scratch: GenomeScratch, scale: float) -> None:
    """Mutate and install an UNMUTATED brain. The creature's id is the seed, so any thread gives the same result."""
    creature = arrays.creatures[slot]
    links = arrays.links[slot]
    scratch.dice[0] = keyed(~arrays.dice[1], creature.id)
    count = draft_copy(scratch.draft, links[: creature.links])
    install(creature, links, scratch, mutate(scratch.draft, count, arrays.params[0], scratch.dice, scale))


@entry_point
def mutate_newborns(arrays: WorldArrays) -> None:
    """Mutate every UNMUTATED brain. Late in seeding weights change less, since a young lineage is easily broken."""
    scale = 0.1 if is_seeding_late(arrays.tally[0], arrays.params[0]) else 1.0
    for slot in range(arrays.tally[0].slots_used):
        if arrays.is_alive[slot] and arrays.creatures[slot].live_middles == UNMUTATED:
            mutate_newborn(arrays, slot, arrays.scratch, scale)


@entry_point
def measure_distances(
    links: Records,
    creatures: Records,
    places: NDArray[np.int16],
    slot: int,
    others: NDArray[np.int64],
    out: NDArray[np.float64],
) -> None:
    """Fill `out` with the genetic distance from `slot` to each of `others`: the share of links that are not in both."""
    own = links[slot, : creatures[slot].links]
    _index(own, places, True)
    for number, other in enumerate(others):
        theirs = links[other, : creatures[other].links]
        shared = 0
        for link in theirs:
            shared += places[link.layer, link.source, link.target] > 0
        out[number] = 1 - shared / (len(own) + len(theirs) - shared)
    _index(own, places, False)
