"""One episode of a game of machine code, stepped from Python: the driver's slow twin."""

import contextlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from evoarena.evaluators import whereabouts
from evoarena.games.canvas import Canvas
from evoarena.games.episode import Episode, Picture
from evoarena.games.machine.block import ACT, FIRST_SCRIPT, LEGAL, RESET, SENSE, new_block
from evoarena.games.machine.calls import call_once
from evoarena.games.rounds import Numbers
from evoarena.kernels.lanes import Floats

if TYPE_CHECKING:
    from evoarena.games.machine.game import MachineGame


class MachineEpisode(Episode):
    """It has the first lane. `first_state` stands in for the game's own, to see what `reset` leaves as it was."""

    def __init__(self, game: "MachineGame", seed: int, first_state: NDArray[np.uint8] | None = None) -> None:
        super().__init__(game.spec)
        self._game, self._entries = game, (rules := game.rules).entries.tolist()
        self._marker, self._block = (
            whereabouts.marker(game.function_names),
            new_block(game.spec, len(rules.first_state)),
        )
        self._block.states[0] = rules.first_state if first_state is None else first_state
        self._block.dice[0], self._block.players_dice[0] = seed, ~np.uint64(seed)
        self._enter(RESET, 0, 0)

    @contextlib.contextmanager
    def _in(self, function: int) -> Iterator[None]:
        self._marker[whereabouts.FUNCTION] = function + 1
        self._marker[whereabouts.CALLS] += 1
        try:
            yield
        except Exception as error:
            raise self._game.failure(self._marker, self.steps, error) from None
        self._marker[whereabouts.FUNCTION] = 0

    def _enter(self, entry: int, a: int, b: int, *, player: int = 0) -> int:
        """With that player as role 0."""
        self._block.seats[0] = player
        with self._in(entry):
            return call_once(self._entries[entry], self._block.address, a, b)

    def senses(self, player: int, *, shows_unwritten: bool = False) -> Floats:
        """A sense that the game does not write is 0, or to show that, NaN."""
        self._enter(SENSE, 1, -shows_unwritten, player=player)
        return self._block.senses[:, 0].copy()

    def allowed(self, player: int) -> NDArray[np.bool_]:
        if self._entries[LEGAL]:
            self._enter(LEGAL, 1, 0, player=player)
        return self._block.allowed[: self.spec.options, 0] > 0

    def scripted(self, name: str, player: int) -> Floats:
        """An action that it leaves alone is −0."""
        self._enter(FIRST_SCRIPT + self.spec.scripted.index(name), 0, 0, player=player)
        return self._block.actions[: len(self.spec.actions), 0].copy()

    def _act(self, actions: Floats) -> tuple[Numbers, bool]:
        self._block.actions[:, 0], self._block.returns[:, 0] = actions.ravel(), 0
        is_over = self._enter(ACT, 1, 0)
        return self._block.returns[:, 0].copy(), bool(is_over)

    def draw(self) -> Picture:
        with self._in(FIRST_SCRIPT + len(self.spec.scripted)):
            is_drawn = self._game.draw(self._block.states[0].copy(), canvas := Canvas())
        return canvas if is_drawn else None
