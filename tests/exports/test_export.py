import ctypes
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import pytest
from runtimes import need
from support import cli

import evoarena
from evoarena import Agent, Dense, Lstm, Network, Scaling, kart
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition

WRAPPER = """
#include "my-agent.h"
static my_agent_state state;
void reset(void) { my_agent_reset(&state); }
void step(const float *senses, float *actions) { my_agent_step(&state, senses, actions); }
const char *name(int sense) { return my_agent_sense_name(sense); }
"""


def in_c(agent):
    if not shutil.which("cc"):
        pytest.skip("there is no C compiler")
    evoarena.export(agent, to="c", out="my-agent.h")
    Path("wrapper.c").write_text(WRAPPER)
    flags = ["-std=c99", "-pedantic", "-Wall", "-Wextra", "-Werror", "-O2", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "wrapper.c", "-o", "agent.so", "-lm"], check=True)
    library = ctypes.CDLL(str(Path("agent.so").resolve()))
    library.name.restype = ctypes.c_char_p
    assert [library.name(n).decode() for n in range(len(agent.senses))] == list(agent.senses)
    library.reset()

    def step(senses):
        senses, actions = np.array(senses, np.float32), np.zeros(len(agent.actions), np.float32)
        library.step(senses.ctypes, actions.ctypes)
        return actions

    return step


def in_onnx(agent):
    evoarena.export(agent, to="onnx", out="agent.onnx")
    onnx.checker.check_model(model := onnx.load("agent.onnx"), full_check=True)
    assert {node.op_type for node in model.graph.node} <= {
        "MatMul",
        "Add",
        "Mul",
        "Tanh",
        "Sigmoid",
        "Relu",
        "Identity",
    }
    session = onnxruntime.InferenceSession("agent.onnx", providers=["CPUExecutionProvider"])
    assert json.loads(session.get_modelmeta().custom_metadata_map["senses"]) == list(agent.senses)
    state = {given.name: np.zeros((1, given.shape[1]), np.float32) for given in session.get_inputs()[1:]}

    def step(senses):
        wanted = ["actions", *(f"{name}_out" for name in state)]
        actions, *memory = session.run(wanted, {"senses": np.array([senses], np.float32), **state})
        state.update(zip(list(state), memory, strict=True))
        return actions[0]

    return step


def alone(driver):
    return Exhibition(kart.load_tracks("harbour")[0], [driver], question_seconds=0.5, seed=0)


@pytest.mark.parametrize("exported", [in_c, in_onnx])
def test_an_export_matches_the_champion_over_1000_steps_of_a_real_episode(exported):
    step, race, worst = exported(kart.load_agent("champion")), alone(Driver.of("champion")), 0
    for _ in range(1000):
        worst = max(worst, np.abs(step(race.seats[0].senses) - race.seats[0].actions).max())
        race.step()
    assert worst < 1e-3


@pytest.mark.parametrize("exported", [in_c, in_onnx])
@pytest.mark.parametrize("layers", [[Lstm(3), Dense(4, "relu"), Lstm(2)], [Dense(2, ("linear", "sigmoid"))]])
def test_any_stack_exports_with_its_scaling_and_odd_names(exported, layers):
    network, rng, names = Network(3, layers), np.random.default_rng(0), ('a"; */ b', "??/\n", "é\\")
    scalings = {"inputs": Scaling([1, -2, 50], [0.5, 2, 10]), "outputs": Scaling([3, 0], [2, 7])}
    genome = network.random_genome(rng) + 0.1
    Agent(
        world="gym",
        network=network,
        genome=genome,
        senses=names,
        actions=("x", "y"),
        decisions_per_second=1,
        **scalings,
    ).save("a")
    step, bare = exported(Agent.load("a")), evoarena.Brain(network, genome)
    for seen in rng.standard_normal((50, 3)):
        assert step(seen * [0.5, 2, 10] + [1, -2, 50]) == pytest.approx(bare.step(seen) * [2, 7] + [3, 0], abs=1e-3)


def test_the_c_export_laps_within_a_percent_of_the_same_time():
    step, ours, theirs = in_c(kart.load_agent("champion")), alone(Driver.of("champion")), alone(Driver.of("champion"))
    while min(race.wave.state["race"]["laps"][0] for race in (ours, theirs)) < 1:
        theirs.seats[0].actions[:] = step(theirs.seats[0].senses)
        for race in (ours, theirs):
            race.step()
        assert ours.tick < 20_000
    assert theirs.wave.state["race"]["best_lap"][0] == pytest.approx(ours.wave.state["race"]["best_lap"][0], rel=0.01)


RELEASED_PROGRAM = """
#include "kart.h"
#include "racer.h"
static kart_state zeroed;
static racer_race race;
int main(void) {
    void (*step)(kart_state *, const float *, float *) = kart_step;
    float senses[KART_SENSES] = {0.5f}, first[KART_ACTIONS], second[KART_ACTIONS], controls[RACER_ACTIONS];
    double line[] = {0, 0, 5, 5, 90, 0, 5, 5, 0, 90, 5, 5};
    kart_state state, copy;
    racer_state driver;
    kart_reset(&state);
    step(&state, senses, first);
    step(&zeroed, senses, second);
    if (memcmp(first, second, sizeof first) || 60 % KART_DECISIONS_PER_SECOND) return 1;
    copy = state;
    senses[1] = NAN;
    step(&state, senses, first);
    if (!state.error || !strstr(state.error, kart_sense_name(1))) return 2;
    senses[1] = 0;
    step(&state, senses, first);
    step(&copy, senses, second);
    if (state.error || memcmp(first, second, sizeof first)) return 3;
    racer_reset(&driver);
    racer_race_init(&race, line, 12, RACER_MOST_CARS);
    racer_race_update(&race, 0, 30, 0, 0, 0, 0, 0);
    racer_step(&driver, racer_race_sense(&race, 0), controls);
    return strcmp(racer_action_name(1), "throttle") || controls[1] <= 0;
}
"""


@pytest.mark.slow
@pytest.mark.parametrize("compiler", ["cc -std=c99 -pedantic -Wconversion -Wshadow", "c++ -x c++ -O2 -ffast-math"])
def test_a_program_with_the_released_c_names_runs_and_survives_a_nan(compiler):
    need(compiler.split()[0])
    evoarena.export("champion", to="c", out="kart.h")
    evoarena.export("racer", to="c", out="racer.h")
    Path("main.c").write_text(RELEASED_PROGRAM)
    subprocess.run([*compiler.split(), "-Wall", "-Wextra", "-Werror", "main.c", "-o", "main", "-lm"], check=True)
    assert subprocess.run(["./main"]).returncode == 0


@pytest.mark.parametrize(
    ("missing", "extra", "command"),
    [
        ("onnx", "onnx", "export champion --to onnx --out a.onnx"),
        ("gymnasium", "gym", "gym train CartPole-v1"),
        ("distributed", "cluster", "kart train --cluster local"),
    ],
)
def test_a_missing_extra_prints_its_install_command(missing, extra, command):
    Path(f"{missing}.py").write_text(f"raise ModuleNotFoundError(name={missing!r})")
    result = cli(*command.split())
    assert (result.returncode, f'pip install ".[{extra}]"' in result.stderr) == (2, True)
