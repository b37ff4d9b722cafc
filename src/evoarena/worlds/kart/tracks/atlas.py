"""Many tracks in one table that kernels can read, with a row for each quantity and a column for each station."""

from collections.abc import Sequence
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from evoarena.worlds.kart.tracks.racing_line import racing_line, safe_radius
from evoarena.worlds.kart.tracks.track import Track

MARGIN = 64  # stations repeated before and after each lap, so that looking ahead or behind needs no wrapping

_SAFE_CORNERING, _SAFE_BRAKING = 10.0, 8.0  # m/s², where the tyres' grip allows 12
LATE_BRAKING, EARLY_BRAKING = 0.9, 0.4  # shares of the grip


class AtlasRow(IntEnum):
    X = 0
    Y = 1
    TANGENT_X = 2
    TANGENT_Y = 3
    LEFT = 4
    RIGHT = 5
    LEFT_EDGE_X = 6
    LEFT_EDGE_Y = 7
    RIGHT_EDGE_X = 8
    RIGHT_EDGE_Y = 9
    SAFE_SPEED = 10
    LINE_X = 11  # this row and those after it exist only in an atlas for racing
    LINE_Y = 12
    LINE_OFFSET = 13
    LINE_CURVATURE = 14
    LINE_RADIUS = 15
    EARLY_RADIUS = 16


class Atlas:
    """An atlas has the `table`, and for each track its `first` column, number of `stations` and their `spacing`.

    With `racing`, the table also has the rows of the racing line, which racers need.
    """

    def __init__(self, tracks: Sequence[Track], *, racing: bool = False) -> None:
        self.tracks = tuple(tracks)
        self.is_for_racing = racing
        self.stations = np.array([len(track.centre) for track in tracks])
        self.spacing = np.array([track.spacing for track in tracks])
        self.first = np.cumsum(self.stations + 2 * MARGIN) - self.stations - MARGIN
        columns = [_columns(track, racing) for track in tracks]
        self.table = np.ascontiguousarray(np.concatenate(columns, axis=1), np.float32)


def _columns(track: Track, racing: bool) -> NDArray[np.float64]:
    centre = track.centre - track.origin
    left_edge, right_edge = (edge - track.origin for edge in track.edges())
    rows = [*centre.T, *track.tangent.T, track.left, track.right, *left_edge.T, *right_edge.T, _safe_speed(track)]
    if racing:
        line, offsets, curvature = racing_line(track)
        radii = (safe_radius(curvature, track.spacing, braking) for braking in (LATE_BRAKING, EARLY_BRAKING))
        rows += [*line.T, offsets, curvature, *radii]
    return np.stack(rows).take(np.arange(-MARGIN, len(centre) + MARGIN), axis=1, mode="wrap")


def _safe_speed(track: Track) -> NDArray[np.float64]:
    """The speed on the centreline from which every corner to come can still be made, with grip to spare."""
    bend = np.abs(np.roll(track.curvature, 1) + track.curvature + np.roll(track.curvature, -1)) / 3
    squared = np.tile(_SAFE_CORNERING / np.maximum(bend, 1e-6), 2)
    braking = 2 * _SAFE_BRAKING * track.spacing * np.arange(len(squared))
    reachable = np.minimum.accumulate((squared + braking)[::-1])[::-1] - braking
    return np.asarray(np.sqrt(reachable[: len(bend)]))
