"""The public API for a compiled world of your own. See docs/your-game.md."""

from evoarena.worlds.custom.checking import check
from evoarena.worlds.custom.training import evaluate, train
from evoarena.worlds.custom.world import World, uniform

__all__ = ["World", "check", "evaluate", "train", "uniform"]
