"""Finding out what an environment is, on a worker."""

import contextlib
import hashlib
import inspect
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from evoarena.brains.agent import Scaling
from evoarena.brains.controls import Choice, Control
from evoarena.errors import InputError
from evoarena.games.gym.episodes import Environment, FailedEpisodeError, GymEpisode, made, watchdog
from evoarena.games.spec import MAX_OUTPUTS, MAX_SENSES, Spec
from evoarena.kernels.lanes import Floats

_EPISODES, _STEPS = 10, 500


class Survey(NamedTuple):
    spec: Spec
    activations: tuple[str, ...]
    inputs: Scaling
    outputs: Scaling | None
    fingerprint: str | None


def survey(environment: Environment) -> Survey:
    with watchdog(max(environment.seconds, 60)):
        env = made(environment)
    seen, space = env.observation_space, env.action_space
    if not isinstance(space, spaces.Box | spaces.Discrete) or spaces.flatdim(space) > MAX_OUTPUTS:
        raise InputError(f"{environment.name}: actions must be Box or Discrete, at most {MAX_OUTPUTS}, not {space}")
    if not seen.is_np_flattenable or spaces.flatdim(seen) > MAX_SENSES:
        raise InputError(f"{environment.name}: observations must be at most {MAX_SENSES} numbers, not {seen!s:.200}")
    names = tuple(f"action_{n}" for n in range(spaces.flatdim(space)))
    controls: tuple[Control, ...] = (Choice("action", names),) if isinstance(space, spaces.Discrete) else names
    spec = Spec(
        name=environment.name,
        senses=tuple(f"observation_{n}" for n in range(spaces.flatdim(seen))),
        actions=controls,
        output_names=names,
        max_steps=environment.max_steps,
        decisions_per_second=float(env.metadata.get("render_fps") or 1),
    )
    inputs = _normalisation(environment, spec, space)
    if isinstance(space, spaces.Discrete):
        return Survey(spec, ("linear",) * len(names), inputs, None, _fingerprint(env))
    low, high = space.low.ravel().astype(float), space.high.ravel().astype(float)
    is_bounded = (np.abs(low) < 1e30) & (np.abs(high) < 1e30)
    low, high = np.where(is_bounded, low, -1), np.where(is_bounded, high, 1)
    outputs = Scaling(((low + high) / 2).tolist(), ((high - low) / 2).tolist())
    return Survey(spec, tuple(np.where(is_bounded, "tanh", "linear").tolist()), inputs, outputs, _fingerprint(env))


def _normalisation(environment: Environment, spec: Spec, space: Any) -> Scaling:
    """The observations' mean and spread under random actions, each held for a few steps."""
    space.seed(0)
    held, rows, faults = space.sample(), list[Floats](), list[str]()
    for seed in range(_EPISODES):
        try:
            with watchdog(environment.seconds):
                episode = GymEpisode(environment, spec, seed)
                while not episode.is_over and episode.steps < _STEPS:
                    rows.append(episode.senses(0))
                    held = space.sample() if space.np_random.random() < 0.3 else held
                    episode.step([np.ravel(held) - getattr(space, "start", 0)])
        except FailedEpisodeError as error:
            faults.append(str(error))
    if len(faults) == _EPISODES:
        raise InputError(f"{environment.name}: in every trial episode, {faults[0]}")
    observations = np.array(rows, float)
    mean, spread = observations.mean(axis=0), observations.std(axis=0)
    # A one-hot sense needs no scaling, and one that hardly moved gives no scale to go by.
    is_scaled = (spread > 1e-4 * np.maximum(np.abs(mean), 1e-3)) & ~np.isin(observations, (0, 1)).all(axis=0)
    return Scaling(np.where(is_scaled | (np.abs(mean) > 1), mean, 0).tolist(), np.where(is_scaled, spread, 1).tolist())


def _fingerprint(env: Any) -> str | None:
    """Of the file that defines the environment's class, if it has one."""
    with contextlib.suppress(OSError, TypeError):
        return hashlib.sha256(Path(inspect.getfile(type(env.unwrapped))).read_bytes()).hexdigest()[:16]
    return None
