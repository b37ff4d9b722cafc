"""A trained team's networks, from an agent, a run, or the champions that ship."""

import functools
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import CHAMPION_FILE, Agent
from evoarena.brains.network import Network
from evoarena.errors import InputError, naming
from evoarena.kernels.lanes import Floats
from evoarena.runs.agents import AgentSource
from evoarena.runs.storage.contents import holds_run, read_settings
from evoarena.worlds.pods.sim.leagues import LEGEND
from evoarena.worlds.pods.team.joined_team import JOINED_SPEC, split
from evoarena.worlds.pods.team.team_channels import MOVE, ROLES, SENSES

CHAMPION = "champion"
POLICY = "policy"  # the bot that is the champion's networks without its search


class SearchSettings(NamedTuple):
    horizon: int = 24  # turns of a rollout
    predictions: int = 2  # of the opponent's plan: 1, 2, 4 or 8
    reply_share: float = 0.0  # the share of the effort spent on the opponent's best reply, which becomes prediction 0


class Team(NamedTuple):
    """A team: the network shape of both roles, a row of weights for each role, and the league it was trained in."""

    network: Network
    weights: Floats
    league: str
    has_values: bool = False  # true for a team of version 0.2.0, which outputs four values in place of an option


def league_of_agent(agent: Agent) -> str:
    settings = agent.about.get("settings")
    return str(settings.get("league", LEGEND)) if isinstance(settings, dict) else LEGEND


def _rounded(team: Team) -> Team:
    """The team with each weight rounded to its first three bytes, which are all that an entry has room for."""
    bits = np.ascontiguousarray(team.weights).view(np.uint32)
    return team._replace(weights=((bits + 128) >> 8 << 8).view(np.float32))


def team_of(agent: Agent) -> Team:
    """The agent's team. Raises InputError unless the agent can fly both pods."""
    if (agent.senses, agent.actions) == (JOINED_SPEC.senses, JOINED_SPEC.outputs):
        return _rounded(Team(*split(agent), LEGEND, has_values=True))
    if (agent.senses, agent.controls) != (SENSES, (MOVE,)):
        raise InputError(f"is an agent of '{agent.world}', not a team of pods; `evoarena pods train` makes one")
    if agent.roles != ROLES or agent.network.program.memory:
        raise InputError("a team of pods needs a network without memory for each of the roles racer and blocker")
    return _rounded(Team(*agent.unscaled_networks(), league_of_agent(agent)))


def champion_file(league: str) -> Path:
    return Path(__file__).with_name(f"{league}.json")


@functools.cache
def _champion(league: str) -> Team:
    return team_of(Agent.load(champion_file(league)))


def load_team(source: AgentSource, league: str = LEGEND) -> Team:
    """Load a team from an agent, its file or its run. "champion" and "policy" give the league's shipped team."""
    if source in (CHAMPION, POLICY):
        return _champion(league)
    if not isinstance(source, Agent) and holds_run(Path(source)) and not Path(source, CHAMPION_FILE).exists():
        raise InputError(f"{source}: holds a run of {read_settings(Path(source))[0]} without an agent, not a team")
    agent = source if isinstance(source, Agent) else Agent.load(source)
    with naming("the agent" if isinstance(source, Agent) else source):
        return team_of(agent)
