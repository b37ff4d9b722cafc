"""The value function in a search. Few senses change between positions, so only the tuples with those are looked up.

This is portable code: see exports/kernel_methods.py. An agent's weights are whole multiples of a small unit, so every
sum is exact, and every language gives the same bits.
"""

from math import floor, sqrt

from evoarena.kernels.compiler import routine, stage
from evoarena.players.search.machine import add_row, clear_sums, list_altered, sense, swap_rows, weighed_sums
from evoarena.players.search.tables import Ints, Search

SURE = 0.99
"""Where the objective is wins, every estimate lies within ±SURE, and every real win or loss lies beyond."""

UNSEEN = 3e38


@stage
def forget_positions(search: Search) -> None:
    """Begin each seat's evaluation anew, as if all its digits were 0."""
    for seat in range(search.players):
        first: int = search.seat_networks[seat] * search.table_rows
        clear_sums(search, seat)
        add_row(search, seat, first + search.table_rows - 1)
        for number in range(search.tuple_count):
            search.rows[seat * search.tuple_count + number] = first + search.first_rows[number]
            search.wanted_rows[seat * search.tuple_count + number] = first + search.first_rows[number]
            add_row(search, seat, first + search.first_rows[number])
        for index in range(search.sense_count):
            search.seen[seat * search.sense_count + index] = UNSEEN
            search.digits[seat * search.sense_count + index] = 0


@routine
def _note_sense(search: Search, seat: int, index: int, count: int) -> int:
    """Update `wanted_rows` for a sense that has changed.

    Its tuples are added to `changed`, which has `count` entries so far. Gives the new count.
    """
    at: int = seat * search.sense_count + index
    search.seen[at] = search.senses[index]
    scaled = 0.5 - search.leasts[index] + search.senses[index] * (1.0 * search.per_units[index])
    digit: int = floor(min(scaled, search.kinds[index] - 1.0)) if scaled > 0.0 else 0
    change: int = digit - search.digits[at]
    if change == 0:
        return count
    search.digits[at] = digit
    first: int = seat * search.tuple_count
    wanted: Ints = search.wanted_rows
    rows: Ints = search.rows
    changed: Ints = search.changed
    last: int = search.uses_from[index + 1]
    for use in range(search.uses_from[index], last):
        place: int = first + search.use_tuples[use]
        row: int = wanted[place]
        wanted[place] = row + change * search.use_strides[use]
        changed[count] = place
        count += 1 if row == rows[place] else 0
    return count


@stage
def evaluate(search: Search, slot: int) -> None:
    """Fill `outputs` with what each team is expected to gain from the slot's position on, the acting team first."""
    seat: int = search.seats[slot]
    sense(search, slot, seat)
    count: int = 0
    altered: int = list_altered(search, seat)
    for index in range(altered):
        count = _note_sense(search, seat, search.altered[index], count)
    swap_rows(search, seat, count)
    for entry in range(search.width):
        output: int = search.seat_networks[seat] * search.width + entry
        total = search.biases[output] + weighed_sums(search, seat, output)
        search.outputs[entry] = SURE * total / sqrt(1.0 + total * total) if search.is_for_wins else total
