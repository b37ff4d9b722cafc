"""Whatever a reader is given, it gives a result that can be used, or an InputError."""

import gzip
import json
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
from fuzzing import garbled, mutated
from support import FIXTURES, rounds

from evoarena import Agent, InputError, kart, life, lightbot, pods
from evoarena.files import MEGABYTE, decode
from evoarena.runs.storage.metrics import Metrics, MetricsTail
from evoarena.runs.storage.sealed import read_sealed, write_sealed
from evoarena.settings import gather_overrides
from evoarena.viewer.life.colouring import Colouring
from evoarena.viewer.life.scenes import creature_scene
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.tracks.stored_tracks import tracks_of_run
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.simulation import Simulation
from evoarena.worlds.life.storage import creature_files
from evoarena.worlds.pods.bots.contest import play_contest
from evoarena.worlds.pods.sim.referee import referee

pytestmark = pytest.mark.filterwarnings("error")

KART_RUN, LIFE_RUN = FIXTURES / "kart-run-v1", FIXTURES / "life-run-v1"
TRACK = b"# x_m,y_m,w_tr_right_m,w_tr_left_m\n0,0,5,5\n90,0,5,5\n100,20,5,5\n110,60,6,6\n20,70,5,5\n"
CORNERS = [(1, 1), (0, 1.2), (-1, 1), (-1.2, 0), (-1, -1), (0, -1.2), (1, -1), (1.2, 0)]
CONES = "tag;x_ft;y_ft\n" + "".join(
    f"{tag};{size * x:.1f};{size * y:.1f}\n" for tag, size in [("blue", 70), ("yellow", 90)] for x, y in CORNERS
)
GPX = "<gpx><rte>" + "".join(f'<rtept lon="{x / 1000}" lat="{y / 1000}"/>' for x, y in CORNERS) + "</rte></gpx>"
GEOJSON = {"features": [{"geometry": {"type": "Polygon", "coordinates": [[[x / 1000, y / 1000] for x, y in CORNERS]]}}]}
BOARD = b"name: example\nfacing: east\n0@ 0  1*\n.  .  2\n0  3* 3\n"
MAP = {"direction": 1, "position": {"x": 0, "y": 0}, "map": [[{"h": 1, "t": "b"}, {"h": 2, "t": "l"}]]}
RACE = json.loads(gzip.decompress((FIXTURES / "pods-replay-v1.jsonl.gz").read_bytes()))
RACE["turns"] = RACE["turns"][:3]
AGENT = json.loads((KART_RUN / "champion.json").read_text())
SIGHTING = "".join(f"{900 * pod} 500 10 -20 45 1\n" for pod in range(4))


def drive(track, agent="teacher"):
    race = Exhibition(track, [Driver.of(agent)] * 2, question_seconds=1, seed=0)
    for _ in range(5):
        race.step()


def lines_of(path):
    return iter(decode(path.read_bytes()).splitlines(keepends=True))


def use_track(path):
    assert kart.evaluate("teacher", track=path, laps=1).seconds > 0


def use_agent(path):
    drive(kart.load_tracks("meadow")[0], path)


def use_board(path):
    lightbot.run(path, "main: 1 1 | f1: F J X R")


def use_program(path):
    lightbot.run("stairs", decode(path.read_bytes()), settings={"recursion": True})


def use_map(path):
    pods.Race(path).step(["0 0 BOOST"] * 4)


def use_replay(path):
    list(pods.replay(path))


def use_bot_output(path):
    referee(lines_of(path), lambda _: None, seed=0, server_clock=False, notify=print)


def use_contest_input(path):
    play_contest("genetic", lines_of(path), lambda _: None, effort=pods.Effort(simulations=5), seed=0, notify=print)


def use_creatures(path):
    world = Simulation(creature_files.settings_for([herd := creature_files.Creatures.read(path)], {}))
    creature_files.release(world, herd, 2, creature_files.free_cells(world), np.random.default_rng(0))
    world.step(5)


def use_settings(model):
    return lambda path: model.parse(gather_overrides(model, path, None, print)).to_toml().encode()


def use_rows(path):
    Path("run.csv").write_bytes(path.read_bytes())
    MetricsTail(Path(), 10).rows()
    Metrics(Path()).last_row()
    Metrics(Path()).rewind(1)
    Metrics(Path()).read()


