"""What earlier releases stored opens whole. These fixtures are never written again; a new version adds its own."""

import json
import shutil

import numpy as np
import pytest
from support import CORRIDOR, FIXTURES, rows_without_timings

from evoarena import Agent, custom, gym, kart, life

TRAINERS = {
    "kart-run-v1": lambda epochs: kart.train(run="run", epochs=epochs),
    "gym-run-v1": lambda epochs: gym.train("Pendulum-v1", run="run", epochs=epochs, workers=1),
    "custom-run-v1": lambda epochs: custom.train(CORRIDOR, run="run", epochs=epochs),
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


def test_a_stored_life_run_opens_whole():
    shutil.copytree(FIXTURES / "life-run-v1", "run")
    assert life.World.load("run").digest() == json.loads((FIXTURES / "life-run-v1.json").read_text())["digest"]
    assert life.run(run="run", ticks=60).resumed_from == 40
