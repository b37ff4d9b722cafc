"""Any game as a Gymnasium environment, in which the learner has one seat."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.utils import seeding
from gymnasium.vector.utils import batch_space

from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.games.batch import Batch, Flags
from evoarena.games.loading import GameSource
from evoarena.games.spec import RANDOM
from evoarena.interop.episodes import RENDER_MODES, Episodes, episode_seed
from evoarena.kernels.lanes import Floats
from evoarena.players.contestants import SeatPlayer, contestant_of
from evoarena.runs.agents import AgentSource

Opponents = AgentSource | Sequence[AgentSource]


class _OneSeat(Episodes):
    """Episodes in which opponents play all seats but one."""

    def __init__(
        self, source: GameSource | Batch, count: int, seat: int, opponents: Opponents, render_mode: str | None
    ) -> None:
        super().__init__(source, count, render_mode)
        if not isinstance(seat, int | np.integer) or not 0 <= seat < self.spec.players:
            raise InputError(f"seat must be 0 to {self.spec.players - 1}, not {seat!r}")
        others = [other for other in range(self.spec.players) if other != seat]
        if isinstance(opponents, str) or not isinstance(opponents, Sequence):
            opponents = [opponents] * len(others)
        if len(opponents) != len(others):
            raise InputError(f"expected an opponent for each of the {len(others)} other seats, not {len(opponents)}")
        self.seat = seat
        self._opponents = []
        for other, who in zip(others, map(contestant_of, opponents), strict=True):
            if self.game and isinstance(who, Agent):
                self.game.check_fits(who)
            self._opponents.append(SeatPlayer(self.batch, who, other, 0))

    def move(self, actions: Floats) -> None:
        if not np.isfinite(actions).all():  # before the opponents decide, which changes their memories
            raise InputError("an action is not finite")
        self.asked[:, self.seat] = actions
        self._step_all_seats()
        self.observe()

    def _step_all_seats(self) -> None:
        for opponent in self._opponents:
            opponent.decide(self.batch, self.asked)
        self.step()

    def wait_for_turn(self) -> None:
        """Step each episode until the seat acts, or the episode is over."""
        batch = self.batch
        while self.spec.has_acting and not (is_ready := batch.acting[:, self.seat] | batch.is_over).all():
            with self.holding(is_ready):
                self._step_all_seats()
            self.observe()


class GameEnv(gymnasium.Env[Floats, Any]):
    """A game, named as for `train`, in which you play `seat`. `render_mode` may be "rgb_array".

    `opponents` play the other seats. Give one for all, or a list in the order of those seats. Each is named as for
    `Player`. A step lasts until your seat acts again, and its reward is the sum of your rewards in that time.
    """

    metadata: dict[str, Any] = {"render_modes": RENDER_MODES}  # noqa: RUF012

    def __init__(
        self, game: GameSource | Batch, *, seat: int = 0, opponents: Opponents = RANDOM, render_mode: str | None = None
    ) -> None:
        self._episodes = episodes = _OneSeat(game, 1, seat, opponents, render_mode)
        self._needs_reset = True
        self.render_mode = render_mode
        self.metadata = self.metadata | episodes.metadata
        self.observation_space = episodes.observation_space()
        self.action_space = episodes.layout.space()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        episodes = self._episodes
        episodes.reset(np.arange(1), [episode_seed(seed, self.np_random)])
        episodes.wait_for_turn()
        self._needs_reset = False
        return episodes.observations[0, episodes.seat].copy(), episodes.info(episodes.seat)

    def step(self, action: Any) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if self._needs_reset:
            raise InputError("call reset before step, and again when an episode has ended")
        episodes = self._episodes
        seat = self._episodes.seat
        episodes.move(episodes.layout.rows(action))
        episodes.wait_for_turn()
        self._needs_reset = is_over = bool(episodes.batch.is_over[0])
        is_cut = bool(episodes.batch.is_cut[0])
        reward = float(episodes.take_rewards()[0, seat])
        return episodes.observations[0, seat].copy(), reward, is_over and not is_cut, is_cut, episodes.info(seat)

    def action_masks(self) -> Flags:
        """A flag for each option of each choice, in order: whether it is allowed."""
        return np.array(self._episodes.batch.legal()[0, self._episodes.seat])

    def render(self) -> Any:
        """The game's drawing, as (height, width, 3) bytes."""
        return self._episodes.render() if self.render_mode else None

    def close(self) -> None:
        self._episodes.batch.close()


