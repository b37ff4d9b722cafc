"""Kernels that copy between a batch's tables and the rows of messages. Episodes that are over get no row."""

import numpy as np
from numpy.typing import NDArray

from evoarena.games.batch import Flags, Indices
from evoarena.games.rounds import Numbers
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats

_SLOT, _SOURCE, _SEAT, _IS_LAST, _ACTIONS = range(2, 7)  # words of a request's row, which follow its dice
_IS_OVER, _WINNER = 2, 3  # words of an observation
NO_FAULT = -1


@entry_point
def request_steps(
    rows: NDArray[np.uint64],
    listed: Indices,
    slots: Indices,
    dice: Dice,
    is_over: Flags,
    steps: Indices,
    max_steps: int,
    acting: Flags,
    actions: Floats,
    rewards: Numbers,
) -> int:
    """Write a request's row for each episode that is not over, and its number into `listed`. Gives the count."""
    count = 0
    size = actions.shape[2]
    words = rows.view(np.int32)
    numbers = rows.view(np.float32)
    for episode in range(len(slots)):
        for seat in range(acting.shape[1]):
            rewards[episode, seat] = 0
            for action in range(size):
                actions[episode, seat, action] = actions[episode, seat, action] if acting[episode, seat] else 0
                numbers[count, _ACTIONS + seat * size + action] = actions[episode, seat, action]
        if not is_over[episode]:
            steps[episode] += 1
            rows[count, 0] = dice[episode]
            words[count, _SLOT] = slots[episode]
            words[count, _SOURCE] = -1
            words[count, _IS_LAST] = steps[episode] >= max_steps
            listed[count] = episode
            count += 1
    return count


@entry_point
def take_outcomes(
    rows: NDArray[np.uint64],
    listed: Indices,
    dice: Dice,
    is_over: Flags,
    is_cut: Flags,
    steps: Indices,
    max_steps: int,
    winners: Indices,
    rewards: Numbers,
    returns: Numbers,
) -> None:
    """Copy the dice, endings, winners and rewards from the reply to a step into the batch's tables."""
    words = rows.view(np.int32)
    doubles = rows.view(np.float64)
    for row, episode in enumerate(listed):
        dice[episode] = rows[row, 0]
        is_cut[episode] = not words[row, _IS_OVER] and steps[episode] >= max_steps
        is_over[episode] = words[row, _IS_OVER] or is_cut[episode]
        winners[episode] = words[row, _WINNER]
        for seat in range(rewards.shape[1]):
            rewards[episode, seat] = doubles[row, 2 + seat]
            returns[episode, seat] += rewards[episode, seat]


@entry_point
def take_senses(rows: NDArray[np.uint64], listed: Indices, acting: Flags, senses: Floats, legal: Flags) -> int:
    """Copy `acting`, the senses and the legal moves from a reply.

    Gives an episode with a sense that is not finite, or NO_FAULT.
    """
    players = senses.shape[1]
    sense_count = senses.shape[2]
    options = legal.shape[2]
    numbers = rows.view(np.float32)
    flags = rows.view(np.uint8)
    first_sense = 4 + 2 * players
    first_flag = 4 * (first_sense + players * sense_count)
    faulty = NO_FAULT
    for row, episode in enumerate(listed):
        for seat in range(players):
            acts = acting[episode, seat] = flags[row, first_flag + seat] != 0
            is_finite = True
            for sense in range(sense_count):
                value = senses[episode, seat, sense] = numbers[row, first_sense + seat * sense_count + sense]
                is_finite &= value - value == 0
            for option in range(options):
                legal[episode, seat, option] = flags[row, first_flag + players + seat * options + option] >= acts
            faulty = faulty if is_finite else episode
    return faulty
