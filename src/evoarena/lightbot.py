"""Lightbot's public API. See docs/api.md."""

from evoarena.worlds.lightbot.answers import Evolved, Outcome, Solution, run
from evoarena.worlds.lightbot.board import Board
from evoarena.worlds.lightbot.board_files import load_board
from evoarena.worlds.lightbot.evolution import evolve
from evoarena.worlds.lightbot.solving import solve

__all__ = ["Board", "Evolved", "Outcome", "Solution", "evolve", "load_board", "run", "solve"]
