"""Pod racing as a game of two players, each of them a team."""

import math
from typing import Self

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.errors import Notify, naming
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Played, Round
from evoarena.games.spec import RANDOM, Spec
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.task import Recipe
from evoarena.learners.learner_settings import settings_model
from evoarena.worlds.pods.sim.rule_numbers import MAX_TURNS
from evoarena.worlds.pods.team import races
from evoarena.worlds.pods.team.team_batch import TeamBatch
from evoarena.worlds.pods.team.team_channels import (
    SENSE_GROUPS,
    TEAM_ACTIONS,
    TEAM_SENSES,
    WORLD,
    places,
    role_network,
    roles_of,
    team_network,
)
from evoarena.worlds.pods.team.team_settings import PRESET, TeamSettings
from evoarena.worlds.pods.team.team_task import TeamTask


class TeamGame(Game):
    """An episode is a race of the Legend league on a map as the server draws it. A win gives 1, and a loss −1."""

    world = WORLD
    audit_episodes = 200
    spec = Spec(
        name=WORLD,
        senses=TEAM_SENSES,
        actions=TEAM_ACTIONS,
        max_steps=MAX_TURNS,
        players=2,
        decisions_per_second=8,
        scripted=("heuristic",),
        groups=SENSE_GROUPS,
        ranges=((-math.inf, math.inf),) * len(TEAM_ACTIONS),  # the pilot cuts them off
    )

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls()

    def check_fits(self, agent: Agent) -> None:
        with naming("the agent"):
            roles_of(agent)

    def batch(self, count: int, *, is_drawn: bool = False) -> TeamBatch:
        return TeamBatch(self.spec, count)

    def play_fused(self, who: Contestant, genomes: Floats | None, episodes: Round) -> Played:
        """Weights between the two roles, which a random genome has, are left out."""
        tested = [_side(who)] if genomes is None else [_side(who, genome) for genome in genomes]
        has_won, turns = races.play_races(tested, _side(episodes.opponents[0]), episodes)
        first_has_won = has_won == (episodes.teams == 0)
        return Played(self.spec.teams, episodes.teams, np.where(first_has_won, 1.0, -1.0)[..., None] * [1, -1], turns)


def recipe(game: TeamGame) -> Recipe:
    return Recipe(
        settings_model(TeamSettings, game), lambda _: {WORLD: PRESET}, lambda chosen, _: TeamTask(game, chosen)
    )


def _side(who: Contestant, genome: Floats | None = None) -> races.Side:
    if isinstance(who, Agent):
        weights = (who.genome if genome is None else genome)[places(who.network)]
        return races.Side.of(races.NETWORK, role_network(who.network), weights)
    role = role_network(team_network(()))
    return races.Side.of(
        races.RANDOM if who == RANDOM else races.HEURISTIC, role, np.zeros((2, role.genes), np.float32)
    )
