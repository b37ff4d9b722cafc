"""What a run reports: after each epoch, and at its end."""

from dataclasses import dataclass, field
from pathlib import Path

from evoarena.brains.agent import Agent
from evoarena.display import displayed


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
