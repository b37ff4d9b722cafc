"""A track is a closed centreline with widths. Its evenly spaced points are called stations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.errors import InputError

Doubles = NDArray[np.float64]

SPACING = 3.0
DEFAULT_WIDTH = 10.0
MIN_LENGTH, MAX_LENGTH = 100.0, 100_000.0
MIN_WIDTH, MAX_WIDTH = 2.0, 100.0

_STRAIGHT = 25.0  # points further apart than this are joined by a straight line, nearer ones by a curve
_TIGHTEST = 4.0  # m, the least radius of a corner


@dataclass(frozen=True, eq=False)
class Track:
    """Stations about 3 m apart: their `centre` (n, 2), and the road's width to the `left` and `right`, in metres."""

    name: str
    centre: Doubles
    left: Doubles
    right: Doubles

    def __post_init__(self) -> None:
        # Kernels rely on these checks when they look ahead along the track.
        count = len(self.centre)
        shapes_fit = (self.centre.shape, self.left.shape, self.right.shape) == ((count, 2), (count,), (count,))
        if not (shapes_fit and count >= 20 and self._is_even()):
            raise InputError(f"a track's stations are about {SPACING:g} m apart; make one with Track.from_points")
        if not all(((side >= 0) & (side <= 2 * MAX_WIDTH)).all() for side in (self.left, self.right)):
            raise InputError(f"the road must be {MIN_WIDTH:g} to {MAX_WIDTH:g} m wide")

    def _is_even(self) -> bool:
        with np.errstate(all="ignore"):
            is_spaced = self.spacing > 0.8 * SPACING and _chords(self.centre).max() < 1.2 * SPACING
            return bool(is_spaced and np.isfinite(self.tangent).all())

    @classmethod
    def from_points(
        cls, name: str, points: ArrayLike, *, right: ArrayLike = DEFAULT_WIDTH / 2, left: ArrayLike = DEFAULT_WIDTH / 2
    ) -> "Track":
        """Lay a road through (n, 2) points in driving order. Corners tighter than the road is wide are rounded.

        Raises InputError if the points make no lap that a kart could drive.
        """
        xy = np.asarray(points, float)
        if xy.ndim != 2 or xy.shape[1] != 2:
            raise InputError(f"expected points of shape (n, 2), and got {xy.shape}")
        rows = np.column_stack([xy, np.broadcast_to(left, len(xy)), np.broadcast_to(right, len(xy))])
        if not np.isfinite(rows).all():
            raise InputError("the points and widths must all be finite")
        widths = rows[:, 2:].sum(axis=1)
        if (rows[:, 2:] < 0).any() or (widths < MIN_WIDTH).any() or (widths > MAX_WIDTH).any():
            raise InputError(f"the road must be {MIN_WIDTH:g} to {MAX_WIDTH:g} m wide")
        rows = rows[_chords(rows) > 1e-3]
        _check_lap(rows)
        rows = _round_corners(_evenly(_curve_through(rows)))
        return cls(name, rows[:, :2].copy(), rows[:, 2].copy(), rows[:, 3].copy())

    @cached_property
    def length(self) -> float:
        return float(_chords(self.centre).sum())

    @property
    def spacing(self) -> float:
        return self.length / len(self.centre)

    @cached_property
    def origin(self) -> Doubles:
        """The point that the simulator measures from, which keeps map coordinates within float32's precision."""
        return np.asarray(np.round(self.centre.mean(axis=0)))

    @cached_property
    def tangent(self) -> Doubles:
        """Unit vectors in the driving direction."""
        chord = np.roll(self.centre, -1, axis=0) - np.roll(self.centre, 1, axis=0)
        return np.asarray(chord / np.hypot(*chord.T)[:, None])

    @cached_property
    def curvature(self) -> Doubles:
        """The curvature at each station, in 1/m. It is positive in left turns."""
        return _curvature(self.centre)

    def edges(self) -> tuple[Doubles, Doubles]:
        """The left and the right edge of the road."""
        normal = self.tangent[:, ::-1] * [-1, 1]
        return self.centre + normal * self.left[:, None], self.centre - normal * self.right[:, None]


