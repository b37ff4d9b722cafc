"""What all members of an epoch meet, drawn once however many threads measure them."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Drawn = TypeVar("Drawn")


class EpochDraws(Generic[Drawn]):
    """One of the threads that ask for an epoch's draws also draws the next epoch's, so that none has to wait then.

    `turn` says which thread, counting from 1. Drawing holds the GIL, so at the start of an epoch the second does best:
    the first is in a kernel by then.
    """

    def __init__(self, draw: Callable[[int], Drawn], turn: int = 1) -> None:
        self._draw, self._lock = draw, threading.Lock()
        self._turn = turn
        self._drawn: dict[int, Drawn] = {}
        self._latest = -1
        self._askers = 0  # in the latest epoch

    def __call__(self, epoch: int) -> Drawn:
        with self._lock:
            if epoch not in self._drawn:
                self._drawn = {epoch: self._draw(epoch)}
            self._askers = self._askers + 1 if epoch == self._latest else 1
            self._latest = epoch
            drawn, has_turn = self._drawn[epoch], self._askers == self._turn
        if has_turn:
            self._drawn = {epoch: drawn, epoch + 1: self._draw(epoch + 1)}
        return drawn