class GameVectorEnv(gymnasium.vector.VectorEnv[Floats, Any, Any]):
    """`num_envs` of GameEnv, stepped as one batch. The step after an episode has ended resets it."""

    metadata = GameEnv.metadata | {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        game: GameSource | Batch,
        num_envs: int,
        *,
        seat: int = 0,
        opponents: Opponents = RANDOM,
        render_mode: str | None = None,
    ) -> None:
        self._episodes = episodes = _OneSeat(game, num_envs, seat, opponents, render_mode)
        self._rngs: dict[int, np.random.Generator] = {}
        self._has_ended = np.zeros(num_envs, bool)  # the episodes whose end the last step reported
        self.num_envs = num_envs
        self.render_mode = render_mode
        self.metadata = self.metadata | episodes.metadata
        self._set_spaces(episodes.observation_space(), episodes.layout.space())

    def _set_spaces(self, observations: gymnasium.Space[Any], actions: gymnasium.Space[Any]) -> None:
        self.single_observation_space = observations
        self.observation_space = batch_space(observations, self.num_envs)
        self.single_action_space = actions
        self.action_space = batch_space(actions, self.num_envs)

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`seed` is a list with a seed for each environment, or a number n for the seeds n, n + 1 and so on.

        `options["reset_mask"]` resets only some of the environments.
        """
        count = self.num_envs
        given = np.asarray(seed, object)
        seeds = given.tolist() if given.ndim else [None if seed is None else given.item() + n for n in range(count)]
        mask = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        if len(seeds) != count:
            raise InputError(f"expected a seed for each of {count} environments, and got {len(seeds)}")
        if mask.shape != (count,) or mask.dtype != bool:
            raise InputError(f"reset_mask must have a boolean for each of {count} environments")
        if not (self._episodes.has_begun or mask.all()):
            raise InputError("reset every environment once, before a reset of some")
        seeds = [None if own is None else int(own) for own in seeds]
        super().reset(seed=seeds[0])
        self._begin({episode: seeds[episode] for episode in np.flatnonzero(mask).tolist()})
        self._episodes.wait_for_turn()
        return self._episodes.observations[:, self._episodes.seat].copy(), self._infos()

    def _begin(self, seeds: dict[int, int | None]) -> None:
        for episode, seed in seeds.items():
            if seed is not None or episode not in self._rngs:
                self._rngs[episode], _ = seeding.np_random(seed)
        chosen = np.array(list(seeds), np.int64)
        self._episodes.reset(chosen, [episode_seed(seed, self._rngs[episode]) for episode, seed in seeds.items()])
        self._has_ended[chosen] = False

    def step(self, actions: Any) -> tuple[Floats, Any, Any, Any, dict[str, Any]]:
        episodes = self._episodes
        seat = self._episodes.seat
        if not episodes.has_begun:
            raise InputError("call reset before step")
        episodes.move(episodes.layout.rows(actions, (self.num_envs,)))
        episodes.wait_for_turn()
        rewards = episodes.take_rewards()[:, seat]
        terminated, truncated = (flags & ~self._has_ended for flags in episodes.ending())
        if self._has_ended.any():  # what a new episode earns before the seat's turn counts for the next step
            self._begin(dict.fromkeys(np.flatnonzero(self._has_ended).tolist()))
            episodes.wait_for_turn()
        self._has_ended = terminated | truncated
        return episodes.observations[:, seat].copy(), rewards, terminated, truncated, self._infos()

    def action_masks(self) -> Flags:
        """A row for each environment, as from `GameEnv.action_masks`."""
        return self._episodes.batch.legal()[:, self._episodes.seat].copy()

    def _infos(self) -> dict[str, Any]:
        if not self._episodes.spec.options:
            return {}
        return {"action_mask": self.action_masks().astype(np.int8), "_action_mask": np.ones(self.num_envs, bool)}

    def render(self) -> Any:
        """A picture for each environment."""
        return tuple(map(self._episodes.render, range(self.num_envs))) if self.render_mode else None

    def close_extras(self, **kwargs: Any) -> None:
        self._episodes.batch.close()
