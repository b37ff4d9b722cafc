"""The machine code's side of the twin check: one call of one function at a time."""

import numpy as np
from numpy.typing import NDArray

from evoarena.games.compiled.plain import Call, Outputs
from evoarena.games.machine.entries import ACT, ACTING, LEGAL, SENSE, WINNER
from evoarena.games.machine.machine_batch import MachineBatch
from evoarena.games.spec import MAX_STEPS


class MachineSide:
    """Implements `twin.MachineCalls` on a batch of one episode.

    To call a function for one seat, only that seat acts.
    """

    def __init__(self, batch: MachineBatch) -> None:
        self._batch = batch
        self._players_dice = np.ones((1, batch.spec.players), np.uint64)
        batch.max_steps = MAX_STEPS

    @property
    def state(self) -> NDArray[np.uint8]:
        state: NDArray[np.uint8] = self._batch.states[0]
        return state

    def dice(self, call: Call) -> int:
        if call.function == "reset":
            return call.seed
        return int(self._batch.dice[0] if call.function == "act" else self._players_dice[0, call.player])

    def make(self, call: Call) -> Outputs:
        batch = self._batch
        seat = call.player
        batch.acting[0] = np.arange(batch.spec.players) == seat
        match call.function.partition(" "):
            case "reset", _, _:
                batch.reset(np.zeros(1, np.int64), np.array([call.seed]))
                return {"dice": batch.dice.copy()}
            case "sense", _, _:
                batch.enter(SENSE, 1)
                return {"senses": batch._senses[0, seat].copy()}
            case "legal", _, _:
                batch.enter(LEGAL, 1)
                return {"allowed": batch._legal[0, seat].copy()}
            case "acting", _, _:
                batch.enter(ACTING, 1)
                return {"acts": bool(batch.acting[0, seat])}
            case "act", _, _:
                batch.acting[0] = True
                batch.actions[0] = call.actions
                batch.enter(ACT, 1)
                return {
                    "rewards": batch.rewards[0].copy(),
                    "is_over": bool(batch.is_over[0]),
                    "dice": batch.dice.copy(),
                }
            case "winner", _, _:
                batch.is_over[0] = True
                batch.enter(WINNER, 1)
                return {"team": float(batch.winners[0])}
            case "redeal", _, _:
                batch.redeal(batch.acting, self._players_dice)
                return {"dice": self._players_dice[:, seat].copy()}
        batch.script(call.function.partition(" ")[2], batch.acting, self._players_dice, batch.actions)
        return {"actions": batch.actions[0, seat].copy(), "dice": self._players_dice[:, seat].copy()}
