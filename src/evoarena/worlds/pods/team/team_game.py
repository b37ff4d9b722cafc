"""Pod racing as a game of two teams, each of a racer and a blocker."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self

from pydantic import Field, field_validator

from evoarena.brains.agent import Agent
from evoarena.errors import Notify
from evoarena.games.game import Game
from evoarena.games.spec import Spec
from evoarena.settings import Settings
from evoarena.worlds.pods.sim.leagues import LEGEND, team_league
from evoarena.worlds.pods.sim.rule_numbers import MAX_TURNS, PODS
from evoarena.worlds.pods.team.team_batch import TeamBatch
from evoarena.worlds.pods.team.team_channels import GROUPS, MOVE, ROLES, SENSES, WORLD
from evoarena.worlds.pods.team.teams import league_of_agent

_GRADIENT = {
    "dense_layers": (64, 48),
    "sampling": "never",
    "parallel_episodes": 128,
    "passes": 1,
    "minibatch": 1536,
    "learning_rate": 0.001,
    "half_life": 2000,
    "discount": 0.985,
    "gae_lambda": 0.8,
    "entropy": 0.05,
    "magnet": 0.0,
    "team_spirit": 0.5,
    "averaging_share": 0.03,
    "pool_share": 0.2,
    "pool_every": 20,
    "scripted_share": 0.0,
    "validate_every": 150,
    "validation_episodes": 128,
}


class TeamSettings(Settings):
    CHANGEABLE = frozenset({"turns"})

    league: str = LEGEND
    turns: int = Field(default=70, ge=5, le=100)  # ignored; kept because programs and runs of version 0.2.0 set it

    @field_validator("league")
    @classmethod
    def _has_teams(cls, name: str) -> str:
        return team_league(name).name


class TeamGame(Game):
    """An episode is a race on a map as the server draws it. A seat belongs to a role, whichever pod has that role."""

    world = WORLD
    settings_model = TeamSettings
    tuned_defaults: ClassVar[Mapping[str, Mapping[str, Any]]] = {"gradient": _GRADIENT}
    audit_episodes = 200
    spec = Spec(
        name=WORLD,
        senses=SENSES,
        actions=(MOVE,),
        max_steps=MAX_TURNS,
        players=PODS,
        teams=(0, 0, 1, 1),
        roles=ROLES * 2,
        decisions_per_second=8,
        scripted=("heuristic",),
        groups={group: [*map(SENSES.index, names)] for group, names in GROUPS.items()},
        has_winner=True,
    )

    def __init__(self, league: str = LEGEND, *, pays_progress: bool = True) -> None:
        self._league = team_league(league)
        self._pays_progress = pays_progress

    @classmethod
    def of_agent(cls, agent: Agent, notify: Notify) -> Self:
        return cls(league_of_agent(agent))

    def configure(self, settings: Mapping[str, Any], earlier: Agent | None) -> None:
        self._league = team_league(settings.get("league", LEGEND))

    def batch(self, count: int, *, is_drawn: bool = False) -> TeamBatch:
        return TeamBatch(self.spec, count, self._league, pays_progress=self._pays_progress)
