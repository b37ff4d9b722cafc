"""Following a run as it is written, by the page's trainer or in a terminal."""

import time
from collections.abc import Sequence
from pathlib import Path

from evoarena.runs.metrics import MetricsTail
from evoarena.viewer.stream import Json
from evoarena.viewer.trainer import Trainer

_POINTS = 600
_RECENT_SECONDS = 4.0


class Follower:
    def __init__(self, run: str, path: Path, trainer: Trainer, columns: Sequence[str]) -> None:
        self.run, self.path, self._trainer, self._columns = run, path, trainer, columns
        self._tail = MetricsTail(path, _POINTS)
        self._reported: Json = {}
        self._finished_at: float | None = None

    def news(self) -> Json | None:
        """A `training` message, if anything has changed since the last."""
        rows = self._tail.rows()
        report = {
            "type": "training",
            "run": self.run,
            "state": self._state(),
            "failure": self._trainer.failure(self.path),
            "curves": {column: [row.get(column) for row in rows] for column in self._columns},
        }
        if report == self._reported:
            return None
        self._reported = report
        return report

    def _state(self) -> str:
        # The run's lock is not tried: holding it even briefly could turn away a writer that is starting.
        if self._trainer.is_training(self.path):
            self._finished_at = None
            return "training"
        if self._finished_at is None and self._trainer.has_finished(self.path):
            self._finished_at = time.time()
        recently = max(time.time() - _RECENT_SECONDS, self._finished_at or 0)
        return "elsewhere" if self._tail.written_at > recently else "stopped"
