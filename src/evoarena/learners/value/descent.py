"""Stochastic gradient descent for an n-tuple network. It takes one position at a time, since each uses few rows."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.tuple_encoder import UNIT_STEP
from evoarena.games.batch import Indices
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import WIDTH, Floats, exact_dot, load, maximum, multiply_add, spread, store, where
from evoarena.learners.value.self_play import Samples
from evoarena.players.search.evaluating import SURE

_BLOCK = UNIT_STEP // WIDTH
_LEAK = 0.02  # the share of the gradient that passes a unit that is off, so that no unit stays off for ever
_MOST_ERROR = 3.0
_MOST_TARGET = 0.98


class Model(NamedTuple):
    """One network's weights, as vectors, and scratch space for one position."""

    table: Floats
    head: Floats
    biases: Floats
    members: NDArray[np.uint32]  # [tuple, k]: its kth sense. The last tuple is empty, and picks the row of biases
    strides: NDArray[np.uint32]  # [tuple, k], in vectors; 0 beyond a tuple's end
    first_vectors: NDArray[np.uint32]  # by tuple
    picked: NDArray[np.uint32]  # by tuple: the first vector of its row
    features: Floats
    gradients: Floats
    listed: NDArray[np.uint32]  # the outputs to compute
    outputs: Floats  # by place in `listed`: the output, which is later replaced by its error
    wanted: Floats  # by place in `listed`: the policy's target


class Rates(NamedTuple):
    table: np.float32  # for all of a position's rows together
    head: np.float32


@inlined
def _forward(model: Model, digits: NDArray[np.uint8], count: int) -> None:
    """Compute the first `count` outputs of `listed`."""
    for number in range(len(model.picked)):
        vector = model.first_vectors[number]
        for k in range(model.members.shape[1]):
            vector += digits[model.members[number, k]] * model.strides[number, k]
        model.picked[number] = vector
    vectors = len(model.features)
    for vector in range(0, vectors, _BLOCK):
        first = second = spread(0.0)
        for number in range(len(model.picked)):
            first += load(model.table, model.picked[number] + vector)
            second += load(model.table, model.picked[number] + vector + 1)
        store(model.features, vector, maximum(first, 0.0))
        store(model.features, vector + 1, maximum(second, 0.0))
    for place in range(count):
        output, total = model.listed[place], spread(0.0)
        for vector in range(vectors):
            total = multiply_add(load(model.features, vector), load(model.head, output * vectors + vector), total)
        model.outputs[place] = model.biases[output] + exact_dot(total, spread(1.0))


@inlined
def _backward(model: Model, count: int, rates: Rates) -> None:
    """Take a gradient step, from the errors that the caller has put into `outputs`."""
    vectors = len(model.features)
    for vector in range(vectors):
        store(model.gradients, vector, 0.0)
    for place in range(count):
        output = model.listed[place]
        error = model.outputs[place]
        model.biases[output] -= rates.head * error
        for vector in range(vectors):
            weights = load(model.head, output * vectors + vector)
            store(model.gradients, vector, multiply_add(weights, error, load(model.gradients, vector)))
            step = multiply_add(load(model.features, vector), -rates.head * error, weights)
            store(model.head, output * vectors + vector, step)
    rate = -float(rates.table) / len(model.picked)
    for vector in range(0, vectors, _BLOCK):
        first = load(model.gradients, vector) * where(load(model.features, vector) > 0.0, rate, _LEAK * rate)
        second = load(model.gradients, vector + 1) * where(load(model.features, vector + 1) > 0.0, rate, _LEAK * rate)
        for number in range(len(model.picked)):
            at = model.picked[number] + vector
            store(model.table, at, load(model.table, at) + first)
            store(model.table, at + 1, load(model.table, at + 1) + second)


@entry_point
def learn_values(
    model: Model, samples: Samples, order: Indices, rates: Rates, is_for_wins: bool, centre: float, scale: float
) -> float:
    """Take a step for each row in `order`, and give the sum of the squared errors.

    A value is `centre + scale × output`. If `is_for_wins`, the output is squashed to within ±SURE.
    """
    loss = 0.0
    for row in order:
        _forward(model, samples.digits[row], len(model.biases))
        for output in range(len(model.biases)):
            value, target = model.outputs[output], (samples.targets[row, output] - centre) / scale
            if is_for_wins:
                value = SURE * value / np.sqrt(1 + value * value)
                target = min(max(target, -_MOST_TARGET), _MOST_TARGET)
            model.outputs[output] = min(max(value - target, -_MOST_ERROR), _MOST_ERROR)
            loss += (value - target) ** 2
        _backward(model, len(model.biases), rates)
    return loss


@inlined
def _softmax(scores: Floats, count: int, sharpness: float) -> int:
    """Replace the first `count` scores by softmax(sharpness × scores), and give the index of the highest."""
    best = 0
    for place in range(count):
        best = place if scores[place] > scores[best] else best
    highest = scores[best]
    total = np.float32(0)
    for place in range(count):
        scores[place] = np.exp(np.float32(max((scores[place] - highest) * sharpness, -30)))
        total += scores[place]
    for place in range(count):
        scores[place] /= total
    return best


@entry_point
def learn_policy(model: Model, samples: Samples, order: Indices, rates: Rates, sharpness: float) -> float:
    """Fit the policy to softmax(sharpness × worths) by cross-entropy.

    Gives the number of rows in which the policy's best option was the search's.
    """
    agreed = 0.0
    for row in order:
        count = 0
        for option in range(samples.worths.shape[1]):
            model.listed[count] = option
            model.wanted[count] = samples.worths[row, option]
            count += samples.worths[row, option] > -np.inf
        if count > 1:
            _forward(model, samples.digits[row], count)
            agreed += _softmax(model.outputs, count, 1.0) == _softmax(model.wanted, count, sharpness)
            for place in range(count):
                model.outputs[place] -= model.wanted[place]
            _backward(model, count, rates)
        else:
            agreed += 1
    return agreed
