"""A batch of episodes of a Gymnasium environment. Each episode has its own copy of the environment."""

import contextlib
import copy
import math
import time
import traceback
import weakref
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.errors import InputError
from evoarena.games.batch import Batch, Indices, Picture
from evoarena.games.gym.actions import Actions
from evoarena.games.gym.environments import OLD_API, Environment, borrow, discard, give_back, watchdog
from evoarena.games.gym.observations import Observations
from evoarena.games.rounds import redrawn_seed
from evoarena.games.spec import Spec

_RESET_ATTEMPTS = 20  # seeds to try, before the episode counts as failed
_TIME_SLACK = 0.1  # the share of episode_seconds by which the watchdog waits longer
_TIME_CHECKS = 100  # the most checks of the episodes' times within episode_seconds
_BAD_OBSERVATION = "the environment gave an observation that is not finite"
_BAD_REWARD = "the environment gave a reward that is not finite"


class _FailedEpisodeError(Exception):
    """The environment gave something that cannot be used."""


def _cause_of(error: Exception) -> str:
    if isinstance(error, _FailedEpisodeError):
        return str(error)
    cause = f"the environment raised {type(error).__name__}: {error!s:.300}"
    raiser = traceback.extract_tb(error.__traceback__)[-1].filename
    is_misshapen = "unpack" in str(error) and Path(raiser).parent.name in ("gym", "wrappers")  # ours, or Gymnasium's
    return f"{cause}; {OLD_API}" if is_misshapen else cause


def _reward_number(reward: Any) -> float:
    """Give a reward as a float. It may come as an array or a list of one number."""
    if not isinstance(reward, float | int):
        try:
            numbers = [float(number) for number in np.ravel(reward).tolist()]
        except (TypeError, ValueError):
            raise _FailedEpisodeError(f"its reward is {reward!r:.80}, and must be a number") from None
        if len(numbers) != 1:
            raise _FailedEpisodeError(
                f"its reward has {len(numbers)} numbers, and must be one; return their sum, or a weighted sum"
            )
        reward = numbers[0]
    if not math.isfinite(reward):
        raise _FailedEpisodeError(_BAD_REWARD)
    return float(reward)


@dataclass(frozen=True)
class Wiring:
    """All that a batch needs to play an environment: how to make it, and how to convert observations and actions."""

    environment: Environment
    spec: Spec
    observations: Observations
    actions: Actions
    heeds_masks: bool


