"""The one block of memory through which the driver and a game's entries talk.

Its tables have a column for each of eight episodes, which are called lanes. A role is the tested player (0) or one of
its opponents; which seat a role has differs from lane to lane.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import CACHE_LINE, aligned_zeros

RESET, SENSE, LEGAL, ACT, FIRST_SCRIPT = range(5)
"""Places among a game's entries."""


class Rules(NamedTuple):
    entries: NDArray[np.int64]  # their addresses; 0 for a `legal` that the game lacks
    max_steps: int
    options: NDArray[np.int64]  # of each action; 0 for a continuous one
    first_state: NDArray[np.uint8]  # what `reset` is given


class Block(NamedTuple):
    """Views of its parts, for the driver, which does not know their sizes when it is compiled.

    Several blocks together have one more axis in front of each part, the address too.
    """

    returns: NDArray[np.float64]  # a row a role
    seats: NDArray[np.int64]  # of role 0
    dice: NDArray[np.uint64]  # the game's
    players_dice: NDArray[np.uint64]  # for random moves and scripted players, which so leave the game's chance alone
    senses: Floats  # a row a sense, of the role that was last asked for
    allowed: Floats  # a row an option, likewise
    actions: Floats  # a row for each action of each role
    is_over: NDArray[np.int32]
    current: NDArray[np.int64]  # the lane that an entry is in
    states: NDArray[np.uint8]  # a row a lane
    address: Any


def block_dtype(spec: Spec) -> np.dtype[Any]:
    """All but the states, which follow it. Each table is a whole number of vectors."""
    return np.dtype(
        [
            ("returns", np.float64, (spec.players, WIDTH)),
            ("seats", np.int64, WIDTH),
            ("dice", np.uint64, WIDTH),
            ("players_dice", np.uint64, WIDTH),
            ("senses", np.float32, (len(spec.senses), WIDTH)),
            ("allowed", np.float32, (max(spec.options, 1), WIDTH)),
            ("actions", np.float32, (spec.players * len(spec.actions), WIDTH)),
            ("is_over", np.int32, WIDTH),
            ("current", np.int64, 4),
        ],
        align=True,
    )


def new_blocks(spec: Spec, state_size: int, count: int) -> Block:
    tables = block_dtype(spec)
    states = slice(tables.itemsize, tables.itemsize + WIDTH * state_size)
    memory = aligned_zeros((count, -(-states.stop // CACHE_LINE) * CACHE_LINE), np.uint8)
    records = memory[:, : tables.itemsize].view(tables)[:, 0]
    records["allowed"] = 1
    parts = [*(records[name] for name in Block._fields[:-2]), memory[:, states].reshape(count, WIDTH, -1)]
    return Block._make([*parts, np.array([row.ctypes.data for row in memory])])


def new_block(spec: Spec, state_size: int) -> Block:
    return Block._make(part[0] for part in new_blocks(spec, state_size, 1))
