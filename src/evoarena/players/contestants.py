"""Finding the contestant that a user names, and letting a contestant play one seat of a batch."""

from pathlib import Path

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.brains.dial import check_strength
from evoarena.errors import InputError
from evoarena.games.batch import Batch
from evoarena.games.rounds import Contestant, seated
from evoarena.kernels.lanes import Floats
from evoarena.players.seats import NOBODY, seats_for
from evoarena.runs.agents import AgentSource, load_any_agent


def contestant_of(source: AgentSource) -> Contestant:
    """Load the agent that `source` names. A bare name that is neither a file nor a shipped agent names a script."""
    is_name = isinstance(source, str) and source not in registry.AGENTS and not Path(source).exists()
    is_path = isinstance(source, str) and (Path(source).name != source or source.endswith(".json"))
    return str(source) if is_name and not is_path else load_any_agent(source)


def thinking(who: Contestant, positions: int | None, milliseconds: float | None) -> Contestant:
    if isinstance(who, Agent):
        return who.thinking(positions, milliseconds)
    if positions or milliseconds:
        raise InputError(f"only an agent can think, and '{who}' is no agent's file or run")
    return who


def check_has_dial(who: Contestant, strength: float | None) -> None:
    check_strength(1 if strength is None else strength)
    if strength not in (None, 1) and not isinstance(who, Agent):
        raise InputError(f"only an agent has a strength, and '{who}' is no agent's file or run")


class SeatPlayer:
    """Plays a contestant in one seat of every episode of a batch. Its memory of an episode is cleared on a reset."""

    def __init__(self, batch: Batch, who: Contestant, seat: int, seed: int) -> None:
        self._seated = seated(batch.spec, who, seat)
        self._seats = seats_for(batch.spec, batch.count, self._seated.who, seed=seed)
        self._seat = seat
        self._key = int(seeds.stream(seed, "player", seat).integers(2**62))
        self._serials = np.zeros(batch.count, np.int64)

    def decide(self, batch: Batch, actions: Floats) -> int:
        """Write the seat's actions in the episodes where it acts. Gives what `Seats.decide` gives."""
        if len(fresh := np.flatnonzero(batch.serials != self._serials)):
            self._serials[fresh] = batch.serials[fresh]
            networks = np.where(np.arange(batch.spec.players) == self._seat, self._seated.network, NOBODY)
            self._seats.take(fresh, networks, batch.seeds[fresh], np.full(batch.spec.players, self._key))
        return self._seats.decide(batch, batch.acting, actions)
