"""PPO's loss and its gradient, and Adam's step.

A choice is drawn from the softmax of its allowed options. A value is drawn from a normal distribution of deviation σ
around the network's output, before the tanh that bounds it. With r the ratio of a sample's chance now to its chance
when it was drawn, A its advantage, H the entropy of its choices and K their divergence from the magnet's, the loss of a
sample is

    −min(r A, clip(r, 1 − ε, 1 + ε) A) − α H + β K − δ Σ log σ
    + 0.01 Σ max(|output of a bounded value| − 2, 0)² + ½ (V − target)²
"""

import math
from typing import NamedTuple

import numpy as np

from evoarena.games.batch import Indices
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import WIDTH, Floats, Lanes, Mask, load, maximum, minimum, spread, store, where
from evoarena.kernels.maths import clip, decay, log, one_if
from evoarena.learners.gradient.backprop import backward_tile, clear_gradients, forward_tile
from evoarena.learners.gradient.samples import (
    ADVANTAGE,
    LOG_CHANCE,
    TARGET,
    Model,
    first_drawn,
    first_flag,
    load_notes,
    load_senses,
    log_deviation_of,
    note,
)
from evoarena.learners.gradient.tiles import TILE, VECTORS, holds_sample, vectors_for

LOSS, ENTROPY, DIVERGENCE, VALUE_LOSS, TALLIES = range(5)
"""The tallies are sums over samples, for reports. They are stored after the gradient, in the same array."""

_SATURATED = 2.0
_SATURATION_COST = 0.01
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.999, 1e-8  # Adam's
_TINY = np.float32(1e-30)  # keeps an idle weight's moments from subnormal numbers, which are very slow


class Terms(NamedTuple):
    """The loss's ε, α, β and δ, and the means and deviations that normalise advantages and the critic's targets."""

    clip: float
    entropy: float
    magnet: float
    deviation_bonus: float
    advantage_centre: float
    advantage_spread: float
    value_centre: float
    value_spread: float
    imitates: bool = False  # whether r counts as 1, which makes the gradient that of the samples' log-likelihood


@inlined
def _add(sums: Floats, index: int, is_used: Mask, value: Lanes) -> None:
    store(sums, index, load(sums, index) + where(is_used, value, 0.0))


@inlined
def softmax(policy: Model, output: int, flag: int, options: int, vector: int) -> None:
    """Compute the softmax of one choice, whose outputs begin at row `output`, and whose flags begin at row `flag`.

    Each option's chance goes where its gradient will be. Its output is replaced by the logarithm of that chance, or by
    0 if the option is not allowed.
    """
    values, chances = policy.tape.values, policy.tape.gradients
    first = output * VECTORS + vector
    highest = spread(-np.inf)
    total = spread(0.0)
    for option in range(options):
        is_allowed = note(policy, flag + option, vector) > 0.0
        highest = where(is_allowed, maximum(load(values, first + option * VECTORS), highest), highest)
    for option in range(options):
        is_allowed = note(policy, flag + option, vector) > 0.0
        weight = where(is_allowed, decay(maximum(highest - load(values, first + option * VECTORS), 0.0)), 0.0)
        store(chances, first + option * VECTORS, weight)
        total += weight
    factor, log_total = 1.0 / maximum(total, 1.0), highest + log(maximum(total, 1.0))
    for option in range(options):
        at = first + option * VECTORS
        store(chances, at, load(chances, at) * factor)
        store(values, at, where(note(policy, flag + option, vector) > 0.0, load(values, at) - log_total, 0.0))


@inlined
def _log_chance(policy: Model, vector: int) -> Lanes:
    """Give the log-probability of the drawn actions, up to a constant. This applies `softmax` to each choice."""
    total = spread(0.0)
    output, flag = policy.tape.output, first_flag(policy)
    for action in range(len(policy.controls)):
        drawn = note(policy, first_drawn(policy) + action, vector)
        options = policy.controls[action].options
        if options:
            softmax(policy, output, flag, options, vector)
            for option in range(options):
                total += where(drawn == option, load(policy.tape.values, (output + option) * VECTORS + vector), 0.0)
        else:
            log_deviation = log_deviation_of(policy, action)
            distance = (drawn - load(policy.tape.values, output * VECTORS + vector)) * np.exp(-log_deviation)
            total -= 0.5 * distance * distance + log_deviation
        output += max(options, 1)
        flag += options
    return total


@inlined
def _choice_gradients(
    policy: Model, terms: Terms, output: int, flag: int, options: int, vector: int, drawn: Lanes, pull: Lanes
) -> tuple[Lanes, Lanes]:
    """Turn a choice's chances into the gradients of its outputs.

    Gives the entropy H, and the choice's part of the loss. That part leaves out a term of K that does not depend on the
    weights.
    """
    logs, chances = policy.tape.values, policy.tape.gradients
    first = output * VECTORS + vector
    entropy = mean_flag = spread(0.0)
    for option in range(options):
        chance = load(chances, first + option * VECTORS)
        entropy -= chance * load(logs, first + option * VECTORS)
        mean_flag += chance * note(policy, flag + option, vector)
    bonus = terms.entropy + terms.magnet
    for option in range(options):
        at = first + option * VECTORS
        cost = bonus * (load(logs, at) + entropy) + terms.magnet * (note(policy, flag + option, vector) - mean_flag)
        store(chances, at, pull * (one_if(drawn == option) - load(chances, at)) + load(chances, at) * cost)
    return entropy, terms.magnet * mean_flag - bonus * entropy


