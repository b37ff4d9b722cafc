"""One episode of a game of machine code, stepped from Python: the driver's slow twin."""

import contextlib
from collections.abc import Iterator
from types import SimpleNamespace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.evaluators import whereabouts
from evoarena.games.canvas import Canvas
from evoarena.games.episode import Episode, Picture
from evoarena.games.machine.buffers import ACT, FIRST_SCRIPT, LEGAL, RESET, SENSE, Memory
from evoarena.games.machine.calls import call_once
from evoarena.games.rounds import Numbers
from evoarena.kernels.lanes import Floats

if TYPE_CHECKING:
    from evoarena.games.machine.game import MachineGame


class MachineEpisode(Episode):
    """`first_state` stands in for the game's own, to see what `reset` leaves as it was."""

    def __init__(self, game: "MachineGame", seed: int, first_state: NDArray[np.uint64] | None = None) -> None:
        super().__init__(game.spec)
        self._game, self._rules, self._memory = game, game.rules, Memory(game.spec, game.rules)
        self._marker, buffers = whereabouts.marker(game.function_names), self._memory.buffers
        self._rows = type(buffers)(*(buffer[0] for buffer in buffers))
        self._at = SimpleNamespace(**{name: row.ctypes.data for name, row in self._rows._asdict().items()})
        self._rows.states[: len(self._rules.first_state)] = (
            game.rules.first_state if first_state is None else first_state
        )
        self._rows.dice[0], self._rows.players_dice[0] = seed, ~np.uint64(seed)
        self._call(RESET, self._at.dice)

    @contextlib.contextmanager
    def _in(self, function: int) -> Iterator[None]:
        self._marker[whereabouts.FUNCTION] = function + 1
        self._marker[whereabouts.CALLS] += 1
        try:
            yield
        except Exception as error:
            raise self._game.failure(self._marker, self.steps, error) from None
        self._marker[whereabouts.FUNCTION] = 0
        if self._rules.is_native and (overrun := self._memory.overrun()):
            raise InputError(f"{self._game.function_names[function]} wrote beyond the ends of its {overrun}")

    def _call(self, function: int, b: Any = 0, c: Any = 0, d: Any = 0) -> int:
        with self._in(function):
            return call_once(self._rules.functions[function], self._rules.is_native, self._at.states, b, c, d)

    def senses(self, player: int, *, unwritten: float | None = None) -> Floats:
        senses = self._rows.senses[: len(self.spec.senses)]
        if unwritten is not None:
            senses[:] = unwritten
        self._call(SENSE, player, self._at.senses)
        return senses.copy()

    def allowed(self, player: int) -> NDArray[np.bool_]:
        (flags := self._rows.allowed[: self.spec.options])[:] = 1
        if self._rules.functions[LEGAL]:
            self._call(LEGAL, player, self._at.allowed)
        return flags.astype(bool)

    def scripted(self, name: str, player: int) -> Floats:
        """An action that it leaves alone is −0."""
        count = len(self.spec.actions)
        (own := self._rows.actions[player * count :][:count])[:] = -0.0
        self._call(FIRST_SCRIPT + self.spec.scripted.index(name), player, own.ctypes.data, self._at.players_dice)
        return own.copy()

    def _act(self, actions: Floats) -> tuple[Numbers, bool]:
        self._rows.actions[: actions.size] = actions.ravel()
        (rewards := self._rows.rewards[: self.spec.players])[:] = 0
        is_over = self._call(ACT, self._at.actions, self._at.rewards, self._at.dice)
        return rewards.copy(), bool(is_over)

    def draw(self) -> Picture:
        with self._in(FIRST_SCRIPT + len(self.spec.scripted)):
            is_drawn = self._game.draw(self._rows.states[: len(self._rules.first_state)].copy(), canvas := Canvas())
        return canvas if is_drawn else None
