"""The public API for a compiled world of your own. See docs/your-game.md."""

from evoarena.brains.agent import Agent
from evoarena.brains.controls import Choice
from evoarena.files import StrPath
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.world import World, uniform
from evoarena.games.loading import load_game
from evoarena.games.senses import Entities, Grid
from evoarena.learners import game_training
from evoarena.matches import evaluation
from evoarena.runs.results import TrainResult
from evoarena.runs.training import RunOptions, taking_run_options

__all__ = ["Canvas", "Choice", "Entities", "Grid", "World", "check", "evaluate", "train", "uniform"]


@taking_run_options
def train(options: RunOptions, world: World, *, learner: str | None = None) -> TrainResult:
    """Check a world, and train an agent in it. The arguments are as for `evoarena.train`."""
    return game_training.train_game(load_game(world, options.notify), options.with_settings(learner=learner))


def check(world: World) -> None:
    """Play some episodes. Raises InputError, naming the fault, if the world has one."""
    game_training.check(world)


def evaluate(world: World, agent: Agent | StrPath, *, episodes: int = 100, seed: int = 0) -> list[float]:
    """Play fresh episodes with an agent, its file or its run, and list their returns. Other seats play at random."""
    return evaluation.evaluate(agent, game=world, episodes=episodes, seed=seed).returns
