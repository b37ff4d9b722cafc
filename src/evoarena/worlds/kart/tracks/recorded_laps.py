"""Finding one flying lap in a recording, which may also hold the paddock, the pit lane and many other laps."""

import itertools
import math

import numpy as np
from numpy.typing import NDArray

from evoarena.worlds.kart.tracks.track import MIN_LENGTH, Doubles

_GATES = 128  # places along the recording at which laps are looked for
_GATE_REACH = 15.0  # m to each side
_CLOSED = 25.0  # m between the ends of a line that is back at its start
_USUAL_LENGTH = 0.1  # the share by which a lap may differ from the median one
_COMPARED_POINTS = 100


def flying_lap(points: Doubles) -> NDArray[np.intp]:
    """The indices of one lap, starting at its point nearest to the recording's start; all indices if there is no lap.

    A gate is a place along the recording, and a lap runs from one pass through a gate to the next. The gate is chosen
    so that its laps keep far from both ends of the recording, where the out lap and the in lap are. The most typical of
    its laps is taken, which rules out a lap with a pit stop.
    """
    if len(points) < 3:
        return np.arange(len(points))
    distance = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    gates = np.unique(np.searchsorted(distance[:-2], np.linspace(0, distance[-1], _GATES, endpoint=False)))
    laps_by_gate = [_laps_through(gate, points, distance) for gate in gates]
    is_mostly_driven_once = np.mean([bool(laps) for laps in laps_by_gate]) < 0.5
    if is_mostly_driven_once and math.dist(points[0], points[-1]) < _CLOSED:
        # The recording is a single lap. Parts of it may run side by side, and its end may overrun its start.
        laps_by_gate = [] if _is_drawn_once(points) else laps_by_gate[:1]
    if not any(laps_by_gate):
        return np.arange(len(points))
    lap = _most_typical(_inner_laps(laps_by_gate, distance), points, distance)
    indices = np.arange(lap.start, lap.stop)
    return np.roll(indices, -np.hypot(*(points[indices] - points[0]).T).argmin())


def _is_drawn_once(points: Doubles) -> bool:
    """Whether the line ends exactly at its start, and has only passed near it before."""
    is_at_start = np.hypot(*(points[1:] - points[0]).T) < 0.01
    return bool(is_at_start[-1] and not is_at_start[:-1].any())


def _laps_through(gate: int, points: Doubles, distance: Doubles) -> list[range]:
    """The stretches between successive passes of the point `gate`. Only passes in the gate's direction count."""
    heading = (points[gate + 1] - points[gate]) / math.dist(points[gate + 1], points[gate])
    offsets = points - points[gate]
    ahead = offsets @ heading
    is_near = np.abs(offsets @ [-heading[1], heading[0]]) < _GATE_REACH
    is_aligned = np.diff(ahead) > 0.7 * np.diff(distance)
    crosses = (ahead[:-1] < 0) & (ahead[1:] >= 0) & is_aligned & (is_near[:-1] | is_near[1:])
    passes = np.union1d(np.flatnonzero(crosses) + 1, [gate]).tolist()
    return [range(a, b) for a, b in itertools.pairwise(passes) if distance[b] - distance[a] > MIN_LENGTH]


def _inner_laps(laps_by_gate: list[list[range]], distance: Doubles) -> list[range]:
    """The laps of usual length through one gate.

    Of the gates that have the most such laps, or one fewer, take the gate whose laps are furthest from both ends of the
    recording.
    """

    def length(lap: range) -> float:
        return float(distance[lap.stop] - distance[lap.start])

    lengths = sorted(length(lap) for laps in laps_by_gate for lap in laps)
    median = lengths[len(lengths) // 2]
    usual = [[lap for lap in laps if abs(length(lap) / median - 1) <= _USUAL_LENGTH] for laps in laps_by_gate]
    enough = max(max(map(len, usual)) - 1, 1)
    return max(
        (laps for laps in usual if len(laps) >= enough),
        key=lambda laps: min(distance[laps[0].start], distance[-1] - distance[laps[-1].stop]),
    )


def _most_typical(laps: list[range], points: Doubles, distance: Doubles) -> range:
    """The lap whose shape is nearest to the median shape of the laps."""
    along = np.array([np.linspace(distance[lap.start], distance[lap.stop], _COMPARED_POINTS) for lap in laps])
    shapes = np.stack([np.interp(along, distance, axis) for axis in points.T], axis=2)
    return laps[int(((shapes - np.median(shapes, axis=0)) ** 2).sum(axis=(1, 2)).argmin())]
