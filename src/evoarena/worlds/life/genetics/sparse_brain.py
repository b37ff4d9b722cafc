"""A sparse brain is a list of links, ordered so that a decision reads only the links that can change it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, load, store
from evoarena.kernels.maths import tanh
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.life.life_settings import MAX_MIDDLE
from evoarena.worlds.life.world_arrays import (
    INPUTS,
    SIGNAL_A,
    SIGNAL_B,
    SPARE_A,
    SPARE_B,
    Creature,
    GenomeScratch,
    LifeAction,
    Link,
    Records,
)

SUMS = 16  # in `DecisionBuffers.nodes`, the outputs start at 0 and the live middle nodes start here


class DecisionBuffers(NamedTuple):
    """One thread's memory for deciding. `rows` and `nodes` are the same memory."""

    rows: Floats
    nodes: Floats
    inputs: Floats
    in_order: NDArray[np.uint32]
    scratch: GenomeScratch


def new_buffers(scratch: GenomeScratch) -> DecisionBuffers:
    rows = aligned_zeros(((SUMS + MAX_MIDDLE) // WIDTH, WIDTH))
    return DecisionBuffers(
        rows, rows.reshape(-1), aligned_zeros((INPUTS,)), np.arange(INPUTS, dtype=np.uint32), scratch
    )


@inlined
def forward(
    creature: Creature,
    links: Records,
    values: Floats,
    start: int,
    offsets: NDArray[np.uint32],
    buffers: DecisionBuffers,
) -> None:
    """Choose a creature's action and signals, reading input i at `values[start + offsets[i]]`."""
    rows = buffers.rows
    nodes = buffers.nodes
    used = (SUMS + creature.live_middles + WIDTH - 1) // WIDTH
    for row in range(used):
        store(rows, row, 0.0)
    # Unsigned indices spare Numba's test for negative ones, which would be a third of the work.
    middles = nodes[SUMS:]
    first = np.uint64(start)
    for link in links[: creature.sensing_links]:
        middles[link.middle] += link.weight * values[first + offsets[link.source]]
    for row in range(SUMS // WIDTH, used):
        store(rows, row, tanh(0.5 * load(rows, row)))
    for link in links[creature.sensing_links : creature.live_links]:
        nodes[link.target] += link.weight * middles[link.middle]
    action, strongest = 0, nodes[0]
    for other in range(1, LifeAction.GROW + 1):
        action, strongest = (other, nodes[other]) if nodes[other] > strongest else (action, strongest)
    squashed = tanh(0.5 * load(rows, 1))
    creature.action = action
    creature.signal_a, creature.signal_b = squashed[SIGNAL_A - WIDTH], squashed[SIGNAL_B - WIDTH]
    creature.spare_a, creature.spare_b = squashed[SPARE_A - WIDTH], squashed[SPARE_B - WIDTH]


@inlined
def _middle_of(link: Link) -> np.uint8:
    return np.uint8(link.source * link.layer + link.target * (1 - link.layer))


@kernel
def install(creature: Creature, links: Records, scratch: GenomeScratch, count: int) -> None:
    """Make the first `count` links of `scratch.draft` a creature's brain, in the order that `Creature` describes.

    The loops count and multiply instead of branching, since the processor could predict no branch here.
    """
    draft = scratch.draft[:count]
    in_layer = scratch.middles
    places = scratch.middles[2]
    for middle in range(len(places)):
        in_layer[0, middle] = in_layer[1, middle] = 0
    for link in draft:
        link.middle = _middle_of(link)
        in_layer[link.layer, link.middle] = 1
    is_live = in_layer[0]
    middles, sensing, live = 0, 0, 0
    for middle in range(len(places)):
        is_live[middle] &= in_layer[1, middle]
        places[middle] = middles
        middles += is_live[middle]
    for link in draft:
        sensing += is_live[link.middle] * (1 - link.layer)
        live += is_live[link.middle]
    creature.live_middles = middles
    creature.sensing_links, creature.live_links, creature.links = sensing, live, count
    first, second, third = np.int64(0), np.int64(sensing), np.int64(live)  # the next free place in each part
    for link in draft:
        is_second, is_third = np.int64(is_live[link.middle] & link.layer), 1 - np.int64(is_live[link.middle])
        place = np.uint64(third if is_third else second if is_second else first)
        links[place] = link
        links[place].middle = places[link.middle]
        first, second, third = first + 1 - is_second - is_third, second + is_second, third + is_third
