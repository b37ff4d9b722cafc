"""Finding out what an environment is, on a worker."""

import contextlib
import dataclasses
import hashlib
import inspect
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Scaling
from evoarena.errors import InputError, naming
from evoarena.games.gym.actions import Actions
from evoarena.games.gym.environments import Environment, discard, made, watchdog
from evoarena.games.gym.episodes import FailedEpisodeError, GymEpisode, Wiring
from evoarena.games.gym.normalisation import Moments, fixed_scaling
from evoarena.games.gym.observations import Observations
from evoarena.games.gym.settings import GymSettings
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats

_EPISODES, _STEPS, _COMPARED_STEPS = 10, 500, 100
_USUAL_LIMIT, _PROBE_STEPS, _PROBE_SECONDS = 5000, 100_000, 10.0
_COSTLY_SECONDS = 1.0
_TIMED_STEPS = 5


class Survey(NamedTuple):
    wiring: Wiring
    fixed: Scaling
    moments: Moments
    fingerprint: str | None
    notices: list[str]
    episode_steps: float  # the mean of the trials


class Pace(NamedTuple):
    """The seconds that a step takes, and the most that the survey's trials can take."""

    step_seconds: float
    trial_seconds: float


def pace(settings: GymSettings, environment: Environment) -> Pace:
    """Time a few random steps, so that a slow environment is announced before the survey waits for it."""
    wiring = _wiring(settings, None, environment)
    rng = seeds.stream(0, "survey")
    times: list[float] = []
    with contextlib.suppress(FailedEpisodeError), watchdog.allowing(environment.seconds):
        episode = GymEpisode(wiring, 0)
        while not episode.is_over and len(times) < _TIMED_STEPS:
            action = episode.random(0, rng)
            started = time.perf_counter()
            episode.step([action])
            times.append(time.perf_counter() - started)
    seconds = min(times, default=0.0)  # the others may have waited for a busy machine, or for a compiler
    return Pace(seconds, seconds * _EPISODES * min(wiring.spec.max_steps, _STEPS))


def _wiring(settings: GymSettings, known_limit: int | None, environment: Environment) -> Wiring:
    env = made(environment)
    with naming(environment.name):
        observations = Observations(env.observation_space, is_named=settings.named_senses)
        actions = Actions(env.action_space)
    spec = Spec(
        name=environment.name,
        senses=observations.names,
        actions=actions.controls,
        first_options=actions.starts,
        output_names=actions.names,
        max_steps=_limit(settings, known_limit, env) or _PROBE_STEPS,
        decisions_per_second=float(env.metadata.get("render_fps") or 1),
    )
    return Wiring(environment, spec, observations, actions, settings.action_mask)


def _limit(settings: GymSettings, known_limit: int | None, env: Any) -> int | None:
    return settings.max_steps or (env.spec.max_episode_steps if env.spec else None) or known_limit


def survey(settings: GymSettings, known_limit: int | None, environment: Environment) -> Survey:
    """`known_limit` is what an earlier survey made of max_steps = 0, for an environment that declares no limit."""
    env = made(environment)
    wiring = _wiring(settings, known_limit, environment)
    notices: list[str] = []
    if left_out := wiring.observations.left_out:
        notices.append(f"Left out of the senses, since they are not numbers: {', '.join(left_out)}.")
    rows, unended = _trials(wiring)
    if not (limit := _limit(settings, known_limit, env)):
        limit = max(_USUAL_LIMIT, 2 * _own_length(wiring, unended))
    copies = _copies(wiring, settings.environments, notices)
    wiring = dataclasses.replace(wiring, spec=dataclasses.replace(wiring.spec, max_steps=limit), copies=copies)
    moments = Moments.of(rows, wiring.observations.half_ranges)
    return Survey(wiring, fixed_scaling(rows), moments, _fingerprint(env), notices, len(rows) / _EPISODES)


def _trials(wiring: Wiring) -> tuple[Numbers, int | None]:
    """The observations under random actions, each held for a few steps, and the seed of a trial that did not end."""
    actions, rows, faults, unended = wiring.actions, list[Floats](), list[str](), None
    space = actions.space
    space.seed(0)
    held = actions.row(space.sample())
    for seed in range(_EPISODES):
        try:
            with watchdog.allowing(wiring.environment.seconds):
                episode = GymEpisode(wiring, seed)
                while not episode.is_over and episode.steps < _STEPS:
                    rows.append(episode.senses(0))
                    held = actions.row(space.sample()) if space.np_random.random() < 0.3 else held
                    episode.step([held if episode.allowed(0).all() else episode.random(0, space.np_random)])
            unended = unended if episode.has_ended else seed
        except FailedEpisodeError as error:
            faults.append(str(error))
    if len(faults) == _EPISODES:
        raise InputError(f"{wiring.spec.name}: in every trial episode, {faults[0]}")
    return np.array(rows, float), unended


def _own_length(wiring: Wiring, seed: int | None) -> int:
    """After how many steps the environment ends a long episode of random play; 0 if it does not seem to."""
    if seed is None:
        return 0
    seconds, rng = wiring.environment.seconds, seeds.stream(seed, "survey")
    with contextlib.suppress(FailedEpisodeError), watchdog.allowing(seconds):
        episode, deadline = GymEpisode(wiring, seed), time.perf_counter() + min(seconds / 2, _PROBE_SECONDS)
        action = episode.random(0, rng)
        while not episode.is_over and time.perf_counter() < deadline:
            is_held = episode.steps % 8 and episode.allowed(0).all()
            episode.step([action := action if is_held else episode.random(0, rng)])
        return episode.steps * episode.has_ended
    return 0


def _copies(wiring: Wiring, wanted: int, notices: list[str]) -> int:
    """Copies that share something, such as a port or a global generator, cannot be stepped in turn."""
    if wanted == 1:
        return 1
    name, started = wiring.spec.name, time.perf_counter()
    try:
        second = made(wiring.environment, 1)
    except InputError as error:
        notices.append(f"Each worker plays one episode at a time, since a second copy of {error}.")
        return 1
    if (seconds := time.perf_counter() - started) > _COSTLY_SECONDS:
        notices.append(f"{name} takes {seconds:.1f} s to make, and a worker makes {wanted}; see `environments`.")
    if _course(wiring, 1) == _course(wiring, 2):
        return wanted
    discard(second)
    notices.append(
        f"Each worker plays one episode at a time, since {name} does not repeat from a seed beside a copy of itself. "
        "Keep its state in `self`, and draw its chance from `self.np_random`."
    )
    return 1


def _course(wiring: Wiring, copies: int) -> list[bytes]:
    """What the first copy senses and earns while all take turns."""
    course = []
    with contextlib.suppress(FailedEpisodeError), watchdog.allowing(copies * wiring.environment.seconds):
        playing = [(GymEpisode(wiring, copy, copy=copy), seeds.stream(copy, "survey")) for copy in range(copies)]
        first = playing[0][0]
        while not first.is_over and first.steps < _COMPARED_STEPS:
            for episode, rng in playing:
                if episode is first:
                    reward = episode.step([episode.random(0, rng)])
                    course.append(reward.tobytes() + episode.senses(0).tobytes())
                elif not episode.is_over:
                    try:
                        episode.step([episode.random(0, rng)])
                    except FailedEpisodeError:
                        episode.is_over = True
    return course


def _fingerprint(env: Any) -> str | None:
    """Of the file that defines the environment's class, if it has one."""
    with contextlib.suppress(OSError, TypeError):
        return hashlib.sha256(Path(inspect.getfile(type(env.unwrapped))).read_bytes()).hexdigest()[:16]
    return None
