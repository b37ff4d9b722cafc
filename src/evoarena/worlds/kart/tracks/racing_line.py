"""The racing line of a track, and how fast it can be driven. The line is the same for every car."""

import numpy as np

from evoarena.kernels.compiler import entry_point
from evoarena.worlds.kart.tracks.track import Doubles, Track

EDGE_ROOM = 1.0  # m between the line and the road's edge
COARSEST_STRIDE = 16
SWEEPS = 40
LARGEST_RADIUS = 10_000.0  # m
_MOST_CORNERING = 0.98  # of the grip


@entry_point
def _relax(line: Doubles, offsets: Doubles, centre: Doubles, normal: Doubles, left: Doubles, right: Doubles) -> None:
    """Move each point across the road to where the line bends least, judged first by far neighbours, then by near."""
    count = len(line)
    stride = COARSEST_STRIDE
    while stride:
        for _ in range(SWEEPS * (stride * 8 <= count)):
            for i in range(count):
                offset = 0.0
                for axis in range(2):
                    near = line[(i + stride) % count, axis] + line[(i - stride) % count, axis]
                    far = line[(i + 2 * stride) % count, axis] + line[(i - 2 * stride) % count, axis]
                    offset += ((4 * near - far) / 6 - centre[i, axis]) * normal[i, axis]
                offsets[i] = min(max(offset, EDGE_ROOM - right[i]), left[i] - EDGE_ROOM)
                for axis in range(2):
                    line[i, axis] = centre[i, axis] + offsets[i] * normal[i, axis]
        stride //= 2


def racing_line(track: Track) -> tuple[Doubles, Doubles, Doubles]:
    """The line's point (relative to the track's origin), offset from the centreline and curvature at each station."""
    centre = np.ascontiguousarray(track.centre - track.origin)
    normal = track.tangent[:, ::-1] * [-1.0, 1.0]
    line = centre.copy()
    offsets = np.zeros(len(centre))
    _relax(line, offsets, centre, *(np.ascontiguousarray(part, float) for part in (normal, track.left, track.right)))
    (ax, ay), (bx, by) = (line - np.roll(line, 2, axis=0)).T, (np.roll(line, -2, axis=0) - line).T
    return line, offsets, 2 * (ax * by - ay * bx) / (np.hypot(ax, ay) * np.hypot(bx, by) * np.hypot(ax + bx, ay + by))


@entry_point
def _brake_backwards(radius: Doubles, curvature: Doubles, gained: float) -> None:
    for step in range(2 * len(radius), 0, -1):
        i = (step - 1) % len(radius)
        following = step % len(radius)
        cornering = min(radius[following] * abs(curvature[i]), _MOST_CORNERING)
        radius[i] = min(radius[i], radius[following] + gained * (1 - cornering**2) ** 0.5)


def safe_radius(curvature: Doubles, spacing: float, braking: float) -> Doubles:
    """For each station, the radius R such that a car at a speed of √(grip × R) can still make every bend to come.

    The car is taken to brake with the share `braking` of the grip that cornering leaves it.
    """
    radius = 1 / np.maximum(np.abs(curvature), 1 / LARGEST_RADIUS)
    _brake_backwards(radius, curvature, 2 * braking * spacing)
    return np.asarray(radius)
