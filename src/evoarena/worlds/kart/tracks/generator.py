"""Seeded tracks. Most are a ring of straights joined by arcs; a straight may have a hairpin, chicane or S-bend."""

import contextlib
import functools

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.worlds.kart.sim.dynamics import VERGE
from evoarena.worlds.kart.tracks.track import Track

Points = NDArray[np.complex128]

BUILT_IN = {"meadow": 1, "harbour": 2, "canyon": 3, "orchard": 4, "summit": 5, "lagoon": 6}

_WIDTHS = 7.0, 20.0
_RADII = 8.0, 300.0
_FLARE = 7.0  # m of extra width that a corner has at most
_FLARE_POINTS = 14  # the extra width reaches this many points to each side of the corner
_CLEARANCE = _WIDTHS[1] + 2 * VERGE
_TIGHT_WIDTHS = 4.0, 11.0
_TIGHT_RADII = 4.5, 70.0
_WINDING_WIDTHS = 7.0, 14.0
_WINDING_RADII = 8.0, 80.0


@functools.cache
def built_in_track(name: str) -> Track:
    return lay_track(name, seeds.stream(BUILT_IN[name], "track"))


def generate_track(seed: int) -> Track:
    """A track of about 2 to 7 km that runs either way round. The same seed gives the same track."""
    return lay_track(f"generated-{seed}", seeds.stream(seed, "track"))


def practice_tracks(seed: int, purpose: str, count: int) -> list[Track]:
    """Two tracks in three are twisty, with widened corners, since a driver that has met no tight S-bend cuts one."""
    return [
        lay_track(f"generated-{index}", seeds.stream(seed, purpose, index), twisty=index % 3 > 0)
        for index in range(count)
    ]


def racing_tracks(seed: int, purpose: str, count: int) -> list[Track]:
    """Of every five tracks, two have flowing bends, and one is enlarged to give a fast car long straights."""
    tracks = []
    for index in range(count):
        name = f"generated-{index}"
        rng = seeds.stream(seed, purpose, index)
        track = _flowing_track(name, rng) if index % 5 in (1, 3) else lay_track(name, rng, twisty=index % 3 > 0)
        if index % 5 == 0:
            track = Track.from_points(name, rng.uniform(2, 3.5) * track.centre, left=track.left, right=track.right)
        tracks.append(track)
    return tracks


def tight_tracks(seed: int, purpose: str, count: int) -> list[Track]:
    """Kart circuits, 4 to 11 m wide. Three in four have hairpins, chicanes and kinks, and the fourth flows."""
    return [
        _tight_track(f"tight-{index}", seeds.stream(seed, purpose, index), is_flowing=index % 4 == 3)
        for index in range(count)
    ]


def winding_tracks(seed: int, purpose: str, count: int) -> list[Track]:
    """Small circuits, 7 to 14 m wide, whose bends follow each other with hardly a straight between."""
    return [_winding_track(f"winding-{index}", seeds.stream(seed, purpose, index)) for index in range(count)]


def _winding_track(name: str, rng: np.random.Generator) -> Track:
    width = rng.uniform(*_WINDING_WIDTHS)
    while True:
        count = rng.integers(10, 20)
        angles = (np.arange(count) + rng.uniform(-0.3, 0.3, count)) * 2 * np.pi / count
        corners = count * rng.uniform(5, 11) * rng.uniform(0.6, 1.0, count) * np.exp(1j * rng.choice([-1, 1]) * angles)
        line = _with_arcs(corners, rng, 0.3, _WINDING_RADII)
        if line is not None and _keeps_clear_of_itself(line, width + VERGE, 4):
            with contextlib.suppress(InputError):
                return Track.from_points(name, np.column_stack([line.real, line.imag]), left=width / 2, right=width / 2)


