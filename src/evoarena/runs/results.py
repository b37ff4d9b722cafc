"""What a run reports: after each epoch, and at its end."""

from dataclasses import dataclass, field
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.display import displayed


@dataclass(frozen=True)
class Progress:
    """A run's state after an epoch.

    `row` is the epoch's row of run.csv. `steps_per_second` is the speed since the run was started or last resumed.
    `seconds_left` is infinite if the run has no limit.
    """

    run: Path
    row: dict[str, float]
    steps_per_second: float
    seconds_left: float


@displayed
@dataclass(frozen=True)
class TrainResult:
    """Where a run stands after training.

    `agent_steps` and `seconds` are totals over the whole run, however often it was resumed; `seconds` leaves out
    start-up. `digest` is a hash of the learner's whole state. `resumed_from` is the epoch at which this call began.
    `hints` say what seems to keep the run from learning.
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
        """Let the result be passed wherever a run's folder is expected."""
        return str(self.run)
