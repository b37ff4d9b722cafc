"""Exports of agents with roles, and of games with `acting`."""

import dataclasses
import json
import re
import subprocess
from pathlib import Path

import numpy as np
import onnxruntime
import pytest
from runtimes import RUNTIMES, need, run_export
from seat_games import RAID, RELAY
from support import cli

import evoarena
from evoarena import Dense, InputError, Lstm
from evoarena.games.compiled.compiled_game import CompiledGame

ROWS = np.random.default_rng(0).uniform(-1, 1, (5, 3)).astype(np.float32)


def untrained(game, stand_ins=()):
    return CompiledGame(game).new_agent([Lstm(3), Dense(4, "relu")], np.random.default_rng(0), dict(stand_ins))


def outputs_of(agent):
    brain = agent.brain()
    return pytest.approx(np.array([brain.step(row) for row in ROWS]), abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_one_file_plays_and_tests_the_role_that_is_named(language):
    agent = untrained(RAID)
    for role in agent.roles:
        *outputs, (error, _) = run_export(agent, language, [*(("step", r) for r in ROWS), ("test",)], role, game=RAID)
        assert np.array(outputs) == outputs_of(agent.role(role)) and error < 1e-3


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_odd_names_of_roles_stay_text(language):
    agent = dataclasses.replace(untrained(RAID), roles=("{0} \\", 'a"""; */ é'))
    assert np.array(run_export(agent, language, [("step", r) for r in ROWS], agent.roles[1])) == outputs_of(
        agent.role(agent.roles[1])
    )


def table(name, path="raid.mjs"):
    numbers = re.search(rf"AGENT_{name} = new Float32Array\(\[(.*?)\]\)", Path(path).read_text(), re.DOTALL)[1]
    return np.array(numbers.replace(",", " ").split(), float)


def test_each_role_s_self_test_has_its_own_senses():
    def sense_seat(state, player, senses):
        senses[0], senses[1], senses[2] = min(player, 1), state.tick, 0

    game = dataclasses.replace(RAID, sense=sense_seat)
    evoarena.export(untrained(game), to="js", out="raid.mjs", game=game)
    assert [set(rows[:, 0]) for rows in table("TEST_SENSES").reshape(2, -1, 3)] == [{0}, {1}]
    evoarena.export(untrained(game), to="js", out="raid.mjs", game=game, role="guard")
    assert set(table("TEST_SENSES")[::3]) == {1} and "constructor()" in Path("raid.mjs").read_text()


@pytest.mark.parametrize("role", ["", '"heros"'])
def test_code_refuses_a_role_that_it_lacks(role):
    need("node")
    evoarena.export(untrained(RAID), to="js", out="raid.mjs")
    Path("raid.mjs").write_text(Path("raid.mjs").read_text() + f"new Agent({role})")
    failure = subprocess.run(["node", "raid.mjs"], capture_output=True, text=True).stderr
    assert "RangeError: expected one of the roles hero, guard" in failure


def test_onnx_has_a_file_for_each_role():
    (agent := untrained(RAID)).save("raid.json")
    report = json.loads(cli("export", "raid.json", "--to", "onnx", "--out", "raid.onnx", "--json").stdout)
    assert report["files"] == ["raid-hero.onnx", "raid-guard.onnx"]
    for role, file in zip(agent.roles, report["files"], strict=True):
        session = onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])
        memory = dict.fromkeys(["h0", "c0"], np.zeros((1, 3), np.float32))
        (actions,) = session.run(["actions"], {"senses": ROWS[:1], **memory})
        assert actions[0] == pytest.approx(agent.role(role).brain().step(ROWS[0]), abs=1e-4)
        assert session.get_modelmeta().custom_metadata_map["role"] == role
    assert evoarena.export(untrained(RAID, {"hero": "lunge"}), to="onnx", out="one.onnx") == [Path("one.onnx")]


@pytest.mark.parametrize(
    ("roles", "role", "cause"),
    [
        (("hero", "guard"), "heros", "no network for the role 'heros'; it has hero, guard"),
        (("a/b", "A b"), None, "too alike"),
        ((), "hero", "one network for every seat"),
    ],
)
def test_a_role_that_cannot_be_written_is_refused(roles, role, cause):
    agent = dataclasses.replace(untrained(RAID), roles=roles) if roles else untrained(RAID).role("hero")
    with pytest.raises(InputError, match=cause):
        evoarena.export(agent, to="onnx", out="raid.onnx", role=role)
    assert not list(Path().glob("*.onnx"))


@pytest.mark.parametrize("to", [*RUNTIMES, "onnx"])
def test_every_format_says_once_when_to_call_it_and_that_the_game_has_changed(to):
    agent = untrained(RAID)
    for remembered, changes in ((agent.about, 0), (agent.about | {"rules": f"{agent.about['rules']}0"}, 1)):
        notices = []
        files = evoarena.export(
            dataclasses.replace(agent, about=remembered), to=to, out="raid", game=RAID, notify=notices.append
        )
        assert sum("has changed since the agent was trained" in notice for notice in notices) == changes
        assert sum("only when its seat acts" in notice for notice in notices) == 1
        assert all(b"`acting`" in file.read_bytes() and b"every step" not in file.read_bytes() for file in files)


RELAY_ON_ITS_TURNS = """
const agent = new Agent(), colours = [1, 0, 0, 1, 1, 1, 0, 1, 0, 0, 1];
const said = colours.map((colour) => agent.decide([2 * colour - 1])[0]);
console.log(said.filter((colour, turn) => colour === colours[turn - 1]).length);
"""


@pytest.mark.slow
def test_an_export_with_memory_that_is_asked_on_its_own_turns_plays_as_it_was_trained():
    need("node")
    result = evoarena.train(RELAY, epochs=60, workers=1, settings={"lstm_layers": 1, "population_size": 48})
    evoarena.export(result.run, to="js", out="relay.mjs", game=RELAY, notify=(notices := []).append)
    Path("relay.mjs").write_text(Path("relay.mjs").read_text() + RELAY_ON_ITS_TURNS)
    assert int(subprocess.check_output(["node", "relay.mjs"])) == 10
    assert "only when its seat acts" in notices[-1]
