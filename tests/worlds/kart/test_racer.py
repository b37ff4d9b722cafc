import itertools
import json
import math
from pathlib import Path

import numpy as np
import pytest
from support import circle, cli

import evoarena
from evoarena import InputError, kart
from evoarena.brains.forward import plan_of
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.racer import racer_fitness, starts
from evoarena.worlds.kart.racer.racer_channels import SENSE_MIRROR
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import BUILT_IN, tight_tracks

TRACKS = kart.load_tracks(BUILT_IN)
SMALL = {"population_size": 4, "epoch_seconds": 1, "generated_tracks": 2, "traffic_waves": 1, "dense_layers": [3]}


def laps(agent="racer", **options):
    return [kart.evaluate(agent, track=track, **options) for track in TRACKS]


def seconds(results):
    assert all(result.finished and not result.barrier_hits and result.off_road_share < 0.01 for result in results)
    return sum(result.best_lap_s for result in results)


def test_lap_time_rises_steadily_as_pace_falls():
    times = [seconds(laps(pace=pace)) for pace in (1, 0.75, 0.5, 0.25, 0)]
    assert all(np.diff(times) > 0.04 * times[0])
    assert times[-1] / times[0] == pytest.approx(1.5, abs=0.1)
    assert times[0] < 0.95 * seconds(laps("teacher"))


@pytest.mark.parametrize(("top_speed", "grip", "engine"), [(25, 7, 5), (70, 7, 14), (70, 20, 14), (25, 20, 14)])
def test_it_drives_the_ends_of_its_range_of_cars_faster_than_the_teacher(top_speed, grip, engine):
    car, notices = {"top_speed": top_speed, "grip": grip, "engine": engine}, []
    teachers = sum(result.best_lap_s for result in laps("teacher", car=car))
    assert seconds(laps(car=car, notify=notices.append)) < 1.03 * teachers
    assert notices == []


def test_a_cars_limits_are_those_of_its_file():
    Path("car.toml").write_text("top_speed = 30\ngrip = 8\nengine = 14\n")
    assert 0.95 * 30 < 2 * np.pi * 900 / kart.evaluate("racer", track=circle(900), car="car.toml").best_lap_s < 30.2
    tight = kart.evaluate("racer", track=circle(40, 3), car="car.toml").best_lap_s
    assert 1 < tight / (2 * math.pi * math.sqrt(37 / 8)) < 1.25


def test_it_passes_teachers_at_full_power_and_cleanly():
    results = laps(rivals=7, laps=4)
    assert np.mean([result.passed for result in results]) >= 6
    assert np.mean([result.contacts for result in results]) < 1.5


def test_contacts_are_counted():
    assert sum(result.contacts for result in laps(rivals=7, rival_speed=15, blind="rivals")) > 6


def test_in_a_mixed_field_the_order_at_the_finish_follows_pace_and_not_the_grid():
    paces = [0, 0.6, 0.2, 1, 0.4, 0.8]
    race = Exhibition(
        TRACKS[0], [Driver.of("racer").dialled(pace=p) for p in paces], question_seconds=9, seed=0, laps=2
    )
    while not race.is_over:
        race.step()
    assert np.argsort([seat.finish for seat in race.seats]).tolist() == np.argsort(paces)[::-1].tolist()
    assert race.tick / 60 == pytest.approx(race.seats[0].finish, abs=0.05)


@pytest.mark.parametrize("kind", range(len(starts.MISHAPS)), ids=starts.MISHAPS)
def test_it_is_racing_again_within_eight_seconds(kind):
    driver, atlas, rng = Driver.of("racer"), Atlas(TRACKS, racing=True), np.random.default_rng(kind)
    cars, waves = {name: np.full(8, value) for name, value in driver.car}, []
    for _ in range(8):
        staged = starts.Staged(starts.mishaps(atlas, rng, np.full(8, kind), cars))
        scenario = staged.scenario(atlas, driver.game, 8, is_versatile=True)
        assert not racer_fitness.is_racing(scenario.copies(1)).any()
        waves.append(scenario.run(plan_of(driver.network), driver.genome[None]))
    assert racer_fitness.is_racing(np.concatenate(waves)).mean() >= 0.95


def test_a_mirror_image_of_the_senses_steers_the_other_way():
    car = kart.Car(turn_rate=2, drift=0.5, steer_lag=0.1)
    race = Exhibition(TRACKS[1], [Driver.of("racer")] * 8, question_seconds=9, seed=0, car=car)
    brain = kart.load_agent("racer").brain()
    for _ in range(300):
        race.step()
        mirrored = brain.step(race.seats[5].senses[SENSE_MIRROR.partner] * SENSE_MIRROR.sign)
        assert mirrored * [-1, 1, 1] == pytest.approx(race.seats[5].actions[:3], abs=1e-3)


def test_on_tight_tracks_it_hits_no_barrier_and_more_pace_is_faster():
    for track in tight_tracks(0, "test", 12):
        times = [seconds([kart.evaluate("racer", track=track, pace=pace)]) for pace in (1, 0.9, 0.5)]
        assert times == sorted(times)


