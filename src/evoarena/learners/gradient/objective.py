"""PPO's loss and its gradient, and Adam's step.

A choice is drawn from the softmax of its allowed options. A value is drawn from a normal distribution of deviation σ
around the
network's output, before the tanh that bounds it. With r the ratio of a sample's chance now to its chance when it was
drawn, A its advantage, H the entropy of its choices and K their divergence from the magnet's, the loss of a sample is

    −min(r A, clip(r, 1 − ε, 1 + ε) A) − α H + β K − δ Σ log σ
    + 0.01 Σ max(|output of a bounded value| − 2, 0)² + ½ (V − target)²
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import WIDTH, Floats, load, store
from evoarena.learners.gradient.backprop import backward_tile, clear_gradients, forward_tile
from evoarena.learners.gradient.samples import ADVANTAGE, LOG_CHANCE, TARGET, Model, first_drawn, first_flag, load_tile
from evoarena.learners.gradient.tiles import TILE, vectors_for

LOSS, ENTROPY, DIVERGENCE, VALUE_LOSS, TALLIES = range(5)
"""Sums over samples, which follow the gradient in its array."""

_SATURATED, _SATURATION_COST = 2.0, 0.01
_MOMENTUM, _MEMORY, _LEAST_ROOT = 0.9, 0.999, 1e-8  # Adam's β1, β2 and ε
_TINY = np.float32(1e-30)  # keeps an idle weight's moments from subnormal numbers, which are very slow


class Terms(NamedTuple):
    """ε, α, β and δ, and the mean and standard deviation by which advantages are normalised."""

    clip: float
    entropy: float
    magnet: float
    deviation_bonus: float
    advantage_centre: float
    advantage_spread: float


@inlined
def softmax(scores: Floats, allowed: Floats, chances: Floats) -> float:
    """Fill the chance of each option, and give the logarithm of the sum of the exponentials."""
    highest = np.float32(-np.inf)
    for option in range(len(allowed)):
        highest = max(highest, scores[option]) if allowed[option] else highest
    total = np.float32(0)
    for option in range(len(allowed)):
        chances[option] = np.exp(scores[option] - highest) if allowed[option] else np.float32(0)
        total += chances[option]
    for option in range(len(allowed)):
        chances[option] /= total
    return float(highest + np.log(total))


@inlined
def _log_chance(model: Model, sample: Floats, outputs: Floats, gradients: Floats) -> float:
    """The logarithm of the sample's chance, but for a constant. `gradients` gets the chance of each option."""
    total = 0.0
    output, flag = 0, first_flag(model)
    for action in range(len(model.controls)):
        drawn = sample[first_drawn(model) + action]
        options = model.controls[action].options
        if options:
            total += outputs[output + int(drawn)]
            total -= softmax(outputs[output:], sample[flag : flag + options], gradients[output:])
        else:
            log_deviation = model.weights[model.first_deviation + action]
            total -= 0.5 * ((drawn - outputs[output]) * np.exp(-log_deviation)) ** 2 + log_deviation
        output += max(options, 1)
        flag += options
    return total


@inlined
def _choice_gradients(
    drawn: int, pull: float, terms: Terms, outputs: Floats, flags: Floats, chances: Floats, tallies: Floats
) -> None:
    """Turn a choice's chances into the gradients of its outputs. K is left without a term that no weight changes."""
    likeliest, mean_output, mean_flag = 0, 0.0, 0.0
    for option in range(len(chances)):
        mean_output += chances[option] * outputs[option]
        mean_flag += chances[option] * flags[option]
        likeliest = option if chances[option] > chances[likeliest] else likeliest
    entropy = outputs[likeliest] - np.log(chances[likeliest]) - mean_output
    bonus = terms.entropy + terms.magnet
    tallies[ENTROPY] += entropy
    tallies[LOSS] += terms.magnet * mean_flag - bonus * entropy
    for option in range(len(chances)):
        cost = bonus * (outputs[option] - mean_output) + terms.magnet * (flags[option] - mean_flag)
        chances[option] = pull * ((option == drawn) - chances[option]) + chances[option] * cost