@inlined
def _output_gradients(policy: Model, terms: Terms, vector: int, is_used: Mask, sums: Floats) -> None:
    """Write the gradients of eight samples' outputs, and add those of the deviations and the tallies to `sums`."""
    tallies = len(policy.weights)
    gradients = policy.tape.gradients
    log_ratio = minimum(_log_chance(policy, vector) - note(policy, LOG_CHANCE, vector), 20.0)
    log_ratio = spread(0.0) if terms.imitates else log_ratio
    ratio = where(log_ratio < 0.0, decay(abs(log_ratio)), 1.0 / decay(abs(log_ratio)))
    advantage = (note(policy, ADVANTAGE, vector) - terms.advantage_centre) * (1 / terms.advantage_spread)
    gain, clipped_gain = ratio * advantage, clip(ratio, 1 - terms.clip, 1 + terms.clip) * advantage
    pull = where(gain <= clipped_gain, -gain, 0.0)  # the loss's gradient with respect to the log chance
    loss = -minimum(gain, clipped_gain)
    output, flag = policy.tape.output, first_flag(policy)
    for action in range(len(policy.controls)):
        control = policy.controls[action]
        drawn = note(policy, first_drawn(policy) + action, vector)
        if control.options:
            entropy, cost = _choice_gradients(policy, terms, output, flag, control.options, vector, drawn, pull)
            _add(sums, tallies + ENTROPY, is_used, entropy)
        else:
            mean = load(policy.tape.values, output * VECTORS + vector)
            log_deviation = log_deviation_of(policy, action)
            precision = np.exp(-log_deviation)
            distance = (drawn - mean) * precision
            excess = (mean - clip(mean, -_SATURATED, _SATURATED)) * (1.0 * math.isfinite(control.high - control.low))
            store(gradients, output * VECTORS + vector, pull * distance * precision + 2 * _SATURATION_COST * excess)
            deviation = tallies - len(policy.controls) + action
            _add(sums, deviation, is_used, pull * (distance * distance - 1.0) - terms.deviation_bonus)
            cost = _SATURATION_COST * excess * excess - terms.deviation_bonus * log_deviation
        loss += cost
        output += max(control.options, 1)
        flag += control.options
    for row in range(policy.tape.output, output):
        store(gradients, row * VECTORS + vector, where(is_used, load(gradients, row * VECTORS + vector), 0.0))
    _add(sums, tallies + LOSS, is_used, loss)
    _add(sums, tallies + DIVERGENCE, is_used, ratio - 1.0 - log_ratio)


@inlined
def _value_gradients(critic: Model, terms: Terms, vector: int, is_used: Mask, sums: Floats) -> None:
    at = critic.tape.output * VECTORS + vector
    target = (note(critic, TARGET, vector) - terms.value_centre) * (1 / terms.value_spread)
    error = where(is_used, load(critic.tape.values, at) - target, 0.0)
    store(critic.tape.gradients, at, error)
    _add(sums, len(critic.weights) + VALUE_LOSS, is_used, 0.5 * error * error)


@entry_point
def loss_gradient(model: Model, terms: Terms, samples: Floats, chosen: Indices, sums: Floats, totals: Floats) -> None:
    """Fill `totals` with the gradient of the chosen samples' summed loss, followed by the tallies.

    A model without controls is a critic. `sums` is scratch space, with a vector for each of the totals. It must be all
    0, and is all 0 again afterwards.
    """
    is_policy = len(model.controls) > 0
    for first in range(0, len(chosen), TILE):
        tile = chosen[first : first + TILE]
        load_senses(model, samples, tile)
        load_notes(model, samples, tile, LOG_CHANCE, TARGET + 1)
        if is_policy:
            load_notes(model, samples, tile, first_drawn(model), samples.shape[1])
        forward_tile(model.tape, model.weights, vectors_for(len(tile)))
        clear_gradients(model.tape, len(model.centres))
        for vector in range(-(-len(tile) // WIDTH)):
            if is_policy:
                _output_gradients(model, terms, vector, holds_sample(vector, len(tile)), sums)
            else:
                _value_gradients(model, terms, vector, holds_sample(vector, len(tile)), sums)
        backward_tile(model.tape, model.weights, sums, vectors_for(len(tile)))
    for index in range(len(totals)):
        lanes = load(sums, index)
        totals[index] = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + (
            (lanes[4] + lanes[5]) + (lanes[6] + lanes[7])
        )
        store(sums, index, 0.0)


@entry_point
def adam_step(
    weights: Floats, gains: Floats, first: Floats, second: Floats, shares: Floats, count: int, rate: float, step: int
) -> None:
    """Take one step of Adam on the mean gradient of `count` samples.

    The rows of `shares` add up to the samples' summed gradient. A weight's learning rate is `rate` times its gain.
    `first` and `second` are Adam's moments. The mean gradient is clipped to a length of 1. The sum of the rows is left
    in shares[0].
    """
    gradient = shares[0]
    for share in range(1, len(shares)):
        for index in range(len(gradient)):
            gradient[index] += shares[share, index]
    size = np.float32(rate * math.sqrt(1 - _BETA_2**step) / (1 - _BETA_1**step))
    squares = np.float32(0)
    for index in range(len(weights)):
        squares += gradient[index] * gradient[index]
    factor = np.float32(1 / max(count, math.sqrt(squares)))
    for index in range(len(weights)):
        value = gradient[index] * factor
        first[index] += np.float32(1 - _BETA_1) * (value - first[index]) + _TINY
        second[index] += np.float32(1 - _BETA_2) * (value * value - second[index]) + _TINY
        weights[index] -= size * gains[index] * first[index] / (np.sqrt(second[index]) + np.float32(_EPSILON))
