"""Long work within a run: saying what is being waited for, and cancelling it when the user has asked to stop."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Self

from evoarena.errors import Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.kernels.compiler import is_compiling

_NAP = 0.25  # seconds
_NOTICE_NAPS = 20
_GRACE_NAPS = 8


class Waiting:
    """A thread that announces slow work, and cancels it soon after the user asks to stop.

    It measures time by counting its own naps, and does not count while kernels are being compiled.
    """

    def __init__(self, evaluator: Evaluator, stop: threading.Event, notify: Notify) -> None:
        self._evaluator = evaluator
        self._stop = stop
        self._notify = notify
        self._is_done = threading.Event()
        self._work: tuple[str, bool] | None = None

    @contextlib.contextmanager
    def on(self, what: str, workload: str, *, can_cancel: bool = True) -> Iterator[None]:
        """Watch the work in the block. The work raises CancelledError if it is cancelled."""
        self._work = f"Waiting for {what}{f': {workload}' if workload else ''}. Ctrl-C stops.", can_cancel
        try:
            yield
        finally:
            self._work = None

    def _watch(self) -> None:
        said: set[str] = set()
        last = None
        naps = naps_since_stop = 0
        while not self._is_done.wait(_NAP):
            if (work := self._work) is not last:
                last = work
                naps = 0
                naps_since_stop = 0
            if work is None or is_compiling():
                continue
            notice, can_cancel = work
            naps += 1
            naps_since_stop += self._stop.is_set()
            if naps >= _NOTICE_NAPS and notice not in said:
                said.add(notice)
                self._notify(notice)
            if can_cancel and naps_since_stop >= _GRACE_NAPS:
                self._evaluator.cancel()

    def __enter__(self) -> Self:
        threading.Thread(target=self._watch, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._is_done.set()
