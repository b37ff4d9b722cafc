"""The public API for Gymnasium environments. See docs/your-game.md."""

from evoarena.errors import needing_extra

with needing_extra("gym"):
    from evoarena.interop.gym.training import GymResult, evaluate, train

__all__ = ["GymResult", "evaluate", "train"]
