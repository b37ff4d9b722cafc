"""The moves that people have made in a match, which can be saved for `--imitate`."""

import collections
from collections.abc import Iterable
from typing import Any

from evoarena.viewer.game.episode import Moment

_MOST_NUMBERS = 4_000_000  # senses and flags in all; beyond this, the oldest moves are dropped


class MoveLog:
    def __init__(self, numbers_a_move: int) -> None:
        self._moves: collections.deque[tuple[Any, ...]] = collections.deque(maxlen=_MOST_NUMBERS // numbers_a_move)
        self.episode = 0

    @property
    def is_empty(self) -> bool:
        return not self._moves

    @property
    def decisions(self) -> list[tuple[Any, ...]]:
        """The moves, in the form that `recording_text` takes."""
        return [move[1:] for move in self._moves]

    def note(self, seats: Iterable[int], before: Moment, after: Moment) -> None:
        for seat in seats:
            if before.acting[seat]:
                decision = before.senses[seat], before.allowed[seat], after.actions[seat]
                self._moves.append((before.steps, self.episode, seat, *decision))

    def take_back(self, step: int) -> None:
        """Forget this episode's moves from that step on."""
        while self._moves and self._moves[-1][1] == self.episode and self._moves[-1][0] >= step:
            self._moves.pop()
