"""A Gymnasium environment as a game."""

import contextlib
import dataclasses
import functools
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from evoarena import seeds
from evoarena.brains import brain
from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, needing_extra
from evoarena.evaluators.base import Evaluator
from evoarena.games.episode import Trace
from evoarena.games.gym import deciding
from evoarena.games.gym.settings import PRESET, GymSettings, preset_for
from evoarena.games.rounds import Opponent, Played, Round
from evoarena.games.runner import Runner
from evoarena.games.stepped import SteppedGame
from evoarena.kernels.lanes import Floats
from evoarena.runs.locking import LOCK_FILE
from evoarena.runs.task import Task, TrainResult

with needing_extra("gym"):
    from evoarena.games.gym.environments import Environment, watchdog
    from evoarena.games.gym.episodes import FailedEpisodeError, GymEpisode
    from evoarena.games.gym.lockstep import Lockstep
    from evoarena.games.gym.observations import numbered
    from evoarena.games.gym.survey import pace, survey
    from evoarena.games.gym.task import STEP_LIMIT, GymTask, cut_notice

EVALUATION_EPISODES = 100
_LONG_WAIT = 3.0  # seconds; a longer one is announced
_SLOW_STEP = 0.001  # seconds


@displayed
@dataclass(frozen=True)
class GymResult(TrainResult):
    """`eval_return` is the champion's mean over 100 fresh episodes: None if one failed, or the run was interrupted."""

    eval_return: float | None


