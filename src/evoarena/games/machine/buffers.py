"""A game as the driver reads it, and the memory that its functions work on."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros

RESET, SENSE, LEGAL, ACT, FIRST_SCRIPT = range(5)
"""Places among a game's functions."""

_GUARD, _GUARD_BYTES = 0xA5, 64


class Rules(NamedTuple):
    functions: NDArray[np.int64]  # their addresses; 0 for a `legal` that the game lacks
    is_native: bool
    max_steps: int
    senses: int
    options: NDArray[np.int64]  # of each action; 0 for a continuous one
    first_state: NDArray[np.uint64]  # what `reset` is given


class Buffers(NamedTuple):
    """A row for each of eight episodes. Those that a game writes to are too long, and end in guard bytes."""

    states: NDArray[np.uint64]
    senses: Floats
    allowed: NDArray[np.uint8]
    actions: Floats  # each player's in turn
    rewards: NDArray[np.float64]
    dice: NDArray[np.uint64]  # the game's
    players_dice: NDArray[np.uint64]  # for random moves and scripted players, which so leave the game's chance alone


class Memory:
    """Buffers, and the check that nothing has written next to them."""

    def __init__(self, spec: Spec, rules: Rules) -> None:
        self._guards: dict[str, NDArray[np.uint8]] = {}
        self.buffers = Buffers(
            states=self._guarded("state", len(rules.first_state), np.uint64),
            senses=self._guarded("senses", len(spec.senses), np.float32),
            allowed=self._guarded("allowed", spec.options, np.uint8),
            actions=self._guarded("actions", spec.players * len(spec.actions), np.float32),
            rewards=self._guarded("rewards", spec.players, np.float64),
            dice=aligned_zeros((WIDTH, 1), np.uint64),
            players_dice=aligned_zeros((WIDTH, 1), np.uint64),
        )

    def _guarded(self, name: str, length: int, dtype: DTypeLike) -> NDArray[Any]:
        used = length * np.dtype(dtype).itemsize
        rows = aligned_zeros((WIDTH + 1, -(-used // _GUARD_BYTES) * _GUARD_BYTES + _GUARD_BYTES), np.uint8)
        rows[:, used:] = _GUARD
        self._guards[name] = rows[:, used:]
        return rows[1:].view(dtype)

    def overrun(self) -> str | None:
        """The name of a buffer that was written beyond its ends."""
        return next((name for name, guard in self._guards.items() if (guard != _GUARD).any()), None)
