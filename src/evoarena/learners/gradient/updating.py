"""PPO's update: a few passes over a rollout's samples, in shuffled minibatches that threads share."""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Scaling
from evoarena.brains.network import Network
from evoarena.evaluators.threads import Threads
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.gradient.networks import Weights, new_model, with_weights
from evoarena.learners.gradient.objective import TALLIES, Terms, adam_step, loss_gradient
from evoarena.learners.gradient.samples import ADVANTAGE, TARGET, Model
from evoarena.learners.gradient.tiles import TILE

MOST_SHARES = 4
_LEAST_SHARE = 20_000_000  # multiplications of a forward pass, below which a share is not worth a thread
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


class Updater:
    """A minibatch is split into shares by its size alone, so that any number of threads gives the same gradient."""

    def __init__(self, spec: Spec, policy: Network, threads: Threads) -> None:
        self._spec = spec
        self._policy = policy
        self._threads = threads
        self._products = 2 * sum(one.genes * one.target.size // one.units for one in policy.program.weighted)
        self._models: list[Model] = []
        self._sums: list[Floats] = []

    def update(
        self, weights: Weights, samples: Floats, inputs: Scaling | None, schedule: Schedule, rng: np.random.Generator
    ) -> NDArray[np.float64]:
        """Change the weights in place. Gives the mean of each tally over the last pass."""
        weights.rescale_critic(self._policy, np.ascontiguousarray(samples[:, TARGET]))
        advantages = np.ascontiguousarray(samples[:, ADVANTAGE])
        spread = max(float(advantages.std(dtype=float)), 1e-6 * weights.value_scale[1])
        terms = Terms(
            schedule.clip,
            schedule.entropy,
            schedule.magnet,
            schedule.deviation_bonus,
            float(advantages.mean(dtype=float)),
            spread,
        )
        minibatches = max(round(len(samples) / schedule.minibatch), 1)
        worth = min(self._products * len(samples) // minibatches // _LEAST_SHARE, MOST_SHARES)
        models = self._ready(1 << max(worth.bit_length() - 1, 0), weights, inputs)
        shares = aligned_zeros((len(models), len(weights.values) + TALLIES))
        split = models[0].first_of_critic

        def work(chosen: NDArray[np.int64], share: int) -> None:
            size = -(-len(chosen) // (len(models) * TILE)) * TILE
            own = chosen[share * size : (share + 1) * size]
            loss_gradient(models[share], terms, samples, own, self._sums[share], shares[share])

        for _ in range(schedule.passes):
            tallies = np.zeros(TALLIES)
            for chosen in np.array_split(rng.permutation(len(samples)), minibatches):
                self._threads.map(functools.partial(work, chosen), range(len(models)))
                weights.steps += 1
                rate = schedule.learning_rate
                adam_step(weights.values, weights.moments, shares, split, len(chosen), rate, weights.steps)
                tallies += shares[0, -TALLIES:]
        deviations = weights.values[self._policy.genes : split]
        deviations.clip(_LEAST_LOG_DEVIATION, _MOST_LOG_DEVIATION, out=deviations)
        return tallies / len(samples)

    def _ready(self, count: int, weights: Weights, inputs: Scaling | None) -> list[Model]:
        while len(self._models) < count:
            self._models.append(new_model(self._spec, self._policy))
            self._sums.append(aligned_zeros((len(weights.values), WIDTH)))
        return [
            with_weights(model, weights.values, weights.magnet, weights.value_scale, inputs)
            for model in self._models[:count]
        ]
