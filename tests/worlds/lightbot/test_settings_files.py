from pathlib import Path

import pytest

from evoarena import InputError, lightbot


def test_each_function_takes_a_settings_file_which_settings_override():
    board = lightbot.Board.parse("0@ 0 0 1*")
    Path("short.toml").write_text("main_slots = 3\nf1_slots = 0\nf2_slots = 0\n")
    with pytest.raises(InputError, match="main"):
        lightbot.run(board, "main: F F J X", config="short.toml")
    assert lightbot.run(board, "main: F F J X", config="short.toml", settings={"main_slots": 4}).solved
    assert not lightbot.evolve(board, config="short.toml", generations=1).solved
    assert not lightbot.solve(board, config="short.toml").solved