def _tight_track(name: str, rng: np.random.Generator, *, is_flowing: bool) -> Track:
    width = _TIGHT_WIDTHS[0] + np.ptp(_TIGHT_WIDTHS) * max(rng.uniform(-0.15, 1), 0)
    while True:
        if is_flowing:
            line: Points | None = _flowing_line(rng, 50, 250)
        else:
            corners = _with_kinks(rng.uniform(0.25, 0.5) * _corners(rng, twisty=True), rng)
            line = _with_arcs(corners, rng, 1.6, _TIGHT_RADII)
        if line is not None and (is_flowing or _keeps_clear_of_itself(line, width + VERGE, 4)):
            with contextlib.suppress(InputError):
                points = np.column_stack([line.real, rng.choice([-1, 1]) * line.imag])
                return Track.from_points(name, points, left=width / 2, right=width / 2)


def _with_kinks(corners: Points, rng: np.random.Generator) -> Points:
    """Bend some long straights shortly before their end, where a driver is already braking."""
    points = []
    for start, end in zip(np.roll(corners, 1), corners, strict=True):
        if abs(end - start) > 70 and rng.random() < 0.6:
            sideways = rng.choice([-1j, 1j]) * rng.uniform(0.15, 0.6)
            points.append(end - (end - start) / abs(end - start) * rng.uniform(18, 45) * (1 + sideways))
        points.append(end)
    return np.array(points)


def _flowing_line(rng: np.random.Generator, least_radius: float, most_radius: float) -> Points:
    """A lap of long bends that tighten and open, as on real circuits. Arcs and straights have no such bends."""
    angles = np.linspace(0, 2 * np.pi, 1200, endpoint=False)
    waves = np.arange(2, 12)[:, None]
    swell = rng.uniform(0, 1.1, waves.shape) / waves**1.25 * np.cos(waves * angles + rng.uniform(0, 7, waves.shape))
    return np.asarray(rng.uniform(least_radius, most_radius) * np.exp(swell.sum(axis=0) + 1j * angles))


def _flowing_track(name: str, rng: np.random.Generator) -> Track:
    while True:
        line = _flowing_line(rng, 180, 650)
        with contextlib.suppress(InputError):
            return _paved(name, line, rng, twisty=False)


@functools.cache
def validation_tracks() -> list[Track]:
    return [*map(built_in_track, BUILT_IN), *practice_tracks(0, "validation track", 10)]


def unseen_track(seed: int) -> Track:
    """A track that is used for neither training nor validation."""
    return lay_track("unseen", seeds.stream(seed, "unseen track"))


def lay_track(name: str, rng: np.random.Generator, *, twisty: bool = False) -> Track:
    while True:
        line = _with_arcs(_corners(rng, twisty), rng, 2.0 if twisty else 0.8)
        if line is not None and _keeps_clear_of_itself(line):
            with contextlib.suppress(InputError):  # a flared corner can be too tight
                return _paved(name, line, rng, twisty)


def _paved(name: str, line: Points, rng: np.random.Generator, twisty: bool) -> Track:
    along = np.cumsum(np.abs(line - np.roll(line, 1)))
    ripple = sum(np.sin(2 * np.pi * (waves * along / along[-1] + rng.random())) for waves in (2, 5))
    half = np.clip(rng.uniform(*_WIDTHS) + ripple, *_WIDTHS) / 2
    mirror = rng.choice([-1, 1])
    left, right = (half + _flare(line, rng) if twisty else half for _ in range(2))
    return Track.from_points(name, np.column_stack([line.real, mirror * line.imag]), left=left, right=right)


