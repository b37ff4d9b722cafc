"""The fixture's four in a row, with `acting` and `click`. It has plain senses in groups, for the tests of the mind."""

import dataclasses
import runpy
from pathlib import Path

FIXTURE = runpy.run_path(str(Path(__file__).parents[2] / "fixtures/games/connect_four.py"))
COLUMNS = FIXTURE["COLUMNS"]


def acting(state, player):
    return player == state.moves % 2


def click(state, x, y):
    return int(x) if 0 <= x < COLUMNS else -1


WORLD = dataclasses.replace(FIXTURE["WORLD"], acting=acting, click=click, perfect_information=True)
