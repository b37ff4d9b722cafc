import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runtimes import RUNTIMES, run_export
from support import EXAMPLES, figure_of_eight

import evoarena
from evoarena import Agent, Dense, Lstm, Network, Scaling, kart
from evoarena.games.episode import Player
from evoarena.games.loading import game_of
from evoarena.games.runner import running
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.exporting import centreline_of, states_of
from evoarena.worlds.kart.racer.field import rivals

pytestmark = pytest.mark.slow

STEPS = 1000
ODD_NAMES = ('a"; */ b', "</script>\n${x}", "é\\u0041 😀")


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    run = tmp_path_factory.mktemp("four")
    return evoarena.train(EXAMPLES / "connect_four.py", run=run, epochs=4, settings={"population_size": 16}).champion


def odd_agent():
    network = Network(3, [Lstm(3), Dense(4, "relu"), Lstm(2)])
    return Agent(
        world="gym",
        network=network,
        genome=network.random_genome(np.random.default_rng(0)) + 0.1,
        senses=ODD_NAMES,
        actions=("x", "y"),
        decisions_per_second=2.5,
        inputs=Scaling([1, -2, 50], [0.5, 2, 10]),
        outputs=Scaling([3, 0], [2, 7]),
    )


@pytest.mark.parametrize("language", RUNTIMES)
@pytest.mark.parametrize("name", ["racer", "champion"])  # a dense network, and an LSTM
def test_an_export_matches_python_over_a_real_episode(language, name):
    race, rows = Exhibition(kart.load_tracks("harbour")[0], [Driver.of(name)] * 3, question_seconds=0.5, seed=0), []
    for _ in range(STEPS):
        rows.append(race.seats[2].senses)
        race.step()
    *outputs, again, (error, _) = run_export(
        name, language, [*(("step", row) for row in rows), ("reset",), ("step", rows[0]), ("test",)]
    )
    brain = kart.load_agent(name).brain()
    assert np.abs(np.array(outputs) - [brain.step(row) for row in rows]).max() < 1e-3
    assert again.tolist() == outputs[0].tolist()
    assert error < 1e-3


@pytest.mark.parametrize("language", RUNTIMES)
def test_an_export_takes_the_same_legal_moves(language, four):
    lines, moves, full_columns, rng = [], [], 0, np.random.default_rng(0)
    with running(game := game_of(four, None, print), 1, print):
        while len(moves) < STEPS:
            episode, players = game.begin(len(moves)), [Player(four, 0, rng), Player("random", 1, rng)]
            while not episode.is_over:
                lines += [("allow", episode.allowed(0)), ("decide", episode.senses(0))]
                full_columns += not episode.allowed(0).all()
                episode.step(actions := [player.decide(episode) for player in players])
                moves.append(actions[0].tolist())
    assert full_columns > 10
    assert [row.tolist() for row in run_export(four, language, lines)] == moves


@pytest.mark.parametrize("language", RUNTIMES)
def test_scaling_odd_names_and_the_rate_survive(language):
    agent, rows = odd_agent(), np.random.default_rng(0).standard_normal((30, 3)) * [0.5, 2, 10] + [1, -2, 50]
    *outputs, letters, (error, rate) = run_export(
        agent, language, [*(("step", r) for r in rows), ("names",), ("test",)]
    )
    brain = agent.brain()
    assert np.array(outputs) == pytest.approx(np.array([brain.step(row) for row in rows]), abs=1e-3)
    assert "".join(chr(int(letter)) for letter in letters) == "".join(ODD_NAMES)
    assert (error < 1e-3, rate) == (True, 2.5)


@pytest.mark.parametrize(("old", "new"), [("Math.tanh(", "Math.sin("), ("0.615 +", "0.1 +")])
def test_the_self_test_notices_a_changed_network_or_sense(old, new):
    evoarena.export("racer", to="js", out="racer.mjs")
    Path("racer.mjs").write_text(
        Path("racer.mjs").read_text().replace(old, new) + "console.log(new Agent().selfTest())"
    )
    assert float(subprocess.check_output(["node", "racer.mjs"])) > 0.01


