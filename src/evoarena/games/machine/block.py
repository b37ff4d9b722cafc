"""The block of memory that the driver shares with a game's lane entries.

A block holds eight episodes, which are called lanes, and its tables have a column for each lane. A slot is a seat that
is counted from the tested contestant's first seat. So slot 0 may be a different seat in each lane, but the same network
plays it in all.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import CACHE_LINE, aligned_zeros


class Block(NamedTuple):
    """Views of a block's tables, for the driver, which does not know their sizes when it is compiled.

    For several blocks together, every field has one more axis in front, including `address`.
    """

    returns: NDArray[np.float64]  # by slot
    seats: NDArray[np.int64]  # the seat that is slot 0
    dice: NDArray[np.uint64]  # the game's
    players_dice: NDArray[np.uint64]  # by slot; for random moves and scripts, which leave the game's dice alone
    senses: Floats  # by sense, for the slot that was sensed last
    allowed: Floats  # by option, for the slot whose legal moves were found last
    acting: Floats  # by slot
    actions: Floats  # a row for each action of each slot
    is_over: NDArray[np.int32]
    waits: NDArray[np.int32]  # the steps that a lane waits before its episode's first step
    current: NDArray[np.int64]  # the lane that an entry is working on
    states: NDArray[np.uint8]  # a row a lane
    address: Any


def block_dtype(spec: Spec) -> np.dtype[Any]:
    """Give the dtype of a block without the states, which follow it. Each table is a whole number of vectors."""
    return np.dtype(
        [
            ("returns", np.float64, (spec.players, WIDTH)),
            ("seats", np.int64, WIDTH),
            ("dice", np.uint64, WIDTH),
            ("players_dice", np.uint64, (spec.players, WIDTH)),
            ("senses", np.float32, (len(spec.senses), WIDTH)),
            ("allowed", np.float32, (max(spec.options, 1), WIDTH)),
            ("acting", np.float32, (spec.players, WIDTH)),
            ("actions", np.float32, (spec.players * len(spec.actions), WIDTH)),
            ("is_over", np.int32, WIDTH),
            ("waits", np.int32, WIDTH),
            ("current", np.int64, 4),
        ],
        align=True,
    )


def new_blocks(spec: Spec, state_size: int, count: int) -> Block:
    count = max(count, 2)  # the views of a single block would be contiguous, and need a second compilation
    tables = block_dtype(spec)
    states = slice(tables.itemsize, tables.itemsize + WIDTH * state_size)
    memory = aligned_zeros((count, -(-states.stop // CACHE_LINE) * CACHE_LINE), np.uint8)
    records = memory[:, : tables.itemsize].view(tables)[:, 0]
    records["allowed"] = records["acting"] = 1
    parts = [*(records[name] for name in Block._fields[:-2]), memory[:, states].reshape(count, WIDTH, -1)]
    return Block._make([*parts, np.array([row.ctypes.data for row in memory])])
