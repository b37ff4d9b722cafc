"""Pod racing as a game of two players, each of them a team."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.errors import Notify, naming
from evoarena.games.rounds import Opponent, Played, Round
from evoarena.games.settings import EpisodeSettings
from evoarena.games.spec import RANDOM, Spec
from evoarena.games.stepped import SteppedGame
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.sim.rule_numbers import MAX_TURNS
from evoarena.worlds.pods.team import races
from evoarena.worlds.pods.team.team_channels import (
    SENSE_GROUPS,
    TEAM_ACTIONS,
    TEAM_SENSES,
    WORLD,
    places,
    role_network,
    roles_of,
    team_genome,
    team_network,
)
from evoarena.worlds.pods.team.team_episode import TeamEpisode
from evoarena.worlds.pods.team.team_settings import PRESET, TeamSettings
from evoarena.worlds.pods.team.team_task import TeamTask


class TeamGame(SteppedGame):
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
    )

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls()

    def check_fits(self, agent: Agent) -> None:
        with naming("the agent"):
            roles_of(agent)

    def begin(self, seed: int, *, is_drawn: bool = False) -> TeamEpisode:
        return TeamEpisode(self.spec, races.map_of(seed))

    def play(self, agent: Agent, genomes: Floats, episodes: Round) -> Played:
        """Weights between the two roles, which a random genome has, are left out."""
        return _played([_side(agent, genome) for genome in genomes], episodes)

    def play_script(self, name: str, episodes: Round) -> Played:
        return _played([_side(name)], episodes)

    @property
    def settings_model(self) -> type[TeamSettings]:
        return TeamSettings

    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]:
        return {WORLD: PRESET}

    def task(self, settings: TeamSettings, resumed: Path | None) -> TeamTask:
        return TeamTask(self, settings)

    def blank_agent(self, settings: EpisodeSettings) -> Agent:
        network = team_network(settings.dense_layers)
        settings.check_size(network)
        genome = network.random_genome(seeds.stream(settings.seed, "start", 0))
        return Agent(
            world=WORLD,
            network=network,
            genome=team_genome(network, genome[places(network)]),
            senses=TEAM_SENSES,
            actions=TEAM_ACTIONS,
            decisions_per_second=self.spec.decisions_per_second,
        )


def _side(who: Opponent, genome: Floats | None = None) -> races.Side:
    if isinstance(who, Agent):
        weights = (who.genome if genome is None else genome)[places(who.network)]
        return races.Side.of(races.NETWORK, role_network(who.network), weights)
    role = role_network(team_network(()))
    return races.Side.of(
        races.RANDOM if who == RANDOM else races.HEURISTIC, role, np.zeros((2, role.genes), np.float32)
    )


def _played(tested: list[races.Side], episodes: Round) -> Played:
    has_won, turns = races.play_races(tested, _side(episodes.opponents[0]), episodes)
    return Played(np.where(has_won, 1.0, -1.0)[..., None] * [1, -1], turns)
