"""A game in a file, from `new` on: how it is found, cached and known to have changed."""

import json
import runpy
import shutil
from pathlib import Path

import pytest
from support import SMALL_GAME, begun, build, cli
from typer.testing import CliRunner

import evoarena
from evoarena import InputError
from evoarena.cli import app
from evoarena.games.loading import load_game

pytestmark = pytest.mark.slow

FLAGS = [f"--set={key}={value}" for key, value in SMALL_GAME.items()]


def report(*words):
    result = CliRunner().invoke(app, [*words, "--json"], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize(("players", "language"), [(1, "python"), (8, "python"), (3, "c")])
def test_a_new_game_passes_its_check_trains_and_is_found_again_after_a_move(players, language):
    Path("project").mkdir()
    game = report("new", "project/my game", f"--players={players}", f"--language={language}")["files"][0]
    game = shutil.move(build(game, "-Wall", "-Wextra", "-Werror"), "project") if language == "c" else game
    assert report("check", game)["players"] == players
    trained = report("train", game, "--run=project/run", "--epochs=2", "--workers=1", *FLAGS)
    assert trained.keys() >= {"run", "epoch", "agent_steps", "seconds", "digest", "champion", "teacher"}
    Path("project").rename("moved")
    result = report("eval", "moved/run", "--against=chaser", "--episodes=24", "--workers=1")
    assert sum(result["wins"]) + result["draws"] == 24 and result["wins"][1] > result["wins"][0]


def test_a_new_game_of_turns_is_the_same_in_python_and_in_c_and_is_played_by_clicks():
    games = [report("new", "mine", "--turns", f"--language={language}")["files"][0] for language in ("python", "c")]
    games[1] = build(games[1], "-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror")
    for game in games:
        facts = report("check", game)
        assert facts["players"] == 2 and facts["has_acting"] and facts["perfect_information"]
        result = report("eval", "greedy", f"--game={game}", "--workers=1")
        assert result["wins"][0] > 80
    python, c = map(evoarena.Env, games)
    while not python.is_over()[0]:
        assert python.draw().shapes == c.draw().shapes and python.senses().tolist() == c.senses().tolist()
        column = python.legal()[python.acting()][0].argmax()
        assert [env._batch.click(0, x, 1.5) for env in (python, c) for x in (column + 0.5, -0.5)] == [column, -1] * 2
        assert python.step([[[column]] * 2])[0].tolist() == c.step([[[column]] * 2])[0].tolist()
    assert c.is_over()[0] and python.returns().min() > 0


@pytest.mark.parametrize("language", ["python", "c"])
@pytest.mark.parametrize("kind", [[], ["--turns"]])
def test_a_new_game_draws_sixteen_players_in_their_own_colors(kind, language):
    game = report("new", "crowd", "--players=16", f"--language={language}", *kind)["files"][0]
    shapes = evoarena.Env(build(game) if language == "c" else game).draw().shapes
    assert len({color for _, color, *_ in shapes}) >= 16 + 2


def test_a_game_of_turns_is_not_for_one():
    with pytest.raises(InputError, match="2 to 16 players"):
        report("new", "mine", "--turns", "--players=1")


def test_new_replaces_no_file():
    Path("mine.py").write_text("mine")
    with pytest.raises(InputError, match="exists already"):
        report("new", "mine")
    assert Path("mine.py").read_text() == "mine"


def test_a_second_start_compiles_nothing():
    report("new", "coins")
    report("train", "coins.py", "--epochs=1", *FLAGS)
    Path("coins.py").write_text("# A comment moves every line.\n" + Path("coins.py").read_text())
    again = cli("train", "coins.py", "--epochs=2")
    assert (again.returncode, "Compiling" in again.stderr, "changed" in again.stderr) == (0, False, False)
    assert "Importing coins.py" in again.stderr and "Resuming" in again.stderr


GAME = """
import numpy as np
import rules_beside
from evoarena import custom

class State:
    x: float = 0.0

TABLE = np.array([1.0, 2.0])
def helper(x):
    return x * TABLE[1] + rules_beside.BONUS
def reset(state, dice):
    state.x = custom.uniform(dice)
def sense(state, senses):
    senses[0] = state.x
def act(state, actions, dice):
    "Pays."
    return rules_beside.twice(helper(1.0)) + 0 * actions[0], True
def draw(state, canvas):
    canvas.circle(0, 0, 1)
WORLD = custom.World(name="g", state=State, senses=["x"], actions=["a"], max_steps=1, reset=reset, sense=sense, act=act, draw=draw)
"""  # noqa: E501


def test_the_fingerprint_and_the_code_follow_all_that_the_rules_use_and_nothing_else(monkeypatch):
    def loaded(old="", new=""):
        Path("game.py").write_text(GAME.replace(old, new))
        return load_game("game.py", print)

    Path("rules_beside.py").write_text("BONUS = 0\ndef twice(x):\n    return 2 * x\n")
    first = loaded()
    assert begun(first).step([[[0]]])[0] == [4]
    assert loaded("Pays", "Rewards").fingerprint == loaded("0, 0, 1", "1, 1, 2").fingerprint == first.fingerprint
    changes = [("x * TABLE", "x + TABLE"), ("= 0.0", "= 0.5"), ("max_steps=1", "max_steps=2"), ("2.0]", "3.0]")]
    assert len({first.fingerprint, *(loaded(*change).fingerprint for change in changes)}) == 5
    monkeypatch.setattr("rules_beside.BONUS", 10)
    assert begun(loaded("2.0]", "3.0]")).step([[[0]]])[0] == [26]


def test_a_script_that_trains_without_a_main_guard_is_not_trained_again_by_its_agent():
    report("new", "coins")
    with Path("coins.py").open("a") as file:
        file.write(f"custom.train(WORLD, run='run', epochs=1, settings={SMALL_GAME})\nprint('trained')\n")
    runpy.run_path("coins.py")
    shutil.copy("run/champion.json", "agent.json")
    shutil.rmtree("run")
    assert evoarena.evaluate("agent.json", episodes=2).game == "coins"
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("text", "game", "message"),
    [
        ("\n1 / 0", "game.py", "game.py, line 2: ZeroDivisionError"),
        ("def f(:", "game.py", "game.py: SyntaxError"),
        ("", "game.py:DUEL", "has no custom.World called DUEL"),
        ("", "other.py", "other.py: no such file"),
        ("", "game", "name its file, such as game.py"),
        ("", "game.c", "build it first"),
    ],
)
def test_a_file_that_is_no_game_is_named(text, game, message):
    Path("game.py").write_text(text)
    with pytest.raises(InputError, match=message):
        evoarena.train(game)
    assert not Path("runs").exists()
