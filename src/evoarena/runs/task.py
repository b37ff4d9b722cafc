"""What the epoch loop needs from a world, and what it reports."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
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
    notice: str = ""

    @property
    def fitness(self) -> NDArray[np.float64]:
        return np.asarray(self.parts.sum(axis=0))


class Measures(NamedTuple):
    """Raw results, a row a measure and a column a member, and what went wrong for any that has none."""

    values: NDArray[np.float64]
    notice: str = ""


class Task(Protocol):
    """`measure` and `validate` run on workers, which in another process have a pickled copy."""

    network: Network
    search: Search
    validation_parts: int

    def groups(self, members: int) -> list[slice] | None:
        """Who must be measured together; None if any split will do."""

    def measure(self, genomes: Floats, epoch: int) -> Measures:
        """The same for the same member and epoch, whoever does it."""

    def score(self, measures: Measures, epoch: int) -> Scores: ...

    def validate(self, genome: Floats, part: int) -> dict[str, float]:
        """Raw results on scenarios that never change. The highest mean `score` makes the champion."""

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
