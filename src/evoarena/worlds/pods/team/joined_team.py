"""Teams of version 0.2.0, whose one *joined* network holds the racer's and the blocker's side by side.

Such an agent has one seat for its whole team. It lacks the senses of the group "race". For each pod it gives four
values (turn, thrust, shield and boost) in place of an option.
"""

import functools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.sim.rule_numbers import MAX_TURNS
from evoarena.worlds.pods.team.team_channels import GROUPS, ROLES

JOINED_WORLD = "pod-team"

_GROUPS = {group: names for group, names in GROUPS.items() if group != "race"}
_SENSES = tuple(f"{role}_{name}" for role in ROLES for names in _GROUPS.values() for name in names)
_ACTIONS = tuple(f"{role}_{name}" for role in ROLES for name in ("turn", "thrust", "shield", "boost"))

JOINED_SPEC = Spec(
    name=JOINED_WORLD,
    senses=_SENSES,
    actions=_ACTIONS,
    max_steps=MAX_TURNS,
    players=2,
    decisions_per_second=8,
    scripted=("heuristic",),
    groups={
        f"{role}: {group}": [_SENSES.index(f"{role}_{name}") for name in names]
        for role in ROLES
        for group, names in _GROUPS.items()
    },
    ranges=((-math.inf, math.inf),) * len(_ACTIONS),  # the pilot clamps the values
    has_winner=True,
)


def _shaped(senses: int, units: list[int]) -> Network:
    return Network(senses, [*map(Dense, units[:-1]), Dense(units[-1], "linear")])


def joined_network(hidden: Sequence[int]) -> Network:
    """Two networks with these hidden layers, side by side."""
    return _shaped(len(_SENSES), [*(2 * units for units in hidden), len(_ACTIONS)])


@functools.cache
def places(joined: Network) -> NDArray[np.int64]:
    """The indices of each role's weights in the joined genome, as a row for each role."""
    parts = [
        [np.vstack([np.split(columns[:-1], 2)[role], columns[-1]]).ravel() for role, columns in enumerate(halves)]
        for halves in (np.hsplit(matrix, 2) for matrix in joined.matrices(np.arange(joined.genes)))  # type: ignore[arg-type]
    ]
    return np.concatenate(parts, axis=1)


def joined_genome(joined: Network, roles: Floats) -> Floats:
    """Build the joined genome from the racer's weights followed by the blocker's. `roles` may have a row per team."""
    genome = np.zeros((*roles.shape[:-1], joined.genes), np.float32)
    genome[..., places(joined).ravel()] = roles
    return genome


def split(agent: Agent) -> tuple[Network, Floats]:
    """Split an agent into one role's network and a row of weights for each role. Raises InputError if it cannot."""
    hidden = [max(layer.units // 2, 1) for layer in agent.network.layers[:-1]]
    if joined_network(hidden) != agent.network:
        raise InputError(f"its network {agent.network} is not two dense ones side by side")
    weights = agent.genome[places(agent.network)]
    if agent.inputs or agent.outputs or np.count_nonzero(weights) != np.count_nonzero(agent.genome):
        raise InputError("has scalings, or weights between its racer and its blocker, which a team of pods cannot use")
    return _shaped(len(_SENSES) // 2, [*hidden, len(_ACTIONS) // 2]), weights
