"""Self-play with a short search. It gives λ-returns to train the values, and options' worths to train the policy."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below, uniform
from evoarena.kernels.lanes import Floats
from evoarena.players.search.evaluating import forget_positions
from evoarena.players.search.machine import acting_seat, load_state, reset, set_dice
from evoarena.players.search.moving import play_on
from evoarena.players.search.tables import NOBODY, OVER, Search, as_search
from evoarena.players.search.thinking import advance, prepare


class Samples(NamedTuple):
    """Training data, with a row for each decision. A value has an entry for each team, the acting team's first."""

    digits: NDArray[np.uint8]
    seats: NDArray[np.uint8]
    targets: Floats  # the value to learn, or NaN if there is none
    worths: Floats  # for each option; −inf for one that is not allowed


class Trajectory(NamedTuple):
    """The episode under way, with a row for each decision. Values have their entries in the order of `Search`."""

    estimates: Floats  # the position's value by the value function alone
    verdicts: Floats  # its value by the search; NaN if dice were drawn, since the best of a few samples is too high
    gains: Floats  # what the move that was made gained
    factors: Floats  # the discount on what came after the move; NaN if the move was not the search's best
    later: Floats  # the value of the position after the last row


class Terms(NamedTuple):
    think: int
    random_share: float
    td_lambda: float  # λ
    quota: int  # once this many decisions are made, no further episode begins


DECISIONS, STEPS, EPISODES, RETURN, SQUARED_ERROR, TALLIES = range(6)


@inlined
def _start_episode(search: Search, first_state: NDArray[np.uint8], dice: Dice) -> None:
    load_state(search, first_state)
    set_dice(search, below(dice, 2**32) << 16)
    reset(search, 0)
    search.steps[0] = 0
    search.seats[0] = acting_seat(search, 0)
    if search.seats[0] == NOBODY:
        play_on(search, 0, 0)
    forget_positions(search)


@inlined
def _random_option(search: Search, dice: Dice) -> int:
    left = below(dice, search.choices)
    for option in range(search.option_count):
        left -= search.is_option[option]
        if left < 0:
            return option
    return 0


@inlined
def _decide(
    search: Search, terms: Terms, dice: Dice, samples: Samples, row: int, trajectory: Trajectory, step: int
) -> None:
    """Search, note what was found, and make a move."""
    search.seed = below(dice, 2**20)
    prepare(search, terms.think)
    seat = search.seats[0]
    senses = search.sense_count
    samples.seats[row] = seat
    for sense in range(senses):
        samples.digits[row, sense] = search.digits[seat * senses + sense]
    advance(search, 2**30)
    for option in range(search.option_count):
        is_measured = search.is_option[option] and search.measures[option] > 0
        samples.worths[row, option] = search.worths[option] / search.measures[option] if is_measured else -np.inf
    option = _random_option(search, dice) if uniform(dice) < terms.random_share else search.best
    set_dice(search, below(dice, 2**32) << 16)
    play_on(search, 0, option)
    for entry in range(search.width):
        trajectory.estimates[step, entry] = search.estimate[entry]
        trajectory.verdicts[step, entry] = np.nan if search.has_chance else search.verdict[entry]
        trajectory.gains[step, entry] = search.gains[entry]
    factor = search.discount if search.is_for_wins else search.factors[0]
    trajectory.factors[step] = factor if option == search.best else np.nan


@inlined
def _note_targets(
    search: Search, td_lambda: float, trajectory: Trajectory, steps: int, samples: Samples, first: int
) -> None:
    """Compute λ-returns, from the last decision to the first. A random move cuts the trace, as in Watkins's Q(λ)."""
    for entry in range(search.width):
        later = next_estimate = trajectory.later[entry]
        for step in range(steps - 1, -1, -1):
            verdict = trajectory.verdicts[step, entry]
            gain = trajectory.gains[step, entry]
            factor = trajectory.factors[step]
            if np.isnan(factor):
                target = verdict
            elif np.isnan(verdict):
                target = gain + factor * (td_lambda * later + (1 - td_lambda) * next_estimate)
            else:
                target = td_lambda * (gain + factor * later) + (1 - td_lambda) * verdict
            next_estimate = trajectory.estimates[step, entry]
            later = next_estimate if np.isnan(target) else target
            team = search.seat_teams[samples.seats[first + step]]
            samples.targets[first + step, (entry - team) % search.width] = search.signs[team] * target


@entry_point
def play_episodes(
    record: Any,
    first_state: NDArray[np.uint8],
    terms: Terms,
    dice: Dice,
    samples: Samples,
    trajectory: Trajectory,
    tallies: NDArray[np.float64],
) -> None:
    """Fill the first rows of `samples` from whole episodes. An episode too long for `trajectory` is cut off."""
    search = as_search(record)
    rows = 0
    while rows < terms.quota and tallies[EPISODES] < terms.quota:
        _start_episode(search, first_state, dice)
        steps = 0
        while search.seats[0] != OVER and steps < len(trajectory.factors):
            _decide(search, terms, dice, samples, rows + steps, trajectory, steps)
            tallies[RETURN] += trajectory.gains[steps, 0]
            team = search.seat_teams[samples.seats[rows + steps]]
            estimate = search.signs[team] * search.estimate[team % search.width]
            tallies[SQUARED_ERROR] += (samples.worths[rows + steps, search.best] - estimate) ** 2
            steps += 1
        is_cut = search.seats[0] != OVER
        if is_cut:
            prepare(search, terms.think)
        for entry in range(search.width):
            trajectory.later[entry] = search.estimate[entry] if is_cut else 0
        _note_targets(search, terms.td_lambda, trajectory, steps, samples, rows)
        rows += steps
        tallies[STEPS] += search.steps[0]
        tallies[EPISODES] += 1
    tallies[DECISIONS] = rows