@pytest.mark.parametrize(
    "car",
    [
        {"steer_lag": 0.15},
        {"on_off": True},
        {"turn_rate": 2.5, "drift": 0.8, "grip": 50, "engine": 20, "brakes": 25},
        {"turn_rate": 2, "drift": 0.1, "grip": 30, "steer_lag": 0.1, "on_off": True},
    ],
)
def test_it_drives_other_kinds_of_car(car):
    assert seconds(laps(car=car, notify=pytest.fail)) < 1.1 * seconds(laps("teacher"))


def test_a_turn_rate_car_yaws_as_it_is_steered_and_late_or_on_off_steering_shows():
    def yaw_rates(**values):
        race = Exhibition(circle(900, 40), [None], question_seconds=9, seed=0, car=kart.Car(turn_rate=2, **values))
        race.seats[0].actions[1], rates = 1, []
        for tick in range(200):
            race.seats[0].actions[0] = 0.4 * (tick >= 150)
            race.step()
            rates.append(float(race.wave.state["body"]["yaw_rate"][0]))
        return np.array(rates[149:])

    assert yaw_rates()[:3] == pytest.approx([0, 0.8, 0.8])
    assert yaw_rates(on_off=True)[1] == pytest.approx(2)
    assert yaw_rates(steer_lag=0.2)[12] == pytest.approx(0.8 * 0.63, abs=0.03)


def test_only_at_high_aggression_it_covers_a_faster_car_and_then_with_one_move():
    def moves(aggression):
        """For each move: the seconds at which it began, and the gap to the car behind."""
        found = []
        for track in TRACKS:
            leader = Driver.of("racer").dialled(pace=0.7, aggression=aggression)
            race, start = Exhibition(track, [leader, Driver.of("racer")], question_seconds=9, seed=0), 0
            while race.tick < 40 * 60:
                race.step()
                if start != (start := float(race.wave.state["defence"]["start"][0])):
                    reached = race.wave.state["race"]["origin"] + race.wave.state["race"]["progress"]
                    found.append((track.name, race.tick / 60, reached[0] - reached[1] - race.car.length))
        return found

    assert moves(0.6) == []
    assert len(made := moves(1)) >= 3
    assert min(gap for *_, gap in made) > 0.9
    assert all(b[1] - a[1] > 6 for a, b in itertools.pairwise(made) if a[0] == b[0])


@pytest.mark.parametrize("text", ["", "\n# top_speed = 55\n"])
def test_a_car_file_without_a_value_is_refused(text):
    Path("car.toml").write_text(text)
    with pytest.raises(InputError, match=r"car\.toml: sets no value of a car"):
        kart.evaluate("racer", car="car.toml")


def test_a_car_beyond_the_trained_range_gets_a_notice():
    Path("car.toml").write_text("top_speed = 90")
    assert "top_speed is 90, not 25 to 70" in cli("kart", "eval", "racer", "--car", "car.toml").stderr
    notices = []
    kart.evaluate("champion", car={"grip": 13}, notify=notices.append)
    assert "grip is 13, not 12" in notices[0]


@pytest.mark.parametrize(
    ("agent", "options", "cause"),
    [
        ("racer", {"car": {"grip": 0}}, "grip"),
        ("racer", {"car": {"width": 3, "length": 2}}, "wider"),
        ("racer", {"car": {"topspeed": 30}}, "top_speed"),
        ("racer", {"car": {"drift": 0.5}}, "for a car with a `turn_rate`"),
        ("racer", {"car": "none.toml"}, "none.toml"),
        ("racer", {"pace": 1.5}, "from 0 to 1"),
        ("racer", {"pace": math.nan}, "from 0 to 1"),
        ("racer", {"questions": 5}, "only drives"),
        ("racer", {"blind": "algebra"}, "rivals"),
        ("champion", {"pace": 0.5}, "only a racer"),
    ],
)
def test_what_cannot_be_driven_is_refused(agent, options, cause):
    with pytest.raises(InputError, match=cause):
        kart.evaluate(agent, **options)


def test_a_run_for_one_car_remembers_it_and_resumes_exactly_by_its_folder_alone():
    whole = kart.train(run="whole", car={"top_speed": 28}, epochs=103, settings=SMALL, workers=1)
    kart.train(run="run", car={"top_speed": 28}, epochs=101, settings=SMALL)  # by now it has a past self
    report = json.loads((resumed := cli("kart", "train", "--run", "run", "--epochs", 103, "--json")).stdout)
    assert "for one car: top_speed 28" in resumed.stderr
    assert (report["resumed_from"], report["digest"]) == (101, whole.digest)
    assert Driver.of("run").car == kart.Car(top_speed=28)
    with pytest.raises(InputError, match="top_speed_range"):
        kart.train(run="run", car={"top_speed": 50}, epochs=104)
    with pytest.raises(InputError, match="only the preset 'racer'"):
        kart.train(preset="fast", car={"top_speed": 50}, epochs=1)
    evoarena.plot("run", "curves.png")


@pytest.mark.slow
def test_it_learns_from_cold_and_passes_its_audit():
    champion = kart.train(preset="racer", run="run", epochs=200, settings={"population_size": 24}).champion
    assert sum(result.best_lap_s for result in laps(champion)) < seconds(laps("teacher"))
    assert evoarena.audit(champion).passed
