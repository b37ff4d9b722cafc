"""The runs in tests/fixtures: how each is resumed and evaluated.

A release pins its own figures for them with: python tests/stored_runs.py > tests/fixtures/figures-vN.json
"""

import contextlib
import dataclasses
import json
import shutil
import tempfile
from pathlib import Path

from support import FIXTURES, build, rows_without_timings

import evoarena
from evoarena import gym, kart, pods

GAMES = FIXTURES / "games"
"""Frozen copies of the games that these runs were trained on, and of version 1 of evoarena.h."""

RUNS = {
    "kart-run-v1": "kart",
    "kart-apart-run-v1": "kart",
    "racer-run-v2": "kart",
    "pod-team-run-v1": "pod-team",
    "gym-run-v1": "Pendulum-v1",
    "gym-run-v2": "CartPole-v1",
    "custom-run-v1": "memory.py",
    "custom-run-v2": "snake.py",
    "self-play-run-v2": "connect_four.py",
    "native-run-v2": "nim.so",
}


def unpack(fixture):
    """Copy a run below the current folder, with its frozen game where its agent looks. Returns the run and the game."""
    run, game = shutil.copytree(FIXTURES / fixture, Path("tests/fixtures", fixture)), RUNS[fixture]
    if not Path(game).suffix:
        return run, game
    folder = shutil.copytree(GAMES, Path("examples" if fixture == "self-play-run-v2" else "tests/fixtures/games"))
    if game.endswith(".so"):
        with contextlib.chdir(folder):
            build(Path(game).with_suffix(".c"))  # the header beside it comes before today's
    return run, str(folder / game)


def resume(run, game, epochs):
    if game == "kart":
        return kart.train(run=run, epochs=epochs)
    if game == "pod-team":
        return pods.train(run=run, epochs=epochs)
    return (evoarena if Path(game).suffix else gym).train(game, run=run, epochs=epochs, workers=1)


def evaluation(run, game):
    """An agent of version 2 must find its game by itself."""
    if game == "kart":
        result = dataclasses.asdict(kart.evaluate(run, laps=1))
        return {name: value for name, value in result.items() if isinstance(value, int | float)}
    named = game if run.name == "custom-run-v1" else None
    result = evoarena.evaluate(run, game=named, against="random", episodes=40, workers=1)
    wins, losses = result.wins
    return {"mean_return": result.mean_return, "against_return": result.against_return, "wins": wins, "losses": losses}


def last_row(run):
    return {column: float(value) for column, value in rows_without_timings(run)[-1].items() if value}


def figures(fixture):
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        run, game = unpack(fixture)
        evaluated = evaluation(run, game)
        resume(run, game, 3)
        return {"evaluation": evaluated, "third_epoch": last_row(run)}


if __name__ == "__main__":
    print(json.dumps({fixture: figures(fixture) for fixture in RUNS}))
