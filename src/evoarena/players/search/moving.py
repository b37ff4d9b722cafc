"""A move in a search: from the state in one slot to the next decision, with what the teams gain on the way.

This is portable code: see exports/kernel_methods.py.
"""

from evoarena.kernels.compiler import routine, stage
from evoarena.players.search.machine import act, acting_seat, copy_state, has_drawn, set_dice, winner
from evoarena.players.search.tables import NOBODY, OVER, Search

HASTE = 0.0001
"""A win or a loss shrinks by this for each decision before it, so the search prefers quick wins and slow losses."""


@routine
def _rank_teams(search: Search, slot: int) -> None:
    """Fill `totals` so that a better team has more: from the game's `winner`, or else from the last step's rewards."""
    team: int = winner(search, slot) if search.has_winner else -1
    for other in range(search.team_count):
        search.totals[other] = 1.0 if other == team else 0.0
    for seat in range(0 if search.has_winner else search.players):
        own: int = search.seat_teams[seat]
        search.totals[own] += 1.0 * search.rewards[seat] / search.team_sizes[own]


@routine
def _end(search: Search, slot: int) -> None:
    """Mark the game as over. If wins are the aim, a team wins if it beats all others, and loses if any beats it."""
    search.seats[slot] = OVER
    if search.is_for_wins:
        _rank_teams(search, slot)
        for team in range(search.width):
            prize = 1.0 - HASTE * (slot - 1)
            outcome = prize
            for other in range(search.team_count):
                if other != team and search.totals[other] >= search.totals[team]:
                    outcome = min(outcome, -prize if search.totals[other] > search.totals[team] else 0.0)
            search.gains[slot * search.width + team] = outcome


@stage
def play_on(search: Search, slot: int, option: int) -> None:
    """Take the option in that slot's state, and then any steps in which nobody decides."""
    while True:
        is_over: bool = act(search, slot, search.seats[slot], option)
        search.steps[slot] += 1
        if not search.is_for_wins:
            for entry in range(search.width):
                for seat in range(search.players):
                    gain = search.stakes[entry * search.players + seat] * search.rewards[seat]
                    search.gains[slot * search.width + entry] += search.factors[slot] * gain
            search.factors[slot] *= search.discount
        if is_over or search.steps[slot] >= search.max_steps:
            _end(search, slot)
            return
        search.seats[slot] = acting_seat(search, slot)
        if search.seats[slot] != NOBODY:
            return


@routine
def copy_on(search: Search, slot: int) -> None:
    """Copy the slot's state, seat, steps, discount and gains into the next slot."""
    copy_state(search, slot, slot + 1)
    search.seats[slot + 1] = search.seats[slot]
    search.steps[slot + 1] = search.steps[slot]
    search.factors[slot + 1] = search.factors[slot]
    for entry in range(slot * search.width, (slot + 1) * search.width):
        search.gains[entry + search.width] = search.gains[entry]


@routine
def move(search: Search, slot: int, option: int, start: int) -> None:
    """Fill the next slot with the position that the option leads to, with the dice set to `start`."""
    copy_on(search, slot)
    set_dice(search, start)
    play_on(search, slot + 1, option)
    search.drew_dice = has_drawn(search)
