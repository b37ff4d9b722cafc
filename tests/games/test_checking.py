import dataclasses
import json
import random
import runpy
from pathlib import Path

import numba
import numpy as np
import pytest
from support import FIXTURES, MEMORY_EXAMPLE, rows_without_timings

import evoarena
from evoarena import InputError, custom

EXAMPLE = runpy.run_path(str(MEMORY_EXAMPLE))


@pytest.mark.slow
def test_on_the_memory_example_the_lstm_succeeds_and_a_dense_network_does_not():
    assert EXAMPLE["success"]("lstm", {"dense_layers": [], "lstm_layers": 1, "lstm_hidden": 8}) > 0.97
    assert EXAMPLE["success"]("dense", {"dense_layers": [16, 16]}) < 0.58
    assert len(MEMORY_EXAMPLE.read_text().splitlines()) < 100


def overruns(state, senses):
    senses[3] = 1


def forgets(state, senses):
    senses[0] = 1


def half_resets(state, dice):
    state.sign, state.length, state.graffiti = 1, 5, 0


def gambles(state, actions, dice):
    return random.random(), True


def ignores(state, actions, dice):
    return 1.0, True


def misspells(state, actions, dice):
    return state.sing, True


def indexes_by_an_action(state, actions, dice):
    return actions[actions[0]], True


def dithers(state, actions, dice):
    while state.length:
        pass
    return 0.0, True


def shouts(state, senses):
    senses[:] = 900


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"sense": overruns}, "sense fails at step 1 of an episode: index is out of bounds"),
        ({"sense": forgets}, "'at_entrance' was left unwritten"),
        ({"reset": half_resets}, "reset must set every field"),
        ({"act": gambles}, "all chance from uniform"),
        ({"act": ignores}, "nothing to learn"),
        ({"act": misspells}, "act cannot be compiled: the state has no field 'sing'"),
        ({"act": forgets}, r"act cannot be compiled: .*forgets\(state, actions, dice\) that returns reward, is_over"),
        ({"act": indexes_by_an_action}, r"(?s)use int.*test_checking.py, line \d+: return actions\[actions"),
        ({"act": dithers}, "act fails at step 1 of an episode: a loop went round 30,000,000 times"),
        ({"sense": shouts}, "'wall' is 900, far out of scale"),
        ({"draw": lambda state, canvas: canvas.circle(0, 0, 1, "blurple")}, "draw fails .* 'blurple' is no color"),
    ],
)
def test_the_checker_names_a_world_s_fault(change, fault):
    with pytest.raises(InputError, match=fault):
        custom.check(dataclasses.replace(EXAMPLE["WORLD"], **change))


class Walker:
    place: int
    size: float = 2.5  # also an attribute of NumPy's records
    is_tired: bool
    trodden: np.ndarray = np.zeros((2, 3), np.bool_)


@numba.njit
def mark(senses, place):
    senses[place] = 1


def start(state, dice):
    state.place, state.is_tired = 0, custom.uniform(dice) < 0.5


def look(state, senses):
    senses.reshape((2, 12))[:] = 0.01 * state.is_tired
    mark(senses, state.place)


def walk(state, actions, dice):
    """Each place needs the right push, so only an agent that has learned gets far."""
    state.trodden[0, 0] = True
    is_right = (actions[0] > 0) == (state.place % 3 == 0)
    state.place += is_right
    return 1.0 * is_right, not is_right


WALK = custom.World(
    name="walk",
    state=Walker,
    senses=[f"at_{place}" for place in range(24)],
    actions=["push"],
    max_steps=30,
    reset=start,
    sense=look,
    act=walk,
    draw=lambda state, canvas: canvas.text(0, 0, f"{state.size} {state.trodden.sum()}", (255, 0, 0)),
)


def test_an_overrun_that_only_a_trained_agent_reaches_is_named_and_the_mended_game_resumes():
    custom.check(WALK)
    with pytest.raises(InputError, match="sense fails at step 25 of an episode: index is out of bounds"):
        custom.train(WALK, run="run", epochs=500, settings={"population_size": 64, "dense_layers": []})
    saved, earlier, notices = len(rows_without_timings("run")), Path("run/champion.json").read_bytes(), []
    mended = dataclasses.replace(WALK, max_steps=20)
    assert custom.train(mended, run="run", epochs=saved + 2, notify=notices.append).resumed_from == saved > 0
    assert f"The game has changed since epoch {saved}" in notices[1]
    assert json.loads(Path("run/changes.jsonl").read_text())["setting"] == "game"
    assert Path(f"run/champion-epoch_{saved:04d}.json").read_bytes() == earlier
    custom.train(mended, run="run", epochs=saved + 3)
    assert Path("run/changes.jsonl").read_text().count("\n") == 1


def test_a_drawing_sees_the_state_with_its_defaults():
    (episode := evoarena.Env(WALK)).step([[[0]]])
    assert episode.draw().shapes == [["text", "#ff0000ff", 0, 0, 0, "2.5 1"]]


def test_a_game_is_checked_once_however_often_it_is_evaluated(monkeypatch):
    agent = evoarena.Agent.load(FIXTURES / "custom-run-v1")
    first = custom.evaluate(EXAMPLE["WORLD"], agent)
    monkeypatch.setattr("evoarena.matches.checking._check_rules", None)
    assert custom.evaluate(EXAMPLE["WORLD"], agent) == first


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"players": 17}, "1 to 16 players"),
        ({"legal": forgets}, "has no Choice"),
        ({"scripted": {"random": forgets}}, "another name"),
        ({"groups": {"eyes": ["left"]}}, "not among the senses"),
    ],
)
def test_a_world_that_is_wrongly_declared_is_refused(change, fault):
    with pytest.raises(InputError, match=fault):
        dataclasses.replace(EXAMPLE["WORLD"], **change)