@inlined
def _policy_gradients(model: Model, terms: Terms, sample: Floats, column: int, totals: Floats) -> None:
    """Write the gradients of one sample's outputs, and add those of the deviations and the tallies to `totals`."""
    outputs = model.policy.table[model.policy.output :, column]
    gradients = model.policy.gradient_table[model.policy.output :, column]
    tallies = totals[len(model.weights) :]
    log_ratio = min(_log_chance(model, sample, outputs, gradients) - sample[LOG_CHANCE], 20.0)
    ratio = np.exp(np.float32(log_ratio))
    advantage = (sample[ADVANTAGE] - terms.advantage_centre) / terms.advantage_spread
    clipped = min(max(ratio, 1 - terms.clip), 1 + terms.clip)
    pull = -ratio * advantage if ratio * advantage <= clipped * advantage else 0.0  # the gradient of the log chance
    loss = -min(ratio * advantage, clipped * advantage)
    output, flag = 0, first_flag(model)
    for action in range(len(model.controls)):
        drawn = sample[first_drawn(model) + action]
        options = model.controls[action].options
        if options:
            chances = gradients[output : output + options]
            _choice_gradients(int(drawn), pull, terms, outputs[output:], sample[flag:], chances, tallies)
        else:
            precision = np.exp(-model.weights[model.first_deviation + action])
            distance = (drawn - outputs[output]) * precision
            is_bounded = math.isfinite(model.controls[action].high - model.controls[action].low)
            excess = math.copysign(max(abs(outputs[output]) - _SATURATED, 0.0), outputs[output]) * is_bounded
            gradients[output] = pull * distance * precision + 2 * _SATURATION_COST * excess
            totals[model.first_deviation + action] += pull * (distance * distance - 1) - terms.deviation_bonus
            loss += _SATURATION_COST * excess * excess + terms.deviation_bonus * np.log(precision)
        output += max(options, 1)
        flag += options
    tallies[LOSS] += loss
    tallies[DIVERGENCE] += ratio - 1 - log_ratio


@entry_point
def loss_gradient(
    model: Model, terms: Terms, samples: Floats, chosen: NDArray[np.int64], sums: Floats, totals: Floats
) -> None:
    """Fill `totals` with the gradient of the chosen samples' summed loss, and then the tallies.

    `sums` has a vector of zeros for each weight, and is left so.
    """
    policy, critic, senses = model.policy, model.critic, len(model.centres) - 1
    for index in range(len(totals)):
        totals[index] = 0
    for first in range(0, len(chosen), TILE):
        tile = chosen[first : first + TILE]
        vectors = vectors_for(len(tile))
        load_tile(model, critic, senses + 1, samples, tile)
        for vector in range(senses * TILE // WIDTH):
            store(policy.values, vector, load(critic.values, vector))

        forward_tile(policy, model.weights, vectors)
        clear_gradients(policy, senses)
        for column in range(len(tile)):
            _policy_gradients(model, terms, samples[tile[column]], column, totals)
        backward_tile(policy, model.weights, sums, vectors)

        forward_tile(critic, model.weights[model.first_of_critic :], vectors)
        clear_gradients(critic, senses)
        for column in range(len(tile)):
            target = (samples[tile[column], TARGET] - model.value_centre) / model.value_spread
            error = critic.gradient_table[critic.output, column] = critic.table[critic.output, column] - target
            totals[len(model.weights) + VALUE_LOSS] += 0.5 * error * error
        backward_tile(critic, model.weights[model.first_of_critic :], sums[model.first_of_critic :], vectors)
    for weight in range(len(model.weights)):
        lanes = load(sums, weight)
        totals[weight] += ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) + (
            (lanes[4] + lanes[5]) + (lanes[6] + lanes[7])
        )
        store(sums, weight, 0.0)


@entry_point
def adam_step(weights: Floats, moments: Floats, shares: Floats, split: int, count: int, rate: float, step: int) -> None:
    """Move the weights against the mean gradient of `count` samples, which is the sum of the rows of `shares`.

    The gradients before `split` and those after it are each cut to a length of at most 1. The sum is left in shares[0].
    """
    gradient = shares[0]
    for share in range(1, len(shares)):
        for index in range(len(gradient)):
            gradient[index] += shares[share, index]
    size = np.float32(rate * math.sqrt(1 - _MEMORY**step) / (1 - _MOMENTUM**step))
    for start, stop in ((0, split), (split, len(weights))):
        own, moved = gradient[start:stop], weights[start:stop]
        first, second = moments[0, start:stop], moments[1, start:stop]
        squares = np.float32(0)
        for index in range(len(own)):
            squares += own[index] * own[index]
        factor = np.float32(1 / max(count, math.sqrt(squares)))
        for index in range(len(own)):
            value = own[index] * factor
            first[index] += np.float32(1 - _MOMENTUM) * (value - first[index]) + _TINY
            second[index] += np.float32(1 - _MEMORY) * (value * value - second[index]) + _TINY
            moved[index] -= size * first[index] / (np.sqrt(second[index]) + np.float32(_LEAST_ROOT))
