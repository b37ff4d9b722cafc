"""The functions of `evoarena.gym`, which are fronts of those for any game."""

import threading
from collections.abc import Callable, Mapping
from typing import Any, cast

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.games import evaluation
from evoarena.games.gym.game import EVALUATION_EPISODES, GymGame, GymResult
from evoarena.runs import training
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress


def train(
    env_id: str,
    *,
    optimizer: OptimizerSource | None = None,
    epochs: int | None = None,
    duration: str | float | None = None,
    run: StrPath | None = None,
    fresh: bool = False,
    seed: int | None = None,
    config: StrPath | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    on_epoch: Callable[[Progress], None] | None = None,
    notify: Notify = log,
    stop: threading.Event | None = None,
) -> GymResult:
    """Evolve a policy for a Gymnasium environment, such as "CartPole-v1" or "my_module:MyGame-v0".

    The other arguments are as for `evoarena.train`. Raises InputError if the environment cannot be made or used.
    """
    return cast(GymResult, training.train(GymGame(env_id), optimizer, training.RunOptions.among(locals())))


def evaluate(
    agent: Agent | StrPath,
    *,
    episodes: int = EVALUATION_EPISODES,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> list[float]:
    """The return of each of some fresh episodes, in the environment that the agent names; NaN for one that failed."""
    if (loaded := agent if isinstance(agent, Agent) else Agent.load(agent)).world != GymGame.world:
        raise InputError(f"the agent is of the world '{loaded.world}', and names no Gymnasium environment")
    return evaluation.evaluate(loaded, episodes=episodes, seed=seed, workers=workers, notify=notify).returns
