"""What tasks have in common whose fitness is the return of episodes: Gymnasium's, and users' compiled worlds."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
from evoarena.kernels.lanes import Floats
from evoarena.runs.settings import EvolutionSettings
from evoarena.runs.task import Measures, Scores, Search

_FAILED = -1e30  # the score of a validation that failed; JSON has no infinity


class PolicySettings(EvolutionSettings):
    """`preset` is the environment's or the world's name, so that each resumes its own newest run."""

    CHANGEABLE = EvolutionSettings.CHANGEABLE | {"episodes", "validation_episodes"}

    population_size: int = Field(default=32, ge=2, le=100_000)
    sigma: float = Field(default=0.2, gt=0, le=100)
    learning_rate: float = Field(default=0.08, gt=0, le=100)
    half_life: int = Field(default=200, ge=0)
    validate_every: int = Field(default=5, ge=1)

    episodes: int = Field(default=2, ge=1, le=10_000)
    validation_episodes: int = Field(default=24, ge=1, le=10_000)


class EpisodicTask(ABC):
    """Every member of an epoch plays the same episodes."""

    validation_parts = 4

    def __init__(self, settings: PolicySettings, network: Network) -> None:
        self.settings, self.network, self.search = settings, network, Search(network.random_genome)

    @abstractmethod
    def play(self, genomes: Floats, episode_seeds: NDArray[np.int64]) -> Measures:
        """Each member's mean return, NaN if an episode failed, and then its steps."""

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent: ...

    def groups(self, members: int) -> list[slice] | None:
        return None

    def measure(self, genomes: Floats, epoch: int) -> Measures:
        return self.play(genomes, episode_seeds(self.settings.seed, "episodes", self.settings.episodes, epoch))

    def score(self, measures: Measures, epoch: int) -> Scores:
        (returns, steps), notice = measures
        return Scores(returns[None], {"return": returns}, int(steps.sum()), {}, notice)

    def validate(self, genome: Floats, part: int) -> dict[str, float]:
        count = -(-self.settings.validation_episodes // self.validation_parts)
        mean = float(self.play(genome[None], episode_seeds(0, "validation", count, part)).values[0, 0])
        return {"score": mean if np.isfinite(mean) else _FAILED}


def episode_seeds(seed: int, purpose: str, count: int, *position: int) -> NDArray[np.int64]:
    return seeds.stream(seed, purpose, *position).integers(2**31, size=count)
