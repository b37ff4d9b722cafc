"""What the search needs from its surroundings: a game's rules, and arithmetic on rows of weights.

These functions call a game's machine code. An export has methods of the same names, which call the engine's own rules.
"""

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.tuple_encoder import UNIT_STEP
from evoarena.evaluators.breadcrumbs import CALLS, FUNCTION
from evoarena.games.machine.calls import address_of, call
from evoarena.games.machine.entries import ACT, ACTING, LEGAL, REDEAL, RESET, SENSE, WINNER
from evoarena.games.machine.search_entries import OPTION
from evoarena.kernels.compiler import routine
from evoarena.kernels.dice import dice_at
from evoarena.kernels.lanes import WIDTH, bits, exact_dot, lane_numbers, load_at, lowest_bit, maximum, store_at
from evoarena.players.search.tables import Search

_SCAN = 56  # the senses that are compared in one go, with a bit for each in one int64


@routine
def _enter(search: Search, entry: int, slot: int, seat: int) -> int:
    search.marker[FUNCTION] = entry + 1
    state = address_of(search.states) + 4 * slot * search.slot_size
    return call(search.entries[entry], address_of(search.header), state, seat)


@routine
def load_state(search: Search, state: NDArray[np.uint8]) -> None:
    """Copy a state into slot 0."""
    for byte in range(len(state)):
        search.first_slot[byte] = state[byte]


@routine
def copy_state(search: Search, source: int, target: int) -> None:
    states = search.states
    size = search.slot_size
    for word in range(0, size, WIDTH):
        store_at(states, target * size + word, load_at(states, source * size + word))


@routine
def set_dice(search: Search, start: int) -> None:
    """Set the game's dice to position `start` of the random sequence that all searches share."""
    search.dice[0] = search.dice[1] = dice_at(start)


@routine
def has_drawn(search: Search) -> bool:
    """Say whether the game has drawn a random number since `set_dice`."""
    return bool(search.dice[0] != search.dice[1])


@routine
def reset(search: Search, slot: int) -> None:
    _enter(search, RESET, slot, 0)


@routine
def acting_seat(search: Search, slot: int) -> int:
    return _enter(search, ACTING, slot, 0) if search.entries[ACTING] else 0


@routine
def find_allowed(search: Search, slot: int, seat: int) -> None:
    if search.entries[LEGAL]:
        _enter(search, LEGAL, slot, seat)


@routine
def sense(search: Search, slot: int, seat: int) -> None:
    _enter(search, SENSE, slot, seat)


@routine
def act(search: Search, slot: int, seat: int, option: int) -> bool:
    """Take the option and fill `rewards`. Gives whether the game is over."""
    search.marker[CALLS] += 1
    search.header[OPTION] = option
    return _enter(search, ACT, slot, seat) > 0


@routine
def winner(search: Search, slot: int) -> int:
    return _enter(search, WINNER, slot, 0)


@routine
def redeal(search: Search, slot: int, seat: int) -> None:
    _enter(search, REDEAL, slot, seat)


@routine
def list_altered(search: Search, seat: int) -> int:
    """Fill `altered` with the senses that differ from what the seat has last seen, and count them."""
    count = 0
    total = search.sense_count
    for first in range(0, total, _SCAN):
        differing = 0
        for start in range(first, min(first + _SCAN, total), WIDTH):
            is_same = load_at(search.senses, start) == load_at(search.seen, seat * total + start)
            differing |= bits(~is_same & (lane_numbers() < total - start)) << (start - first)
        while differing:
            search.altered[count] = first + lowest_bit(differing)
            differing &= differing - 1
            count += 1
    return count


@routine
def clear_sums(search: Search, seat: int) -> None:
    for unit in range(search.units):
        search.sums[seat * search.units + unit] = 0


@routine
def add_row(search: Search, seat: int, row: int) -> None:
    """Add a row of the table to the seat's sums."""
    for unit in range(search.units):
        search.sums[seat * search.units + unit] += search.table[row * search.units + unit]


@routine
def swap_rows(search: Search, seat: int, count: int) -> None:
    """Bring `rows` and the seat's sums up to date with `wanted_rows`, at the first `count` places in `changed`."""
    units = search.units
    changed = search.changed
    rows = search.rows
    wanted = search.wanted_rows
    for unit in range(0, units, UNIT_STEP):
        at = seat * units + unit
        first, second = load_at(search.sums, at), load_at(search.sums, at + WIDTH)
        for index in range(count):
            new, old = wanted[changed[index]] * units + unit, rows[changed[index]] * units + unit
            first += load_at(search.table, new) - load_at(search.table, old)
            second += load_at(search.table, new + WIDTH) - load_at(search.table, old + WIDTH)
        store_at(search.sums, at, first)
        store_at(search.sums, at + WIDTH, second)
    for index in range(count):
        rows[changed[index]] = wanted[changed[index]]


@routine
def weighed_sums(search: Search, seat: int, output: int) -> float:
    """Give the dot product of relu(the seat's sums) and the head's weights for `output`."""
    total = 0.0
    for unit in range(0, search.units, WIDTH):
        features = maximum(load_at(search.sums, seat * search.units + unit), 0.0)
        total += exact_dot(features, load_at(search.head, output * search.units + unit))
    return total
