"""A Gymnasium environment as a game."""

import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from pydantic import Field

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.brain import warm_up
from evoarena.brains.network import Dense
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, needing_extra
from evoarena.evaluators.base import Evaluator
from evoarena.games.episode import Player, Trace
from evoarena.games.rounds import Opponent, Played, Round
from evoarena.games.runner import Runner
from evoarena.games.settings import EpisodeSettings
from evoarena.games.stepped import SteppedGame
from evoarena.kernels.lanes import Floats
from evoarena.runs.task import Task, TrainResult

with needing_extra("gym"):
    from evoarena.games.gym.episodes import Environment, FailedEpisodeError, GymEpisode, made, watchdog
    from evoarena.games.gym.survey import survey

EVALUATION_EPISODES = 100


class GymSettings(EpisodeSettings):
    CHANGEABLE = EpisodeSettings.CHANGEABLE | {"max_steps", "episode_seconds"}

    max_steps: int = Field(default=5000, ge=1, le=10**7)
    episode_seconds: float = Field(default=60, gt=0, le=86_400)


@displayed
@dataclass(frozen=True)
class GymResult(TrainResult):
    """`eval_return` is the champion's mean over 100 fresh episodes: None if one failed, or the run was interrupted."""

    eval_return: float | None


class GymGame(SteppedGame):
    world = "gym"
    needs_processes = True

    def __init__(self, name: str, trained: Mapping[str, Any] | None = None) -> None:
        self._name, self._trained = name, trained or {}

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        if agent.world != cls.world or not isinstance(trained := agent.about.get("settings"), dict):
            raise InputError(f"the agent is of the world '{agent.world}', and names no Gymnasium environment")
        return cls(GymSettings.parse(trained).preset, trained)

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        if ":" in self._name:
            notify(f"Importing {self._name.partition(':')[0]}.")
        warm_up()
        self._limit(GymSettings.parse({**self._trained, **asked, "preset": self._name}))
        (self._found,) = evaluator.map(survey, [self._environment])
        self.spec, self.fingerprint = self._found.spec, self._found.fingerprint

    def _limit(self, settings: GymSettings) -> None:
        self._seed = settings.seed
        self._environment = Environment.named(
            self._name, max_steps=settings.max_steps, seconds=settings.episode_seconds
        )

    def begin(self, seed: int, *, is_drawn: bool = False) -> GymEpisode:
        return GymEpisode(self._environment, self.spec, seed, is_drawn=is_drawn)

    def trace(self, who: Opponent, seed: int) -> Trace:
        """An episode that fails leaves none."""
        try:
            with watchdog(max(self._environment.seconds, 60)):
                return super().trace(who, seed)
        except FailedEpisodeError:
            return Trace(*(np.zeros((0, len(names)), np.float32) for names in (self.spec.senses, self.spec.actions)))

    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        return Played.joined([self._play(dataclasses.replace(agent, genome=genome), episodes) for genome in genomes], 0)

    def play_script(self, name: str, episodes: Round) -> Played:
        return self._play(name, episodes)

    def _play(self, who: Opponent, episodes: Round) -> Played:
        returns, steps, notice = np.zeros((1, len(episodes), 1)), np.zeros((1, len(episodes)), np.int64), ""
        with watchdog(max(self._environment.seconds, 60)):
            made(self._environment)
        for number, seed in enumerate(episodes.seeds.tolist()):
            try:
                with watchdog(self._environment.seconds):
                    episode, player = self.begin(seed), Player(who, 0, seeds.stream(seed, "player"))
                    while not episode.is_over:
                        episode.step([player.decide(episode)])
                        steps[0, number] += 1
                returns[0, number] = episode.returns
            except FailedEpisodeError as error:
                returns[0, number], notice = math.nan, notice or str(error)
        return Played(returns, steps, {}, notice)

    @property
    def settings_model(self) -> type[GymSettings]:
        return GymSettings

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        return {self._name: {}}

    def task(self, settings: GymSettings, resumed: Path | None) -> Task:
        """A resumed run keeps its normalisation, even if the environment does not repeat itself."""
        self._limit(settings)
        self.spec = dataclasses.replace(self.spec, max_steps=settings.max_steps)
        try:
            earlier = Agent.load(resumed) if resumed else None
        except InputError:
            earlier = None
        if earlier and earlier.inputs and earlier.senses == self.spec.senses:
            self._found = self._found._replace(inputs=earlier.inputs)
        return super().task(settings, resumed)

    def _output_layer(self) -> Dense:
        return Dense(len(self.spec.outputs), self._found.activations)

    def _scalings(self) -> Mapping[str, Any]:
        return {"inputs": self._found.inputs, "outputs": self._found.outputs}

    def conclude(self, result: TrainResult, evaluator: Evaluator) -> GymResult:
        runner, mean = Runner(self, evaluator), math.nan
        if not result.interrupted:
            episodes = runner.fresh_round(self._seed, "evaluation", EVALUATION_EPISODES)
            mean = float(runner.play(result.champion, episodes).own.mean())
        return GymResult(**vars(result), eval_return=mean if math.isfinite(mean) else None)
