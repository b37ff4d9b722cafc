"""Evolving a team: members spar against its past selves, and whole races rate the result."""

import dataclasses
import functools
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.games.game import Game
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.learners.evolution.task import Measures, Scores, Search, Task
from evoarena.learners.judges import RatingJudge
from evoarena.learners.pool import Pool
from evoarena.worlds.pods.team.sparring import Heats, draw_heats, spar
from evoarena.worlds.pods.team.team_channels import ROLES, places, role_network, team_genome, team_network
from evoarena.worlds.pods.team.team_settings import TeamSettings

_SHAPED_EPOCHS = 400  # in which the blocker is also paid for being near the foe's way
_SHAPING = 0.1
_SHARED_CREDIT = 0.3  # how much a role's weights answer for the other's score


class TeamTask(Task):
    """The optimizer's genes are the racer's weights and then the blocker's."""

    def __init__(self, game: Game, settings: TeamSettings) -> None:
        self.settings = settings
        self.network = network = team_network(settings.dense_layers)
        settings.check_size(network)
        genome = network.random_genome(seeds.stream(settings.seed, "start", 0))
        self._blank = Agent(
            world=game.world,
            network=network,
            genome=team_genome(network, genome[places(network)]),
            senses=game.spec.senses,
            actions=game.spec.outputs,
            decisions_per_second=game.spec.decisions_per_second,
        )
        self.judge = RatingJudge(game, self._blank, settings.validation_episodes, is_for_wins=True, noise=0.0)
        self._pool = Pool(settings.pool_every, settings.pool_size)
        self._role = role_network(self.network)
        self.search = Search(
            self._start,
            credit=np.repeat([[1, _SHARED_CREDIT], [_SHARED_CREDIT, 1]], self._role.genes, axis=1),
            decode=functools.partial(team_genome, self.network),
        )

    def _start(self, rng: np.random.Generator) -> Floats:
        return 0.5 * np.concatenate([self._role.random_genome(rng) for _ in ROLES])

    def conditions(self, epoch: int, best: Floats) -> Heats:
        """Half of the rivals are older selves, so that it does not only learn to beat its present self."""
        rng, team, count = (
            seeds.stream(self.settings.seed, "sparring", epoch),
            best.reshape(len(ROLES), -1),
            self.settings.opponents,
        )
        past = [genome[places(self.network)] for genome in self._pool.genomes] or [team]
        older = [past[rng.integers(len(past) // 4, len(past))] for _ in range(count // 2)]
        return draw_heats(rng, self._role, team, np.array([team] * (count - len(older)) + older))

    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        teams = genomes.reshape(len(genomes), len(ROLES), -1)
        return Measures(spar(self._role, conditions, teams, self.settings.turns).astype(float))

    def score(self, measures: Measures, epoch: int) -> Scores:
        """One part for the racer and one for the blocker, so that the luck of one hardly moves the other."""
        ours, theirs, away = measures.values
        blocking = -theirs - _SHAPING * max(1 - epoch / _SHAPED_EPOCHS, 0) * away
        steps = len(ours) * self.settings.opponents * WIDTH * self.settings.turns
        return Scores(np.array([ours, blocking]), {"speed": ours, "held_back": -theirs}, steps, {})

    def advance(self, epoch: int, best: Floats) -> None:
        self._pool.offer(epoch, self.search.decode(best))

    def state(self) -> dict[str, Any]:
        return self._pool.state()

    def restore(self, state: Any) -> None:
        self._pool.restore(state, self.network.genes)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return dataclasses.replace(self._blank, genome=genome, about=about)
