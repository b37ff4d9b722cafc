"""A sparse brain: a list of links, arranged so that a decision touches only those that can change it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import WIDTH, Floats, load, store
from evoarena.kernels.maths import tanh
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.life.settings import MAX_MIDDLE
from evoarena.worlds.life.state import (
    INPUTS,
    SIGNAL_A,
    SIGNAL_B,
    SPARE_A,
    SPARE_B,
    Action,
    Creature,
    GenomeScratch,
    Records,
)

SUMS = 16  # the outputs come first among the buffers' nodes, and the live middle nodes after this many
_FED, _HEARD = 1, 2


class ForwardBuffers(NamedTuple):
    """One thread's memory for the forward pass. `rows` and `nodes` are the same memory."""

    rows: Floats
    nodes: Floats
    inputs: Floats
    in_order: NDArray[np.uint32]


def new_buffers() -> ForwardBuffers:
    rows = aligned_zeros(((SUMS + MAX_MIDDLE) // WIDTH, WIDTH))
    return ForwardBuffers(rows, rows.reshape(-1), aligned_zeros((INPUTS,)), np.arange(INPUTS, dtype=np.uint32))


@inlined
def think(
    creature: Creature, links: Records, values: Floats, start: int, offsets: NDArray[np.uint32], buffers: ForwardBuffers
) -> None:
    """Choose its action and signals, reading input i at `values[start + offsets[i]]`."""
    rows, nodes, used = buffers.rows, buffers.nodes, (SUMS + creature.live_middles + WIDTH - 1) // WIDTH
    for row in range(used):
        store(rows, row, 0.0)
    # Unsigned indices spare Numba's test for negative ones, which would be a third of the work.
    middles, first = nodes[SUMS:], np.uint64(start)
    for link in links[: creature.sensing_links]:
        middles[link.middle] += link.weight * values[first + offsets[link.source]]
    for row in range(SUMS // WIDTH, used):
        store(rows, row, tanh(0.5 * load(rows, row)))
    for link in links[creature.sensing_links : creature.live_links]:
        nodes[link.target] += link.weight * middles[link.middle]
    action, strongest = 0, nodes[0]
    for other in range(1, Action.GROW + 1):
        action, strongest = (other, nodes[other]) if nodes[other] > strongest else (action, strongest)
    squashed = tanh(0.5 * load(rows, 1))
    creature.action = action
    creature.signal_a, creature.signal_b = squashed[SIGNAL_A - WIDTH], squashed[SIGNAL_B - WIDTH]
    creature.spare_a, creature.spare_b = squashed[SPARE_A - WIDTH], squashed[SPARE_B - WIDTH]


@kernel
def install(creature: Creature, links: Records, scratch: GenomeScratch, count: int) -> None:
    """Make the first `count` links of `scratch.draft` a creature's brain."""
    draft, roles, places = scratch.draft[:count], scratch.middles[0], scratch.middles[1]
    for middle in range(len(roles)):
        roles[middle] = 0
    for link in draft:
        roles[link.source if link.layer else link.target] |= _HEARD if link.layer else _FED
    creature.live_middles = 0
    for middle in range(len(roles)):
        places[middle] = creature.live_middles
        creature.live_middles += roles[middle] == _FED | _HEARD
    creature.links = 0
    for part in range(3):
        for link in draft:
            middle = link.source if link.layer else link.target
            if part == (link.layer if roles[middle] == _FED | _HEARD else 2):
                link.middle = places[middle]
                links[creature.links] = link
                creature.links += 1
        if part == 0:
            creature.sensing_links = creature.links
        elif part == 1:
            creature.live_links = creature.links
