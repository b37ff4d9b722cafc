"""What the run loop needs: a learner that improves an agent epoch by epoch, and a judge that validates its agents."""

import statistics
from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

from evoarena.brains.agent import Agent
from evoarena.evaluators.evaluator import Evaluator
from evoarena.kernels.lanes import Floats
from evoarena.runs.storage.folder import RunFolder


class Validated(NamedTuple):
    genome: Floats
    results: dict[str, float]


class Judge(ABC):
    """Says which agent of a run is the best, by playing fixed episodes.

    `validate` runs on workers, which in another process have a copy from the start of the run. So all that changes
    during a run reaches it through `validations`.
    """

    workload = ""
    """What a validation plays, for the notice of a long wait."""

    @abstractmethod
    def validations(self) -> Sequence[Any]:
        """The parts of a validation, each a job for a worker. They change only when `consider` says so."""

    @abstractmethod
    def validate(self, agent: Agent, part: Any) -> dict[str, float]: ...

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        """The results of a whole validation. The highest `score` makes the champion."""
        return {name: statistics.fmean(part[name] for part in parts) for name in parts[0]}

    def crossed(self, champion: Validated, rival: Validated) -> Floats | None:
        """Another candidate, made of the better parts of each, where a genome has parts that work by themselves."""
        return None

    def consider(self, epoch: int, candidate: Validated) -> bool:
        """Take a validated agent as a future opponent, if one is due. Gives whether `validations` has changed."""
        return False

    def opponents_state(self) -> dict[str, Any]:
        """All that `consider` has changed, for a checkpoint."""
        return {}

    def restore_opponents(self, state: Any) -> None:  # noqa: B027
        """Raises InputError if the state does not fit."""

    def diagnose(self, champion: Agent, evaluator: Evaluator) -> list[str]:
        """What can be seen to stand in the way of learning."""
        return []


class Lesson(NamedTuple):
    """What an epoch came to: the steps that it played, and its own columns of run.csv."""

    agent_steps: int
    row: dict[str, float]


class Learner(ABC):
    """Makes an agent. An epoch is `play`, which may fail or be cancelled and changes nothing, and then `learn`."""

    judge: Judge

    workload = ""
    """What an epoch plays, for the notice of a long wait."""

    simulated_seconds = 0.0
    """The game time of an epoch, for a run that is paced to the wall clock."""

    remedies = ""
    """What the user might try on a plateau. Without any, a plateau gets no hint."""

    takes_latest = False
    """Whether the newest agent is the champion whatever it scores, since a high score may be of an exploitable one."""

    @property
    @abstractmethod
    def epoch(self) -> int:
        """The number of epochs that it has learned from."""

    @property
    @abstractmethod
    def best(self) -> Floats:
        """The genome of its best guess."""

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        """The agent with that genome, and with the normalisation of the senses as it is now."""

    def candidates(self, genome: Floats) -> list[Agent]:
        """The agents with that genome that are worth validating. Of equals, the last wins."""
        return [self.agent(genome, {})]

    def begin(self, folder: RunFolder[Any]) -> None:  # noqa: B027
        """The run has been accepted, so files of the learner's own may be written."""

    @abstractmethod
    def play(self) -> Any:
        """Gather an epoch's experience."""

    @abstractmethod
    def learn(self, experience: Any) -> Lesson: ...

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """The learner's keys of a checkpoint. What it has under "task" is stored together with the judge's state."""

    @abstractmethod
    def restore(self, checkpoint: dict[str, Any]) -> None:
        """Raises InputError if the checkpoint does not fit."""

    @abstractmethod
    def digest(self) -> str:
        """A hash of all that decides how it goes on."""

    def hints(self) -> list[str]:
        """What it can add, from its own view, when the judge has found that a run does not learn."""
        return []
