"""What the epoch loop needs from a world, and what it reports."""

import statistics
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Network
from evoarena.display import displayed
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.optimizers.base import Start

if TYPE_CHECKING:
    from evoarena.runs.folder import RunFolder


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


class Validated(NamedTuple):
    genome: Floats
    results: dict[str, float]


class Task(ABC):
    """A game as something to evolve.

    `measure` and `validate` run on workers, which in another process have a copy from the start of the run. So all that
    changes during a run reaches them through `conditions` and `validations`.
    """

    network: Network
    search: Search
    simulated_seconds = 0.0  # of an epoch
    fingerprint: str | None = None  # of the game's rules, if they can change under a run

    def begin(self, folder: "RunFolder[Any]") -> None:  # noqa: B027
        """The run has been accepted, so files of the task's own may be written."""

    def groups(self, members: int) -> list[slice] | None:
        """Who must be measured together; None if any split will do."""
        return None

    def conditions(self, epoch: int, best: Floats) -> Any:
        """What `measure` is given in this epoch. `best` is the optimizer's best guess."""
        return epoch

    def redrawn(self, conditions: Any, measures: Measures, attempt: int) -> Any:
        """Other conditions to measure the epoch in, if these were unfit for every member; else None."""
        return None

    @abstractmethod
    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        """The same for the same member and conditions, whoever does it."""

    @abstractmethod
    def score(self, measures: Measures, epoch: int) -> Scores: ...

    def pinned(self, genome: Floats, agent: Agent | None = None) -> Floats:
        """The genome, and after it whatever else shapes its play and changes in a run: as now, or as in that agent.

        The champion is kept in this form, which `validate`, `diagnose` and `agent` take.
        """
        return genome

    @abstractmethod
    def validations(self) -> Sequence[Any]:
        """The parts of a validation, each a job for a worker. They change only when `advance` says so."""

    @abstractmethod
    def validate(self, genome: Floats, part: Any) -> dict[str, float]: ...

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        """Raw results of a whole validation. The highest `score` makes the champion."""
        return {name: statistics.fmean(part[name] for part in parts) for name in parts[0]}

    def crossed(self, champion: Validated, rival: Validated) -> Floats | None:
        """Another candidate, made of the better parts of each, where a genome has parts that work by themselves."""
        return None

    def advance(self, epoch: int, best: Floats, results: dict[str, float] | None) -> bool:
        """After each epoch, with the results of `best` if it was validated. Gives whether `validations` has changed."""
        return False

    def state(self) -> dict[str, Any]:
        """All that `advance` and `score` have changed, for a checkpoint."""
        return {}

    def restore(self, state: Any) -> None:  # noqa: B027
        """Raises InputError if it does not fit."""

    def diagnose(self, champion: Floats, evaluator: Evaluator) -> list[str]:
        """What can be seen to stand in the way of learning."""
        return []

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent: ...


@dataclass(frozen=True)
class Progress:
    """After an epoch: its `row` of run.csv, this call's speed, and the time left (infinite if there is no end)."""

    run: Path
    row: dict[str, float]
    steps_per_second: float
    seconds_left: float


@displayed
@dataclass(frozen=True)
class TrainResult:
    """Where a run stands. `agent_steps` and `seconds` (in the loop) are totals, however often it was resumed.

    `hints` say what seems to keep it from learning.
    """

    run: Path
    epoch: int
    agent_steps: int
    seconds: float
    digest: str
    champion: Agent
    resumed_from: int
    interrupted: bool
    hints: list[str] = field(default_factory=list, kw_only=True)

    def __fspath__(self) -> str:
        """It stands for its run wherever a folder is asked for."""
        return str(self.run)