def is_same_road(a: Track, b: Track) -> bool:
    """Whether two tracks have the same centreline and widths, whatever their names."""
    return all(np.array_equal(getattr(a, part), getattr(b, part)) for part in ("centre", "left", "right"))


def _chords(rows: Doubles) -> Doubles:
    """The distance from each point to the next, around the lap."""
    with np.errstate(over="ignore"):
        return np.asarray(np.hypot(*(np.roll(rows[:, :2], -1, axis=0) - rows[:, :2]).T))


def _curvature(rows: Doubles) -> Doubles:
    points = rows[:, 0] + 1j * rows[:, 1]
    step = np.roll(points, -1) - points
    return np.asarray(np.angle(step * np.roll(step, 1).conj()) / np.maximum(np.abs(step), 1e-6))


def _check_lap(rows: Doubles) -> None:
    if len(rows) < 3:
        raise InputError(f"a track needs at least 3 distinct points, and this has {len(rows)}")
    length = sum(_chords(rows).tolist())  # Python's sum overflows without a warning, unlike NumPy's
    if not MIN_LENGTH <= length <= MAX_LENGTH:
        raise InputError(
            f"the lap is {length:.4g} m long, outside {MIN_LENGTH:g} m to {MAX_LENGTH / 1000:g} km; "
            "are x and y in metres?"
        )
    points = rows[:, :2] - rows[:, :2].mean(axis=0)
    thinnest = np.linalg.eigh(np.einsum("ni,nj->ij", points, points))[1][:, 0]
    if np.ptp((points * thinnest).sum(axis=1)) < 2 * _TIGHTEST:
        raise InputError("the points lie along one line, so they enclose no lap")


def _resample(rows: Doubles, knots: Doubles, at: Doubles) -> Doubles:
    return np.column_stack([np.interp(at, knots, np.append(column, column[0])) for column in rows.T])


def _curve_through(rows: Doubles) -> Doubles:
    """Closely spaced points on a cubic Hermite curve through the given ones."""
    chords = _chords(rows)
    direction = (np.roll(rows[:, :2], -1, axis=0) - rows[:, :2]) / chords[:, None]
    before = np.roll(chords, 1)[:, None]
    slope = (direction * before + np.roll(direction, 1, axis=0) * chords[:, None]) / (before + chords[:, None])
    pieces = np.ceil(chords / (SPACING / 3)).astype(int)
    segment = np.repeat(np.arange(len(rows)), pieces)
    t = ((np.arange(len(segment)) - (np.cumsum(pieces) - pieces)[segment]) / pieces[segment])[:, None]
    following = (segment + 1) % len(rows)
    fine = rows[segment] * (1 - t) + rows[following] * t
    bulge = (1 - t) * (slope[segment] - direction[segment]) - t * (slope[following] - direction[segment])
    fine[:, :2] += np.where(chords > _STRAIGHT, 0, chords)[segment, None] * t * (1 - t) * bulge
    return np.asarray(fine)


def _evenly(rows: Doubles) -> Doubles:
    knots = np.append(0, np.cumsum(_chords(rows)))
    return _resample(rows, knots, np.linspace(0, knots[-1], max(round(knots[-1] / SPACING), 3), endpoint=False))


def _round_corners(rows: Doubles) -> Doubles:
    """Smooth the centreline wherever the inner edge would cross itself, and nowhere else."""
    for _ in range(400):
        curvature = _curvature(rows)
        too_tight = np.abs(curvature) * np.maximum(np.where(curvature > 0, rows[:, 2], rows[:, 3]), _TIGHTEST) > 1
        if not too_tight.any():
            _check_lap(rows)
            return rows
        x, y = rows[too_tight.argmax(), :2]
        if len(rows) * SPACING < MIN_LENGTH:
            break
        near = np.any([np.roll(too_tight, shift) for shift in range(-3, 4)], axis=0)
        for _ in range(2):
            rows[near] = ((np.roll(rows, 1, axis=0) + 2 * rows + np.roll(rows, -1, axis=0)) / 4)[near]
        rows = _evenly(rows)
    raise InputError(f"the corner near x={x:.0f}, y={y:.0f} is too tight for the road's width")
