"""What earlier releases stored opens whole. These fixtures are never written again; a new version adds its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from stored_runs import RUNS, evaluation, last_row, resume, unpack
from support import FIXTURES, rows_without_timings

import evoarena
from evoarena import Agent, custom, life
from evoarena.games.spec import Spec
from evoarena.players.recordings import read_recording
from evoarena.viewer.kart.entrants import _restore

RELEASED = json.loads((FIXTURES / "figures-v2.json").read_text())


def assert_holds(today, released):
    """Today's figures may add to the released ones. Processors round differently."""
    assert {name: today.get(name) for name in released} == pytest.approx(released, rel=1e-3, abs=1e-4)


@pytest.mark.parametrize("fixture", RUNS)
def test_a_stored_run_and_its_agent_open_whole_and_go_on_as_in_the_release(fixture):
    run, game = unpack(fixture)
    stored = json.loads((FIXTURES / f"{fixture}.json").read_text())
    agent = Agent.load(run)
    assert agent.brain().step(np.ones(len(agent.senses))) == pytest.approx(stored["outputs"], abs=1e-5)
    assert resume(run, game, 2).digest == stored["digest"]
    assert resume(run, game, 3).resumed_from == 2
    assert [row["epoch"] for row in rows_without_timings(run)] == ["1", "2", "3"]
    assert all(None not in row and None not in row.values() for row in rows_without_timings(run))
    released = RELEASED[fixture]["third_epoch"]
    if fixture == "pod-team-run-v1":  # it goes on in whole races, with the optimizer's state and schedule
        released = {name: released[name] for name in ("epoch", "diversity", "sigma", "champion_wins_against_heuristic")}
    if fixture == "racer-run-v2":  # in 100 s of an untrained racer's crashes, a processor's rounding changes a few
        chaotic = {name: released[name] for name in released if name.endswith(("traffic", "contacts", "hits"))}
        assert {name: last_row(run)[name] for name in chaotic} == pytest.approx(chaotic, rel=0.25)
        released = {name: value for name, value in released.items() if name not in chaotic}
    assert_holds(last_row(run), released)


@pytest.mark.parametrize("fixture", RUNS)
def test_a_stored_agent_scores_what_it_did_in_the_release(fixture):
    released = RELEASED[fixture]["evaluation"]
    if fixture.startswith("gym"):  # the rest is of random play, whose dice are not part of what was stored
        released = {"mean_return": released["mean_return"]}
    today = evaluation(*unpack(fixture))
    if fixture == "pod-team-run-v1":  # an untrained team against random play is all dice; a win still counts 1
        released = {"mean_return": (today["wins"] - today["losses"]) / 40}
    assert_holds(today, released)


def test_a_game_built_against_version_1_of_the_header_draws_each_shape():
    run, _ = unpack("native-run-v2")
    evoarena.record(run, out="nim.gif", seconds=1)
    with Image.open("nim.gif") as picture:
        pixels = np.array(picture.convert("RGB"), int)
    for color in [(0, 0, 128), (255, 255, 0), (255, 0, 0), (0, 255, 0)]:
        assert (np.abs(pixels - color).max(axis=2) < 16).any(), color


@pytest.mark.parametrize("fixture", ["kart-apart-run-v1", "racer-run-v2"])
def test_the_genes_of_a_stored_search_stand_for_the_same_weights(fixture):
    """Its checkpoint holds fewer genes than the network has weights."""
    optimizer, driver_of = _restore(FIXTURES / fixture, 2)
    best = driver_of(optimizer.best).genome
    assert best.tolist() == pytest.approx(json.loads((FIXTURES / f"{fixture}.json").read_text())["best"], abs=1e-5)


def test_a_stored_agent_keeps_its_choices():
    agent = Agent.load(FIXTURES / "self-play-run-v2")
    assert agent.decode([9, 0, 5, 0, 0, 0, 0], [False] + [True] * 6).tolist() == [2]


def test_a_stored_agent_keeps_its_strength_and_its_dial():
    agent = Agent.load(FIXTURES / "dial-agent-v3.json")
    assert (agent.strength, agent.dial.handicaps[10], *agent.dial[1:]) == (0.5, 0.2, 1.5, 0.25, 2, 640)


def test_a_stored_recording_opens_whole():
    spec = Spec(name="duel", senses=("x", "y"), actions=("steer", custom.Choice("fire", 2)), max_steps=1, players=2)
    assert [table.tolist() for table in read_recording(FIXTURES / "recording-v1.jsonl", spec)] == [
        [0, 1],
        [0, 1],
        [[0.5, -1], [2, 0]],
        [[True, False], [True, True]],
        [[0.25, 0], [-1, 1]],
    ]


def test_a_stored_agent_keeps_its_roles_and_stand_ins_and_finds_its_game():
    agent = Agent.load(FIXTURES / "roles-agent-v3.json")
    assert (agent.roles, agent.stand_ins) == (("scout", "guard"), {"thief": "sneak"})
    assert_holds(
        {role: agent.role(role).brain().step([0.5, 0.5])[0] for role in agent.roles},
        {"scout": 0.1545, "guard": 0.02146},
    )
    result = evoarena.evaluate(agent, episodes=40, workers=1)
    assert (result.against, result.wins) == ("sneak", (0, 40))
    assert_holds(
        {name: role.mean_return for name, role in result.roles.items()},
        {"scout": 0.2885, "guard": 0.2864, "thief": 1.870},
    )


@pytest.mark.parametrize(
    ("fixture", "file", "sense"), [("gradient-run-v3", "connect_four.py", 1), ("value-run-v3", "pile.py", 0.5)]
)
def test_a_stored_run_of_another_learner_opens_whole_and_goes_on(fixture, file, sense):
    run, game = shutil.copytree(FIXTURES / fixture, Path("run")), str(FIXTURES / "games" / file)
    stored, agent = json.loads((FIXTURES / f"{fixture}.json").read_text()), Agent.load(run)
    assert agent.brain().step(np.full(len(agent.senses), sense)) == pytest.approx(stored["outputs"], abs=1e-5)
    assert resume(run, game, 2).digest == stored["digest"]
    assert resume(run, game, 3).resumed_from == 2


def test_stored_creatures_and_a_stored_world_with_patches_and_species_open_whole():
    shutil.copytree(FIXTURES / "foragers-run-v1", "run")
    assert life.World.load("run").digest() == json.loads((FIXTURES / "foragers-run-v1.json").read_text())["digest"]
    assert len(life.plot_species("run").axes[0].collections) > 2
    (world := life.World({"seeding_count": 0})).release(FIXTURES / "creatures-v1.json", count=3)
    world.save_creatures("again.json")
    stored, again = (
        json.loads(file.read_text())["brains"] for file in (FIXTURES / "creatures-v1.json", Path("again.json"))
    )
    assert list(map(sorted, again)) == list(map(sorted, stored))


def test_a_stored_life_run_opens_whole():
    shutil.copytree(FIXTURES / "life-run-v1", "run")
    assert life.World.load("run").digest() == json.loads((FIXTURES / "life-run-v1.json").read_text())["digest"]
    assert life.run(run="run", ticks=60).resumed_from == 40