def _flare(line: Points, rng: np.random.Generator) -> NDArray[np.float64]:
    """Extra width on one side of some sharp corners. Real roads widen there, which misleads a driver's rays."""
    step = np.roll(line, -1) - line
    turn = np.abs(np.angle(step / np.roll(step, 1)))
    nearby = np.convolve(np.pad(turn, _FLARE_POINTS, "wrap"), np.hanning(2 * _FLARE_POINTS + 1), "valid")
    knots = np.linspace(0, len(line), len(line) // _FLARE_POINTS, endpoint=False)
    chance = np.interp(np.arange(len(line)), knots, rng.uniform(-1, 1, len(knots)), period=len(line))
    return np.asarray(_FLARE * np.minimum(nearby, 1) * np.maximum(chance, 0))


def _corners(rng: np.random.Generator, twisty: bool) -> Points:
    count = rng.integers(7, 13)
    angles = (np.arange(count) + rng.uniform(-0.35, 0.35, count)) * 2 * np.pi / count
    ring = rng.uniform(300, 750) * rng.uniform(0.45, 1.0, count) * np.exp(1j * angles)
    ring = ring.real * rng.uniform(1.0, 1.4) + 1j * ring.imag
    ring = np.roll(ring, -np.abs(np.roll(ring, -1) - ring).argmax())  # the longest straight is for the start
    corners = [ring[0]]
    for start, end in zip(ring[1:], np.roll(ring, -1)[1:], strict=True):
        straight = abs(end - start)
        feature = _esses(rng) if twisty and straight > 200 and rng.random() < 0.6 else _feature(straight, rng)
        corners += [start, *((start + end) / 2 + feature * (end - start) / straight)]
    return np.array(corners)


def _esses(rng: np.random.Generator) -> Points:
    """Two or three sharp corners to alternate sides, measured from the middle of a straight that runs along x."""
    legs = rng.integers(1, 3)
    angles = rng.choice([-1, 1]) * np.radians(rng.uniform(45, 120 if legs == 1 else 75, legs)) * [1, -1][:legs]
    corners = np.cumsum(np.append(0, rng.uniform(25, 70, legs) * np.exp(1j * angles)))
    return np.asarray(corners - corners.mean())


def _feature(straight: float, rng: np.random.Generator) -> Points:
    """The corners of a hairpin or a chicane, or none, measured from the middle of a straight that runs along x."""
    kind = rng.random()
    side = rng.choice([-1j, 1j])
    if straight > 200 and kind < 0.3:  # a hairpin at the end of a long straight, outwards from the ring
        half = rng.uniform(35, 0.35 * straight)
        return np.array([-half, rng.uniform(150, 350) * -1j, half])
    if straight > 150 and kind < 0.45:
        half, depth = rng.uniform(14, 26), rng.uniform(60, 170) * side
        return np.array([-half - 15, -half + depth, half + depth, half + 15])
    if straight > 150 and kind < 0.7:
        half, depth = rng.uniform(15, 45), rng.uniform(14, 30) * side
        return np.array([-half, depth, half] if rng.random() < 0.5 else [-half / 2, depth + half / 2])
    return np.empty(0, complex)


def _with_arcs(
    corners: Points, rng: np.random.Generator, tightness: float, radii: tuple[float, float] = _RADII
) -> Points | None:
    """Round each corner with a random radius. Gives None if any corner has no room for the smallest radius."""
    leaving = np.roll(corners, -1) - corners
    arriving = np.roll(leaving, 1)
    turn = np.angle(leaving / arriving)
    lever = np.maximum(np.tan(np.abs(turn) / 2), 1e-3)
    room = 0.49 * np.minimum(np.abs(leaving), np.abs(arriving)) / lever
    if room.min() < radii[0]:
        return None
    chance = rng.random(len(corners)) ** np.where(np.abs(turn) > 2, 4, tightness)  # the sharpest turns are mostly tight
    radius = np.minimum(radii[0] * (radii[1] / radii[0]) ** chance, room)
    forward = arriving / np.abs(arriving)
    inward = 1j * forward * np.sign(turn) * radius
    pivot = corners - forward * radius * lever + inward
    arcs = [
        pivot[i] - inward[i] * np.exp(1j * np.linspace(0, turn[i], int(abs(turn[i]) * radius[i] / 3) + 2))
        for i in range(len(corners))
    ]
    start = arcs[0][-1] + 0.4 * (arcs[1][0] - arcs[0][-1])
    line = np.concatenate([[start], *arcs[1:], arcs[0], [start]])
    along = np.append(0, np.cumsum(np.abs(np.diff(line))))
    return np.asarray(np.interp(np.linspace(0, along[-1], int(along[-1] / 3), endpoint=False), along, line))


def _keeps_clear_of_itself(line: Points, clearance: float = _CLEARANCE, near: int = 16) -> bool:
    """Whether parts of the lap that are over `near` × 12 m apart along it keep the clearance between them."""
    points = line[::4]
    close = np.nonzero(np.abs(points[:, None] - points) < clearance)
    apart = np.abs(close[0] - close[1])
    return bool((np.minimum(apart, len(points) - apart) <= near).all())
