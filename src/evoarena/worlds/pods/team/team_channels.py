"""What a team senses and does, and how one agent holds the networks of both its roles."""

import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError, naming
from evoarena.kernels.lanes import Floats
from evoarena.runs.agents import AgentSource
from evoarena.runs.storage.contents import holds_run, read_settings

WORLD = "pod-team"
ROLES = ("racer", "blocker")
POLICY = "policy"  # the bot that is the champion's networks without its search
CHAMPION_FILE = Path(__file__).with_name("champion.json")


def _xy(*names: str) -> list[str]:
    return [f"{name}_{axis}" for name in names for axis in ("ahead", "aside")]


_GROUPS = {
    "self": [*_xy("velocity", "goal_offset"), "cooling", "boost"],
    "goals": [name for goal in ("goal", "second", "third") for name in (*_xy(goal), f"{goal}_nearness")],
    "approach": [*_xy("approach", "exit"), "approach_nearness", "approach_closing", "approach_drift"],
    "foe": [
        *_xy("foe", "foe_offset", "foe_velocity", "foe_heading"),
        *("foe_nearness", "foe_closing", "foe_drift", "foe_thrust"),
    ],
    "other foe": _xy("other_foe", "other_foe_velocity"),
    "mate": _xy("mate", "mate_velocity"),
}
SENSES = tuple(name for names in _GROUPS.values() for name in names)
ACTIONS = ("turn", "thrust", "shield", "boost")

TEAM_SENSES, TEAM_ACTIONS = (tuple(f"{role}_{name}" for role in ROLES for name in one) for one in (SENSES, ACTIONS))
SENSE_GROUPS = {
    f"{role}: {group}": [TEAM_SENSES.index(f"{role}_{name}") for name in names]
    for role in ROLES
    for group, names in _GROUPS.items()
}


class Roles(NamedTuple):
    """The network that both roles have, and a row of weights for each."""

    network: Network
    weights: Floats

    def layers(self) -> list[list[NDArray[np.float64]]]:
        return [[matrix.astype(float) for matrix in self.network.matrices(weights)] for weights in self.weights]


def _shaped(senses: int, units: list[int]) -> Network:
    return Network(senses, [*map(Dense, units[:-1]), Dense(units[-1], "linear")])


def team_network(hidden: Sequence[int]) -> Network:
    """Two networks with these hidden layers, side by side."""
    return _shaped(len(TEAM_SENSES), [*(2 * units for units in hidden), len(TEAM_ACTIONS)])


def role_network(team: Network) -> Network:
    hidden = [max(layer.units // 2, 1) for layer in team.layers[:-1]]
    if team_network(hidden) != team:
        raise InputError(f"its network {team} is not two dense ones side by side")
    return _shaped(len(SENSES), [*hidden, len(ACTIONS)])


@functools.cache
def places(team: Network) -> NDArray[np.int64]:
    """A row for each role: where the weights of its network lie in the team's genome."""
    parts = [
        [np.vstack([np.split(columns[:-1], 2)[role], columns[-1]]).ravel() for role, columns in enumerate(halves)]
        for halves in (np.hsplit(matrix, 2) for matrix in team.matrices(np.arange(team.genes)))  # type: ignore[arg-type]
    ]
    return np.concatenate(parts, axis=1)


def team_genome(team: Network, roles: Floats) -> Floats:
    """From the racer's weights and then the blocker's."""
    genome = np.zeros(team.genes, np.float32)
    genome[places(team).ravel()] = roles.ravel()
    return genome


def roles_of(agent: Agent) -> Roles:
    """Raises InputError unless they are all that there is to the agent."""
    if (agent.senses, agent.actions) != (TEAM_SENSES, TEAM_ACTIONS):
        raise InputError(f"is an agent of '{agent.world}', not a team of pods; `evoarena pods train` makes one")
    network, weights = role_network(agent.network), agent.genome[places(agent.network)]
    if agent.inputs or agent.outputs or np.count_nonzero(weights) != np.count_nonzero(agent.genome):
        raise InputError("has scalings, or weights between its racer and its blocker, which a team of pods cannot use")
    return Roles(network, weights)


def load_roles(source: AgentSource) -> Roles:
    """Of an agent, its file, its run, or the champion."""
    if source in ("champion", POLICY):
        return champion_roles()
    if not isinstance(source, Agent) and holds_run(Path(source)) and not Path(source, "champion.json").exists():
        raise InputError(f"{source}: holds a run of {read_settings(Path(source))[0]} without an agent, not a team")
    agent = source if isinstance(source, Agent) else Agent.load(source)
    with naming("the agent" if isinstance(source, Agent) else source):
        return roles_of(agent)


@functools.cache
def champion_roles() -> Roles:
    return roles_of(Agent.load(CHAMPION_FILE))
