"""The worlds in which agents can be audited. Their scenarios come from seeds that no training uses."""

import functools
from collections.abc import Mapping, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.forward import plan_of
from evoarena.errors import InputError, needing_extra
from evoarena.evaluators.base import Evaluator
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.runs.episodic import episode_seeds
from evoarena.worlds.kart.atlas import Atlas
from evoarena.worlds.kart.channels import SENSE_GROUPS
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.generator import lay_track
from evoarena.worlds.kart.scenarios import Scenario, alone
from evoarena.worlds.kart.settings import KartSettings
from evoarena.worlds.kart.task import results_of

Results = dict[str, NDArray[np.float64]]

_KART_SECONDS = 60
_MOST_GROUPS = 16


class Subject(Protocol):
    least_gain: float  # over a random genome, that luck does not reach
    groups: Mapping[str, Sequence[int]]

    def results(self, agents: Sequence[Agent], purpose: str, episodes: int) -> Results:
        """By measure, the one that counts first: a row an agent and a column an episode."""

    def senses(self) -> Floats:
        """What the audited agent sensed through an episode."""


class KartSubject:
    least_gain = 0.5  # as much as 5 m/s, or half of the questions
    groups: Mapping[str, Sequence[int]] = SENSE_GROUPS

    def __init__(self, agent: Agent, evaluator: Evaluator, seed: int) -> None:
        self._driver, self._evaluator, self._seed = Driver.of(agent), evaluator, seed
        self._game = self._driver.game.model_copy(update={"question_seconds": 0.5, "respawn": False})

    def results(self, agents: Sequence[Agent], purpose: str, episodes: int) -> Results:
        genomes, plan = np.array([agent.genome for agent in agents]), plan_of(self._driver.network)

        def wave(number: int) -> Results:
            rng = seeds.stream(self._seed, purpose, number)
            atlas = Atlas([lay_track("audit", rng) for _ in range(WIDTH)])
            scenario = Scenario(atlas, alone(np.arange(WIDTH)), self._game, rng, ticks=self._game.ticks(_KART_SECONDS))
            return results_of(scenario.run(plan, genomes), KartSettings())

        waves = self._evaluator.map(wave, range(episodes // WIDTH))
        return {name: np.hstack([wave[name] for wave in waves]) for name in ("score", "speed", "algebra", "beat")}

    def senses(self) -> Floats:
        race, rows = (
            Exhibition(
                lay_track("audit", seeds.stream(self._seed, "audit")),
                [self._driver],
                question_seconds=0.5,
                seed=self._seed,
            ),
            [],
        )
        for _ in range(300):
            rows.append(race.seats[0].senses)
            race.step()
        return np.array(rows)


class GymSubject:
    least_gain = 0.0  # returns have no known scale

    def __init__(self, agent: Agent, evaluator: Evaluator, seed: int) -> None:
        with needing_extra("gym"):
            from evoarena.interop.gym import episodes, training
        self._returns = functools.partial(training.returns_of, evaluator=evaluator)
        self._play = functools.partial(episodes.play_agent, training.environment_of(agent), agent)
        self._evaluator, self._seed = evaluator, seed
        parts = np.array_split(np.arange(len(agent.senses)), min(len(agent.senses), _MOST_GROUPS))
        self.groups: Mapping[str, Sequence[int]] = {
            " to ".join(dict.fromkeys(agent.senses[n] for n in (part[0], part[-1]))): part.tolist() for part in parts
        }

    def results(self, agents: Sequence[Agent], purpose: str, episodes: int) -> Results:
        returns = self._returns(agents, episode_seeds(self._seed, purpose, episodes))
        if np.isnan(returns).all():
            raise InputError("the environment failed in every episode")
        return {"return": np.nan_to_num(returns, nan=np.nanmin(returns))}  # a failed episode counts as the worst

    def senses(self) -> Floats:
        played = self._evaluator.map(self._play, episode_seeds(self._seed, "audit", 8).tolist())
        if not (rows := [row for episode in played for row in episode.observations[:300]]):
            raise InputError(played[0].fault)
        return np.array(rows)
