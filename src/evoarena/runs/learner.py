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

    `validate` runs on workers. A worker in another process has only a copy of the judge from the start of the run, so
    whatever changes during the run must reach it in the parts that `validations` returns.
    """

    workload = ""
    """What a validation plays, for the notice of a long wait."""

    @abstractmethod
    def validations(self) -> Sequence[Any]:
        """Return the parts of a validation, each a job for a worker. They change only if `consider` returns True."""

    @abstractmethod
    def validate(self, agent: Agent, part: Any) -> dict[str, float]: ...

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        """Combine the parts' results. The agent with the highest `score` becomes the champion."""
        return {name: statistics.fmean(part[name] for part in parts) for name in parts[0]}

    def crossed(self, champion: Validated, rival: Validated) -> Floats | None:
        """Return a genome made of the better parts of the two, or None if genomes have no independent parts."""
        return None

    def consider(self, epoch: int, candidate: Validated) -> bool:
        """Add a validated agent to the opponents, if a new one is due. Return whether `validations` has changed."""
        return False

    def opponents_state(self) -> dict[str, Any]:
        """Return the state that `consider` changes, for a checkpoint."""
        return {}

    def restore_opponents(self, state: Any) -> None:  # noqa: B027
        """Restore what `opponents_state` returned. Raises InputError if the state does not fit."""

    def diagnose(self, champion: Agent, evaluator: Evaluator) -> list[str]:
        """Return hints about what seems to keep the run from learning."""
        return []


class Lesson(NamedTuple):
    """The result of an epoch: the number of steps played, and the learner's own columns of run.csv."""

    agent_steps: int
    row: dict[str, float]


class Learner(ABC):
    """Trains an agent. An epoch is a call to `play` and then one to `learn`.

    `play` may fail or be cancelled, so it must not change the learner's state.
    """

    judge: Judge

    workload = ""
    """What an epoch plays, for the notice of a long wait."""

    simulated_seconds = 0.0
    """The game time of an epoch, for a run that is paced to the wall clock."""

    remedies = ""
    """What the user might try on a plateau. If this is empty, a plateau gets no hint."""

    takes_latest = False
    """Whether the newest agent is always the champion. This suits games where a high scorer may be exploitable."""

    @property
    @abstractmethod
    def epoch(self) -> int:
        """The number of epochs completed."""

    @property
    @abstractmethod
    def best(self) -> Floats:
        """The genome that the learner currently thinks is best."""

    @abstractmethod
    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        """The agent with that genome, and with the normalisation of the senses as it is now."""

    def candidates(self, genome: Floats) -> list[Agent]:
        """Return the agents with that genome that are worth validating. The last one wins a tie."""
        return [self.agent(genome, {})]

    def begin(self, folder: RunFolder[Any]) -> None:  # noqa: B027
        """Write any files of the learner's own. This is called once the run's settings and checkpoint are accepted."""

    @abstractmethod
    def play(self) -> Any:
        """Gather an epoch's experience."""

    @abstractmethod
    def learn(self, experience: Any) -> Lesson: ...

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Return the learner's part of a checkpoint. The judge's state is merged into the key "task"."""

    @abstractmethod
    def restore(self, checkpoint: dict[str, Any]) -> None:
        """Restore the state from a checkpoint. Raises InputError if the checkpoint does not fit."""

    @abstractmethod
    def digest(self) -> str:
        """Return a hash of all the state that affects later epochs."""

    def hints(self) -> list[str]:
        """Return the learner's own hints. They are shown only when the judge has found a problem too."""
        return []
