"""The compiled part of a step: from eight rows of senses to eight rows of actions."""

import math

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forward, plan_of, side_by_side
from evoarena.brains.network import Dense, Network
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import Floats

Doubles = NDArray[np.float64]

_LOWEST = -3e38


@inlined
def _best_option(values: Floats, first: int, lane: int, allowed: NDArray[np.bool_], flag: int, count: int) -> int:
    best, highest = 0, -math.inf
    for option in range(count):
        score = values[first + option, lane] if values[first + option, lane] > _LOWEST else _LOWEST
        if allowed[lane, flag + option] and score > highest:
            best, highest = option, score
    return best


@entry_point
def decide(
    plan: Plan,
    weights: Floats,
    values: Floats,
    senses: Floats,
    allowed: NDArray[np.bool_],
    controls: Doubles,
    actions: Doubles,
    centre: Doubles,
    sums: Doubles,
) -> int:
    """Fill `actions`, and give a bit for each lane whose senses are not all finite.

    `controls` has a row for each action: its number of options, and its least and greatest value. To `sums` (lanes, 2,
    senses) are added the senses' distances from `centre`, and their squares.
    """
    unsound = 0
    for lane in range(len(senses)):
        for sense in range(senses.shape[1]):
            values[sense, lane] = senses[lane, sense]
            distance = senses[lane, sense] - centre[sense]
            sums[lane, 0, sense] += distance
            sums[lane, 1, sense] += distance * distance
            if not math.isfinite(distance):
                unsound |= 1 << lane
    first_output = forward(plan, weights, values)
    for lane in range(len(senses)):
        output, flag = first_output, 0
        for action in range(len(controls)):
            count = int(controls[action, 0])
            if count:
                actions[lane, action] = _best_option(values, output, lane, allowed, flag, count)
            else:
                actions[lane, action] = min(max(values[output, lane], controls[action, 1]), controls[action, 2])
            output, flag = output + max(count, 1), flag + count
    return unsound


def warm_up() -> None:
    """Compile here, where it can be announced, so that worker processes find it done."""
    plan, nothing = plan_of(Network(1, [Dense(1)])), np.zeros((0, 1))
    weights, senses = side_by_side(np.zeros((1, 2), np.float32)), nothing.astype(np.float32)
    decide(plan, weights, plan.new_values(), senses, nothing > 0, nothing, nothing, np.zeros(1), np.zeros((0, 2, 1)))
