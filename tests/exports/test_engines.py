import dataclasses
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from runtimes import RUNTIMES, need, run_export
from support import FIXTURES, figure_of_eight

import evoarena
from evoarena import Agent, Dense, Env, Lstm, Network, Player, Scaling, kart
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.exporting import centreline_of, states_of
from evoarena.worlds.kart.racer.field import rivals
from evoarena.worlds.kart.racer.racer_channels import RacerSense

pytestmark = pytest.mark.slow

STEPS = 1000
ODD_NAMES = ('a"; */ b', "</script>\n${x}", "é\\u0041 😀")


@pytest.fixture(scope="module")
def four(tmp_path_factory):
    run = tmp_path_factory.mktemp("four")
    return evoarena.train(
        FIXTURES / "games/connect_four.py", run=run, epochs=4, settings={"population_size": 16}
    ).champion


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
    lines, moves, full_columns = [], [], 0
    env, players = Env(four.game), [Player(four), Player("random")]
    while len(moves) < STEPS:
        env.reset()
        while not env.is_over()[0]:
            actions = np.stack([player.decide(env, seat) for seat, player in enumerate(players)], axis=1)
            if env.acting()[0, 0]:
                lines += [("allow", env.legal()[0, 0]), ("decide", env.senses()[0, 0])]
                full_columns += not env.legal()[0, 0].all()
                moves.append(actions[0, 0].tolist())
            env.step(actions)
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
        ("r.lapShare(3)", "no car"),
        ("new Race([0,0,5,NaN, 90,0,5,5, 0,90,5,5], 1)", "finite widths"),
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
    assert any("random senses" in notice and "gone.py" in notice for notice in notices)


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
        *("top_speed", "engine", "grip", "barrier_left", "barrier_right", "covering", "narrowness"),
        *field[0].channels[0][RacerSense.STEER_LAG :],
    }
    assert np.abs(np.array(run_export("racer", language, lines)) - ours).max() < 1e-3


@pytest.mark.parametrize("agent", ["racer", odd_agent()], ids=["racer", "odd"])
def test_gdtoolkit_4_parses_the_gdscript(agent):
    evoarena.export(agent, to="gdscript", out="agent.gd")
    subprocess.run([sys.executable, "-m", "gdtoolkit.parser", "agent.gd"], check=True)


@pytest.mark.parametrize("language", RUNTIMES)
def test_a_sense_that_is_not_finite_is_named_and_leaves_the_memory_alone(language):
    agent = dataclasses.replace(odd_agent(), senses=("speed", "angle", "gap"))
    row = [1.2, -1, 45]
    spoiling = [("spoil", 1, 0, 0), ("spoil", 2, 1, 1)]  # the sense, whether it is infinite, and whether to `decide`
    first, *errors, second = run_export(agent, language, [("step", row), *spoiling, ("step", row)])
    assert ["".join(chr(int(letter)) for letter in error) for error in errors] == [
        f"the sense '{name}' is not a finite number" for name in ("angle", "gap")
    ]
    brain = agent.brain()
    assert np.array([first, second]) == pytest.approx(np.array([brain.step(row), brain.step(row)]), abs=1e-4)


def in_node(agent, program):
    need("node")
    evoarena.export(agent, to="js", out="agent.mjs")
    Path("main.mjs").write_text(
        f'import * as exported from "./agent.mjs"; const {{ Agent, Race }} = exported;{program}'
    )
    return subprocess.run(["node", "main.mjs"], capture_output=True, text=True)


@pytest.mark.parametrize("missing", ["undefined", "null"])
def test_javascript_names_a_missing_sense(missing):
    agent = dataclasses.replace(odd_agent(), senses=("speed", "angle", "gap"))
    assert "the sense 'gap'" in in_node(agent, f"new Agent().decide([true, 0, {missing}])").stderr


