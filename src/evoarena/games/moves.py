"""Kernels that make a random move for a seat, or bring a seat's move within the rules."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.controls import option_counts
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, below, signed, uniform
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import dtype_of

Controls = NDArray[Any]
"""A `ControlRange` for each action."""

ALTERED, NOT_FINITE = 1, 2
"""The bits of `keep_within_rules`'s result: an action had to be changed, or an action was not finite."""


class ControlRange:
    options: int  # 0 for a continuous action
    low: float
    high: float


def controls_of(spec: Spec) -> Controls:
    rows = [(count, *bounds) for count, bounds in zip(option_counts(spec.actions), spec.ranges, strict=True)]
    return np.array(rows, dtype_of(ControlRange))


@inlined
def _allowed_option(allowed: NDArray[Any], flag: int, options: int, skipped: int) -> int:
    """Give the allowed option that comes after `skipped` other allowed ones, or 0 if there is none.

    The choice's flags begin at `allowed[flag]`.
    """
    for option in range(options):
        skipped -= allowed[flag + option] > 0
        if skipped < 0:
            return option
    return 0


@inlined
def random_move(controls: Controls, allowed: NDArray[Any], dice: Dice, actions: Floats) -> None:
    """Fill one seat's actions with a random legal move. A value without bounds is drawn from −1 to 1."""
    flag = 0
    for action in range(len(controls)):
        control: ControlRange = controls[action]
        if control.options:
            count = 0
            for option in range(control.options):
                count += allowed[flag + option] > 0
            actions[action] = _allowed_option(allowed, flag, control.options, below(dice, count))
        elif math.isfinite(control.high - control.low):
            actions[action] = (control.low + control.high) / 2 + (control.high - control.low) / 2 * signed(dice)
        else:
            actions[action] = min(max(signed(dice), control.low), control.high)
        flag += control.options


@inlined
def within_rules(controls: Controls, allowed: NDArray[Any], asked: Floats, actions: Floats) -> int:
    """Copy one seat's actions from `asked`, within the rules. Gives the bits ALTERED and NOT_FINITE that apply.

    A value is cut off at its range, and a forbidden option becomes the first allowed one. An action of −0 means that a
    script did not set it, so changing it does not count as ALTERED.
    """
    flag = found = 0
    for action in range(len(controls)):
        control: ControlRange = controls[action]
        value = asked[action]
        if control.options == 0:
            taken = min(value, control.high) if value >= control.low else control.low
        elif 0 <= value < control.options and allowed[flag + int(value)] > 0:
            taken = int(value)
        else:
            taken = _allowed_option(allowed, flag, control.options, 0)
        if not math.isfinite(value):
            found |= NOT_FINITE
        elif taken != value and (value != 0 or math.copysign(1, value) > 0):
            found |= ALTERED
        actions[action] = taken
        flag += control.options
    return found


@inlined
def _copied_as_they_are(
    controls: Controls, legal: NDArray[np.bool_], seats: NDArray[np.bool_], asked: Floats, actions: Floats
) -> bool:
    """Copy all actions unchanged, and give whether those of `seats` are legal. This fast path has no branches."""
    flag = faults = 0
    for action in range(len(controls)):
        options = controls[action].options
        low = controls[action].low
        high = controls[action].high
        for row in range(seats.size):
            value = actions.flat[row * len(controls) + action] = asked.flat[row * len(controls) + action]
            if options:
                option = min(max(np.int32(value), 0), options - 1)
                is_sound = (option == value) & legal.flat[row * legal.shape[2] + flag + option]
            else:
                is_sound = (low <= value) & (value <= high) & (value - value == 0)
            faults += seats.flat[row] > is_sound
        flag += options
    return faults == 0


@entry_point
def keep_within_rules(
    controls: Controls, legal: NDArray[np.bool_], seats: NDArray[np.bool_], asked: Floats, actions: Floats
) -> int:
    """Apply `within_rules` to `seats` of a batch. The actions of other seats may be copied unchecked."""
    if _copied_as_they_are(controls, legal, seats, asked, actions):
        return 0
    found = 0
    for episode in range(len(seats)):
        for seat in range(seats.shape[1]):
            if seats[episode, seat]:
                found |= within_rules(controls, legal[episode, seat], asked[episode, seat], actions[episode, seat])
    return found


@entry_point
def move_at_random(
    controls: Controls,
    legal: NDArray[np.bool_],
    seats: NDArray[np.bool_],
    noise: NDArray[np.float64],
    dice: Dice,
    actions: Floats,
) -> None:
    """Give `seats` of a batch a random move, with the probability `noise[episode]`, or always if `noise` is empty."""
    for episode in range(len(seats)):
        for seat in range(seats.shape[1]):
            own = dice[episode, seat:]
            if seats[episode, seat] and (len(noise) == 0 or uniform(own) < noise[episode]):
                random_move(controls, legal[episode, seat], own, actions[episode, seat])
