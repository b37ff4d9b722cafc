"""The game that evaluates teams of version 0.2.0, and resumes their runs."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import Any, Self

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.network import Layer, Network
from evoarena.errors import Notify, naming
from evoarena.games.game import Game
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.game_settings import GameEvolutionSettings
from evoarena.learners.evolution.game_task import Conditions, GameTask
from evoarena.learners.evolution.task import Measures, Recipe, Search
from evoarena.learners.learner_settings import settings_model
from evoarena.worlds.pods.team.joined_team import JOINED_SPEC, JOINED_WORLD, joined_genome, joined_network, places
from evoarena.worlds.pods.team.team_game import TeamGame
from evoarena.worlds.pods.team.teams import team_of

_UNUSED = "lstm_layers", "lstm_hidden", "activation", "from_agent", "imitate"


class JoinedGame(TeamGame):
    world = JOINED_WORLD
    spec = JOINED_SPEC

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls(pays_progress=False)

    def check_fits(self, agent: Agent) -> None:
        super().check_fits(agent)
        with naming("the agent"):
            team_of(agent)

    def new_agent(self, layers: Sequence[Layer] | Network, rng: np.random.Generator, stand_ins: Any = None) -> Agent:
        """A new team, with these hidden `layers` for each role. No weight joins the two roles' networks."""
        network = layers if isinstance(layers, Network) else joined_network([layer.units for layer in layers])
        agent = super().new_agent(network, rng)
        return dataclasses.replace(agent, genome=joined_genome(network, agent.genome[places(network).ravel()]))


class _JoinedSettings(GameEvolutionSettings):
    objective: Any = "return"
    scripted_share: float = 0.0
    random_share: float = 0.0
    opponent_noise: float = 0.0

    def unused(self) -> dict[str, str]:
        return super().unused() | dict.fromkeys(_UNUSED, "a team of version 0.2.0")


class _JoinedTask(GameTask):
    """Evolution's usual task, on genes in the order that version 0.2.0 stored: the racer's, then the blocker's."""

    def __init__(self, game: Game, settings: GameEvolutionSettings) -> None:
        super().__init__(game, settings)
        decode = functools.partial(joined_genome, self.network)
        self.search = Search(self._start, decode=decode)

    def _start(self, rng: np.random.Generator) -> Floats:
        return self.network.random_genome(rng)[places(self.network).ravel()]

    def conditions(self, epoch: int, best: Floats) -> Conditions:
        return super().conditions(epoch, self.search.decode(best))

    def measure(self, genomes: Floats, conditions: Conditions) -> Measures:
        return super().measure(self.search.decode(genomes), conditions)

    def advance(self, epoch: int, best: Floats) -> None:
        super().advance(epoch, self.search.decode(best))


def recipe(game: JoinedGame) -> Recipe:
    model = settings_model(_JoinedSettings, game)
    return Recipe(model, lambda _: {JOINED_WORLD: {}}, lambda settings, _: _JoinedTask(game, settings))