@pytest.mark.parametrize("to", [*RUNTIMES, "onnx"])
def test_only_an_export_with_memory_says_that_it_must_be_called_on_every_step(to):
    for agent, has_memory in ((odd_agent(), True), ("racer", False)):
        evoarena.export(agent, to=to, out="agent", notify=(notices := []).append)
        assert any("other players' turns" in notice for notice in notices) == has_memory
        assert (b"Call it on every step" in Path("agent").read_bytes()) == has_memory


LANES = """
import gymnasium
import numpy as np
from gymnasium import spaces

class Lanes(gymnasium.Env):
    observation_space = spaces.Box(-1, 1, (1,))

    def __init__(self, space):
        self.action_space = space

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return np.zeros(1, np.float32), {}

    def step(self, action):
        return self.np_random.uniform(-1, 1, 1).astype(np.float32), 0.0, False, False, {}

for name, space in {"One": spaces.Discrete(3, start=-1), "Two": spaces.MultiDiscrete([2, 1], start=[5, -3])}.items():
    gymnasium.register(f"{name}-v0", Lanes, max_episode_steps=5, kwargs={"space": space})
"""


@pytest.mark.parametrize(("name", "actions"), [("One", [[-1], [0], [1]]), ("Two", [[5, -3], [6, -3], [5, -3]])])
def test_an_export_numbers_options_as_the_action_space_does(name, actions):
    Path("lanes.py").write_text(LANES)
    agent = evoarena.train(f"lanes:{name}-v0", epochs=1, workers=1, settings={"population_size": 4}).champion
    lines = [line for flags in np.eye(3) for line in (("allow", flags), ("decide", [0.5]))]
    for language in RUNTIMES:
        assert [row.tolist() for row in run_export(agent, language, lines)] == actions


EIGHT = """
const at = (t) => [200 * Math.sin(t), 90 * Math.sin(2 * t)];
const race = new Race(Array.from({ length: 120 }, (_, i) => [...at(0.3 + (i * Math.PI) / 60), 5, 5]).flat(), 1);
function share(t, aside, turn) {
  const [x, y] = at(t), [nextX, nextY] = at(t + 0.001), heading = Math.atan2(nextY - y, nextX - x);
  race.remove(0);
  race.update(0, x - aside * Math.sin(heading), y + aside * Math.cos(heading), heading + turn, 0, 0, 0);
  console.log(race.lapShare(0) - (t - 0.3) / (2 * Math.PI));
}
for (const crossing of [Math.PI, 2 * Math.PI])
  for (let along = -4; along <= 4; along++)
    for (const aside of [-4.5, -1.5, 0, 1.5, 4.5]) share(crossing + 0.005 * along, aside, 0);
share(Math.PI + 0.06, 0, Math.PI / 2);  // near the crossing but on one road only, and pointing along the other
share(Math.PI + 0.06, 0, -Math.PI / 2);
share(1.5, 20, Math.PI);  // off the road, the wrong way round
"""


def test_a_car_that_is_put_back_at_a_crossing_is_on_the_road_that_it_points_along():
    errors = np.array(in_node("racer", EIGHT).stdout.split(), float)
    assert len(errors) == 93
    assert np.abs(errors).max() < 0.05


@pytest.mark.parametrize("language", RUNTIMES)
@pytest.mark.parametrize("points", [30, 105])  # resampled, and used as they are
def test_repeated_points_of_a_centreline_change_nothing(language, points):
    angles = np.linspace(0, 2 * np.pi, points, endpoint=False)
    line = np.column_stack([50 * np.cos(angles), 50 * np.sin(angles), np.full((points, 2), 5)])
    repeated = np.insert(line, [0, 8, 8, points, points], line[[0, 7, 7, 0, 0]], axis=0)
    probes = [step for x, y, *_ in line[:10] for step in (("update", 0, x, y, 2, 0, 9, 0), ("sense", 0))]
    plain, again = np.split(
        np.array(run_export("racer", language, [("race", line), *probes, ("race", repeated), *probes])), 2
    )
    assert again == pytest.approx(plain, abs=1e-5)
