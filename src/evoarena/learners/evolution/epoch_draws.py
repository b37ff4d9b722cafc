"""What all members of an epoch meet, drawn once however many threads measure them."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

Drawn = TypeVar("Drawn")


class EpochDraws(Generic[Drawn]):
    """The first thread to ask for an epoch's also draws the next, so that no other has to wait for it then."""

    def __init__(self, draw: Callable[[int], Drawn]) -> None:
        self._draw, self._lock = draw, threading.Lock()
        self._drawn: dict[int, Drawn] = {}
        self._latest = -1

    def __call__(self, epoch: int) -> Drawn:
        with self._lock:
            if epoch not in self._drawn:
                self._drawn = {epoch: self._draw(epoch)}
            drawn, is_first, self._latest = self._drawn[epoch], self._latest != epoch, epoch
        if is_first:
            self._drawn = {epoch: drawn, epoch + 1: self._draw(epoch + 1)}
        return drawn
