"""The public API for a compiled world of your own. See docs/your-game.md."""

from evoarena.brains.controls import Choice
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.world import World, uniform
from evoarena.games.custom import check, evaluate, train

__all__ = ["Canvas", "Choice", "World", "check", "evaluate", "train", "uniform"]
