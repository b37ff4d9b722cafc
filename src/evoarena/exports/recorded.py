"""What an export takes from the agent's game."""

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.exports.base import ExportOptions
from evoarena.exports.portable import Sensor
from evoarena.games.loading import game_of
from evoarena.games.runner import running
from evoarena.kernels.lanes import Floats

_STEPS = 12


def sensor_of(agent: Agent) -> Sensor | None:
    return registry.load(registry.SENSORS[agent.world])(agent) if agent.world in registry.SENSORS else None


def recorded_senses(agent: Agent, options: ExportOptions) -> Floats:
    """A few rows from all over an episode, or random ones if the game cannot be played."""
    try:
        with running(game_of(agent, options.game, options.notify), 1, options.notify) as runner:
            runner.game.check_fits(agent)
            (rows,) = runner.each("sensed", agent, jobs=[options.seed])
        if not len(rows) or not np.isfinite(rows).all():
            raise InputError("the episode failed")
    except InputError as error:
        options.notify(f"The self-test is on random senses, since no episode could be recorded: {error}.")
        centre, spread = np.array(agent.inputs or [[0], [1]])
        rows = centre + spread * seeds.stream(options.seed, "self-test").uniform(-1, 1, (_STEPS, len(agent.senses)))
    return np.asarray(rows[:: -(-len(rows) // _STEPS)], np.float32)
