"""A file that a user names is replaced only if it is as evoarena wrote it, or with --force."""

import dataclasses
import shutil
from pathlib import Path

import pytest
from support import EXAMPLES, FIXTURES
from typer.testing import CliRunner

import evoarena
from evoarena import Agent, InputError
from evoarena.cli import app
from evoarena.runs.outputs import Output

QUICK = [
    "export champion --to onnx --out a.onnx",
    "export champion --to c --out a.h",
    "pods export champion --to python --out a.py",
    "plot kart --out a.svg",
]
SLOW = [
    "export racer --to js --out a.js",
    "export champion --to wav --seconds 1 --out a.wav",
    "record lightbot --program FX --seconds 0.2 --out a.gif",
    "record racer --seconds 1 --out a.html",
    "kart eval teacher --laps 1 --telemetry a.csv",
    "life save life --out a.json",
    "life phylogeny life --out a.csv",
    "life phylogeny life --out a.png",
    "life species foragers --out a.pdf",
    "life signals foragers foragers --fork-ticks 2 --workers 1 --out a.png",
]


def run(command):
    CliRunner().invoke(app, command.split(), catch_exceptions=False)


@pytest.mark.parametrize("command", [*QUICK, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW)])
def test_a_command_replaces_only_its_own_unchanged_file_unless_forced(command):
    for world in ("kart", "life", "foragers"):
        shutil.copytree(FIXTURES / f"{world}-run-v1", world)
    file = Path(command.split()[-1])
    file.write_text("mine")
    with pytest.raises(InputError, match=r"not written by evoarena.*--force"):
        run(command)
    assert file.read_text() == "mine"
    run(f"{command} --force")
    assert file.read_bytes() != b"mine"
    run(command)
    file.write_bytes(edited := file.read_bytes() + b"\n")
    with pytest.raises(InputError, match=r"has changed since.*--force"):
        run(command)
    assert file.read_bytes() == edited
    assert [path for path in Path().iterdir() if path.is_file()] == [file]


def test_a_file_is_refused_before_the_agent_is_even_read():
    Path("logo.gif").write_text("mine")
    with pytest.raises(InputError, match="not written by evoarena"):
        evoarena.record("no-such-run", out="logo.gif")


def test_a_file_that_appears_during_the_work_is_not_replaced():
    output = Output("a.csv", [".csv"])
    Path("a.csv").write_text("mine")
    with pytest.raises(InputError, match="not written by evoarena"):
        output.write("ours")


def test_an_empty_file_and_a_moved_output_are_replaced():
    Path("a.csv").touch()
    Output("a.csv", [".csv"]).write("first")
    Output(Path("a.csv").rename("b.csv"), [".csv"]).write("second")
    assert Path("b.csv").read_text() == "second"


def test_force_replaces_neither_an_input_nor_a_folder():
    Path("a.csv").write_text("mine")
    with pytest.raises(InputError, match="also what this command reads"):
        Output("a.csv", [".csv"], ["a.csv"], force=True)
    with pytest.raises(InputError, match="is a folder"):
        Output(".", [".csv"], force=True)


@pytest.mark.parametrize(("to", "name"), [("c", "a.h"), ("onnx", "a.onnx")])
def test_an_export_from_elsewhere_is_replaced_and_a_copy_is_kept(to, name):
    evoarena.export("champion", to=to, out="seed")
    Path(name).write_bytes(theirs := Path("seed").read_bytes() + b"\n")
    Path(f"{name}.old").write_text("mine")
    evoarena.export("champion", to=to, out=name, notify=(notices := []).append)
    assert Path(name).read_bytes() != theirs
    assert (Path(f"{name}.old").read_text(), Path(f"{name}.old1").read_bytes()) == ("mine", theirs)
    assert f"kept as {name}.old1" in notices[-1]


@pytest.mark.slow
def test_a_roster_replaces_only_unchanged_levels_of_the_same_game_unless_forced():
    snake = evoarena.train(EXAMPLES / "snake.py", run="snake", epochs=20).run
    level = Path("levels/level-1.json")
    dataclasses.replace(Agent.load(FIXTURES / "self-play-run-v2"), about={"level": 1}).save(level)
    with pytest.raises(InputError, match="a level of another game"):
        evoarena.roster(snake, levels=2, out="levels")
    run("roster snake --levels 2 --out levels --episodes 40 --force")
    assert Agent.load(level).senses == Agent.load(snake).senses
    assert evoarena.roster(snake, levels=2, out="levels", episodes=50).levels
    level.write_text(level.read_text().replace('"level": 1', '"level": 1, "name": "Easy"'))
    with pytest.raises(InputError, match="has changed since"):
        evoarena.roster(snake, levels=2, out="levels")
    assert sorted(path.name for path in level.parent.iterdir()) == ["level-1.json", "level-2.json"]