TEXTS = {
    "track": (use_track, TRACK),
    "cones": (kart.load_tracks, CONES.encode()),
    "GPX": (kart.load_tracks, GPX.encode()),
    "board": (use_board, BOARD),
    "program": (use_program, b"main: 1 R 1 X | f1: 2 2 1 # again\nf2: F F J F"),
    "pod map": (use_map, b"3\n100 200\n4000 5000\n9000 100\n"),
    "bot output": (use_bot_output, b"###Seed 4\n###Start 2\n" + b"800 900 100 hello\n5 6 SHIELD\n1 2 BOOST\n" * 4),
    "contest input": (use_contest_input, f"3\n2\n0 0\n5000 100\n{SIGHTING * 3}".encode()),
    "kart settings": (use_settings(KartSettings), (KART_RUN / "settings.toml").read_bytes()),
    "life settings": (use_settings(LifeSettings), (LIFE_RUN / "settings.toml").read_bytes()),
    "spreadsheet": (use_rows, b'Epoch;sigma;note\r\n1,00;0,5;"a;b"\r\n2,00;1.200,5;'),
    "run.csv": (use_rows, (KART_RUN / "run.csv").read_bytes()),
}
DOCUMENTS = {
    "agent": (use_agent, AGENT),
    "replay": (use_replay, RACE),
    "creatures": (use_creatures, json.loads((FIXTURES / "creatures-v1.json").read_text())),
    "JSON board": (use_board, [MAP]),
    "GeoJSON": (kart.load_tracks, GEOJSON),
}


def withstand(use, write, sound, damaged, count):
    """The sound input works, and at least some of the damaged are refused."""
    write(sound)
    use()
    rng, refusals = random.Random(0), []
    for _ in range(rounds(count)):
        write(damaged(sound, rng))
        try:
            use()
        except InputError as error:
            refusals.append(str(error))
    assert refusals and all(refusals)


@pytest.mark.parametrize("name", TEXTS | DOCUMENTS)
def test_garbled_text(name):
    (use, sound), path = (TEXTS | DOCUMENTS)[name], Path("input")
    sound = sound if name in TEXTS else json.dumps(sound).encode()
    withstand(lambda: use(path), path.write_bytes, sound, garbled, 60)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_json_of_the_wrong_form(name):
    (use, sound), path = DOCUMENTS[name], Path("input")
    withstand(lambda: use(path), lambda value: path.write_text(json.dumps(value)), sound, mutated, 100)


def use_life_checkpoint():
    world = Simulation.load(Path("run"))
    for slot in world.arrays.is_alive.nonzero()[0][:3]:
        creature_scene(world, slot, Colouring())
    world.fork(marks="swapped").step(25)
    life.World.load("run").export_phylogeny("tree.csv")


@pytest.mark.parametrize(
    ("run", "file", "use", "count"),
    [
        (KART_RUN, "epoch_0002.chk", lambda: kart.train(run="run", epochs=3, workers=1), 30),
        (KART_RUN, "tracks.json", lambda: [*map(drive, tracks_of_run(Path("run")))], 60),
        (LIFE_RUN, "epoch_0040.chk", use_life_checkpoint, 100),
    ],
    ids=["kart", "tracks", "life"],
)
def test_wrong_content_under_a_right_checksum(run, file, use, count):
    kind = "tracks" if file == "tracks.json" else "checkpoint"

    def write(content):
        shutil.rmtree("run", ignore_errors=True)
        shutil.copytree(run, "run")
        write_sealed(Path("run", file), content if isinstance(content, dict) else {}, kind=kind, version=1)

    withstand(use, write, read_sealed(run / file, kind=kind, version=1), mutated, count)


@pytest.mark.parametrize(
    ("read", "megabytes"),
    [
        (kart.load_tracks, 4),
        (lightbot.load_board, 1),
        (pods.Race, 1),
        (use_replay, 64),
        (Agent.load, 64),
        (use_settings(KartSettings), 1),
        (lambda path: life.World({"terrain": str(path)}), 32),
        (lambda path: read_sealed(path, kind="checkpoint", version=1), 512),
    ],
)
def test_a_file_over_the_limit_is_refused(read, megabytes):
    with Path("large").open("wb") as file:
        file.truncate(megabytes * MEGABYTE + 1)
    with pytest.raises(InputError, match=f"large: is larger than the limit of {megabytes} MB"):
        read(Path("large"))
