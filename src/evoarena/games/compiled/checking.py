"""Holding a compiled game against its own Python."""

import numpy as np
from numpy.typing import NDArray

from evoarena.games.compiled.plain import Call, Outputs
from evoarena.games.machine.episode import MachineEpisode
from evoarena.games.machine.game import MachineGame


class MachineSide:
    """A `twin.Machine`."""

    def __init__(self, game: MachineGame) -> None:
        self._game = game

    @property
    def state(self) -> NDArray[np.uint8]:
        state: NDArray[np.uint8] = self._episode._block.states[0]
        return state

    def dice(self, call: Call) -> int:
        if call.function == "reset":
            return call.seed
        block = self._episode._block
        return int((block.players_dice if call.function.startswith("script") else block.dice)[0])

    def make(self, call: Call) -> Outputs:
        if call.function == "reset":
            self._episode = MachineEpisode(self._game, call.seed)
            return {"dice": self._episode._block.dice[:1].copy()}
        episode = self._episode
        if call.function == "sense":
            return {"senses": episode.senses(call.player)}
        if call.function == "legal":
            return {"allowed": episode.allowed(call.player)}
        if call.function == "act":
            rewards, is_over = episode._act(np.asarray(call.actions))
            episode.steps += 1
            return {"rewards": rewards, "is_over": is_over, "dice": episode._block.dice[:1].copy()}
        actions = episode.scripted(call.function.partition(" ")[2], call.player)
        return {"actions": actions, "dice": episode._block.players_dice[:1].copy()}