def test_the_export_of_a_racer_for_one_car_begins_with_that_car():
    racer = kart.load_agent("racer")
    evoarena.export(dataclasses.replace(racer, about={"settings": {"grip_range": [15, 15]}}), to="js", out="racer.mjs")
    probe = "let r = new Race([0,0,5,5, 90,0,5,5, 0,90,5,5], 1); r.update(0, 9,0,0,0,0,0); console.log(r.sense(0)[21])"
    Path("racer.mjs").write_text(Path("racer.mjs").read_text() + probe)
    assert float(subprocess.check_output(["node", "racer.mjs"])) == 15 / 12 - 1


@pytest.mark.parametrize(
    ("slip", "cause"),
    [
        ("r.setDials(0, 0.5)", "an aggression"),
        ("r.setCar(0, 250, 10, 1.2, 2, 4)", "m/s"),
        ("r.update(0, 9, 0, 0, 0, 0)", "six finite"),
        ("r.update(1, 9, 0, 0, 0, 0, 0)", "no car"),
        ("r.sense(0)", "update a car"),
        ("new Race(Array(12).fill([0, 0, 5, 5]), 1)", "flat list"),
    ],
)
def test_a_slip_in_using_a_race_is_named(slip, cause):
    evoarena.export("racer", to="js", out="racer.mjs")
    closed = "let r = new Race([0,0,5,5, 90,0,5,5, 0,90,5,5, 0,0,5,5], 1);"  # its first point again is no slip
    Path("racer.mjs").write_text(Path("racer.mjs").read_text() + closed + slip)
    assert re.search(
        f"RangeError: .*{cause}", subprocess.run(["node", "racer.mjs"], capture_output=True, text=True).stderr
    )


def test_an_export_without_its_game_says_that_its_self_test_is_on_random_senses(four):
    notices = []
    evoarena.export(dataclasses.replace(four, game="gone.py"), to="js", out="a.js", notify=notices.append)
    assert "random senses" in notices[-1]
    assert "gone.py" in notices[-1]


@pytest.mark.parametrize("language", RUNTIMES)
def test_a_racers_export_senses_what_we_do(language):
    car, track = kart.Car(top_speed=55, engine=12, grip=10, width=1.9, length=4.2), figure_of_eight()
    field = [Driver.of("racer").dialled(pace=n / 7, aggression=r.aggression) for n, r in enumerate(rivals("easy"))]
    race, ours = Exhibition(track, field, question_seconds=9, seed=0, car=car), []
    lines = [("race", centreline_of(track))]
    for n, driver in enumerate(field):
        lines += [("car", n, car.top_speed, car.engine, car.grip, car.width, car.length)]
        lines += [("dials", n, driver.dials["pace"], driver.dials["aggression"])]
    body = race.wave.state["body"]
    for step in range(STEPS):
        if step == 500:
            across = -body["heading_y"][4], body["heading_x"][4]
        if 500 <= step < 560:  # into the barrier
            body["heading_x"][4], body["heading_y"][4] = across
            body["vx"][4], body["vy"][4] = 12 * across[0], 12 * across[1]
        race.step()
        lines += [("update", n, *state) for n, state in enumerate(states_of(race))] + [("sense", 4), ("sense", 7)]
        ours += [race.seats[4].senses, race.seats[7].senses]
    is_still = np.ptp(ours, axis=0) == 0
    assert not all(is_still[field[0].channels[0].index(f"barrier_{side}")] for side in ("left", "right"))
    assert {name for name, still in zip(field[0].channels[0], is_still, strict=True) if still} <= {
        *("top_speed", "engine", "grip", "barrier_left", "barrier_right")
    }
    assert np.abs(np.array(run_export("racer", language, lines)) - ours).max() < 1e-3


@pytest.mark.parametrize("agent", ["racer", odd_agent()], ids=["racer", "odd"])
def test_gdtoolkit_4_parses_the_gdscript(agent):
    evoarena.export(agent, to="gdscript", out="agent.gd")
    subprocess.run([sys.executable, "-m", "gdtoolkit.parser", "agent.gd"], check=True)
