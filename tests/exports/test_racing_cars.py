"""A racer's export with other games' cars and units."""

import json
import math
import runpy
import subprocess
import warnings

import numpy as np
import pytest
from runtimes import RUNTIMES, need, run_export
from support import EXAMPLES, FIXTURES

import evoarena
from evoarena import kart
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer.exporting import centreline_of, states_of
from evoarena.worlds.kart.racer.portable.cars import VALUES
from evoarena.worlds.kart.racer.racer_channels import RacerSense
from evoarena.worlds.kart.tracks.generator import winding_tracks

TRACK = winding_tracks(0, "test", 1)[0]
ARCADE = kart.Car(top_speed=45, engine=20, grip=50, turn_rate=2.5, turn_speed=8, drift=0.4, brakes=30)
LATE_KEYS = ARCADE.model_copy(update={"steer_lag": 0.12, "on_off": True, "grip": 18.0})


@pytest.fixture(scope="module")
def new_race(tmp_path_factory):
    evoarena.export("racer", to="python", out=(file := tmp_path_factory.mktemp("racer") / "racer.py"))
    return runpy.run_path(str(file))["Race"]


def described(race, number, car, metre=1, second=1, turn=math.tau):
    speed = metre / second
    race.set_car(
        number,
        car.top_speed * speed,
        car.engine * speed / second,
        car.grip * speed / second,
        car.width * metre,
        car.length * metre,
    )
    race.set_steering(number, car.steer_lag * second, car.on_off)
    turn_rate = car.turn_rate * turn / math.tau / second
    race.set_turn_rate(number, turn_rate, car.turn_speed * speed, car.drift * second, car.brakes * speed / second)


def log_of(car):
    race, rows = Exhibition(TRACK, [Driver.of("racer")], question_seconds=9, seed=0, car=car), []
    for _ in range(600):
        _, _, heading, vx, vy, _ = states_of(race)[0]
        rows.append([race.tick / 60, heading, vx, vy, *race.seats[0].actions[:3]])
        race.step()
    return np.ravel(rows)


@pytest.mark.parametrize(
    ("car", "units"), [(kart.Car(), (1, 1, math.tau)), (ARCADE, (20, 60, 360)), (LATE_KEYS, (0.1, 1000, 1))]
)
def test_an_export_senses_what_we_do_in_the_games_own_units(new_race, car, units):
    metre, second, turn = units
    field = [Driver.of("racer").dialled(pace=pace, aggression=1) for pace in (0.3, 0.6, 1)]
    track = kart.load_tracks("summit")[0]
    race = Exhibition(track, field, question_seconds=9, seed=0, car=car)
    twin, errors, covering = new_race(centreline_of(track) * metre, 3, *units), [], []
    for number, driver in enumerate(field):
        described(twin, number, car, *units)
        twin.set_dials(number, driver.dials["pace"], 1)
    radian = turn / math.tau
    for _ in range(500):
        for number, state in enumerate(states_of(race)):
            twin.update(number, *state * [metre, metre, radian, metre / second, metre / second, radian / second])
        errors += [np.abs(twin.sense(number) - seat.senses).max() for number, seat in enumerate(race.seats)]
        covering += [seat.senses[RacerSense.COVERING] for seat in race.seats]
        race.step()
    assert max(errors) < 2e-3
    assert np.any(covering)


def test_a_cars_values_stay_in_the_games_units_while_it_is_checked(new_race):
    race = new_race(centreline_of(TRACK) * 20, 1, 20, 60, 360)
    described(race, 0, ARCADE, 20, 60, 360)
    values = race.values(0)
    race.warning(0)
    assert values[0] == pytest.approx(ARCADE.top_speed * 20 / 60)


