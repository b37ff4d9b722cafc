"""CMA-ES with a diagonal covariance.

Ros and Hansen 2008, "A Simple Modification in CMA-ES Achieving Linear Time and Space Complexity".
"""

import functools
import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.kernels.lanes import Floats
from evoarena.optimizers.noise import NoiseTable, perturbed, weighted_sum
from evoarena.optimizers.optimizer import MAX_SIGMA, Optimizer, Start
from evoarena.optimizers.ranking import best_first


class SeparableCMA(Optimizer):
    """Adapts one step size, and a variance for each gene, from the better half of each population."""

    _STATE = ("mean", "variance", "step", "step_path", "variance_path")
    _NEVER_NEGATIVE = ("variance", "step")

    def __init__(
        self, start: Start, *, seed: int = 0, population_size: int = 128, sigma: float = 0.05, scale: ArrayLike = 1.0
    ) -> None:
        super().__init__(seed=seed, population_size=population_size, sigma=sigma, scale=scale)
        self._mean = np.array(start(self._rng("start")), np.float64)
        n = len(self._mean)
        self._variance, self._step = np.ones(n), np.array(float(sigma))
        self._step_path, self._variance_path = np.zeros(n), np.zeros(n)
        self._noise = NoiseTable(seed, n)

        weights = math.log(population_size // 2 + 0.5) - np.log(np.arange(1, population_size // 2 + 1))
        self._weights = weights / weights.sum()
        self._mass = mass = float(1 / (self._weights**2).sum())  # the effective number of parents
        self._step_rate = (mass + 2) / (n + mass + 5)
        self._damping = 1 + 2 * max(0.0, math.sqrt((mass - 1) / (n + 1)) - 1) + self._step_rate
        self._path_rate = (4 + mass / n) / (n + 4 + 2 * mass / n)
        speed_up = (n + 2) / 3  # a diagonal has far fewer numbers to learn than a full matrix
        self._rank_one_rate = min(1.0, speed_up * 2 / ((n + 1.3) ** 2 + mass))
        self._rank_mu_rate = min(1 - self._rank_one_rate, speed_up * 2 * (mass - 2 + 1 / mass) / ((n + 2) ** 2 + mass))
        self._normal_length = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n * n))

    def ask(self) -> Floats:
        return self._batches([slice(None)])[0]()

    def _batches(self, shares: Sequence[slice]) -> list[Callable[[], Floats]]:
        spread = (self._step * self._scale * np.sqrt(self._variance)).astype(np.float32)
        starts, signs = self._noise.starts(self.epoch, self.population_size), np.ones(self.population_size, np.float32)
        return [functools.partial(perturbed, self.seed, self.best, spread, starts[s], signs[s]) for s in shares]

    @property
    def best(self) -> Floats:
        return self._mean.astype(np.float32)

    @property
    def sigma(self) -> float:
        return float(self._step * np.sqrt(self._variance.mean()))

    def _update(self, parts: NDArray[np.float64]) -> None:
        parents = self._noise.draw(self.epoch, self.population_size)[best_first(parts.sum(axis=0), len(self._weights))]
        noise = weighted_sum(self._weights, parents)
        shift = np.sqrt(self._variance) * noise
        self._mean += self._step * self._scale * shift

        self._step_path = self._extended(self._step_path, noise, self._step_rate)
        path_length = math.sqrt((self._step_path**2).sum()) / self._normal_length
        settled = math.sqrt(1 - (1 - self._step_rate) ** (2 * (self.epoch + 1)))
        is_steady = path_length / settled < 1.4 + 2 / (len(noise) + 1)
        self._variance_path = self._extended(self._variance_path, shift * is_steady, self._path_rate)

        kept = 1 - self._rank_one_rate - self._rank_mu_rate
        self._variance *= kept + self._rank_mu_rate * weighted_sum(self._weights, parents**2)
        self._variance += self._rank_one_rate * self._variance_path**2
        self._step *= math.exp(min(1.0, self._step_rate / self._damping * (path_length - 1)))
        self._variance = self._variance.clip(MAX_SIGMA**-4, MAX_SIGMA**4)
        self._step = np.array(min(float(self._step), MAX_SIGMA / math.sqrt(self._variance.max())))

    def _extended(self, path: NDArray[np.float64], step: NDArray[np.floating], rate: float) -> NDArray[np.float64]:
        return np.asarray((1 - rate) * path + math.sqrt(rate * (2 - rate) * self._mass) * step)
