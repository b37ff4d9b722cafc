"""What every optimizer promises."""

import functools
import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.settings import Settings

Start = Callable[[np.random.Generator], ArrayLike]
"""Draws a first genome."""

MAX_SIGMA = 1e12
"""Where a fitness has no top, an adapting σ grows without end. This keeps genes and their squares within float32."""


class Optimizer(ABC):
    """`ask` for a population, score it, `tell` the scores, and repeat.

    Randomness derives from the seed and the epoch, so `ask` gives the same population until `tell` is called, and an
    optimizer restored from `state` goes on exactly as the original would.

    `sigma` is the size of a gene's variation, and `scale` multiplies it for each gene: larger for a weight on a faint
    input, 0 for one that is to stay as it starts.
    """

    _STATE: tuple[str, ...]  # the array attributes that change
    _NEVER_NEGATIVE: tuple[str, ...] = ()  # of those
    _SETTINGS: ClassVar[type[Settings]] = Settings  # its further arguments, which runs take as settings
    _TAKES_CREDIT: ClassVar[bool] = False

    def __init__(self, *, seed: int, population_size: int, sigma: float, scale: ArrayLike) -> None:
        if population_size < 2:
            raise InputError(f"population_size must be at least 2, not {population_size}")
        if not sigma > 0:
            raise InputError(f"sigma must be above 0, not {sigma}")
        self._scale = np.array(scale, np.float32)
        self.seed = seed
        self.population_size = population_size
        self.epoch = 0

    @abstractmethod
    def ask(self) -> Floats:
        """This epoch's genomes, one a row."""

    def tell(self, fitness: ArrayLike) -> None:
        """Learn from a fitness for each genome that `ask` gave. Higher is better; a non-finite one ranks last.

        Fitness may come in parts, one a row, which add up to the whole.
        """
        parts = np.atleast_2d(np.asarray(fitness, float))
        if parts.shape[1:] != (self.population_size,):
            raise InputError(f"expected {self.population_size} fitnesses, and got an array of shape {parts.shape}")
        self._update(np.where(np.isfinite(parts).all(axis=0), parts, -np.inf))
        self.epoch += 1

    @property
    @abstractmethod
    def best(self) -> Floats:
        """The genome that the optimizer would bet on now."""

    @property
    @abstractmethod
    def sigma(self) -> float:
        """The mean size of a gene's variation."""

    @property
    def diversity(self) -> float:
        """The mean variance of a gene across the population."""
        return self.sigma**2 * float((self._scale**2).mean())

    def state(self) -> dict[str, NDArray[Any]]:
        """A copy of all that has been learned."""
        return {"epoch": np.array(self.epoch, np.int64)} | {n: np.array(getattr(self, f"_{n}")) for n in self._STATE}

    def restore(self, state: Mapping[str, NDArray[Any]]) -> None:
        """Go on from a `state` of an optimizer with the same settings. Raises InputError if it does not fit."""
        shapes = {name: array.shape for name, array in self.state().items()}
        given = {name: getattr(array, "shape", None) for name, array in state.items()}
        if shapes != given:
            raise InputError(f"expected an optimizer state of {shapes}, and got {given}")
        if negative := [name for name in ("epoch", *self._NEVER_NEGATIVE) if (state[name] < 0).any()]:
            raise InputError(f"the optimizer's {negative[0]} cannot be negative")
        self.epoch = int(state["epoch"])
        for name in self._STATE:
            setattr(self, f"_{name}", np.array(state[name]))

    def digest(self) -> str:
        """A hash of the whole state."""
        digest = hashlib.sha256()
        for name, array in sorted(self.state().items()):
            digest.update(name.encode() + array.tobytes())
        return digest.hexdigest()

    @classmethod  # noqa: B027
    def _check_settings(cls, settings: Any) -> None:
        """Raises ValueError if a run's settings do not suit it, before anything is made."""

    def _batches(self, shares: Sequence[slice]) -> list[Callable[[], Floats]]:
        """For each share of `ask`, something to send to a worker that gives those genomes."""
        population = self.ask()
        return [functools.partial(np.asarray, population[share]) for share in shares]

    @abstractmethod
    def _update(self, parts: NDArray[np.float64]) -> None: ...

    def _rng(self, purpose: str) -> np.random.Generator:
        return seeds.stream(self.seed, purpose, self.epoch)
