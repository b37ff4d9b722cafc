"""The public API for Gymnasium environments. See docs/gymnasium.md."""

from evoarena.games.gym.game import GymResult
from evoarena.games.gym.training import evaluate, train

__all__ = ["GymResult", "evaluate", "train"]
