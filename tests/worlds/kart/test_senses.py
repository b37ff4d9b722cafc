import numpy as np
import pytest
from support import actions, circle, hold, runway, wave

from evoarena import InputError, kart
from evoarena.worlds.kart.sim.kart_channels import SENSE_GROUPS, Sense, sight_without
from evoarena.worlds.kart.sim.rays import RAY_DEGREES
from evoarena.worlds.kart.sim.scenarios import StartingGrid, grid

APART = np.arange(8)


def cross(a, b):
    return (np.conj(a) * b).imag


def twin_ray(track, origin, direction):
    """Try the ray against every piece of both edges."""
    nearest = 120.0
    for edge in track.edges():
        start = (edge - track.origin) @ [1, 1j]
        piece = np.roll(start, -1) - start
        with np.errstate(divide="ignore", invalid="ignore"):
            distance, share = (cross(start - origin, way) / cross(direction, piece) for way in (piece, direction))
        nearest = distance[(distance >= 0) & (share >= 0) & (share <= 1)].min(initial=nearest)
    return nearest


@pytest.mark.parametrize("seed", range(12))
def test_rays_match_their_twin_whichever_way_a_kart_faces(seed):
    rng, track = np.random.default_rng(seed), kart.generate_track(seed)
    turned = rng.uniform(-np.pi, np.pi, 8) if seed % 2 else rng.normal(0, 0.1, 8)
    start = StartingGrid(
        station=rng.integers(400, size=8), offset=rng.uniform(-0.6, 0.6, 8), turned=turned, pace=0.1, heat=APART
    )
    karts = wave(track, start, decisions_per_second=20)
    body = karts.state["body"]
    for _ in range(4):
        hold(karts, 0.1)
        for k in range(8):
            origin, heading = body["x"][k] + 1j * body["y"][k], body["heading_x"][k] + 1j * body["heading_y"][k]
            expected = [twin_ray(track, origin, heading * np.exp(1j * np.radians(angle))) for angle in RAY_DEGREES]
            assert karts.senses[:9, k] * 120 == pytest.approx(expected, abs=0.1)


def test_three_rays_refresh_a_step_and_all_within_three():
    karts = wave(circle(50), StartingGrid(pace=0.5, heat=APART))
    changes = []
    for _ in range(6):
        before = karts.senses[:9, 0].copy()
        karts.step(actions(steer=-0.3))
        changes.append(karts.senses[:9, 0] != before)
    assert np.sum(changes, axis=1).tolist() == [3] * 6
    assert np.sum(changes[:3], axis=0).tolist() == [1] * 9


def test_a_ray_sees_a_kart_and_a_miss_clears_it():
    karts = wave(runway(), StartingGrid(station=[0, 10] + [0] * 6, present=APART < 2))
    assert karts.senses[Sense.RAY_AHEAD, 0] * 120 == pytest.approx(29, abs=0.1)
    karts.state["body"]["y"][1] += 3
    hold(karts, 3 / 60)
    assert karts.senses[Sense.RAY_AHEAD, 0] == 1


def test_navigation_is_positive_to_the_left():
    senses = wave(circle(100), StartingGrid(offset=[0, 0.5] + [0] * 6, turned=[0, 0, 0.2] + [0] * 5, heat=APART)).senses
    assert senses[Sense.BEARING_15M : Sense.BEARING_80M + 1, 0] == pytest.approx(np.sin([0.075, 0.2, 0.4]), abs=2e-3)
    assert senses[Sense.OFFSET, 1] == pytest.approx(0.5 * 5.3 / 6, abs=1e-3)
    assert senses[Sense.HEADING_ERROR, 2] == pytest.approx(np.sin(0.2), abs=1e-3)


def test_every_sense_varies_and_stays_in_range():
    rng, karts, seen = np.random.default_rng(0), wave(circle(60), grid(0), respawn=True, patience_seconds=3), []
    karts.state["body"]["vx"][:] = 30
    for _ in range(200):
        chosen = rng.uniform(-1, 1, (12, 8)) + actions(throttle=1)
        for _ in range(10):
            karts.step(chosen)
            seen.append(karts.senses.copy())
    assert np.abs(seen).max() <= 1
    assert np.ptp(seen, axis=(0, 2)).min() > 0.05


@pytest.mark.parametrize("group", [*SENSE_GROUPS, "equation"])
def test_blinding_zeroes_just_that_group(group):
    seeing, blind = wave(circle(60)), wave(circle(60))
    blind.state["rules"]["sight"] = sight_without(group)[:, None]
    for karts in (seeing, blind):
        hold(karts, 0.4, throttle=1, steer=0.3)
    hidden = SENSE_GROUPS.get(group, [Sense.A, Sense.B, Sense.C, Sense.TEMPLATE])
    assert seeing.senses[hidden].any()
    seeing.senses[hidden] = 0
    assert np.array_equal(seeing.senses, blind.senses)


def test_unknown_group_gets_the_nearest_name():
    with pytest.raises(InputError, match="did you mean 'navigation'"):
        sight_without("navigaton")
