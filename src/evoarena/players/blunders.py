"""The kernel with which a weakened agent reacts late and aims badly. exports/strength_source.py does the same."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.games.moves import Controls
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.dice import Dice, signed, uniform
from evoarena.kernels.lanes import Floats


class Weakness(NamedTuple):
    """A `Dial`'s numbers, and what each seat of a batch remembers.

    `held` has a seat's last actions, and is NaN before its first decision. `errors` has the drifting error of each
    continuous action.
    """

    hold_chance: float
    wobble: float
    wobble_memory: float
    held: Floats
    errors: Floats
    dice: Dice


@entry_point
def blunder(
    weakness: Weakness, controls: Controls, legal: NDArray[np.bool_], seats: NDArray[np.bool_], actions: Floats
) -> None:
    """Add errors and delay to the actions of `seats`. A seat repeats its last option only while that is allowed."""
    novelty = math.sqrt(3 * (1 - weakness.wobble_memory**2))  # so that each of `errors` has a standard deviation of 1
    for episode in range(len(seats)):
        for seat in range(seats.shape[1]):
            if not seats[episode, seat]:
                continue
            dice = weakness.dice[episode, seat:]
            own = actions[episode, seat]
            held = weakness.held[episode, seat]
            errors = weakness.errors[episode, seat]
            holds = uniform(dice) < weakness.hold_chance and held[0] == held[0]
            flag = 0
            for action in range(len(controls)):
                control = controls[action]
                if not control.options:
                    errors[action] = weakness.wobble_memory * errors[action] + novelty * signed(dice)
                    reach = (control.high - control.low) / 2 if math.isfinite(control.high - control.low) else 1.0
                    own[action] = min(
                        max(own[action] + weakness.wobble * reach * errors[action], control.low), control.high
                    )
                if holds and (not control.options or legal[episode, seat, flag + int(held[action])]):
                    own[action] = held[action]
                held[action] = own[action]
                flag += control.options
