"""`Player`: an agent, a scripted player or random play, for the seats of an `Env`."""

from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.brains.controls import chances, option_counts
from evoarena.errors import InputError
from evoarena.games.batch import Batch
from evoarena.games.env import Env
from evoarena.games.rounds import Contestant, seated
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.players.seats import NOBODY, seats_for
from evoarena.runs.agents import AgentSource, load_any_agent


def contestant_of(source: AgentSource) -> Contestant:
    """A bare name that is no file and no shipped agent is taken for a scripted player's."""
    is_name = isinstance(source, str) and source not in registry.AGENTS and not Path(source).exists()
    is_path = isinstance(source, str) and (Path(source).name != source or source.endswith(".json"))
    return str(source) if is_name and not is_path else load_any_agent(source)


def thinking(who: Contestant, positions: int | None, milliseconds: float | None) -> Contestant:
    if isinstance(who, Agent):
        return who.thinking(positions, milliseconds)
    if positions or milliseconds:
        raise InputError(f"only an agent can think, and '{who}' is no agent's file or run")
    return who


class SeatPlayer:
    """A contestant in one seat of every episode of a batch. It forgets an episode when that is reset."""

    def __init__(self, batch: Batch, who: Contestant, seat: int, seed: int) -> None:
        self._seated = seated(batch.spec, who, seat)
        self._seats = seats_for(batch.spec, batch.count, self._seated.who, seed=seed)
        self._seat = seat
        self._key = int(seeds.stream(seed, "player", seat).integers(2**62))
        self._serials = np.zeros(batch.count, np.int64)

    def decide(self, batch: Batch, actions: Floats) -> int:
        """Write the seat's actions where it acts. Gives what `keep_within_rules` has found."""
        if len(fresh := np.flatnonzero(batch.serials != self._serials)):
            self._serials[fresh] = batch.serials[fresh]
            networks = np.where(np.arange(batch.spec.players) == self._seat, self._seated.network, NOBODY)
            self._seats.take(fresh, networks, batch.seeds[fresh], np.full(batch.spec.players, self._key))
        return self._seats.decide(batch, batch.acting, actions)


class Player:
    """Decides for seats of an `Env`. `agent` is an Agent, its file or its run, a scripted player's name, or "random".

    A player remembers each episode and seat by itself, and forgets an episode when it is reset. So ask it once for each
    step, and give each Env its own. `seed` decides any moves that it makes by chance.

    An agent of the value learner searches as many positions for a move as its file says, or `think` positions. With 0
    it plays by its policy alone. `think_ms` ends a search after that many milliseconds, so its moves do not repeat.
    """

    def __init__(
        self, agent: AgentSource, *, think: int | None = None, think_ms: float | None = None, seed: int = 0
    ) -> None:
        self._who = thinking(contestant_of(agent), think, think_ms)
        self._seed = seed
        self._seats: dict[tuple[Spec, int, int], SeatPlayer] = {}

    def decide(self, env: Env, seat: int = 0) -> Floats:
        """The seat's actions, by [episode, k]. They are 0 where it does not act, and its memory then stands still."""
        if not isinstance(env, Env):
            raise InputError(f"a player decides for an Env, and got a {type(env).__name__}")
        if not isinstance(seat, int | np.integer) or not 0 <= seat < env.players:
            raise InputError(f"seat must be 0 to {env.players - 1}, not {seat!r}")
        batch = env._batch
        if (key := (batch.spec, env.count, seat)) not in self._seats:
            if isinstance(self._who, Agent):
                env._game.check_fits(self._who)
            self._seats[key] = SeatPlayer(batch, self._who, seat, self._seed)
        actions = np.zeros_like(batch.actions)
        self._seats[key].decide(batch, actions)
        return actions[:, seat].copy()

    def probabilities(
        self, senses: ArrayLike, allowed: ArrayLike | None = None, *, role: str | None = None
    ) -> NDArray[np.float64]:
        """The chance with which an agent takes each option of each choice, with an empty memory.

        `senses` and `allowed` are one seat's, or have further axes in front. An agent with several roles needs `role`.
        """
        if not isinstance(self._who, Agent):
            raise InputError(f"only an agent has probabilities, and '{self._who}' is no agent's file or run")
        agent = self._who if role is None else self._who.role(role)
        controls = agent.controls or agent.actions
        rows = np.asarray(senses, np.float32)
        if rows.shape[-1:] != (len(agent.senses),):
            raise InputError(f"expected {len(agent.senses)} senses, and got an array of shape {rows.shape}")
        found = np.zeros((*rows.shape[:-1], sum(option_counts(controls))))
        flags = np.ones(found.shape, bool) if allowed is None else np.asarray(allowed, bool)
        if flags.shape != found.shape:
            raise InputError(f"expected `allowed` of shape {found.shape}, a flag for each option, not {flags.shape}")
        brain = agent.brain()
        for index in np.ndindex(rows.shape[:-1]):
            brain.reset()
            found[index] = chances(controls, brain.step(rows[index]), flags[index], samples=agent.samples)
        return found
