"""`gym train` and `gym eval`."""

import functools
import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from evoarena.brains.agent import Agent
from evoarena.brains.brain import warm_up
from evoarena.brains.network import Dense
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.base import Evaluator
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.interop.gym.episodes import Environment, Survey, play_agent, survey
from evoarena.kernels.lanes import Floats
from evoarena.runs.episodic import EpisodicTask, PolicySettings, episode_seeds
from evoarena.runs.folder import open_run
from evoarena.runs.loop import Evolution
from evoarena.runs.stopping import Budget
from evoarena.runs.task import Measures, Progress, TrainResult
from evoarena.settings import gather_overrides

EVALUATION_EPISODES = 100


class GymSettings(PolicySettings):
    CHANGEABLE = PolicySettings.CHANGEABLE | {"max_steps", "episode_seconds"}

    max_steps: int = Field(default=5000, ge=1, le=10**7)
    episode_seconds: float = Field(default=60, gt=0, le=86_400)

    def environment(self) -> Environment:
        return Environment.named(self.preset, max_steps=self.max_steps, seconds=self.episode_seconds)


@dataclass(frozen=True)
class GymResult(TrainResult):
    """`eval_return` is the champion's mean over 100 fresh episodes: None if one failed, or the run was interrupted."""

    eval_return: float | None


class GymTask(EpisodicTask):
    def __init__(self, settings: GymSettings, found: Survey) -> None:
        outputs = Dense(len(found.actions), found.activations)
        super().__init__(settings, settings.new_network(len(found.senses), outputs))
        self._environment, self._found = settings.environment(), found

    def play(self, genomes: Floats, episode_seeds: NDArray[np.int64]) -> Measures:
        values, notice = np.zeros((2, len(genomes))), ""
        for member, genome in enumerate(genomes):
            agent = self.agent(genome, {})
            for seed in episode_seeds.tolist():
                reward, observations, fault = play_agent(self._environment, agent, seed)
                values[:, member] += reward / len(episode_seeds), len(observations)
                notice = notice or fault
        return Measures(values, notice)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        found = self._found
        return Agent(
            world="gym",
            network=self.network,
            genome=genome,
            senses=found.senses,
            actions=found.actions,
            decisions_per_second=found.frames_per_second,
            inputs=found.inputs,
            outputs=found.outputs,
            about=about,
        )


def train(
    env_id: str,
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
) -> GymResult:
    """Evolve a policy for a Gymnasium environment, such as "CartPole-v1" or "my_module:MyGame-v0".

    The other arguments are as for `kart.train`. Raises InputError if the environment cannot be made or used.
    """
    budget = Budget.of_run(epochs, duration, stop)
    overrides = gather_overrides(GymSettings, config, settings, notify, seed=seed, preset=env_id)
    warm_up()
    with open_evaluator(workers, cluster, for_python=True) as evaluator:
        (found,) = evaluator.map(survey, [GymSettings.parse(overrides).environment()])  # before a folder is made
        with open_run("gym", GymSettings, {env_id: {}}, overrides, run=run, fresh=fresh, notify=notify) as folder:
            found = _as_before(found, folder.path) if folder.checkpoint else found
            result = Evolution(GymTask(folder.settings, found), folder, evaluator).run(budget, on_epoch=on_epoch)
        seeds = episode_seeds(folder.settings.seed, "evaluation", EVALUATION_EPISODES)
        mean = math.nan if result.interrupted else float(returns_of([result.champion], seeds, evaluator).mean())
    return GymResult(**vars(result), eval_return=mean if math.isfinite(mean) else None)


def _as_before(found: Survey, run: StrPath) -> Survey:
    """A resumed run keeps its normalisation, even if the environment does not repeat itself."""
    try:
        earlier = Agent.load(run)
    except InputError:
        return found
    return found._replace(inputs=earlier.inputs) if earlier.inputs and earlier.senses == found.senses else found


def environment_of(agent: Agent) -> Environment:
    if agent.world != "gym" or not isinstance(trained := agent.about.get("settings"), dict):
        raise InputError(f"the agent is of the world '{agent.world}', and names no Gymnasium environment")
    return GymSettings.parse(trained).environment()


def _returns(environment: Environment, plays: Sequence[tuple[Agent, int]]) -> list[float]:
    return [play_agent(environment, agent, seed).reward for agent, seed in plays]


def returns_of(agents: Sequence[Agent], seeds: NDArray[np.int64], evaluator: Evaluator) -> NDArray[np.float64]:
    """A row for each agent, all of one environment, and a column for each episode."""
    plays = [(agent, seed) for agent in agents for seed in seeds.tolist()]
    shares = [plays[share] for share in evaluator.shares(len(plays))]
    return np.concatenate(evaluator.map(functools.partial(_returns, environment_of(agents[0])), shares)).reshape(
        len(agents), -1
    )


def evaluate(
    agent: Agent | StrPath, *, episodes: int = EVALUATION_EPISODES, seed: int = 0, workers: int | None = None
) -> list[float]:
    """The return of each of some fresh episodes, in the environment that the agent names; NaN for one that failed."""
    if not 1 <= episodes <= 10**6:
        raise InputError(f"episodes must be 1 to a million, not {episodes}")
    loaded = agent if isinstance(agent, Agent) else Agent.load(agent)
    warm_up()
    with open_evaluator(workers, None, for_python=True) as evaluator:
        return list(returns_of([loaded], episode_seeds(seed, "evaluation", episodes), evaluator)[0].tolist())
