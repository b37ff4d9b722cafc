"""What every run keeps while it goes on, in any world: its clock, its rows and its checkpoints."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from evoarena.runs.results import Progress
from evoarena.runs.stopping import Budget
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.metrics import is_recorded


class Recorder:
    """Writes a run's rows and checkpoints. Creating it starts the budget's clock.

    `save` is a function that writes a checkpoint, given the run's total seconds. `steps` is the run's total so far.
    `rows_in_full` is the number of rows after which run.csv is thinned.
    """

    def __init__(
        self, folder: RunFolder[Any], budget: Budget, save: Callable[[float], None], *, steps: int, rows_in_full: int
    ) -> None:
        self._folder = folder
        self._budget = budget
        self._save = save
        self._rows_in_full = rows_in_full
        self._earlier_steps = steps
        self._earlier_seconds = float(folder.checkpoint["seconds"]) if folder.checkpoint else 0.0
        self.saved_epoch = folder.epoch
        self._saved_at = 0.0
        self._newest: dict[str, float] = {}
        self._written: dict[str, float] = {}
        budget.start(folder.epoch)

    def record(self, epoch: int, row: Mapping[str, float], *, number: int, steps: int, pause: float = 0.0) -> Progress:
        """Record the run's `number`-th row, and save a checkpoint if one is due now or within `pause` seconds."""
        folder = self._folder
        budget = self._budget
        timed = self._newest = {**row, "seconds": self.seconds}
        if is_recorded(number, self._rows_in_full):
            folder.metrics.append(timed, folder.notify)
            self._written = timed
        if not self.saved_epoch or budget.elapsed + pause - self._saved_at >= folder.settings.checkpoint_seconds:
            self.save(epoch)
        return Progress(folder.path, timed, (steps - self._earlier_steps) / budget.elapsed, budget.seconds_left(epoch))

    @property
    def seconds(self) -> float:
        """The run's total seconds, including those before it was resumed."""
        return self._earlier_seconds + self._budget.elapsed

    def amend(self, epoch: int, values: Mapping[str, float]) -> None:
        """Update the last row of run.csv, which is for `epoch`, with values that were measured later."""
        if self._newest and any(str(self._written.get(name)) != str(value) for name, value in values.items()):
            self._folder.metrics.end_with({**self._newest, **values}, epoch, self._folder.notify)

    @contextlib.contextmanager
    def saving_on_error(self, epoch: int) -> Iterator[None]:
        """Save `epoch` if the block raises. The block must leave the run's state as it was at that epoch."""
        try:
            yield
        except Exception:
            self.save(epoch)
            raise

    def save(self, epoch: int) -> float:
        """Save a checkpoint, unless that epoch is saved already. Return the run's total seconds."""
        seconds = self.seconds
        if self.saved_epoch < epoch:
            self._save(seconds)
            self.saved_epoch = epoch
            self._saved_at = self._budget.elapsed
        return seconds
