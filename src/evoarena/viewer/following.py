"""Following a run as it is written, by the page's trainer or in a terminal."""

import fnmatch
import time
from collections.abc import Sequence
from pathlib import Path

from evoarena.runs.storage.contents import SETTINGS_FILE
from evoarena.runs.storage.metrics import MetricsTail, Row
from evoarena.viewer.stream import Json
from evoarena.viewer.trainer import Trainer

_POINTS = 600
_LEAST_SILENCE, _MOST_SILENCE = 4.0, 60.0  # seconds without a new row, after which a run counts as stopped


class Follower:
    """Reports one run's progress. `columns` of run.csv are sent as curves, and may have the wildcard `*`."""

    def __init__(self, run: str, path: Path, trainer: Trainer, columns: Sequence[str]) -> None:
        self.run = run
        self.path = path
        self._trainer = trainer
        self._columns = columns
        self._tail = MetricsTail(path, _POINTS)
        self._reported: Json = {}

    def news(self) -> Json | None:
        """A `training` message, if anything has changed since the last."""
        training = self._trainer.training_of(self.path)
        ended_at = training.ended_at if training else 0.0  # read first, so that "stopped" has the last row
        rows = self._tail.rows()
        # Do not test the run's lock: holding it even briefly could turn away a writer that is starting.
        is_ours = ended_at is None or self._tail.written_at <= ended_at
        is_recent = time.time() - self._tail.written_at < _silence_limit(rows)
        report = {
            "type": "training",
            "run": self.run,
            "state": "training" if ended_at is None else "elsewhere" if is_recent and not is_ours else "stopped",
            "stopping": bool(training and training.is_stopping),
            "failure": training.failure if training and is_ours else None,
            "curves": {column: [row.get(column) for row in rows] for column in self._names(rows)},
        }
        if report == self._reported:
            return None
        self._reported = report
        return report

    def _names(self, rows: list[Row]) -> list[str]:
        written = rows[-1] if rows else {}
        return [name for c in self._columns for name in (fnmatch.filter(written, c) if "*" in c else [c])]

    def absence(self) -> str | None:
        """A message that says why the run is missing; None if it exists or is about to be written."""
        if self._trainer.active == self.path or (self.path / SETTINGS_FILE).exists():
            return None
        training = self._trainer.training_of(self.path)
        if training and not self._tail.written_at:
            return training.failure or "Training stopped before it had begun, so there is no new run."
        return f"{self.run} is no longer on the disk."


def _silence_limit(rows: list[Row]) -> float:
    """The seconds without a new row after which the run counts as stopped: two epochs' time, within limits."""
    last = rows[-1] if rows else {}
    epoch_seconds = last.get("seconds", 0) / max(last.get("epoch", 1), 1)
    return min(max(2 * epoch_seconds, _LEAST_SILENCE), _MOST_SILENCE)