class GymBatch(Batch):
    """Episodes of an environment. If it raises or gives a number that is not finite, only that episode fails.

    An episode that is over keeps the senses of its last observation. `has_ended` says that the environment itself
    terminated or truncated an episode, as opposed to our `max_steps`.
    """

    def __init__(self, wiring: Wiring, count: int, *, is_drawn: bool = False) -> None:
        super().__init__(wiring.spec, count)
        self._wiring = wiring
        self._is_drawn = is_drawn
        self.has_ended = np.zeros(count, bool)
        self._rows = np.zeros((count, len(wiring.spec.actions)))
        self._seconds = np.zeros(count)  # the time that each episode has taken
        self._looked_at = math.inf  # when `_seconds` was last updated; inf unless the batch is watched
        self._envs: list[Any] = [None] * count
        self._connect_all()
        self._closing: Callable[[], Any] = weakref.finalize(
            self, _give_all_back, wiring.environment, self._envs, is_drawn
        )

    def _connect_all(self) -> None:
        self._build = self._wiring.actions.builder(self._rows)
        self._writers = [self._wiring.observations.writer(row[0]) for row in self._senses]
        self._mask_writers = [None if env is None else self._mask_writer(env, n) for n, env in enumerate(self._envs)]

    def _mask_writer(self, env: Any, episode: int) -> Any:
        has_masks = self._wiring.heeds_masks and self.spec.options
        return self._wiring.actions.mask_writer(env, self._legal[episode, 0]) if has_masks else None

    def _detach(self) -> None:
        try:
            self._envs = copy.deepcopy(self._envs)
        except Exception as error:
            raise InputError(f"{self.spec.name} cannot be copied: {type(error).__name__}: {error}") from None
        self._closing = weakref.finalize(self, self._envs.clear)
        self._connect_all()

    def close(self) -> None:
        self._closing()

    def _see(self, episode: int, observation: Any, info: Any) -> None:
        self._writers[episode](observation)
        if write_mask := self._mask_writers[episode]:
            write_mask(observation, info)

    def _reset(self, episodes: Indices) -> None:
        for episode in episodes.tolist():
            if self._envs[episode] is None:
                self._envs[episode] = env = borrow(self._wiring.environment, is_drawn=self._is_drawn)
                self._mask_writers[episode] = self._mask_writer(env, episode)
            self.has_ended[episode] = False
            self._seconds[episode] = 0
            self._begin(episode, int(self.seeds[episode]))
            self._check_time()

    def _begin(self, episode: int, seed: int) -> None:
        """Reset one episode. If the reset fails, try again with other seeds that follow from `seed`."""
        cause = ""
        for draw in range(_RESET_ATTEMPTS):
            try:
                observation, info = self._envs[episode].reset(seed=redrawn_seed(seed, draw) if draw else seed)
                self._see(episode, observation, info)
                if not np.isfinite(self._senses[episode]).all():
                    raise _FailedEpisodeError(_BAD_OBSERVATION)
            except Exception as error:
                cause = cause or _cause_of(error)
            else:
                if cause:
                    self.remarks["redrawn"] = f"An episode that cannot be started is drawn again: {cause}."
                return
        self.fail(episode, cause)

    def _act(self) -> None:
        actions = self._wiring.actions
        rows = self._rows
        rows[:] = self.actions[:, 0]
        if actions.scaling:
            np.minimum(np.maximum(rows, actions.low, out=rows), actions.high, out=rows)
        chosen = self._build()
        steps = self.steps.tolist()
        rewards = [0.0] * self.count
        for episode, is_over in enumerate(self.is_over.tolist()):
            if is_over:
                continue
            try:
                observation, reward, terminated, truncated, info = self._envs[episode].step(chosen[episode])
                rewards[episode] = _reward_number(reward)
                steps[episode] += 1
                if terminated or truncated or steps[episode] >= self.max_steps:
                    self._end(episode, observation, bool(terminated), bool(truncated))
                else:
                    self._see(episode, observation, info)
            except Exception as error:
                self.fail(episode, _cause_of(error))
        self.steps[:] = steps
        self.rewards[:, 0] = rewards
        self.returns += self.rewards
        if not math.isfinite(self._senses.sum(dtype=float)):
            for episode in np.flatnonzero(~np.isfinite(self._senses).all(axis=(1, 2))).tolist():
                self._senses[episode] = 0
                if not self.is_over[episode]:
                    self.fail(episode, _BAD_OBSERVATION)
        self._check_time()

    def _end(self, episode: int, observation: Any, terminated: bool, truncated: bool) -> None:
        self.conclude(episode, is_cut=not terminated)
        self.has_ended[episode] = terminated or truncated
        self._legal[episode] = True
        if not self.has_ended[episode] and self.max_steps == self.spec.max_steps:
            self.remarks["cut"] = (
                f"max_steps cut episodes off after {self.max_steps:,} steps, before the environment ended them, "
                "and their returns count only that far."
            )
        try:
            self._writers[episode](observation)
        except Exception:  # no decision rests on the last observation
            self._senses[episode] = 0

    def fail(self, episode: int, cause: str) -> None:
        """Fail the episode, and discard its copy of the environment, which may be broken."""
        super().fail(episode, cause)
        self._senses[episode] = 0
        discard(self._envs[episode])
        self._envs[episode] = None

    def draw(self, episode: int) -> Picture:
        env = self._envs[episode]
        try:
            return np.asarray(env.render(), np.uint8) if getattr(env, "render_mode", None) == "rgb_array" else None
        except Exception as error:
            raise InputError(_cause_of(error)) from None

    @contextlib.contextmanager
    def watched(self) -> Iterator[None]:
        with watchdog.allowing(self._wiring.environment.seconds * (1 + _TIME_SLACK)):
            self._looked_at = time.perf_counter()
            try:
                yield
            finally:
                self._looked_at = math.inf

    def _check_time(self) -> None:
        """Now and then, share the time that has passed among the running episodes. Raises if one has taken too long."""
        environment = self._wiring.environment
        now = time.perf_counter()
        if now - self._looked_at < environment.seconds / _TIME_CHECKS:
            return
        is_playing = ~self.is_over
        self._seconds[is_playing] += (now - self._looked_at) / max(is_playing.sum(), 1)
        self._looked_at = now
        if (self._seconds[is_playing] > environment.seconds).any():
            raise InputError(
                f"an episode of {environment.name} took over episode_seconds ({environment.seconds:g}); raise "
                "that, or lower max_steps. A run goes on from its last checkpoint"
            )
        watchdog.set(watchdog.seconds)


def _give_all_back(environment: Environment, envs: list[Any], is_drawn: bool) -> None:
    for env in envs:
        if env is not None:
            give_back(environment, env, is_drawn=is_drawn)
