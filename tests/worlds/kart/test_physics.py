import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import actions, circle, figure_of_eight, hold, runway, speed, wave

from evoarena.worlds.kart.sim.kart_channels import Sense
from evoarena.worlds.kart.sim.scenarios import StartingGrid, grid

APART = np.arange(8)
FIELD = runway(half_width=49)
RUNWAY = runway()


def test_full_throttle_follows_the_engine_curve():
    karts = wave(RUNWAY)
    for second in range(1, 41):
        hold(karts, 1, throttle=1)
        assert speed(karts)[0] == pytest.approx(40 * (1 - np.exp(-second / 5)), abs=0.05)


def test_full_braking_uses_the_grip_and_stops_dead():
    karts = wave(RUNWAY, StartingGrid(pace=1, heat=APART))
    hold(karts, 4, brake=1)
    assert speed(karts)[0] < 1e-3
    assert 40**2 / 24 - 1 < karts.state["race"]["progress"][0] < 1.08 * 40**2 / 24


@given(st.integers(0, 1000))
def test_no_controls_exceed_the_limits(seed):
    rng = np.random.default_rng(seed)
    karts = wave(FIELD, StartingGrid(pace=rng.random(8), heat=APART))
    body = karts.state["body"]
    for tick in range(150):
        if tick % 25 == 0:
            steer, throttle, brake, handbrake = rng.uniform(-1.5, 1.5, (4, 8))
        before, was = body["vx"] + 1j * body["vy"], speed(karts)
        spin = np.abs(body["yaw_rate"])
        karts.step(actions(steer=steer, throttle=throttle, brake=brake, handbrake=handbrake))
        free = karts.state["race"]["barrier_hits"] == 0
        assert (np.abs(body["vx"] + 1j * body["vy"] - before)[free] * 60 <= 12.01).all()
        assert (speed(karts) <= 40.0001).all()
        # A spinning kart can turn a little of its spin into speed, and so can a slow one that straightens up.
        is_straightening = (was < 8) & (np.abs(body["yaw_rate"]) < spin)
        rolling = free & (body["slip"] < 1) & ~is_straightening
        assert ((speed(karts) - was)[rolling] * 60 <= 8 * (1 - was[rolling] / 40) + 0.5).all()


def test_full_lock_corners_near_the_limit_of_grip():
    karts = wave(FIELD, StartingGrid(pace=0.45, offset=-0.8, heat=APART))
    hold(karts, 2.5, steer=1, throttle=0.3)
    assert 10.5 < speed(karts)[0] * karts.state["body"]["yaw_rate"][0] < 12.5


def test_analog_steering_reaches_the_wheels_unchanged():
    karts, steer = wave(FIELD, StartingGrid(pace=0.4, heat=APART)), np.linspace(-0.7, 0.7, 8, dtype=np.float32)
    hold(karts, 1, steer=steer)
    assert np.array_equal(karts.state["controls"]["steer"], steer)
    assert (np.diff(karts.state["body"]["heading_y"]) > 0.01).all()
    assert karts.state["place"]["offset"][0] < 0 < karts.state["place"]["offset"][7]


def test_handbrake_lets_the_rear_slide():
    karts = wave(FIELD, StartingGrid(pace=0.5, heat=APART))
    hold(karts, 0.7, steer=0.5, handbrake=APART % 2)
    assert karts.senses[Sense.TYRE_SLIP, 0] < 0.3 < 0.9 < karts.senses[Sense.TYRE_SLIP, 1]


@pytest.mark.parametrize("controls", [{"throttle": 1}, {"brake": 1}, {"steer": -1}])
def test_grass_is_worse_at_everything(controls):
    karts = wave(RUNWAY, StartingGrid(pace=0.7, offset=[0] + [1.6] * 7, heat=APART))
    hold(karts, 0.5, **controls)
    assert karts.senses[Sense.ON_ROAD, :2].tolist() == [1, 0]
    measure = {"throttle": speed(karts), "brake": -speed(karts), "steer": -karts.state["body"]["vy"]}[
        next(iter(controls))
    ]
    assert measure[0] > measure[1] + 0.5


def test_barrier_stops_a_kart_without_turning_it():
    karts = wave(RUNWAY, StartingGrid(pace=0.5, turned=0.3, offset=0.9, heat=APART))
    body = karts.state["body"]
    while not karts.state["race"]["barrier_hits"][0]:
        before = speed(karts)[0]
        karts.step(actions())
    assert np.arctan2(body["heading_y"][0], body["heading_x"][0]) == pytest.approx(0.3, abs=1e-3)
    assert speed(karts)[0] < 0.7 * before
    assert karts.senses[Sense.RECENT_IMPACT, 0] > 0.3
    hold(karts, 3, throttle=1)
    assert karts.state["place"]["offset"][0] <= 6 + 4 - 0.7 + 1e-3


def test_leaning_on_the_barrier_is_far_slower_than_driving():
    karts = wave(circle(60))
    karts.state["rules"]["teaching"], karts.state["rules"]["authority"] = 1, APART % 2
    hold(karts, 30, throttle=1)
    teacher, leaner = karts.state["race"]["progress"][:2]
    assert leaner < 0.3 * teacher


def pair(**start):
    return wave(FIELD, StartingGrid(present=APART < 2, **{key: [*both, *[0] * 6] for key, both in start.items()}))


def test_karts_in_a_heat_collide_and_keep_their_momentum():
    karts = pair(station=(0, 5), pace=(0.5, 0.25))
    hold(karts, 3)
    body = karts.state["body"]
    assert body["vx"][:2] == pytest.approx([14, 16], abs=0.3)
    assert body["x"][1] - body["x"][0] > 2


def test_karts_of_other_heats_pass_through_each_other():
    karts = pair(station=(0, 5), pace=(0.5, 0.25), heat=(0, 1))
    hold(karts, 3)
    assert speed(karts)[:2] == pytest.approx([20, 10], abs=0.01)


def test_hard_sideways_hit_flips_a_kart_for_two_seconds():
    karts = pair(station=(0, 3), pace=(0.6, 0), turned=(0, np.pi / 2))
    upright = []
    for _ in range(240):
        karts.step(actions())
        upright.append(karts.senses[Sense.UPRIGHT, :2].copy())
    assert (1 - np.array(upright)).sum(axis=0).tolist() == [0, 120]
    assert upright[-1].tolist() == [1, 1]


def test_karts_on_and_under_a_bridge_do_not_meet():
    track = figure_of_eight()
    nearest = np.hypot(*track.centre.T).argsort()
    other = next(station for station in nearest if abs(station - nearest[0]) > 50)
    karts = wave(track, StartingGrid(present=APART < 2, station=[nearest[0] - 3, other - 3] + [0] * 6, pace=0.3))
    gaps = []
    for _ in range(90):
        karts.step(actions())
        gaps.append(np.hypot(*(np.diff(karts.state["body"][axis][:2])[0] for axis in "xy")))
        assert karts.senses[Sense.RAY_AHEAD, :2].min() > 20 / 120
    assert min(gaps) < 1.4
    assert not karts.state["race"]["impulse"].any()


def test_a_grid_has_no_karts_touching():
    karts = wave(circle(40, half_width=2), grid(0))
    hold(karts, 0.5)
    assert not karts.state["race"]["impulse"].any()


def test_nonsense_actions_cannot_corrupt_a_wave():
    karts = wave(circle(50), grid(0))
    for value in (np.nan, np.inf, -1e30):
        for _ in range(200):
            karts.step(np.full((12, 8), value))
    assert np.isfinite(karts.senses).all()
