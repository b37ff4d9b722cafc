"""Rays from a kart to the road's edge or another kart.

A ray stays on the road for as long as it passes between the two ends of each cross-section. Walking those, eight at a
time, costs the same on any length of track and never sees the other road at a bridge.
"""

import numpy as np

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import (
    WIDTH,
    Floats,
    Lanes,
    any_lane,
    bits,
    load,
    load_span,
    lowest_bit,
    maximum,
    minimum,
    multiply_add,
    sqrt,
    store,
    where,
)
from evoarena.kernels.maths import clip
from evoarena.worlds.kart.atlas import Row
from evoarena.worlds.kart.collisions import shares_road_with
from evoarena.worlds.kart.placing import lead_of
from evoarena.worlds.kart.state import KARTS_PER_RACE, RAYS, Body, WaveState

RAY_DEGREES = (-90, -45, -20, -7, 0, 7, 20, 45, 90)
REACH = 120.0
RAYS_PER_TICK = 3

_COS, _SIN = np.cos(np.radians(RAY_DEGREES)).astype(np.float32), np.sin(np.radians(RAY_DEGREES)).astype(np.float32)
_SPANS = 6  # of eight stations: 144 m of centreline
_LIKELY_SPANS = (1, 1, 2, 4, 6, 4, 2, 1, 1)
_KART_RADIUS = 1.0
_INSET = 0.1  # m; a kart on the grass looks from this far inside the road's edge

Ray = tuple[float, float, float, float]  # x, y, and a unit direction


@inlined
def _left_of(ray: Ray, atlas: Floats, row: int, column: int) -> Lanes:
    """How far to the ray's left lie eight points of an edge, whose x is in `row` and y in the next."""
    x, y, direction_x, direction_y = ray
    across = (load_span(atlas, row + 1, column) - y) * direction_x
    return multiply_add(load_span(atlas, row, column) - x, -direction_y, across)


@inlined
def _to_edge(ray: Ray, atlas: Floats, row: int, column: int) -> float:
    """The distance along the ray to the piece of an edge between two stations."""
    x, y, direction_x, direction_y = ray
    piece_x, piece_y = atlas[row, column + 1] - atlas[row, column], atlas[row + 1, column + 1] - atlas[row + 1, column]
    reach: float = (atlas[row, column] - x) * piece_y - (atlas[row + 1, column] - y) * piece_x
    return reach / (direction_x * piece_y - direction_y * piece_x)  # type: ignore[no-any-return]


@kernel
def _walk_backwards(ray: Ray, atlas: Floats, column: int) -> float:
    for station in range(column - 1, column - 1 - _SPANS * WIDTH, -1):
        if _left_of(ray, atlas, Row.LEFT_EDGE_X, station)[0] > 0:
            return _to_edge(ray, atlas, Row.LEFT_EDGE_X.value, station)
        if _left_of(ray, atlas, Row.RIGHT_EDGE_X, station)[0] < 0:
            return _to_edge(ray, atlas, Row.RIGHT_EDGE_X.value, station)
    return REACH


@inlined
def _cast(ray: Ray, atlas: Floats, column: int, likely_spans: int) -> float:
    """The distance to the road's edge, from between the station in `column` and the next."""
    beyond_left, beyond_right = 0, 0  # a bit a station: whether the ray's line passes outside that end of it
    for span in range(_SPANS):
        start = span * WIDTH
        beyond_left |= bits(_left_of(ray, atlas, Row.LEFT_EDGE_X, column + start) < 0.0) << start
        beyond_right |= bits(_left_of(ray, atlas, Row.RIGHT_EDGE_X, column + start) > 0.0) << start
        # Looking a little too far is cheaper than a branch that the processor cannot predict.
        if span + 1 >= likely_spans and (beyond_left | beyond_right) > 1:
            break
    last = lowest_bit((beyond_left | beyond_right) >> 1)  # the last station before the first that the ray misses
    if last >= _SPANS * WIDTH:
        return REACH
    exits_left, exits_right = (beyond_left >> last) & 3 == 2, (beyond_right >> last) & 3 == 2
    if not exits_left | exits_right:
        return _walk_backwards(ray, atlas, column)
    return _to_edge(ray, atlas, Row.LEFT_EDGE_X.value if exits_left else Row.RIGHT_EDGE_X.value, column + last)


@inlined
def _direction(body: Body, ray: int) -> tuple[Lanes, Lanes]:
    cos, sin = _COS[ray], _SIN[ray]
    return body.heading_x * cos - body.heading_y * sin, body.heading_x * sin + body.heading_y * cos


@inlined
def _ray_in_turn(wave: WaveState, turn: int) -> int:
    """Rays take turns, in an order that spreads each three over the fan."""
    return (wave.next_ray + turn) * 4 % RAYS


@kernel
def _see_karts(wave: WaveState, count: int) -> None:
    body = wave.body
    for other in range(KARTS_PER_RACE):
        x, y = body.x[other] - body.x, body.y[other] - body.y
        ahead, leftwards = x * body.heading_x + y * body.heading_y, y * body.heading_x - x * body.heading_y
        same_level = abs(lead_of(wave.place, other)) < 1.5 * (abs(ahead) + abs(leftwards)) + 10.0
        visible = shares_road_with(wave.place, wave.race.alive, other) & same_level & (ahead > -_KART_RADIUS)
        if not any_lane(visible):
            continue
        for turn in range(count):
            ray = _ray_in_turn(wave, turn)
            along, beside = ahead * _COS[ray] + leftwards * _SIN[ray], leftwards * _COS[ray] - ahead * _SIN[ray]
            chord = _KART_RADIUS**2 - beside * beside
            reading = maximum(along - sqrt(maximum(chord, 0.0)), 0.0) * (1 / REACH)
            reading = where(visible & (chord > 0.0) & (along > 0.0), reading, 1.0)
            store(wave.rays, ray, minimum(load(wave.rays, ray), reading))


@kernel
def refresh_rays(wave: WaveState, atlas: Floats) -> None:
    """Cast three rays for each tick since the last decision. A ray that meets nothing reads 1."""
    count = RAYS if wave.tick == 0 else min(RAYS, RAYS_PER_TICK * wave.rules.decision_ticks)
    place, here = wave.place, wave.place.here
    offset = clip(place.offset, _INSET - here.right, here.left - _INSET)
    x, y, column = here.x - offset * here.tangent_y, here.y + offset * here.tangent_x, place.first + place.station
    for turn in range(count):
        ray = _ray_in_turn(wave, turn)
        direction_x, direction_y = _direction(wave.body, ray)
        for kart in range(KARTS_PER_RACE):
            its_ray = x[kart], y[kart], direction_x[kart], direction_y[kart]
            wave.rays[ray, kart] = _cast(its_ray, atlas, int(column[kart]), _LIKELY_SPANS[ray])
    for turn in range(count):
        ray = _ray_in_turn(wave, turn)
        store(wave.rays, ray, clip(load(wave.rays, ray) * (1 / REACH), 0.0, 1.0))
    if wave.rules.traffic:
        _see_karts(wave, count)
    wave.next_ray = (wave.next_ray + count) % RAYS
