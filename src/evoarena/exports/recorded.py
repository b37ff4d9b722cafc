"""What an export takes from the agent's game."""

from typing import NamedTuple

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.exports.exporter import ExportOptions
from evoarena.exports.portable import Sensor
from evoarena.games.loading import game_of
from evoarena.kernels.lanes import Floats
from evoarena.matches.runner import running

_STEPS = 12


def sensor_of(agent: Agent) -> Sensor | None:
    return registry.load(registry.SENSORS[agent.world])(agent) if agent.world in registry.SENSORS else None


class Recorded(NamedTuple):
    senses: Floats  # a few rows from all over an episode, or random ones if the game cannot be played
    first_options: tuple[int, ...]  # as in `Spec`


def record_game(agent: Agent, options: ExportOptions) -> Recorded:
    first_options: tuple[int, ...] = ()
    try:
        with running(game_of(agent, options.game, options.notify), agent, 1, options.notify) as runner:
            first_options = runner.game.spec.first_options
            traces = runner.traces(agent, runner.fresh_round(agent, options.seed, "self-test", 1))
        if not traces or not np.isfinite(rows := traces[0].senses).all():
            raise InputError("the episode failed")
    except InputError as error:
        if agent.world == "gym" and agent.controls and not first_options:
            options.notify(
                "Options count from 0, since the environment could not be asked for its action space's start."
            )
        options.notify(f"The self-test is on random senses, since no episode could be recorded: {error}.")
        centre, spread = np.array(agent.inputs or [[0], [1]])
        rows = centre + spread * seeds.stream(options.seed, "self-test").uniform(-1, 1, (_STEPS, len(agent.senses)))
    return Recorded(np.asarray(rows[:: -(-len(rows) // _STEPS)], np.float32), first_options)
