"""What an export records from the agent's game: its spec, the self-test's data and the dial's calibration."""

from typing import Any, NamedTuple

import numpy as np

from evoarena import registry, seeds
from evoarena.brains.agent import Agent
from evoarena.brains.dial import Calibration
from evoarena.errors import InputError
from evoarena.exports.exporter import ExportOptions
from evoarena.exports.portable import Sensor
from evoarena.exports.search.replays import replays
from evoarena.games.game import Game
from evoarena.games.loading import game_of
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.matches.calibration import calibration_of
from evoarena.matches.runner import Runner, running
from evoarena.matches.traces import Trace

_MOST_STEPS, _LEAST_STEPS = 12, 2
_MOST_NUMBERS = 4096  # senses and outputs in a role's self-test, unless that leaves too few steps
_EPISODES_WITH_ROLES = 32  # enough to meet a role that does not act in every episode


def sensor_of(agent: Agent) -> Sensor | None:
    return registry.load(registry.SENSORS[agent.world])(agent) if agent.world in registry.SENSORS else None


class Recorded(NamedTuple):
    senses: Floats  # [role, step, sense]: evenly sampled from an episode, or random if the game cannot be played
    spec: Spec | None  # None if the game cannot be loaded
    has_adapter: bool  # whether it is a user's game, for which a class Opponent can be written
    dial: Calibration
    replays: dict[str, Any]  # for the self-test of a search


def dial_of(agent: Agent, options: ExportOptions) -> Calibration:
    """The dial's calibration, for an export with no self-test. Also warns if the game has changed since training."""
    if options.game is not None or {"rules", "fingerprint"} & set(agent.about):
        try:
            with running(game_of(agent, options.game, options.notify), agent, 1, options.notify) as runner:
                return _measured_dial(agent.thinking(0), runner, options)
        except InputError as error:
            options.notify(f"The game could not be compared with the one that the agent was trained in: {error}.")
    return agent.dial or Calibration()


def _measured_dial(agent: Agent, runner: Runner, options: ExportOptions) -> Calibration:
    """Measure the dial, except in the built-in worlds, which have their own settings such as a racer's pace."""
    is_shipped = runner.game.world in registry.VIEWS
    return (agent.dial or Calibration()) if is_shipped else calibration_of(agent, runner, options.notify)


def record_game(agent: Agent, options: ExportOptions, *, has_search: bool) -> Recorded:
    """Play the game to record what a code export needs. Also warns if the game has changed since training."""
    found = Recorded(np.zeros(0, np.float32), None, False, agent.dial or Calibration(), {})
    steps = min(max(_MOST_NUMBERS // (len(agent.senses) + len(agent.actions)), _LEAST_STEPS), _MOST_STEPS)
    try:
        with running(game_of(agent, options.game, options.notify), agent, 1, options.notify) as runner:
            game = runner.game
            policy = agent.thinking(0)
            found = found._replace(spec=game.spec, has_adapter=game.is_checked)
            count = _EPISODES_WITH_ROLES if options.roles else 1
            traces = runner.traces(policy, runner.fresh_round(policy, options.seed, "self-test", count))
            if has_search:
                found = found._replace(replays=runner.evaluator.map(_replays, [(game, agent, options.seed)])[0])
            found = found._replace(dial=_measured_dial(agent if has_search else policy, runner, options))
        episodes = [_episode_of(role, game.spec, traces) for role in options.roles or [None]]
    except InputError as error:
        if has_search and not found.replays:
            raise InputError(
                f"a search is exported from its game: {error}. --think 0 exports the policy alone"
            ) from None
        if agent.world == "gym" and agent.controls and not found.spec:
            options.notify(
                "Options count from 0, since the environment could not be asked for its action space's start."
            )
        if not (found.spec or agent.dial):
            options.notify("Without the game, the strength dial is not measured, and the export has no class Opponent.")
        options.notify(f"The self-test is on random senses, since no episode could be recorded: {error}.")
        centre, spread = np.array(agent.inputs or [[0], [1]])
        shape = max(len(options.roles), 1), steps, len(agent.senses)
        episodes = list(centre + spread * seeds.stream(options.seed, "self-test").uniform(-1, 1, shape))
    samples = [rows[:: -(-len(rows) // steps)] for rows in episodes]
    size = max(map(len, samples)), len(agent.senses)  # a shorter sample is repeated
    return found._replace(senses=np.array([np.resize(rows, size) for rows in samples], np.float32))


def _replays(job: tuple[Game, Agent, int]) -> dict[str, Any]:
    return replays(*job)


def _episode_of(role: str | None, spec: Spec, traces: list[Trace]) -> Floats:
    for trace in traces:
        if (role is None or spec.roles[trace.seat] == role) and np.isfinite(trace.senses).all():
            return trace.senses
    raise InputError(f"the role '{role}' never acted" if role and traces else "the episode failed")
