"""The task of evolving a bot's constants."""

import math
import threading
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from pydantic import Field

from evoarena import seeds
from evoarena.brains.agent import Agent, Scaling
from evoarena.brains.network import Dense, Network
from evoarena.evaluators.threads import give_way
from evoarena.games.rounds import episode_seeds
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.learners.evolution.task import Measures, Scores, Search, Task
from evoarena.runs.learner import Judge
from evoarena.worlds.pods.arena.single_game import PlayedGame, Terms, play_game, prepare
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.sim.leagues import LEGEND
from evoarena.worlds.pods.sim.maps import draw_map
from evoarena.worlds.pods.sim.race import Race
from evoarena.worlds.pods.sim.rule_numbers import TURN_MS
from evoarena.worlds.pods.tuning.constants import parse_constants, values_at, with_values

WORLD = "pod-tuning"
_FORFEIT = 20.0  # a forfeit scores as a lead of this many checkpoints for the other bot
_BEYOND_RANGE = 2.0  # a gene beyond ±1 costs this × its excess², so that the search does not drift away


class TuningSettings(EvolutionSettings):
    """`preset` is the bot's command, so that each bot resumes its own newest run. docs/pods.md explains the rest."""

    CHANGEABLE = EvolutionSettings.CHANGEABLE | {"games", "validation_games", "limit_ms"}

    optimizer: str = "cma"
    population_size: int = Field(default=10, ge=2, le=1000)
    sigma: float = Field(default=0.4, gt=0, le=100)
    learning_rate: float = Field(default=0.1, gt=0, le=100)
    validate_every: int = Field(default=5, ge=1)

    params: tuple[str, ...] = ()
    against: str = ""
    league: str = LEGEND
    games: int = Field(default=4, ge=2, le=10_000, multiple_of=2)
    validation_games: int = Field(default=16, ge=2, le=10_000, multiple_of=2)
    simulations: int = Field(default=300, ge=1, le=10**9)
    limit_ms: float = Field(default=TURN_MS, gt=0, le=3_600_000)

    def unused(self) -> dict[str, str]:
        return super().unused() | dict.fromkeys(["dense_layers", "lstm_layers", "lstm_hidden"], "a bot's constants")


class Trial(NamedTuple):
    """One game, with `bot` as team `side`."""

    bot: str
    against: str
    seed: int
    side: int

    def play(self, settings: TuningSettings) -> tuple[PlayedGame, float]:
        """The game and the bot's score: its final lead in checkpoints, ±1 for a win or a loss; or ±_FORFEIT."""
        give_way()
        prepare(bots := [self.bot, self.against][:: -1 if self.side else 1])
        race = Race(draw_map(seeds.stream(self.seed, "map")), league=settings.league)
        terms = Terms(Effort(simulations=settings.simulations), settings.limit_ms)
        game = play_game(bots, race, terms, self.seed, threading.Event())
        assert game is not None
        has_won = game.trace["winner"] == self.side
        standings = _standings(race)
        lead = standings[self.side] - standings[1 - self.side]
        return game, (1 if has_won else -1) * (_FORFEIT if game.fault else 1) + (0 if game.fault else lead)


def _standings(race: Race) -> list[float]:
    """How far each team's leading pod has come, in checkpoints, with a fraction for the way to the next."""
    points = race.checkpoints
    own = []
    for x, y, *_, progress in race.pods:
        goal = points[int(progress) % len(points)]
        last = points[int(progress - 1) % len(points)]
        own.append(progress - min(math.dist((x, y), goal) / max(math.dist(last, goal), 1), 1))
    return [max(own[: race.league.pods]), max(own[race.league.pods :])]


class TuningTask(Task, Judge):
    """The evolved agent is a network that ignores its one sense, and whose actions are the bot's constants."""

    def __init__(self, settings: TuningSettings, against: str) -> None:
        self._settings = settings
        self._against = against
        self._constants = parse_constants(settings.params)
        self.judge = self
        count = len(self._constants)
        self.network = Network(1, [Dense(count, "linear")])
        self.search = Search(self._start, decode=_as_biases)

    def _start(self, _: np.random.Generator) -> Floats:
        return np.zeros(len(self._constants), np.float32)

    def _play(self, genes: Floats, starts: Sequence[int]) -> tuple[float, float]:
        """The mean score and the share of wins of the bot with these genes, from both sides of each start's map."""
        bot = with_values(self._settings.preset, values_at(self._constants, genes))
        trials = [Trial(bot, self._against, seed, side) for seed in starts for side in range(2)]
        played = [(trial.side, *trial.play(self._settings)) for trial in trials]
        lead, wins = np.mean([(lead, game.trace["winner"] == side) for side, game, lead in played], axis=0)
        return lead, wins

    def groups(self, members: int, workers: int | None) -> list[slice]:
        return [slice(member, member + 1) for member in range(members)]

    def conditions(self, epoch: int, best: Floats) -> list[int]:
        return list(episode_seeds(self._settings.seed, "tuning", self._settings.games // 2, epoch).tolist())

    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        beyond = (np.maximum(np.abs(genomes) - 1, 0) ** 2).sum(axis=1)
        return Measures(np.vstack([np.transpose([self._play(genes, conditions) for genes in genomes]), beyond]))

    def score(self, measures: Measures, epoch: int) -> Scores:
        """Fitness is the mean score less the cost of genes that are out of range. Each game counts as one step."""
        leads, wins, beyond = measures.values
        fitness = leads - _BEYOND_RANGE * beyond
        return Scores(fitness[None], {"lead": leads, "wins": wins}, len(leads) * self._settings.games, {})

    def validations(self) -> Sequence[int]:
        return list(episode_seeds(0, "validation", self._settings.validation_games // 2).tolist())

    def validate(self, agent: Agent, part: Any) -> dict[str, float]:
        lead, wins = self._play(agent.genome[len(self._constants) :], [part])
        return {"score": float(lead), "wins": float(wins)}

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        _, lows, highs, _ = np.array(self._constants, object).T
        return Agent(
            world=WORLD,
            network=self.network,
            genome=genome,
            senses=("nothing",),
            actions=tuple(constant.name for constant in self._constants),
            decisions_per_second=1,
            outputs=Scaling(((lows + highs) / 2).tolist(), ((highs - lows) / 2).tolist()),
            about=about | {"values": values_at(self._constants, genome[len(self._constants) :])},
        )


def _as_biases(genes: Floats) -> Floats:
    return np.concatenate([np.zeros_like(genes), np.clip(genes, -1, 1)])
