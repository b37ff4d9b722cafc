"""PPO's update: a few passes over a rollout's samples, in shuffled minibatches that threads share."""

import functools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Scaling
from evoarena.brains.network import Network
from evoarena.evaluators.threads import Threads
from evoarena.games.batch import Indices
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.gradient.networks import Weights, new_model, parts_of, plane_gains, with_weights
from evoarena.learners.gradient.objective import TALLIES, Terms, adam_step, loss_gradient
from evoarena.learners.gradient.samples import ADVANTAGE, SENSES, TARGET, Model
from evoarena.learners.gradient.tiles import TILE

_MOST_SHARES = 4
_LEAST_SHARE = 10_000_000  # a share of a minibatch needs this many forward multiplications to be worth a thread
_SURVEYED = 256  # the samples from which the planes' gains are measured
_LEAST_LOG_DEVIATION, _MOST_LOG_DEVIATION = -3.5, 0.5


class Schedule(NamedTuple):
    """The settings of one update."""

    passes: int
    minibatch: int
    learning_rate: float
    clip: float
    entropy: float
    magnet: float
    deviation_bonus: float
    keeps_policy: bool = False  # so that only the critic learns


class _Task(NamedTuple):
    samples: Floats
    minibatches: list[Indices]
    terms: Terms
    learning_rate: float
    gains: Floats


class _Descent:
    """Takes the gradient steps of one network.

    How a minibatch is split depends only on its size, so any number of threads gives the same gradient.
    """

    def __init__(self, new_model: Callable[[], Model], part: slice, products: int, workers: int) -> None:
        self._new_model = new_model
        self._part = part
        self._products = products
        self._threads = Threads(workers)
        self._tables: list[tuple[Model, Floats]] = []

    def descend(self, weights: Weights, inputs: Scaling | None, task: _Task) -> Floats:
        """Take a step for each minibatch, and give the tallies of each."""
        values = weights.values[self._part]
        first, second = weights.moments[:, self._part]
        worth = min(self._products * len(task.minibatches[0]) // _LEAST_SHARE, _MOST_SHARES)
        count = 1 << max(worth.bit_length() - 1, 0)
        while len(self._tables) < count:
            self._tables.append((self._new_model(), aligned_zeros((len(values) + TALLIES, WIDTH))))
        models = [with_weights(model, values, inputs) for model, _ in self._tables[:count]]
        shares = aligned_zeros((count, len(values) + TALLIES))

        def work(chosen: Indices, share: int) -> None:
            size = -(-len(chosen) // (count * TILE)) * TILE
            own = chosen[share * size : (share + 1) * size]
            loss_gradient(models[share], task.terms, task.samples, own, self._tables[share][1], shares[share])

        tallies = np.zeros((len(task.minibatches), TALLIES), np.float32)
        for number, chosen in enumerate(task.minibatches):
            self._threads.map(functools.partial(work, chosen), range(count))
            step = weights.steps + number + 1
            adam_step(values, task.gains[self._part], first, second, shares, len(chosen), task.learning_rate, step)
            tallies[number] = shares[0, -TALLIES:]
        return tallies


class Updater:
    """Updates a policy and its critic side by side, each on half of the workers."""

    def __init__(self, spec: Spec, policy: Network, workers: int) -> None:
        self._spec = spec
        self._policy = policy
        self._deviations = slice(policy.genes, policy.genes + len(spec.actions))
        self._threads = Threads(min(workers, 2))
        self._descents = [
            _Descent(
                functools.partial(new_model, spec, policy, which),
                part,
                policy.program.multiplications,
                min(max(workers // 2, 1), _MOST_SHARES),
            )
            for which, part in enumerate(parts_of(spec, policy))
        ]

    def update(
        self, weights: Weights, samples: Floats, inputs: Scaling | None, schedule: Schedule, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Change the weights in place. Gives the mean of each tally over the last pass."""
        weights.rescale_critic(self._policy, np.ascontiguousarray(samples[:, TARGET]))
        advantages = np.ascontiguousarray(samples[:, ADVANTAGE])
        spread = max(float(advantages.std(dtype=float)), 1e-6 * weights.value_scale[1])
        centre = float(advantages.mean(dtype=float))
        value_centre, value_spread = map(float, weights.value_scale)
        bonuses = schedule.entropy, schedule.magnet, schedule.deviation_bonus
        terms = Terms(schedule.clip, *bonuses, centre, spread, value_centre, value_spread)
        count = max(round(len(samples) / schedule.minibatch), 1)
        orders = [rng.permutation(len(samples)) for _ in range(schedule.passes)]
        minibatches = [chosen for order in orders for chosen in np.array_split(order, count)]
        gains = plane_gains(self._spec, self._policy, samples[orders[0][:_SURVEYED], SENSES:], inputs)
        if not (weights.steps or schedule.keeps_policy):
            weights.values *= gains
            weights.average[:] = weights.magnet[:] = weights.values[: self._policy.genes]
        task = _Task(samples, minibatches, terms, schedule.learning_rate, gains)
        tasks = task._replace(learning_rate=0.0) if schedule.keeps_policy else task, task
        tallies = self._threads.map(lambda n: self._descents[n].descend(weights, inputs, tasks[n]), range(len(tasks)))
        weights.steps += len(minibatches)
        deviations = weights.values[self._deviations]
        deviations.clip(_LEAST_LOG_DEVIATION, _MOST_LOG_DEVIATION, out=deviations)
        last_pass: NDArray[np.float64] = np.array(tallies, float)[:, -count:].sum(axis=(0, 1))
        return last_pass / len(samples)
