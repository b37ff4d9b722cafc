"""The 125 inputs: a random number, then food, terrain cost, energy and two signals for each cell in view."""

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.records import dtype_of
from evoarena.worlds.life.world_arrays import BORDER, INPUTS, Cell

VIEW = 25
SELF = 7
FIELDS = ("food", "cost", "energy", "signal_a", "signal_b")
FIRST_SIGNAL = 1 + 3 * VIEW
CELL_FLOATS = dtype_of(Cell).itemsize // 4
FIELD_FLOATS = {name: place[1] // 4 for name, place in (dtype_of(Cell).fields or {}).items()}

# For each input: its field, and how far ahead and to the left its cell is. The last cell has no signal B.
SENSES = [("noise", 0, 0), *((field, cell // 5 - 1, cell % 5 - 2) for field in FIELDS for cell in range(VIEW))][:INPUTS]


def neighbours(width: int) -> NDArray[np.int64]:
    return np.array([-width, 1, width, -1, -width - 1, -width + 1, width - 1, width + 1])


def view_corner(width: int) -> int:
    return BORDER * (width + 1) * CELL_FLOATS


def view_offsets(width: int) -> NDArray[np.uint32]:
    steps = neighbours(width)[:4]
    table = [
        [
            (ahead * steps[facing] + left * steps[facing - 1]) * CELL_FLOATS + FIELD_FLOATS[field]
            for field, ahead, left in SENSES
        ]
        for facing in range(4)
    ]
    return np.array(np.add(table, view_corner(width)), np.uint32)
