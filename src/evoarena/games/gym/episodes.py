"""Playing somebody's environment. This runs in worker processes, since it may raise, hang or crash."""

import contextlib
import faulthandler
import functools
import math
import pickle
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium
import numpy as np
from gymnasium import spaces

from evoarena.errors import InputError
from evoarena.games.episode import Episode, Picture
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats


class FailedEpisodeError(InputError):
    """The environment raised, or gave something that is not finite."""


@dataclass(frozen=True)
class Environment:
    """An environment that any process can make, and the limits on its episodes."""

    name: str
    packed_spec: bytes
    folder: str
    max_steps: int
    seconds: float

    @classmethod
    def named(cls, name: str, *, max_steps: int, seconds: float) -> "Environment":
        """One that the calling program registered travels whole, since workers do not run that program."""
        return cls(name, cloudpickle.dumps(gymnasium.registry.get(name, name)), str(Path.cwd()), max_steps, seconds)


@contextlib.contextmanager
def watchdog(seconds: float) -> Iterator[None]:
    """End this process, saying where it was, if the block hangs. It works even if the GIL is never released."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


def made(environment: Environment, *, is_drawn: bool = False) -> Any:
    return _made(environment, threading.get_ident(), is_drawn)


@functools.lru_cache(maxsize=64)
def _made(environment: Environment, thread: int, is_drawn: bool) -> Any:
    if environment.folder not in sys.path:
        sys.path.append(environment.folder)  # for `module:Env-v0` beside the user
    if is_drawn and "rgb_array" not in made(environment).metadata.get("render_modes", ()):
        return made(environment)
    try:
        options: dict[str, Any] = {"render_mode": "rgb_array"} if is_drawn else {}
        return gymnasium.make(pickle.loads(environment.packed_spec), disable_env_checker=True, **options)
    except Exception as error:
        raise InputError(f"the environment {environment.name} cannot be made: {error}") from None


class GymEpisode(Episode):
    """A thread has one at a time, since it has one environment."""

    def __init__(self, environment: Environment, spec: Spec, seed: int, *, is_drawn: bool = False) -> None:
        super().__init__(spec)
        self._env = made(environment, is_drawn=is_drawn)
        self._space = self._env.action_space
        self._observation, _ = self._guarded(self._env.reset, seed=seed)

    def _guarded(self, method: Any, *arguments: Any, **options: Any) -> Any:
        try:
            return method(*arguments, **options)
        except Exception as error:
            _made.cache_clear()  # it may be broken now
            raise FailedEpisodeError(f"the environment raised {type(error).__name__}: {error!s:.300}") from None

    def senses(self, player: int) -> Floats:
        senses = np.array(self._guarded(spaces.flatten, self._env.observation_space, self._observation), np.float32)
        if not math.isfinite(senses.sum()):
            raise FailedEpisodeError("the environment gave an observation that is not finite")
        return senses

    def random(self, player: int, rng: np.random.Generator) -> Floats:
        self._space.seed(int(rng.integers(2**31)))
        return np.asarray(np.ravel(self._space.sample()) - getattr(self._space, "start", 0), np.float32)

    def _act(self, actions: Floats) -> tuple[Numbers, bool]:
        space, action = self._space, actions[0]
        if isinstance(space, spaces.Discrete):
            action = int(space.start + action[0])
        else:
            action = np.clip(action.reshape(space.shape), space.low, space.high)
            action = (action if space.dtype.kind == "f" else action.round()).astype(space.dtype)
        self._observation, reward, terminated, truncated, _ = self._guarded(self._env.step, action)
        if not math.isfinite(reward := self._guarded(float, reward)):
            raise FailedEpisodeError("the environment gave a reward that is not finite")
        return np.array([reward]), bool(terminated or truncated)

    def draw(self) -> Picture:
        return np.asarray(self._guarded(self._env.render), np.uint8) if self._env.render_mode == "rgb_array" else None
