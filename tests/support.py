"""What several test files need."""

import csv
import dataclasses
import os
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import strategies as st

from evoarena import Dense, Env, Lstm, Player, kart
from evoarena.lightbot import Board
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, KartAction
from evoarena.worlds.kart.sim.scenarios import Scenario, alone
from evoarena.worlds.kart.sim.stepping import Wave
from evoarena.worlds.kart.tracks.atlas import Atlas

FIXTURES = Path(__file__).parent / "fixtures"
EVOARENA = [sys.executable, "-m", "evoarena"]
TINY = {"population_size": 8, "epoch_seconds": 2, "generated_tracks": 2}
SMALL_WORLD = {"width": 16, "height": 16, "max_population": 40, "census_ticks": 1, "first_connections": 9}
MEMORY_EXAMPLE = Path(__file__).parents[1] / "examples/memory.py"
CORRIDOR = runpy.run_path(str(MEMORY_EXAMPLE))["WORLD"]
EXAMPLES = MEMORY_EXAMPLE.parent
SMALL_GAME = {"population_size": 8, "episodes": 8, "validation_episodes": 8, "dense_layers": [4]}
TINY_FLAGS = [f"--set={key}={value}" for key, value in TINY.items()]


def rounds(usual):
    """EFFORT=50 makes the tests of faults and input fifty times as long."""
    return round(usual * float(os.environ.get("EFFORT", 1)))


def cli(*arguments, **options):
    return subprocess.run([*EVOARENA, *map(str, arguments)], capture_output=True, text=True, timeout=300, **options)


def build(source, *flags):
    """A C game as a shared library in the current folder."""
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    header, library = Path(kart.__file__).parent / "games/native", Path(source).with_suffix(".so").name
    subprocess.run(["cc", "-O1", "-shared", "-fPIC", f"-I{header}", *flags, source, "-o", library, "-lm"], check=True)
    return library


def begun(game, seed=0):
    """An Env with the one episode that a round plays for that seed."""
    env = Env(game)
    env._batch.reset(np.arange(1), np.array([seed]))
    return env


def play_out(env, players):
    """To the end, with a contestant for each seat. Gives the returns and the steps of the first episode."""
    seated = [Player(who) for who in players]
    while not env.is_over().all():
        env.step(np.stack([player.decide(env, seat) for seat, player in enumerate(seated)], axis=1))
    return env.returns()[0], env._batch.steps[0]


def random_agents(game, count, *, memory=0, stand_ins=None):
    layers = [Dense(16), Lstm(memory)] if memory else [Dense(16)]
    agents = (game.new_agent(layers, np.random.default_rng(n), stand_ins or {}) for n in range(count))
    return [dataclasses.replace(agent, genome=2 * agent.genome) for agent in agents]


def train(run="run", epochs=3, settings=None, **options):
    return kart.train(run=run, epochs=epochs, settings=TINY | (settings or {}), **options)


def rows_without_timings(run):
    with Path(run, "run.csv").open() as file:
        return [{key: value for key, value in row.items() if key != "seconds"} for row in csv.DictReader(file)]


def circle(radius, half_width=6.0):
    angles = np.linspace(0, 2 * np.pi, int(radius * 1.5), endpoint=False)
    points = radius * np.column_stack([np.cos(angles), np.sin(angles)])
    return kart.Track.from_points("circle", points, left=half_width, right=half_width)


def runway(half_width=6.0):
    """Starts at the origin, along x, on a straight that goes on for 2 km."""
    points = [(0, 0), (2000, 0), (2000, 600), (-500, 600), (-500, 0)]
    return kart.Track.from_points("runway", points, left=half_width, right=half_width)


def figure_of_eight():
    t = np.linspace(0, 2 * np.pi, 400, endpoint=False) + 1
    return kart.Track.from_points("eight", np.column_stack([250 * np.sin(t), 120 * np.sin(2 * t)]))


def scenario(track, start=None, *, seed=0, seconds=60, **rules):
    game = GameSettings(**{"decisions_per_second": 60, "patience_seconds": 3600} | rules)
    return Scenario(Atlas([track]), start or alone(0), game, np.random.default_rng(seed), ticks=game.ticks(seconds))


def wave(track, start=None, **rules):
    return Wave(scenario(track, start, **rules))


def actions(**values):
    table = np.zeros((ACTION_COUNT, 8), np.float32)
    for name, value in values.items():
        table[KartAction[name.upper()]] = value
    return table


def hold(wave, seconds, **values):
    table = actions(**values)
    for _ in range(round(seconds * 60 / wave.state["rules"]["decision_ticks"])):
        wave.step(table)


def speed(wave):
    return np.hypot(wave.state["body"]["vx"], wave.state["body"]["vy"])


@st.composite
def lightbot_boards(draw):
    """Small, with holes and steps, and with lamps only where the robot can get."""
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    heights = rng.choice([0, 0, 0, 1, 1, 2, None], (rng.integers(1, 4), rng.integers(2, 6)))
    heights[0, 0] = 1
    fields = {"heights": tuple(map(tuple, heights)), "start": (0, 0), "facing": rng.choice(["east", "east", "south"])}
    tiles = sorted({pose[:2] for pose in Board(lamps=((0, 0),), **fields).poses})
    return Board(lamps=tuple(tiles[n] for n in rng.permutation(len(tiles))[: rng.integers(1, 5)]), **fields)
