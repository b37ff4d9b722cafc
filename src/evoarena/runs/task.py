"""What the epoch loop needs from a world, and what it reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
from evoarena.evaluators.threads import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.optimizers.base import Start


@dataclass(frozen=True)
class Search:
    """Where evolution starts and how far it moves each gene, as the optimizers' arguments of these names."""

    start: Start
    scale: ArrayLike = 1.0
    credit: ArrayLike | None = None


@dataclass(frozen=True)
class Scores:
    """A population's results in one epoch."""

    parts: NDArray[np.float64]  # of the fitness: a row a part, a column a member
    skills: dict[str, NDArray[np.float64]]  # raw, a value a member
    agent_steps: int
    notes: dict[str, float]  # further columns for run.csv

    @property
    def fitness(self) -> NDArray[np.float64]:
        return np.asarray(self.parts.sum(axis=0))


class Task(Protocol):
    network: Network
    search: Search

    def score(self, population: Floats, epoch: int, evaluator: Evaluator) -> Scores:
        """The same for the same population and epoch, with any evaluator."""

    def validate(self, genome: Floats, evaluator: Evaluator) -> dict[str, float]:
        """Raw results on scenarios that never change. The highest `score` makes the champion."""

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent: ...


@dataclass(frozen=True)
class Progress:
    """After an epoch: its `row` of run.csv, this sitting's speed, and the time left (infinite if there is no end)."""

    run: Path
    row: dict[str, float]
    steps_per_second: float
    seconds_left: float


@dataclass(frozen=True)
class TrainResult:
    """Where a run stands. `agent_steps` and `seconds` (in the loop) are totals over all its sittings."""

    run: Path
    epoch: int
    agent_steps: int
    seconds: float
    digest: str
    champion: Agent
    resumed_from: int
    interrupted: bool
