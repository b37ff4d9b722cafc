import csv

import numpy as np
import pytest
from support import actions, circle, figure_of_eight, hold, runway, scenario, wave

from evoarena import Brain, kart
from evoarena.brains.forward import plan_of
from evoarena.worlds.kart.kart_settings import PRESETS, KartSettings
from evoarena.worlds.kart.sim.scenarios import StartingGrid, grid
from evoarena.worlds.kart.sim.simulator import drive
from evoarena.worlds.kart.sim.stepping import Wave
from evoarena.worlds.kart.tracks.generator import BUILT_IN
from evoarena.worlds.kart.training import skill_fitness

APART = np.arange(8)


def test_circling_earns_nothing():
    karts = wave(runway(half_width=30))
    hold(karts, 60, steer=1, throttle=0.2)
    assert abs(karts.state["race"]["progress"][0]) < 15
    assert abs(karts.state["race"]["road_progress"][0]) < 15
    assert karts.state["race"]["laps"][0] == 0


def test_reversing_over_the_line_earns_nothing():
    karts = wave(runway())
    hold(karts, 3, throttle=-1)
    assert karts.state["race"]["progress"][0] < -10
    hold(karts, 5, throttle=1)
    assert karts.state["race"]["progress"][0] > 10
    assert karts.state["race"]["laps"][0] == 0


@pytest.mark.parametrize("throttle", [0, -1])
def test_a_kart_that_is_stuck_or_going_backwards_dies_and_earns_no_more(throttle):
    karts = wave(runway(), patience_seconds=4)
    hold(karts, 3.9, throttle=throttle)
    assert karts.state["race"]["alive"].all()
    hold(karts, 0.2, throttle=throttle)
    progress = karts.state["race"]["progress"].copy()
    hold(karts, 3, throttle=1, commit=1, note=1)
    assert not karts.state["race"]["alive"].any()
    assert karts.state["race"]["progress"] == pytest.approx(progress)
    assert not (karts.state["quiz"]["correct"] + karts.state["quiz"]["wrong"] + karts.state["player"]["notes"]).any()


def test_a_respawned_kart_faces_forwards_and_remembers_nothing():
    network = KartSettings().network
    genome = network.random_genome(np.random.default_rng(0))
    network.matrices(genome)[-1][-1, 2] = 50  # the brake is always on
    start, plan = (
        scenario(runway(), StartingGrid(turned=3, offset=0.5, heat=APART), patience_seconds=1, respawn=True),
        plan_of(network),
    )
    waves, values = start.copies(1), plan.new_values()
    drive(waves, start.atlas.table, start.questions.deck, plan, genome[None], values[None], 62)
    assert waves["race"]["deaths"][0, 0] == waves["race"]["alive"][0, 0] == 1
    assert waves["body"]["heading_x"][0, 0] == pytest.approx(1, abs=1e-3)
    newborn = Brain(network, genome)
    assert np.array_equal(newborn.step(values[:40, 0]), waves["actions"][0, :, 0])


@pytest.mark.parametrize("preset", PRESETS)
def test_standing_still_scores_below_driving(preset):
    karts = wave(runway())
    hold(karts, 10, throttle=APART / 7)
    scores = skill_fitness.driving(karts.state[None], KartSettings.parse(PRESETS[preset]))[0]
    assert scores[0] == pytest.approx(0, abs=1e-3)
    assert (np.diff(scores) > 0).all()


def test_lap_time_matches_distance_over_speed():
    result = kart.evaluate("teacher", track=circle(1500), laps=2)
    assert result.best_lap_s == pytest.approx(2 * np.pi * 1500 / 40, rel=0.005)


def test_stepping_from_python_is_the_same_simulator():
    agent = kart.load_agent("champion")
    start = scenario(kart.generate_track(3), grid(0), seconds=20, decisions_per_second=agent.decisions_per_second)
    karts, brains = Wave(start), [agent.brain() for _ in range(8)]
    while karts.state["tick"] < start.ticks:
        karts.step(np.transpose([brain.step(senses) for brain, senses in zip(brains, karts.senses.T, strict=True)]))
    (compiled,) = start.run(plan_of(agent.network), agent.genome[None])
    assert compiled["race"]["progress"].min() > 200
    for part in ("body", "race", "player"):
        assert compiled[part].tobytes() == karts.state[part].tobytes()


def test_the_teacher_is_blended_with_the_actions():
    karts = wave(runway())
    karts.state["rules"]["teaching"], karts.state["rules"]["authority"] = 1, APART / 7
    karts.step(actions(throttle=-1))
    assert karts.state["controls"]["throttle"] == pytest.approx(1 - 2 * APART / 7, abs=1e-6)


@pytest.mark.parametrize("track", [*BUILT_IN, figure_of_eight(), runway(), circle(20)])
def test_the_teacher_laps_cleanly(track):
    result = kart.evaluate("teacher", track=track)
    assert (result.finished, result.barrier_hits) == (True, 0)
    assert result.off_road_share < 0.01


def test_teachers_pass_a_slow_kart():
    karts = wave(
        runway(), StartingGrid(station=[0, 15] + [0] * 6, car={"top_speed": [40, 10] + [40] * 6}, present=APART < 2)
    )
    karts.state["rules"]["teaching"], karts.state["rules"]["authority"] = 1, 0
    hold(karts, 20)
    assert karts.state["body"]["x"][0] > karts.state["body"]["x"][1] + 100
    assert not karts.state["race"]["impulse"].any()


@pytest.mark.parametrize("driver", ["teacher", "champion"])
def test_real_circuits_are_lapped_near_the_reference(shared, driver):
    with (shared / "kart/reference-laps.csv").open() as file:
        references = {row["circuit"]: float(row["reference_lap_s"]) for row in csv.DictReader(file)}
    results = [kart.evaluate(driver, track=track) for track in kart.load_tracks(shared / "kart/circuits")]
    assert [(result.finished, result.barrier_hits) for result in results] == [(True, 0)] * 20
    assert 1 < np.mean([result.best_lap_s / references[result.track] for result in results]) < 1.3
