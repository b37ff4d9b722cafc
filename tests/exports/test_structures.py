"""Exports of agents whose senses are grids and entities."""

import dataclasses
import json
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from runtimes import RUNTIMES, need, run_export
from shaped_agents import SHAPES, agent_of, random_senses

import evoarena
from evoarena import Agent, Dense, Lstm
from evoarena.brains.controls import Choice
from evoarena.games.networks import network_for
from evoarena.games.senses import Entities, Grid, flattened
from evoarena.games.spec import Spec

ALL_KINDS = [
    "turn",
    Grid("board", 3, 4, kinds=3),
    "clock",
    Entities("foes", 4, ["x", "y"]),
    Grid("view", 4, 5, planes=2),
]


def untrained(senses, actions, hidden, roles=()):
    names, structures = flattened(senses)
    spec = Spec(name="shaped", senses=names, structures=structures, actions=tuple(actions), max_steps=9)
    network, rng = network_for(spec, hidden), np.random.default_rng(0)
    genome = np.concatenate([network.random_genome(rng) + rng.normal(0, 0.05, network.genes) for _ in roles or [None]])
    facts = {"senses": names, "actions": spec.outputs, "controls": spec.actions, "roles": roles}
    return spec, Agent(world="custom", network=network, genome=genome, decisions_per_second=1, **facts)


def with_every_operation(roles=()):
    return untrained(ALL_KINDS, ["aim", Choice("cell", 25), "force"], [Lstm(3), Dense(5, "relu")], roles)


def outputs_of(agent, rows):
    brain = agent.brain()
    outputs = np.array([brain.step(row) for row in rows])
    assert np.ptp(outputs, axis=0).min() > 1e-3
    return pytest.approx(outputs, abs=1e-4)


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
@pytest.mark.parametrize("role", [None, "guard"])
def test_code_carries_out_every_operation_as_a_brain_does(language, role):
    spec, agent = with_every_operation(("hero", "guard")) if role else agent_of("only cells", np.random.default_rng(0))
    rows = random_senses(spec, 9, np.random.default_rng(1))
    *outputs, (error, _) = run_export(agent, language, [*(("step", row) for row in rows), ("test",)], role)
    assert np.array(outputs) == outputs_of(agent.role(role), rows)
    assert error < 1e-3


def session_of(file):
    onnx.checker.check_model(file, full_check=True)
    return onnxruntime.InferenceSession(file, providers=["CPUExecutionProvider"])


@pytest.mark.parametrize("name", SHAPES)
def test_onnx_carries_out_every_operation_on_a_batch(name):
    spec, agent = agent_of(name, rng := np.random.default_rng(0))
    evoarena.export(agent, to="onnx", out="agent.onnx")
    rows = random_senses(spec, 9, rng)
    assert session_of("agent.onnx").run(["actions"], {"senses": rows})[0] == outputs_of(agent, rows)


def test_onnx_has_each_role_with_its_encoders_memory_and_layout():
    spec, agent = with_every_operation(("hero", "guard"))
    rows = random_senses(spec, 9, np.random.default_rng(1))
    for role, file in zip(agent.roles, evoarena.export(agent, to="onnx", out="agent.onnx"), strict=True):
        session, outputs = session_of(str(file)), []
        hidden = cell = np.zeros((1, 3), np.float32)
        for row in rows:
            actions, hidden, cell = session.run(None, {"senses": row[None], "h0": hidden, "c0": cell})
            outputs.append(actions[0])
        assert np.array(outputs) == outputs_of(agent.role(role), rows)
    assert "1 to 12: board" in json.loads(session.get_modelmeta().custom_metadata_map["sense_layout"])[1]


def test_the_header_says_where_each_sense_lies():
    evoarena.export(with_every_operation()[1], to="js", out="agent.js")
    header = " ".join(Path("agent.js").read_text().partition("export class")[0].replace("//", "").split())
    for words in (
        "0 to 0: turn",
        "senses[1 + row * 4 + column] is a cell's kind, a whole number from 0 to 2",
        "13 to 13: clock",
        "senses[14 + entity * 3 + field] has the fields present, x, y",
        "senses[26 + (row * 5 + column) * 2 + plane]",
    ):
        assert words in header


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_a_sense_that_is_not_finite_is_named_by_its_structure_however_odd_the_name(language):
    odd = '"""*/\n{0}\\'
    _, agent = untrained([Grid(odd, 2, 2), "clock", Entities("foes", 1, [odd]), odd], ["aim"], [])
    errors = run_export(agent, language, [("spoil", sense, 0, 1) for sense in (3, 4, 5, 7)])
    assert ["".join(map(chr, error.astype(int))) for error in errors] == [
        f"{what} is not a finite number"
        for what in (f"a sense of '{odd}'", "the sense 'clock'", "a sense of 'foes'", f"the sense '{odd}'")
    ]


@pytest.mark.slow
def test_the_export_of_the_largest_grid_is_mostly_its_weights():
    spec, agent = untrained([Grid("view", 64, 64, kinds=3)], [Choice("go", 4)], [Dense(64, "relu")])
    rows = random_senses(spec, 3, np.random.default_rng(1))
    outputs = run_export(dataclasses.replace(agent, samples=True), "js", [("step", row) for row in rows])
    assert np.array(outputs) == outputs_of(agent, rows)
    assert Path("my-agent.mjs").stat().st_size < 14 * agent.network.genes + 300_000


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["cc -std=c99 -pedantic -Wshadow", "c++ -x c++ -O2 -ffast-math"])
def test_the_c_of_an_agent_that_samples_from_every_operation_also_suits_strict_compilers(compiler):
    need(compiler.split()[0])
    evoarena.export(dataclasses.replace(with_every_operation()[1], samples=True), to="c", out="all.h")
    main = "int main(void) { static all_agent a; all_agent_init(&a); return all_agent_self_test(&a) > 0.001; }"
    Path("main.c").write_text(f'#include "all.h"\n{main}\n')
    subprocess.run([*compiler.split(), "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main", "-lm"], check=True)
    assert subprocess.run(["./main"]).returncode == 0