@pytest.mark.parametrize("car", [kart.Car(top_speed=50, engine=10, grip=15), ARCADE, LATE_KEYS])
def test_a_fit_finds_a_cars_values_in_half_a_minute_of_driving(new_race, car):
    race = new_race(centreline_of(TRACK), 1)
    race.fit(0, log_of(car).tolist())
    fitted = dict(zip(VALUES, race.values(0), strict=True))
    named = ["engine", "top_speed", *(["turn_rate", "drift", "brakes"] if car.turn_rate else ["grip"])]
    assert {name: fitted[name] for name in named} == pytest.approx(
        {name: getattr(car, name) for name in named}, rel=0.2
    )
    assert (fitted["turn_rate"] > 0, fitted["on_off"]) == (car.turn_rate > 0, car.on_off)
    assert fitted["steer_lag"] == pytest.approx(car.steer_lag, abs=0.05)


@pytest.mark.slow
@pytest.mark.parametrize("language", RUNTIMES)
def test_every_language_makes_the_same_fit(new_race, language):
    race, log = new_race(centreline_of(TRACK), 1), log_of(LATE_KEYS)[: 7 * 200]
    race.fit(0, log.tolist())
    (values,) = run_export("racer", language, [("race", centreline_of(TRACK)), ("fit", log)])
    assert values == pytest.approx(race.values(0), rel=1e-3)


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda rows: rows[:50], "100 or more rows"),
        (lambda rows: rows * [1000, 1, 1, 1, 1, 1, 1], "time must rise"),
        (lambda rows: rows * [1, 1, 1, 1, -1, 1, 1], "sign reversed"),
        (lambda rows: rows * [1, 1, math.nan, 1, 1, 1, 1], "finite"),
        (lambda rows: rows * [1, 1, 0, 0, 1, 1, 1], "speeding up"),
    ],
)
def test_a_log_that_cannot_be_fitted_is_refused_and_the_car_stays_as_it_was(new_race, spoil, cause):
    race = new_race(centreline_of(TRACK), 1)
    before = list(race.values(0))
    with pytest.raises(ValueError, match=cause):
        race.fit(0, spoil(log_of(ARCADE).reshape(-1, 7)[:200]).ravel().tolist())
    assert race.values(0) == before


def test_a_car_outside_what_the_racer_knows_is_named_once(new_race):
    race = new_race(centreline_of(TRACK), 1)
    race.update(0, *(TRACK.centre[0] - TRACK.origin), 0, 0, 0, 0)
    described(race, 0, ARCADE)
    assert race.warning(0) == ""
    race.set_turn_rate(0, 2.5, 8, 3, 30)
    with warnings.catch_warnings(record=True, action="always") as said:
        race.sense(0), race.sense(0)
    assert [str(one.message) for one in said] == [race.warning(0)]
    assert "drift is outside 0.03 to 1.2" in race.warning(0)


def test_a_line_that_is_laid_in_parts_is_the_same(new_race):
    whole, spread = (new_race(centreline_of(TRACK), 1) for _ in range(2))
    assert sum(1 for _ in iter(lambda: spread.prepare(1000), True)) > 10
    for race in (whole, spread):
        race.update(0, *(TRACK.centre[9] - TRACK.origin), 1, 9, 9, 0)
    assert whole.sense(0) == spread.sense(0)


def test_the_export_of_a_racer_of_version_0_2_0_senses_what_it_did():
    evoarena.export(old := FIXTURES / "racer-run-v2", to="python", out="old.py")
    exported = runpy.run_path("old.py")
    assert exported["Agent"]().self_test() < 1e-3
    assert len(exported["Agent"].SENSES) == 34
    race = Exhibition(TRACK, [Driver.of(old), Driver.of("racer")], question_seconds=9, seed=0)
    race.step()
    assert [len(seat.senses) for seat in race.seats] == [34, 45]


@pytest.mark.slow
def test_it_beats_a_tuned_baseline_in_arcade_physics_whether_fitted_or_not():
    need("node")
    evoarena.export("racer", to="js", out="racer.mjs")
    command = ["node", EXAMPLES.parent / "benchmarks/arcade.mjs", "racer.mjs", "--json", "grippy", "drifty"]
    for result in json.loads(subprocess.check_output(command)):
        for paces in (result["fitted"], result["guessed"]):
            assert paces[0]["lap"] < result["baseline"]
            assert all(one["lap"] and one["offRoad"] < 0.02 and one["reversals"] <= 3 for one in paces)
