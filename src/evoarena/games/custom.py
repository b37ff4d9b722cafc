"""The functions of `evoarena.custom`, which are fronts of those for any game."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from evoarena.brains.agent import Agent
from evoarena.errors import Notify, log
from evoarena.files import StrPath
from evoarena.games import evaluation, training
from evoarena.games.compiled.world import World
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult


def train(
    world: World,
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
) -> TrainResult:
    """Check a world, and evolve an agent in it. The arguments are as for `evoarena.train`."""
    options = dict(locals())
    return training.train(options.pop("world"), **options)


def check(world: World) -> None:
    """Play some episodes. Raises InputError, naming the fault, if the world has one."""
    training.check(world)


def evaluate(world: World, agent: Agent | StrPath, *, episodes: int = 100, seed: int = 0) -> list[float]:
    """The return of each of some fresh episodes, for an agent, its file or its run. Any other players are random."""
    return evaluation.evaluate(agent, game=world, episodes=episodes, seed=seed).returns
