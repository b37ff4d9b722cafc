"""A game's file, the modules that it imports and its `draw`, as they are edited."""

import dataclasses
import sys
from pathlib import Path

import pytest
from support import FIXTURES

from evoarena import Agent, InputError
from evoarena.games.canvas import Canvas
from evoarena.games.compiled import drawing
from evoarena.games.compiled.importing import import_file, world_in
from evoarena.games.loading import game_of

GAME = """from evoarena import custom
from game_rules import STEPS
class State:
    x: float
def draw(state, canvas):
    {drawing}
WORLD = custom.World(
    name="game", state=State, max_steps=STEPS, senses=["x"], actions=["y"], reset=id, sense=id, act=id, draw=draw
)
"""


def write(folder, steps, drawing="pass"):
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "game.py").write_text(GAME.format(drawing=drawing))
    Path(folder, "game_rules.py").write_text("from game_limits import STEPS")
    Path(folder, "game_limits.py").write_text(f"STEPS = {steps}")
    return f"{folder}/game.py"


def world(source):
    return world_in(vars(import_file(source, lambda _: None)), source)


def test_an_edit_to_a_module_that_the_game_imports_is_read():
    assert [world(write("a", steps)).max_steps for steps in (5, 6, 7)] == [5, 6, 7]
    module = sys.modules["game_limits"]
    assert world("a/game.py").max_steps == 7 and sys.modules["game_limits"] is module


def test_games_in_two_folders_each_get_their_own_module_of_one_name():
    first, second = write("a", 5), write("b", 6)
    assert [world(source).max_steps for source in (first, second, first)] == [5, 6, 5]


@pytest.mark.parametrize(
    ("statement", "cause"),
    [
        ("state.size", "AttributeError: "),
        ("canvas.circle(0, 0, 1, 'reddish')", "'reddish' is no color"),
        ("while True: canvas.view(0, 0, 1, 1)", "it has not returned after 0.5 s"),
    ],
)
def test_a_drawing_that_fails_or_never_ends_is_reported_with_its_line(statement, cause, monkeypatch):
    monkeypatch.setattr(drawing, "DRAW_SECONDS", 0.5)
    with pytest.raises(InputError, match=f"^game.py, line 6: {cause}"):
        drawing.call_plainly(world(write("a", 5, statement)).draw, None, Canvas())


def test_only_a_game_that_is_gone_is_said_to_have_moved():
    agent = dataclasses.replace(Agent.load(FIXTURES / "custom-run-v1"), game=f"{write('a', 5, 'if')}:WORLD")
    with pytest.raises(InputError, match=r"SyntaxError: .*line 6\)$"):
        game_of(agent, None, print)
    Path("a/game.py").unlink()
    with pytest.raises(InputError, match="If it has moved, name it with --game"):
        game_of(agent, None, print)
