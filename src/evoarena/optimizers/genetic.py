"""A generational genetic algorithm whose mutation size is itself a gene (Schwefel's log-normal self-adaptation)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field

from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.optimizers.optimizer import MAX_SIGMA, Optimizer, Start
from evoarena.optimizers.ranking import best_first
from evoarena.settings import Settings


class GASettings(Settings):
    tournament_k: int = Field(default=3, ge=1, le=1000)
    elite_count: int = Field(default=2, ge=0)
    swap_chance: float = Field(default=0.5, ge=0, le=1)
    diversity_threshold: float = Field(default=1e-4, ge=0, le=1e6)
    immigrant_share: float = Field(default=0.25, ge=0, le=1)


class GeneticAlgorithm(Optimizer):
    """Tournament selection, elitism, uniform crossover and Gaussian mutation.

    When the genes' mean variance falls below `diversity_threshold`, random immigrants take `immigrant_share` of the
    next population's places.
    """

    _STATE = ("genomes", "sigmas", "fittest")
    _SETTINGS = GASettings

    def __init__(
        self,
        start: Start,
        *,
        seed: int = 0,
        population_size: int = 24,
        sigma: float = 0.05,
        scale: ArrayLike = 1.0,
        tournament_k: int = 3,
        elite_count: int = 2,
        swap_chance: float = 0.5,
        diversity_threshold: float = 1e-4,
        immigrant_share: float = 0.25,
    ) -> None:
        super().__init__(seed=seed, population_size=population_size, sigma=sigma, scale=scale)
        if not 0 <= elite_count < population_size:
            raise InputError(f"elite_count must be below population_size ({population_size}), not {elite_count}")
        self._start, self._first_sigma = start, sigma
        self._tournament_k, self._elite_count, self._swap_chance = tournament_k, elite_count, swap_chance
        self._diversity_threshold, self._immigrant_share = diversity_threshold, immigrant_share
        rng = self._rng("start")
        self._genomes = np.array([start(rng) for _ in range(population_size)], np.float32)
        self._sigmas = np.full(population_size, sigma)
        self._fittest: Floats = self._genomes[0].copy()

    @classmethod
    def _check_settings(cls, settings: Any) -> None:
        if settings.elite_count >= settings.population_size:
            raise ValueError(f"elite_count must be below population_size ({settings.population_size})")

    def ask(self) -> Floats:
        return self._genomes.copy()

    @property
    def best(self) -> Floats:
        return self._fittest.copy()

    @property
    def sigma(self) -> float:
        return float(self._sigmas.mean())

    @property
    def diversity(self) -> float:
        return float(self._genomes.var(axis=0).mean())

    def _update(self, parts: NDArray[np.float64]) -> None:
        rng, size = self._rng("breed"), self.population_size
        order = best_first(parts.sum(axis=0), size)
        room = size - self._elite_count
        immigrants = min(int(size * self._immigrant_share), room) if self.diversity < self._diversity_threshold else 0
        # The lowest place in the ranking among the entrants wins a tournament.
        mothers, fathers = order[rng.integers(size, size=(2, room - immigrants, self._tournament_k)).min(axis=-1)]
        children, sigmas = self._breed(mothers, fathers, rng)
        elite = order[: self._elite_count]
        self._fittest = self._genomes[order[0]].copy()
        newcomers = [self._start(rng) for _ in range(immigrants)]
        self._genomes = np.array([*self._genomes[elite], *children, *newcomers], np.float32)
        self._sigmas = np.concatenate([self._sigmas[elite], sigmas, np.full(immigrants, self._first_sigma)])

    def _breed(
        self, mothers: NDArray[np.intp], fathers: NDArray[np.intp], rng: np.random.Generator
    ) -> tuple[Floats, NDArray[np.float64]]:
        count, genes = len(mothers), self._genomes.shape[1]
        swap = rng.random((count, genes + 1), np.float32) < self._swap_chance
        sigmas = np.where(swap[:, -1], self._sigmas[fathers], self._sigmas[mothers])
        sigmas = np.minimum(sigmas * np.exp(rng.standard_normal(count) / np.sqrt(genes)), MAX_SIGMA)
        children = np.where(swap[:, :-1], self._genomes[fathers], self._genomes[mothers])
        children += sigmas[:, None] * self._scale * rng.standard_normal((count, genes), np.float32)
        return children, sigmas
