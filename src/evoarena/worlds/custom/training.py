"""Evolving and measuring an agent in a user's world."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.network import Dense
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.kernels.lanes import Floats
from evoarena.runs.episodic import EpisodicTask, PolicySettings, episode_seeds
from evoarena.runs.folder import open_run
from evoarena.runs.loop import Evolution
from evoarena.runs.stopping import Budget
from evoarena.runs.task import Measures, Progress, TrainResult
from evoarena.settings import gather_overrides
from evoarena.worlds.custom.checking import check
from evoarena.worlds.custom.world import World, play_episodes

_DEFAULTS = {"population_size": 128, "episodes": 16, "validation_episodes": 256, "validate_every": 20}


class CustomTask(EpisodicTask):
    def __init__(self, world: World, settings: PolicySettings) -> None:
        super().__init__(settings, settings.new_network(len(world.senses), Dense(len(world.actions))))
        self._world = world

    def play(self, genomes: Floats, episode_seeds: NDArray[np.int64]) -> Measures:
        returns, steps = play_episodes(self._world, self.network, genomes, episode_seeds)
        return Measures(np.array([returns.mean(axis=1), steps]))

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        senses, actions = tuple(self._world.senses), tuple(self._world.actions)
        return Agent(
            world="custom",
            network=self.network,
            genome=genome,
            senses=senses,
            actions=actions,
            decisions_per_second=1,
            about=about,
        )


def train(
    world: World,
    *,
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
    """Check a world, and evolve an agent in it. The arguments are as for `kart.train`."""
    budget = Budget.of_run(epochs, duration, stop)
    overrides = gather_overrides(PolicySettings, config, settings, notify, seed=seed, preset=world.name)
    check(world)
    with (
        open_evaluator(workers, cluster) as evaluator,
        open_run(
            "custom", PolicySettings, {world.name: _DEFAULTS}, overrides, run=run, fresh=fresh, notify=notify
        ) as folder,
    ):
        return Evolution(CustomTask(world, folder.settings), folder, evaluator).run(budget, on_epoch=on_epoch)


def evaluate(world: World, agent: Agent | StrPath, *, episodes: int = 100, seed: int = 0) -> list[float]:
    """The return of each of some fresh episodes, for an agent, its file or its run."""
    agent = agent if isinstance(agent, Agent) else Agent.load(agent)
    if (agent.senses, agent.actions) != (world.senses, world.actions) or episodes < 1:
        raise InputError(f"expected an agent with the senses and actions of {world.name}, and at least one episode")
    check(world)
    returns, _ = play_episodes(world, agent.network, agent.genome[None], episode_seeds(seed, "evaluation", episodes))
    return list(returns[0].tolist())