class GymGame(SteppedGame):
    world = "gym"
    needs_processes = True

    def __init__(self, name: str, about: Mapping[str, Any] | None = None) -> None:
        """`about` is that of an agent, in whose settings it is to be played."""
        self._name, self._about = name, about or {"settings": PRESET}
        self._is_for_run, self._preset = False, preset_for({})
        self._surveyor: tuple[Evaluator, Notify] | None = None

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        if agent.world != cls.world or not isinstance(trained := agent.about.get("settings"), dict):
            raise InputError(f"the agent is of the world '{agent.world}', and names no Gymnasium environment")
        return cls(GymSettings.parse(trained).preset, agent.about)

    def load(self, evaluator: Evaluator) -> None:
        self._is_for_run = True

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        """For a run, the environment is not made until `task`: its arguments and limits may be stored in the folder."""
        if ":" in self._name:
            notify(f"Importing {self._name.partition(':')[0]}.")
        brain.warm_up()
        deciding.warm_up()
        self._preset = preset_for(asked)
        self._workers: int | None = getattr(evaluator, "workers", None)
        if self._is_for_run:
            self._surveyor = evaluator, notify
        else:
            settings = GymSettings.parse({**self._about["settings"], **asked, "preset": self._name})
            self._survey(settings, self._about, evaluator, notify)

    def _survey(self, settings: GymSettings, about: Mapping[str, Any], evaluator: Evaluator, notify: Notify) -> None:
        environment = Environment.named(self._name, settings.env_kwargs, settings.episode_seconds)
        limit = about[STEP_LIMIT] if type(about.get(STEP_LIMIT)) is int else None
        (self._pace,) = evaluator.map(functools.partial(pace, settings), [environment])
        if self._pace.step_seconds > _SLOW_STEP and self._pace.trial_seconds > _LONG_WAIT:
            notify(f"Trying {self._name} with random actions, which takes up to {self._pace.trial_seconds:,.0f} s.")
        (found,) = evaluator.map(functools.partial(survey, settings, limit), [environment])
        self._found, self._wiring, self._seed = found, found.wiring, settings.seed
        self._inputs = found.moments.scaling if settings.normalisation == "running" else found.fixed
        self.spec, self.fingerprint = found.wiring.spec, found.fingerprint
        for notice in found.notices:
            notify(notice)

    def check_fits(self, agent: Agent) -> None:
        """Senses that are only numbered are in the same order as named ones."""
        is_numbered = agent.senses == numbered("observation", len(self.spec.senses))
        super().check_fits(dataclasses.replace(agent, senses=self.spec.senses) if is_numbered else agent)

    def begin(self, seed: int, *, is_drawn: bool = False) -> GymEpisode:
        return GymEpisode(self._wiring, seed, is_drawn=is_drawn)

    def trace(self, who: Opponent, seed: int) -> Trace:
        """An episode that fails leaves none."""
        try:
            with watchdog.allowing(max(self._wiring.environment.seconds, 60)):
                return super().trace(who, seed)
        except FailedEpisodeError:
            return Trace(*(np.zeros((0, len(names)), np.float32) for names in (self.spec.senses, self.spec.actions)))

    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        played = Lockstep(self._wiring, agent, genomes, episodes.seeds.tolist()).play()
        redrawn = played.redrawn and f"{played.redrawn}, so they were drawn again"
        notice = played.fault or redrawn or (cut_notice(self._wiring) if played.is_cut.any() else "")
        return Played(played.returns[..., None], played.steps, {}, notice)

    def play_script(self, name: str, episodes: Round) -> Played:
        returns, steps, notice = np.zeros((1, len(episodes), 1)), np.zeros((1, len(episodes)), np.int64), ""
        for number, seed in enumerate(episodes.seeds.tolist()):
            try:
                with watchdog.allowing(self._wiring.environment.seconds):
                    episode, rng = self.begin(seed), seeds.stream(seed, "player")
                    while not episode.is_over:
                        episode.step([episode.random(0, rng)])
                returns[0, number], steps[0, number] = episode.returns, episode.steps
            except FailedEpisodeError as error:
                returns[0, number], notice = math.nan, notice or str(error)
        return Played(returns, steps, {}, notice)

    @property
    def settings_model(self) -> type[GymSettings]:
        return GymSettings

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        return {self._name: self._preset}

    def task(self, settings: GymSettings, resumed: Path | None) -> Task:
        """A resumed run keeps its step limit and a fixed normalisation, even if the environment does not repeat."""
        earlier = None
        with contextlib.suppress(InputError):
            earlier = Agent.load(resumed) if resumed else None
        if surveyor := self._surveyor:
            self._surveyor = None  # which cannot be sent to workers
            try:
                self._survey(settings, earlier.about if earlier else {}, *surveyor)
            except InputError:
                _remove_if_unused(resumed)
                raise
            self._announce_pace(settings, notify=surveyor[1])
        moments = self._found.moments if settings.normalisation == "running" else None
        if not moments and earlier and earlier.inputs and earlier.senses == self.spec.senses:
            self._inputs = earlier.inputs
        return GymTask(self, settings, self._wiring, moments, self._workers)

    def _announce_pace(self, settings: GymSettings, notify: Notify) -> None:
        """Say how long a run in a slow environment needs at least, since no time limit interrupts an epoch."""
        seconds = self._pace.step_seconds * self._found.episode_steps / (self._workers or 1)
        first_epoch = seconds * (settings.population_size * settings.episodes + 2 * settings.validation_episodes)
        evaluation = seconds * EVALUATION_EPISODES
        if self._pace.step_seconds > _SLOW_STEP and first_epoch + evaluation > _LONG_WAIT:
            notify(
                f"A step of {self._name} takes {1000 * self._pace.step_seconds:,.0f} ms, so even the shortest run "
                f"needs {first_epoch + evaluation:,.0f} s or more: {first_epoch:,.0f} s for an epoch with its "
                f"validation, and {evaluation:,.0f} s to evaluate the champion."
            )

    def _output_layer(self) -> Dense:
        return Dense(len(self.spec.outputs), self._wiring.actions.activations)

    def _scalings(self) -> Mapping[str, Any]:
        return {"inputs": self._inputs, "outputs": self._wiring.actions.scaling}

    def conclude(self, result: TrainResult, evaluator: Evaluator) -> GymResult:
        runner, mean = Runner(self, evaluator), math.nan
        if not result.interrupted:
            episodes = runner.fresh_round(self._seed, "evaluation", EVALUATION_EPISODES)
            mean = float(runner.play(result.champion, episodes).own.mean())
        return GymResult(**vars(result), eval_return=mean if math.isfinite(mean) else None)


def _remove_if_unused(folder: Path | None) -> None:
    """An environment that cannot be used leaves no run behind."""
    with contextlib.suppress(OSError):
        if folder and {path.name for path in folder.iterdir()} <= {LOCK_FILE}:
            (folder / LOCK_FILE).unlink(missing_ok=True)
            folder.rmdir()
