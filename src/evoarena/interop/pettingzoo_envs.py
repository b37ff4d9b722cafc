"""Any game as a PettingZoo environment, with an agent for each seat. All agents begin and end together."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import Space
from gymnasium.utils import seeding
from pettingzoo import AECEnv, ParallelEnv

from evoarena.errors import InputError
from evoarena.games.batch import Batch
from evoarena.games.loading import GameSource
from evoarena.interop.episodes import RENDER_MODES, Episodes, Pixels, episode_seed
from evoarena.kernels.lanes import Floats


class _AllSeats:
    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(self, game: GameSource | Batch, *, render_mode: str | None = None) -> None:
        self._episodes = episodes = Episodes(game, 1, render_mode)
        self._rng = np.random.default_rng()
        self.agents: list[str] = []
        self.render_mode = render_mode
        self.metadata = {"name": episodes.spec.name} | self.metadata | episodes.metadata
        kinds = episodes.spec.roles or ["player"] * episodes.spec.players
        self._name_agents(kinds, episodes.observation_space(), episodes.layout.space())

    def _name_agents(self, kinds: Sequence[str], observations: Space[Any], actions: Space[Any]) -> None:
        self.possible_agents = [f"{kind}_{seat}" for seat, kind in enumerate(kinds)]
        self._spaces = {agent: copy.deepcopy((observations, actions)) for agent in self.possible_agents}

    def observation_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Space[Any]:
        return self._spaces[agent][1]

    def _begin(self, seed: int | None) -> None:
        if seed is not None:
            self._rng, _ = seeding.np_random(int(seed))
        self._episodes.reset(np.arange(1), [episode_seed(seed, self._rng)])
        self.agents = list(self.possible_agents)

    def _acting_seats(self) -> list[int]:
        return [seat for seat, acts in enumerate(self._episodes.batch.acting[0].tolist()) if acts]

    def _ask(self, seat: int, action: Any) -> None:
        try:
            self._episodes.asked[0, seat] = self._episodes.layout.rows(action)
        except InputError as error:
            raise InputError(f"{self.possible_agents[seat]}: {error}") from None

    def _step(self) -> None:
        self._episodes.step()
        self._episodes.observe()

    def _by_agent(self, by_seat: Any) -> dict[str, Any]:
        return dict(zip(self.possible_agents, by_seat, strict=True))

    def _infos(self) -> dict[str, Any]:
        episodes = self._episodes
        return self._by_agent(
            episodes.info(seat) | ({"acting": acts} if episodes.spec.has_acting else {})
            for seat, acts in enumerate(episodes.batch.acting[0].tolist())
        )

    def _ending(self) -> list[dict[str, bool]]:
        return [dict.fromkeys(self.possible_agents, bool(flags[0])) for flags in self._episodes.ending()]

    def render(self) -> Pixels | None:
        """The game's drawing, as (height, width, 3) bytes, if `render_mode` is "rgb_array"."""
        return self._episodes.render() if self.render_mode else None

    def close(self) -> None:
        self._episodes.batch.close()


class GameParallelEnv(_AllSeats, ParallelEnv):  # type: ignore[misc]
    """A game, named as for `train`. Agents are named by role and seat, as in `guard_2`, or else as in `player_0`.

    In a game with `acting`, `infos[agent]["acting"]` says whether the next step needs an action from that agent.
    """

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self._begin(seed)
        return self._by_agent(self._episodes.observations[0].copy()), self._infos()

    def step(self, actions: Mapping[str, Any]) -> tuple[dict[str, Any], ...]:
        if not self.agents:
            raise InputError("call reset before step, and again when an episode has ended")
        episodes = self._episodes
        for seat in self._acting_seats():
            if (agent := self.possible_agents[seat]) not in actions:
                raise InputError(f"expected an action for {agent}")
            self._ask(seat, actions[agent])
        self._step()
        if episodes.batch.is_over[0]:
            self.agents = []
        rewards = self._by_agent(episodes.take_rewards()[0].tolist())
        return self._by_agent(episodes.observations[0].copy()), rewards, *self._ending(), self._infos()


class GameAECEnv(_AllSeats, AECEnv):  # type: ignore[misc]
    """A game in which one agent is asked at a time. The arguments and the agents' names are as for GameParallelEnv.

    Seats that act in the same step are asked in order, and do not see each other's actions.
    """

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        self._begin(seed)
        self._find_next_seats()
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)

    def _find_next_seats(self) -> None:
        batch = self._episodes.batch
        while not (batch.acting.any() or batch.is_over[0]):
            self._step()
        self._waiting = self._acting_seats() or [0]
        self.agent_selection = self.possible_agents[self._waiting[0]]
        self.infos = self._infos()

    def observe(self, agent: str) -> Floats:
        return np.array(self._episodes.observations[0, self.possible_agents.index(agent)])

    def step(self, action: Any) -> None:
        if not self.agents:
            raise InputError("call reset before step, and again when an episode has ended")
        agent = self.agent_selection
        if self.terminations[agent] or self.truncations[agent]:
            self._was_dead_step(action)
            return
        self._ask(self._waiting[0], action)
        if not np.isfinite(self._episodes.asked[0, self._waiting[0]]).all():
            raise InputError(f"{agent}: an action is not finite")
        self._cumulative_rewards[agent] = 0.0
        self._waiting.pop(0)
        if self._waiting:
            self.agent_selection = self.possible_agents[self._waiting[0]]
            self._clear_rewards()
            return
        self._step()
        self._find_next_seats()
        self.rewards = self._by_agent(self._episodes.take_rewards()[0].tolist())
        self.terminations, self.truncations = self._ending()
        self._accumulate_rewards()
