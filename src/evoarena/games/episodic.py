"""Evolving an agent that plays alone: its fitness is its mean return."""

import dataclasses
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.evaluators.base import Evaluator
from evoarena.games.diagnosis import diagnose
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.runner import Runner
from evoarena.games.settings import EpisodeSettings
from evoarena.kernels.lanes import Floats
from evoarena.runs.task import Measures, Scores, Search, Task

if TYPE_CHECKING:
    from evoarena.games.stepped import SteppedGame

FAILED = -1e30  # the score of a validation that failed; JSON has no infinity
_VALIDATION_PARTS = 4


class EpisodicTask(Task):
    """Every member of an epoch plays the same episodes."""

    def __init__(self, game: "SteppedGame", settings: EpisodeSettings) -> None:
        self.game, self.settings, self.fingerprint = game, settings, game.fingerprint
        self.blank = game.blank_agent(settings)
        self.network, self.search = self.blank.network, Search(self.blank.network.random_genome)

    def conditions(self, epoch: int, best: Floats) -> Any:
        return Round.of(episode_seeds(self.settings.seed, "episodes", self.settings.episodes, epoch))

    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        played = self.game.play(self.blank, genomes, conditions)
        return Measures(np.array([played.own.mean(axis=1), played.steps.sum(axis=1)]), played.notice)

    def score(self, measures: Measures, epoch: int) -> Scores:
        (returns, steps), notice = measures
        return Scores(returns[None], {"return": returns}, int(steps.sum()), {}, notice)

    def validations(self) -> Sequence[Any]:
        count = -(-self.settings.validation_episodes // _VALIDATION_PARTS)
        return [Round.of(episode_seeds(0, "validation", count, part)) for part in range(_VALIDATION_PARTS)]

    def validate(self, genome: Floats, part: Any) -> dict[str, float]:
        mean = float(self.game.play(self.blank, genome[None], part).own.mean())
        return {"score": mean if np.isfinite(mean) else FAILED}

    def diagnose(self, champion: Floats, evaluator: Evaluator) -> list[str]:
        runner = Runner(self.game, evaluator)
        return diagnose(runner, self.agent(champion, {}), self.blank.genome, self.settings.validation_episodes)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return dataclasses.replace(self.blank, genome=genome, about=about)
