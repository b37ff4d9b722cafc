"""The public API for Gymnasium environments. See docs/gymnasium.md."""

import math
from dataclasses import dataclass
from typing import cast

from evoarena.brains.agent import Agent
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.evaluator import Evaluator
from evoarena.files import StrPath
from evoarena.games.game import LONG_WAIT
from evoarena.games.gym.gym_game import GymGame
from evoarena.learners.game_training import train_game
from evoarena.matches import evaluation
from evoarena.matches.runner import Runner
from evoarena.runs.results import TrainResult
from evoarena.runs.training import RunOptions, taking_run_options

__all__ = ["GymResult", "evaluate", "train"]

_EPISODES = 100


@displayed
@dataclass(frozen=True)
class GymResult(TrainResult):
    """A `TrainResult` with `eval_return`, the champion's mean return over 100 fresh episodes.

    `eval_return` is None if an episode failed, or if the run was interrupted.
    """

    eval_return: float | None


@taking_run_options
def train(options: RunOptions, env_id: str, *, learner: str | None = None) -> GymResult:
    """Train a policy for a Gymnasium environment, such as "CartPole-v1" or "my_module:MyGame-v0".

    The other arguments are as for `evoarena.train`. Raises InputError if the environment cannot be made or used.
    """
    return cast(GymResult, train_game(GymGame(env_id), options.with_settings(learner=learner)))


def _concluded(game: GymGame, result: TrainResult, evaluator: Evaluator, notify: Notify) -> GymResult:
    mean = math.nan
    champion = result.champion
    if not result.interrupted:
        if (seconds := game.seconds_for(_EPISODES)) > LONG_WAIT:
            notify(
                f"Evaluating the champion in {_EPISODES} episodes, which needs {seconds:,.0f} s or more of one worker."
            )
        runner = Runner(game, evaluator)
        episodes = runner.fresh_round(champion, champion.about["settings"]["seed"], "evaluation", _EPISODES)
        mean = float(runner.play(champion, episodes).own.mean())
    return GymResult(**vars(result), eval_return=mean if math.isfinite(mean) else None)


def evaluate(
    agent: Agent | StrPath,
    *,
    episodes: int = _EPISODES,
    seed: int = 0,
    workers: int | None = None,
    notify: Notify = log,
) -> list[float]:
    """Play fresh episodes in the agent's own environment, and list their returns. A failed episode gives NaN."""
    if (loaded := agent if isinstance(agent, Agent) else Agent.load(agent)).world != GymGame.world:
        raise InputError(f"the agent is of the world '{loaded.world}', and names no Gymnasium environment")
    return evaluation.evaluate(loaded, episodes=episodes, seed=seed, workers=workers, notify=notify).returns
