"""What earlier releases stored opens whole. These fixtures are never written again; a new version adds its own."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support import CORRIDOR, EXAMPLES, FIXTURES, rows_without_timings

import evoarena
from evoarena import Agent, custom, gym, kart, life, pods
from evoarena.viewer.kart.entrants import _restore

TRAINERS = {
    "kart-run-v1": lambda epochs: kart.train(run="run", epochs=epochs),
    "gym-run-v1": lambda epochs: gym.train("Pendulum-v1", run="run", epochs=epochs, workers=1),
    "custom-run-v1": lambda epochs: custom.train(CORRIDOR, run="run", epochs=epochs),
    "kart-apart-run-v1": lambda epochs: kart.train(run="run", epochs=epochs),
    "racer-run-v2": lambda epochs: kart.train(run="run", epochs=epochs),
    "gym-run-v2": lambda epochs: gym.train("CartPole-v1", run="run", epochs=epochs, workers=1),
    "self-play-run-v2": lambda epochs: evoarena.train(EXAMPLES / "connect_four.py", run="run", epochs=epochs),
    "pod-team-run-v1": lambda epochs: pods.train(run="run", epochs=epochs),
}


@pytest.mark.parametrize("fixture", TRAINERS)
def test_a_stored_run_and_its_agent_open_whole_and_go_on(fixture):
    shutil.copytree(FIXTURES / fixture, "run")
    stored, agent, train = json.loads((FIXTURES / f"{fixture}.json").read_text()), Agent.load("run"), TRAINERS[fixture]
    assert agent.brain().step(np.ones(len(agent.senses))) == pytest.approx(stored["outputs"], abs=1e-5)
    assert train(2).digest == stored["digest"]
    assert train(3).resumed_from == 2
    assert [row["epoch"] for row in rows_without_timings("run")] == ["1", "2", "3"]
    assert all(None not in row and None not in row.values() for row in rows_without_timings("run"))


@pytest.mark.parametrize("fixture", ["kart-apart-run-v1", "racer-run-v2"])
def test_the_genes_of_a_stored_search_stand_for_the_same_weights(fixture):
    """Its checkpoint holds fewer genes than the network has weights."""
    optimizer, driver_of = _restore(FIXTURES / fixture, 2)
    best = driver_of(optimizer.best).genome
    assert best.tolist() == pytest.approx(json.loads((FIXTURES / f"{fixture}.json").read_text())["best"], abs=1e-5)


def test_a_stored_agent_keeps_its_choices_and_finds_its_game():
    agent = Agent.load(FIXTURES / "self-play-run-v2")
    assert agent.decode([9, 0, 5, 0, 0, 0, 0], [False] + [True] * 6).tolist() == [2]
    assert evoarena.evaluate(agent, episodes=2).game == "connect_four"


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
