"""The kernel with which networks decide for any seats of a batch, eight seats with one forward pass."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forward
from evoarena.games.moves import Controls
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.dice import Dice, uniform
from evoarena.kernels.lanes import WIDTH, Floats

_LOWEST = -3e38


class SeatedNetworks(NamedTuple):
    """Networks of one shape in the seats of a batch. Each seat of each episode is a row: episode × players + seat."""

    plan: Plan
    genomes: Floats
    networks: NDArray[np.int64]  # for each row, the genome that plays it; −1 for none
    memory_rows: NDArray[np.int64]  # the rows of `values` that are a network's memory
    memory: Floats  # for each row
    values: Floats
    lanes: NDArray[np.int64]  # the row in each lane of `values`
    dice: Dice  # for each row; empty unless the networks sample their choices
    temperature: float  # of that sampling


@inlined
def _best_option(scores: Floats, allowed: NDArray[np.bool_]) -> int:
    """Give the allowed option with the highest score, or 0 if none is allowed."""
    best, highest = 0, -np.inf
    for option in range(len(allowed)):
        score = scores[option] if scores[option] > _LOWEST else _LOWEST
        if allowed[option] and score > highest:
            best, highest = option, score
    return best


@inlined
def _drawn_option(scores: Floats, allowed: NDArray[np.bool_], best: int, dice: Dice, temperature: float) -> int:
    """Draw an allowed option from the softmax of the scores."""
    total = 0.0
    for option in range(len(allowed)):
        total += math.exp((scores[option] - scores[best]) / temperature) if allowed[option] else 0.0
    left = uniform(dice) * total
    for option in range(len(allowed)):
        left -= math.exp((scores[option] - scores[best]) / temperature) if allowed[option] else 0.0
        if left < 0:
            return option
    return best


@inlined
def _choose(
    controls: Controls, outputs: Floats, allowed: NDArray[np.bool_], dice: Dice, temperature: float, actions: Floats
) -> None:
    """Write one seat's actions. Choices are sampled, unless `dice` is empty."""
    output = flag = 0
    for action in range(len(controls)):
        options = controls[action].options
        if options:
            own = allowed[flag : flag + options]
            best = _best_option(outputs[output:], own)
            actions[action] = _drawn_option(outputs[output:], own, best, dice, temperature) if len(dice) else best
        else:
            actions[action] = outputs[output]
        output += max(options, 1)
        flag += options


@inlined
def _decide_lanes(
    seated: SeatedNetworks, count: int, controls: Controls, senses: Floats, legal: NDArray[np.bool_], actions: Floats
) -> None:
    values = seated.values
    for lane in range(count):
        row = seated.lanes[lane]
        for sense in range(senses.shape[1]):
            values[sense, lane] = senses[row, sense]
        for cell in range(len(seated.memory_rows)):
            values[seated.memory_rows[cell], lane] = seated.memory[row, cell]
    output = forward(seated.plan, seated.genomes[seated.networks[seated.lanes[0]]], values)
    for lane in range(count):
        row = seated.lanes[lane]
        for cell in range(len(seated.memory_rows)):
            seated.memory[row, cell] = values[seated.memory_rows[cell], lane]
        _choose(
            controls, values[output:, lane], legal[row], seated.dice[row : row + 1], seated.temperature, actions[row]
        )


@entry_point
def decide(
    seated: SeatedNetworks,
    controls: Controls,
    acting: NDArray[np.bool_],
    senses: Floats,
    legal: NDArray[np.bool_],
    actions: Floats,
    players: int,
) -> None:
    """Fill the actions of the rows that act and have a network.

    Rows are taken seat by seat, since consecutive rows then tend to share a network, and so a forward pass.
    """
    count = 0
    for seat in range(players):
        for row in range(seat, len(acting), players):
            if acting[row] and seated.networks[row] >= 0:
                if count == WIDTH or (count and seated.networks[row] != seated.networks[seated.lanes[0]]):
                    _decide_lanes(seated, count, controls, senses, legal, actions)
                    count = 0
                seated.lanes[count] = row
                count += 1
    if count:
        _decide_lanes(seated, count, controls, senses, legal, actions)
