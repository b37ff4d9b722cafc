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
    """Where evolution starts and how far it moves each gene, as the optimizers' arguments of these names.

    Where the optimizer's genes are fewer than the network's weights, `measure` is given those, and `decode` makes
    the weights from them.
    """

    start: Start
    scale: ArrayLike = 1.0
    credit: ArrayLike | None = None
    decode: Callable[[Floats], Floats] = np.asarray


@dataclass(frozen=True)
class Scores:
    """A population's results in one epoch. `remarks` has what the user should be told once, by topic."""

    parts: NDArray[np.float64]  # of the fitness: a row a part, a column a member
    skills: dict[str, NDArray[np.float64]]  # raw, a value a member
    agent_steps: int
    notes: dict[str, float]  # further columns for run.csv
    notice: str = ""
    remarks: dict[str, str] = field(default_factory=dict)

    @property
    def fitness(self) -> NDArray[np.float64]:
        return np.asarray(self.parts.sum(axis=0))


class Measures(NamedTuple):
    """Raw results, a row a measure and a column a member, and what went wrong for any that has none."""

    values: NDArray[np.float64]
    notice: str = ""
    remarks: Mapping[str, str] = {}


class Task(ABC):
    """The fitness function of a run.

    `measure` runs on workers, which in another process have a copy from the start of the run. So all that changes
    during a run reaches it through `conditions`.
    """

    network: Network
    search: Search
    judge: Judge
    workload = ""  # these three as a learner's
    remedies = ""
    simulated_seconds = 0.0

    def choose_start(self, folder: RunFolder[Any], evaluator: Evaluator) -> None:  # noqa: B027
        """Before the optimizer is made: change where `search` starts, if the run's settings ask for that."""

    def begin(self, folder: RunFolder[Any]) -> None:  # noqa: B027
        """The run has been accepted, so files of the task's own may be written."""

    def groups(self, members: int, workers: int | None) -> list[slice] | None:
        """The members that must be measured together; None if any split will do."""
        return None

    def conditions(self, epoch: int, best: Floats) -> Any:
        """What `measure` is given in this epoch. `best` is the optimizer's best guess."""
        return epoch

    def redrawn(self, conditions: Any, measures: Measures) -> Any:
        """Other conditions to measure the epoch in, if these were unfit for every member; else None."""
        return None

    @abstractmethod
    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        """The same for the same member and conditions, whichever worker does it."""

    @abstractmethod
    def score(self, measures: Measures, epoch: int) -> Scores: ...

    def advance(self, epoch: int, best: Floats) -> None:  # noqa: B027
        """After each epoch, with the optimizer's best guess."""

    def state(self) -> dict[str, Any]:
        """All that `advance` has changed, for a checkpoint."""
        return {}

    def restore(self, state: Any) -> None:  # noqa: B027
        """Raises InputError if the state does not fit."""

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent: ...


class Recipe(NamedTuple):
    """How something is evolved: its settings, their presets given what was asked for, and its task.

    The task is made from the settings and the folder of any run that is resumed, which it must only read.
    """

    settings_model: type[EvolutionSettings]
    presets: Callable[[Mapping[str, Any]], Mapping[str, Mapping[str, Any]]]
    task: Callable[[Any, Path | None], Task]
