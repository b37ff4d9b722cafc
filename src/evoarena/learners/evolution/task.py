"""What evolution needs of the thing that it evolves: where to search, and how to measure members."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
from evoarena.evaluators.evaluator import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.optimizers.optimizer import Start
from evoarena.runs.learner import Judge
from evoarena.runs.storage.folder import RunFolder


@dataclass(frozen=True)
class Search:
    """Where evolution starts and how far it moves each gene. `start`, `scale` and `credit` go to the optimizer.

    The optimizer may have fewer genes than the network has weights. `Task.measure` is then given the genes, and
    `decode` makes the weights from them.
    """

    start: Start
    scale: ArrayLike = 1.0
    credit: ArrayLike | None = None
    decode: Callable[[Floats], Floats] = np.asarray


@dataclass(frozen=True)
class Scores:
    """A population's results in one epoch. `remarks` has what the user should be told once, by topic."""

    parts: NDArray[np.float64]  # the parts of the fitness, by [part, member]
    skills: dict[str, NDArray[np.float64]]  # raw results by name, each with a value for every member
    agent_steps: int
    notes: dict[str, float]  # further columns for run.csv
    notice: str = ""
    remarks: dict[str, str] = field(default_factory=dict)

    @property
    def fitness(self) -> NDArray[np.float64]:
        return np.asarray(self.parts.sum(axis=0))


class Measures(NamedTuple):
    """Raw results, by [measure, member]. `notice` says what went wrong, if some member has no result."""

    values: NDArray[np.float64]
    notice: str = ""
    remarks: Mapping[str, str] = {}


class Task(ABC):
    """The fitness function of a run.

    `measure` runs on workers. A worker in another process has a copy of the task from the start of the run, so whatever
    changes during a run must reach `measure` through `conditions`.
    """

    network: Network
    search: Search
    judge: Judge
    workload = ""  # these three mean the same as in `Learner`
    remedies = ""
    simulated_seconds = 0.0

    def choose_start(self, folder: RunFolder[Any], evaluator: Evaluator) -> None:  # noqa: B027
        """Change where `search` starts, if the run's settings ask for that. Called before the optimizer is made."""

    def begin(self, folder: RunFolder[Any]) -> None:  # noqa: B027
        """Called once the run has been accepted. From then on, the task may write files of its own."""

    def groups(self, members: int, workers: int | None) -> list[slice] | None:
        """Give the groups of members that must be measured together, or None if any split will do."""
        return None

    def conditions(self, epoch: int, best: Floats) -> Any:
        """Give the conditions that `measure` gets in this epoch. `best` is the optimizer's best guess."""
        return epoch

    def redrawn(self, conditions: Any, measures: Measures) -> Any:
        """Give new conditions in which to measure the epoch again, if these failed for every member; else None."""
        return None

    @abstractmethod
    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        """Measure some members. A result must depend only on the member and the conditions, and not on the worker."""

    @abstractmethod
    def score(self, measures: Measures, epoch: int) -> Scores: ...

    def advance(self, epoch: int, best: Floats) -> None:  # noqa: B027
        """Called after each epoch, with the optimizer's best guess."""

    def state(self) -> dict[str, Any]:
        """Give all that `advance` has changed, for a checkpoint."""
        return {}

    def restore(self, state: Any) -> None:  # noqa: B027
        """Take back what `state` gave. Raises InputError if it does not fit."""

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent: ...


class Recipe(NamedTuple):
    """How something is evolved: its model of settings, and functions that make its presets and its task.

    `presets` is given the settings that were asked for. `task` is given the run's settings, and the folder of the run
    that is resumed, if any. It must not write to that folder.
    """

    settings_model: type[EvolutionSettings]
    presets: Callable[[Mapping[str, Any]], Mapping[str, Mapping[str, Any]]]
    task: Callable[[Any, Path | None], Task]
