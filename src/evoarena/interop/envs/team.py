"""What our PettingZoo environments share: all agents begin and end together."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike, NDArray
from pettingzoo import ParallelEnv

from evoarena.errors import InputError
from evoarena.interop.envs.pictures import Pixels, checked_mode
from evoarena.kernels.lanes import Floats


class TeamEnv(ParallelEnv, ABC):  # type: ignore[misc]
    def __init__(self, agents: list[str], observations: Box, actions: Box, render_mode: str | None) -> None:
        self.possible_agents, self.agents, self.render_mode = agents, list[str](), checked_mode(render_mode)
        self._spaces = {agent: copy.deepcopy((observations, actions)) for agent in agents}
        self._rng = np.random.default_rng()

    def observation_space(self, agent: str) -> Box:
        return self._spaces[agent][0]

    def action_space(self, agent: str) -> Box:
        return self._spaces[agent][1]

    def reset(
        self, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        self._rng, self.agents = self._rng if seed is None else np.random.default_rng(seed), list(self.possible_agents)
        return dict(zip(self.agents, self._begin(self._rng), strict=True)), {agent: {} for agent in self.agents}

    def step(self, actions: Mapping[str, ArrayLike]) -> tuple[dict[str, Any], ...]:
        agents = self.agents
        if not agents or any(agent not in actions for agent in agents):
            raise InputError(f"expected an action for each of {agents}" if agents else "call reset before step")
        if misfits := [agent for agent in agents if np.shape(actions[agent]) != self.action_space(agent).shape]:
            raise InputError(f"expected an action of shape {self.action_space(misfits[0]).shape} for {misfits[0]}")
        observations, rewards, terminated, truncated = self._advance(np.array([actions[agent] for agent in agents]))
        self.agents = [] if terminated or truncated else agents
        columns: tuple[Any, ...] = (
            observations,
            rewards.tolist(),
            [terminated] * len(agents),
            [truncated] * len(agents),
            [{} for _ in agents],
        )
        return tuple(dict(zip(agents, column, strict=True)) for column in columns)

    def render(self) -> Pixels | None:
        """The world from above, as (height, width, 3) bytes, if `render_mode` is "rgb_array"."""
        return self._picture() if self.render_mode else None

    @abstractmethod
    def _picture(self) -> Pixels: ...

    @abstractmethod
    def _begin(self, rng: np.random.Generator) -> Floats: ...

    @abstractmethod
    def _advance(self, actions: NDArray[Any]) -> tuple[Floats, NDArray[np.float64], bool, bool]:
        """The observations, the rewards, and whether it has terminated or been truncated."""
