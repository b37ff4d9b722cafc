"""What an export takes from the agent's game."""

from typing import NamedTuple

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.errors import InputError
from evoarena.exports.exporter import ExportOptions
from evoarena.exports.portable import Sensor
from evoarena.games.loading import game_of
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.matches.runner import running
from evoarena.matches.traces import Trace

_MOST_STEPS, _LEAST_STEPS = 12, 2
_MOST_NUMBERS = 4096  # senses and outputs in a role's self-test, unless that leaves too few steps
_EPISODES_WITH_ROLES = 32  # enough to meet a role that does not act in every episode


def sensor_of(agent: Agent) -> Sensor | None:
    return registry.load(registry.SENSORS[agent.world])(agent) if agent.world in registry.SENSORS else None


class Recorded(NamedTuple):
    senses: Floats  # by [role, step, sense]: from all over an episode, or random if the game cannot be played
    first_options: tuple[int, ...]  # as in `Spec`


def warn_if_changed(agent: Agent, options: ExportOptions) -> None:
    """For an export that records nothing: tell the user if the game has changed since training."""
    if options.game is None and not {"rules", "fingerprint"} & set(agent.about):
        return
    try:
        with running(game_of(agent, options.game, options.notify), agent, 1, options.notify):
            pass
    except InputError as error:
        options.notify(f"The game could not be compared with the one that the agent was trained in: {error}.")


def record_game(agent: Agent, options: ExportOptions) -> Recorded:
    """Some senses of each role in the file. This also tells the user if the game has changed since training."""
    first_options: tuple[int, ...] = ()
    steps = min(max(_MOST_NUMBERS // (len(agent.senses) + len(agent.actions)), _LEAST_STEPS), _MOST_STEPS)
    try:
        with running(game_of(agent, options.game, options.notify), agent, 1, options.notify) as runner:
            spec = runner.game.spec
            first_options = spec.first_options
            count = _EPISODES_WITH_ROLES if options.roles else 1
            policy = agent.thinking(0)
            traces = runner.traces(policy, runner.fresh_round(policy, options.seed, "self-test", count))
        episodes = [_episode_of(role, spec, traces) for role in options.roles or [None]]
    except InputError as error:
        if agent.world == "gym" and agent.controls and not first_options:
            options.notify(
                "Options count from 0, since the environment could not be asked for its action space's start."
            )
        options.notify(f"The self-test is on random senses, since no episode could be recorded: {error}.")
        centre, spread = np.array(agent.inputs or [[0], [1]])
        shape = max(len(options.roles), 1), steps, len(agent.senses)
        episodes = list(centre + spread * seeds.stream(options.seed, "self-test").uniform(-1, 1, shape))
    samples = [rows[:: -(-len(rows) // steps)] for rows in episodes]
    size = max(map(len, samples)), len(agent.senses)  # a shorter sample is repeated
    return Recorded(np.array([np.resize(rows, size) for rows in samples], np.float32), first_options)


def _episode_of(role: str | None, spec: Spec, traces: list[Trace]) -> Floats:
    for trace in traces:
        if (role is None or spec.roles[trace.seat] == role) and np.isfinite(trace.senses).all():
            return trace.senses
    raise InputError(f"the role '{role}' never acted" if role and traces else "the episode failed")
