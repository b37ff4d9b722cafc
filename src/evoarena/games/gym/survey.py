"""Surveying an environment on a worker, by random play: its spaces, step limit, speed and the scale of its senses."""

import contextlib
import dataclasses
import hashlib
import inspect
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Scaling
from evoarena.errors import InputError, naming
from evoarena.games.gym.actions import Actions
from evoarena.games.gym.environments import LEAST_SECONDS_TO_MAKE, Environment, borrowed, watchdog
from evoarena.games.gym.gym_batch import GymBatch, Wiring
from evoarena.games.gym.gym_settings import GymSettings
from evoarena.games.gym.observations import Observations
from evoarena.games.normalisation import Moments, fixed_scaling, with_fixed
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats

_EPISODES = 10
_STEPS = 500
_COMPARED_STEPS = 100
_USUAL_LIMIT = 5000
_PROBE_STEPS = 100_000
_PROBE_SECONDS = 10.0
_COSTLY_SECONDS = 1.0
_TIMED_STEPS = 5


class Survey(NamedTuple):
    wiring: Wiring
    copies: int  # how many copies of the environment one worker may step in turn
    can_draw: bool
    fixed: Scaling
    moments: Moments
    fingerprint: str | None
    notices: list[str]
    episode_steps: float  # the mean length of the trial episodes


class Pace(NamedTuple):
    """The seconds that a step takes, and the most that the survey's trials can take."""

    step_seconds: float
    trial_seconds: float


@contextlib.contextmanager
def _looking_at(environment: Environment) -> Iterator[Any]:
    with watchdog.allowing(max(environment.seconds, LEAST_SECONDS_TO_MAKE)), borrowed(environment) as env:
        yield env


@contextlib.contextmanager
def _episodes(wiring: Wiring, *starts: int) -> Iterator[GymBatch]:
    batch = GymBatch(wiring, len(starts))
    with watchdog.allowing(len(starts) * wiring.environment.seconds):
        batch.reset(np.arange(len(starts)), np.array(starts))
        yield batch
    batch.close()


def _random(wiring: Wiring, batch: GymBatch, rng: np.random.Generator, episode: int = 0) -> Floats:
    return wiring.actions.random(batch.legal()[episode, 0], rng)


def pace(settings: GymSettings, environment: Environment) -> Pace:
    """Time a few random steps, so that a slow environment is announced before the survey waits for it."""
    wiring = _wiring(settings, None, environment)
    rng = seeds.stream(0, "survey")
    times: list[float] = []
    with _episodes(wiring, 0) as batch:
        while not batch.is_over[0] and len(times) < _TIMED_STEPS:
            batch.actions[0, 0] = _random(wiring, batch, rng)
            started = time.perf_counter()
            batch.step()
            times.append(time.perf_counter() - started)
    seconds = min(times, default=0.0)  # the others may have waited for a busy machine, or for a compiler
    return Pace(seconds, seconds * _EPISODES * min(wiring.spec.max_steps, _STEPS))


def _wiring(settings: GymSettings, known_limit: int | None, environment: Environment) -> Wiring:
    with _looking_at(environment) as env, naming(environment.name):
        observations = Observations(
            env.observation_space, is_named=settings.named_senses, most_entities=settings.most_entities
        )
        actions = Actions(env.action_space)
        spec = Spec(
            name=environment.name,
            senses=observations.names,
            actions=actions.controls,
            output_names=actions.names,
            structures=observations.structures,
            first_options=actions.starts,
            ranges=actions.ranges,
            max_steps=_limit(settings, known_limit, env) or _PROBE_STEPS,
            decisions_per_second=float(env.metadata.get("render_fps") or 1),
        )
    return Wiring(environment, spec, observations, actions, settings.action_mask)


def _limit(settings: GymSettings, known_limit: int | None, env: Any) -> int | None:
    return settings.max_steps or (env.spec.max_episode_steps if env.spec else None) or known_limit


