"""Evolution strategy with mirrored samples and Adam.

Salimans et al. 2017, "Evolution Strategies as a Scalable Alternative to Reinforcement Learning".
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.optimizers.noise import NoiseTable, perturbed, weighted_sum
from evoarena.optimizers.optimizer import Optimizer, Start
from evoarena.optimizers.ranking import centred_ranks
from evoarena.settings import Settings

_MOMENTUM, _SMOOTHING = 0.9, 0.999


class ESSettings(Settings):
    learning_rate: float = Field(default=0.02, gt=0, le=100)
    half_life: int = Field(default=0, ge=0)
    weight_decay: float = Field(default=0.0, ge=0, le=1)
    sigma_decay: float = Field(default=0.0, ge=0, le=1)
    averaging: int = Field(default=0, ge=0)


class MirroredES(Optimizer):
    """Moves one centre along the gradient that pairs of opposite perturbations reveal.

    The learning rate halves in the first `half_life` epochs and goes on falling as 1/epoch; 0 keeps it constant.
    Sigma falls as the learning rate to the power `sigma_decay`, to search widely at first and finely later.
    With `averaging`, `best` is a moving average of the centre over about that many epochs, or a tenth of all if that is
    less, which evens out the noise of the last steps.
    With `credit` (parts, genes), each part of the fitness is ranked by itself and moves each gene by that much, which
    keeps the luck of one skill out of the genes of another.
    """

    _STATE: tuple[str, ...] = ("centre", "mean_gradient", "mean_square")
    _NEVER_NEGATIVE = ("mean_square",)
    _SETTINGS = ESSettings
    _TAKES_CREDIT = True

    def __init__(
        self,
        start: Start,
        *,
        seed: int = 0,
        population_size: int = 128,
        sigma: float = 0.05,
        scale: ArrayLike = 1.0,
        credit: ArrayLike | None = None,
        learning_rate: float = 0.02,
        half_life: int = 0,
        weight_decay: float = 0.0,
        sigma_decay: float = 0.0,
        averaging: int = 0,
    ) -> None:
        super().__init__(seed=seed, population_size=population_size, sigma=sigma, scale=scale)
        if population_size % 2:
            raise InputError(f"population_size must be even for mirrored pairs, not {population_size}")
        self._sigma, self._learning_rate = sigma, learning_rate
        self._half_life, self._weight_decay, self._sigma_decay = half_life, weight_decay, sigma_decay
        self._credit = None if credit is None else np.array(credit, np.float32)
        self._centre = np.array(start(self._rng("start")), np.float32)
        self._mean_gradient, self._mean_square = np.zeros_like(self._centre), np.zeros_like(self._centre)
        self._averaging, self._average = averaging, self._centre.copy()
        if averaging:
            self._STATE = (*self._STATE, "average")
        self._noise = NoiseTable(seed, len(self._centre))

    @classmethod
    def _check_settings(cls, settings: Any) -> None:
        if settings.population_size % 2:
            raise ValueError(
                f"population_size must be even for the ES's mirrored pairs, not {settings.population_size}"
            )

    def ask(self) -> Floats:
        return self._batches([slice(None)])[0]()

    def _batches(self, shares: Sequence[slice]) -> list[Callable[[], Floats]]:
        pairs, spread = self.population_size // 2, np.asarray(self.sigma * self._scale, np.float32)
        starts, signs = (
            np.tile(self._noise.starts(self.epoch, pairs), 2),
            np.repeat(np.array([1, -1], np.float32), pairs),
        )
        centre = self._centre.copy()
        return [functools.partial(perturbed, self.seed, centre, spread, starts[s], signs[s]) for s in shares]

    @property
    def best(self) -> Floats:
        return (self._average if self._averaging else self._centre).copy()

    @property
    def sigma(self) -> float:
        return float(self._sigma / self._slowing**self._sigma_decay)

    @property
    def _slowing(self) -> float:
        return 1 + self.epoch / self._half_life if self._half_life else 1

    def _update(self, parts: NDArray[np.float64]) -> None:
        noise = self._noise.draw(self.epoch, self.population_size // 2)
        if self._credit is None:
            gradient = _gradient(parts.sum(axis=0), noise)
        elif len(parts) == len(self._credit):
            gradient = (self._credit * [_gradient(part, noise) for part in parts]).sum(axis=0)
        else:
            raise InputError(f"expected the fitness in {len(self._credit)} parts, as the credit is; got {len(parts)}")
        self._mean_gradient += (1 - _MOMENTUM) * (gradient - self._mean_gradient)
        self._mean_square += (1 - _SMOOTHING) * (gradient**2 - self._mean_square)
        steps = self.epoch + 1
        direction = self._mean_gradient / (1 - _MOMENTUM**steps)
        direction /= np.sqrt(self._mean_square / (1 - _SMOOTHING**steps)) + 1e-8
        rate = self._learning_rate / self._slowing
        self._centre += rate * (self._scale * direction - self._weight_decay * self._centre * (self._scale > 0))
        if self._averaging:
            self._average += (self._centre - self._average) / min(self._averaging, 1 + self.epoch / 10)


def _gradient(fitness: NDArray[np.float64], noise: Floats) -> Floats:
    plus, minus = centred_ranks(fitness).reshape(2, -1)
    return weighted_sum((plus - minus) / len(plus), noise)
