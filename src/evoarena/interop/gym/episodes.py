"""Playing somebody's environment. This runs in worker processes, since it may raise, hang or crash."""

import contextlib
import faulthandler
import functools
import math
import pickle
import sys
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle
import gymnasium
import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from evoarena.brains.agent import Agent, Scaling
from evoarena.errors import InputError

MAX_SENSES, MAX_ACTIONS = 4096, 1024
_SURVEY_EPISODES, _SURVEY_STEPS = 10, 500

Policy = Callable[[NDArray[Any]], Any]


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


class Episode(NamedTuple):
    reward: float  # NaN if it failed
    observations: list[NDArray[Any]]
    fault: str


class Survey(NamedTuple):
    """What an agent needs to know of an environment."""

    senses: tuple[str, ...]
    actions: tuple[str, ...]
    activations: tuple[str, ...]
    inputs: Scaling
    outputs: Scaling | None
    frames_per_second: float


@contextlib.contextmanager
def _watchdog(seconds: float) -> Iterator[None]:
    """End this process, saying where it was, if the block hangs. It works even if the GIL is never released."""
    faulthandler.dump_traceback_later(seconds, exit=True, file=2)
    try:
        yield
    finally:
        faulthandler.cancel_dump_traceback_later()


@functools.lru_cache(maxsize=64)
def _made(environment: Environment, thread: int) -> Any:
    if environment.folder not in sys.path:
        sys.path.append(environment.folder)  # for `module:Env-v0` beside the user
    try:
        with _watchdog(max(environment.seconds, 60)):
            return gymnasium.make(pickle.loads(environment.packed_spec), disable_env_checker=True)
    except Exception as error:
        raise InputError(f"the environment {environment.name} cannot be made: {error}") from None


def play_episode(environment: Environment, policy: Policy, seed: int, *, max_steps: int | None = None) -> Episode:
    env, total, observations = _made(environment, threading.get_ident()), 0.0, []
    try:
        with _watchdog(environment.seconds):
            observation, _ = env.reset(seed=seed)
            for _ in range(max_steps or environment.max_steps):
                observations.append(senses := np.array(spaces.flatten(env.observation_space, observation), np.float32))
                if not math.isfinite(senses.sum()):
                    return Episode(
                        math.nan, observations[:-1], "the environment gave an observation that is not finite"
                    )
                observation, reward, terminated, truncated, _ = env.step(policy(senses))
                total += float(reward)
                if terminated or truncated:
                    break
    except Exception as error:
        _made.cache_clear()  # it may be broken now
        return Episode(math.nan, observations, f"the environment raised {type(error).__name__}: {error!s:.300}")
    return (
        Episode(total, observations, "")
        if math.isfinite(total)
        else Episode(math.nan, observations, "the environment gave a reward that is not finite")
    )


def play_agent(environment: Environment, agent: Agent, seed: int) -> Episode:
    env, brain = _made(environment, threading.get_ident()), agent.brain()
    space = env.action_space
    if (len(agent.senses), len(agent.actions)) != (spaces.flatdim(env.observation_space), spaces.flatdim(space)):
        raise InputError(f"the agent's senses and actions do not fit {environment.name} as it is now")

    def policy(senses: NDArray[Any]) -> Any:
        outputs = brain.step(senses)
        if isinstance(space, spaces.Discrete):
            return int(space.start + outputs.argmax())
        values = np.clip(outputs.reshape(space.shape), space.low, space.high)
        return (values if space.dtype.kind == "f" else values.round()).astype(space.dtype)

    return play_episode(environment, policy, seed)


def survey(environment: Environment) -> Survey:
    """Observations are normalised by their mean and spread under random actions, each held for a few steps."""
    env = _made(environment, threading.get_ident())
    seen, space = env.observation_space, env.action_space
    if not isinstance(space, spaces.Box | spaces.Discrete) or spaces.flatdim(space) > MAX_ACTIONS:
        raise InputError(f"{environment.name}: actions must be Box or Discrete, at most {MAX_ACTIONS}, not {space}")
    if not seen.is_np_flattenable or spaces.flatdim(seen) > MAX_SENSES:
        raise InputError(f"{environment.name}: observations must be at most {MAX_SENSES} numbers, not {seen!s:.200}")
    space.seed(0)
    held = [space.sample()]

    def wander(_: object) -> Any:
        held[0] = space.sample() if space.np_random.random() < 0.3 else held[0]
        return held[0]

    steps = min(_SURVEY_STEPS, environment.max_steps)
    episodes = [play_episode(environment, wander, seed, max_steps=steps) for seed in range(_SURVEY_EPISODES)]
    if all(episode.fault for episode in episodes):
        raise InputError(f"{environment.name}: in every trial episode, {episodes[0].fault}")
    observations = np.array([row for episode in episodes for row in episode.observations], float)
    mean, spread = observations.mean(axis=0), observations.std(axis=0)
    # A one-hot sense needs no scaling, and one that hardly moved gives no scale to go by.
    is_scaled = (spread > 1e-4 * np.maximum(np.abs(mean), 1e-3)) & ~np.isin(observations, (0, 1)).all(axis=0)
    inputs = Scaling(
        np.where(is_scaled | (np.abs(mean) > 1), mean, 0).tolist(), np.where(is_scaled, spread, 1).tolist()
    )
    senses, actions = (
        tuple(f"{kind}_{n}" for n in range(spaces.flatdim(s)))
        for kind, s in {"observation": seen, "action": space}.items()
    )
    rate = float(env.metadata.get("render_fps") or 1)
    if isinstance(space, spaces.Discrete):
        return Survey(senses, actions, ("linear",) * len(actions), inputs, None, rate)
    low, high = space.low.ravel().astype(float), space.high.ravel().astype(float)
    is_bounded = (np.abs(low) < 1e30) & (np.abs(high) < 1e30)
    low, high = np.where(is_bounded, low, -1), np.where(is_bounded, high, 1)
    outputs = Scaling(((low + high) / 2).tolist(), ((high - low) / 2).tolist())
    return Survey(senses, actions, tuple(np.where(is_bounded, "tanh", "linear").tolist()), inputs, outputs, rate)