def survey(settings: GymSettings, known_limit: int | None, environment: Environment) -> Survey:
    """Survey an environment.

    `known_limit` is the step limit that an earlier survey chose, if neither the settings nor the environment give one.
    """
    wiring = _wiring(settings, known_limit, environment)
    with _looking_at(environment) as env:
        limit = _limit(settings, known_limit, env)
        fingerprint = _fingerprint(env)
        can_draw = "rgb_array" in env.metadata.get("render_modes", ())
    notices = list(wiring.observations.notices)
    rows, unended = _trials(wiring)
    limit = limit or max(_USUAL_LIMIT, 2 * _own_length(wiring, unended))
    copies = _copies(wiring, settings.environments, notices)
    wiring = dataclasses.replace(wiring, spec=dataclasses.replace(wiring.spec, max_steps=limit))
    moments = Moments.of(rows, wiring.observations.half_ranges)._replace(fixed=wiring.observations.fixed_spreads)
    fixed = with_fixed(fixed_scaling(rows), moments.fixed)
    return Survey(wiring, copies, can_draw, fixed, moments, fingerprint, notices, len(rows) / _EPISODES)


def _trials(wiring: Wiring) -> tuple[Numbers, int | None]:
    """Play trial episodes with random actions, each held for a few steps.

    Gives the observations, and the seed of a trial that the environment did not end, or None if it ended all.
    """
    actions = wiring.actions
    space = wiring.actions.space
    rows: list[Floats] = []
    faults: list[str] = []
    unended = None
    space.seed(0)
    held = actions.row(space.sample())
    for seed in range(_EPISODES):
        with _episodes(wiring, seed) as batch:
            while not batch.is_over[0] and batch.steps[0] < _STEPS:
                rows.append(batch.senses()[0, 0].copy())
                held = actions.row(space.sample()) if space.np_random.random() < 0.3 else held
                batch.actions[0, 0] = held if batch.legal().all() else _random(wiring, batch, space.np_random)
                batch.step()
        faults += batch.faults.values()
        if not (batch.faults or batch.has_ended[0]):
            unended = seed
    if len(faults) == _EPISODES:
        raise InputError(f"{wiring.spec.name}: in every trial episode, {faults[0]}")
    return np.array(rows, float), unended


def _own_length(wiring: Wiring, seed: int | None) -> int:
    """Give the steps after which the environment ends a long episode of random play, or 0 if it does not seem to."""
    if seed is None:
        return 0
    rng = seeds.stream(seed, "survey")
    deadline = time.perf_counter() + min(wiring.environment.seconds / 2, _PROBE_SECONDS)
    with _episodes(wiring, seed) as batch:
        while not batch.is_over[0] and time.perf_counter() < deadline:
            if batch.steps[0] % 8 == 0 or not batch.legal().all():
                batch.actions[0, 0] = _random(wiring, batch, rng)
            batch.step()
    return int(batch.steps[0] * batch.has_ended[0])


def _copies(wiring: Wiring, wanted: int, notices: list[str]) -> int:
    """Give how many copies a worker may step in turn: `wanted`, or 1 if copies share something, such as a port."""
    if wanted == 1:
        return 1
    name = wiring.spec.name
    with _looking_at(wiring.environment):
        started = time.perf_counter()
        try:
            with borrowed(wiring.environment):
                seconds = time.perf_counter() - started
        except InputError as error:
            notices.append(f"Each worker plays one episode at a time, since a second copy of {error}.")
            return 1
    if seconds > _COSTLY_SECONDS:
        notices.append(f"{name} takes {seconds:.1f} s to make, and a worker makes {wanted}; see `environments`.")
    if _trajectory(wiring, 1) == _trajectory(wiring, 2):
        return wanted
    notices.append(
        f"Each worker plays one episode at a time, since {name} does not repeat from a seed beside a copy of itself. "
        "Keep its state in `self`, and draw its chance from `self.np_random`."
    )
    return 1


def _trajectory(wiring: Wiring, copies: int) -> list[bytes]:
    """Give the rewards and senses of the first copy, step by step, while `copies` are stepped in turn."""
    trajectory = []
    generators = [seeds.stream(copy, "survey") for copy in range(copies)]
    with _episodes(wiring, *range(copies)) as batch:
        while not batch.is_over[0] and batch.steps[0] < _COMPARED_STEPS:
            batch.actions[:, 0] = [_random(wiring, batch, rng, copy) for copy, rng in enumerate(generators)]
            batch.step()
            trajectory.append(batch.rewards[0].tobytes() + batch.senses()[0].tobytes())
    return trajectory


def _fingerprint(env: Any) -> str | None:
    """Hash the file that defines the environment's class. Gives None if there is no such file."""
    with contextlib.suppress(OSError, TypeError):
        return hashlib.sha256(Path(inspect.getfile(type(env.unwrapped))).read_bytes()).hexdigest()[:16]
    return None
