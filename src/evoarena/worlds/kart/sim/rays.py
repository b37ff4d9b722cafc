"""Rays from a kart to the road's edge or another kart.

A ray stays on the road for as long as it passes between the two ends of each station's cross-section. So the cast walks
the stations, eight at a time. The walk costs the same on any length of track, and never sees the other road at a
bridge.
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
from evoarena.worlds.kart.sim.collisions import shares_road_with
from evoarena.worlds.kart.sim.placing import lead_of
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, RAYS, Body, Cast, WaveState
from evoarena.worlds.kart.tracks.atlas import AtlasRow

RAY_DEGREES = (-90, -45, -20, -7, 0, 7, 20, 45, 90)
REACH = 120.0
RAYS_PER_TICK = 3

_COS, _SIN = np.cos(np.radians(RAY_DEGREES)).astype(np.float32), np.sin(np.radians(RAY_DEGREES)).astype(np.float32)
_SPANS = 6  # a span is eight stations, so this is 144 m of centreline
_MISS = _SPANS * WIDTH
_ORDER = np.arange(2 * RAYS) * 4 % RAYS
_KART_RADIUS = 1.0
_INSET = 0.1  # m; a kart on the grass looks from this far inside the road's edge

Line = tuple[float, float, float]  # a unit direction, and the cross product of a point on the line with it


@inlined
def _left_of(line: Line, atlas: Floats, row: int, column: int) -> Lanes:
    """How far eight points of an edge lie to the left of a line. Their x is in `row`, and their y in the next row."""
    direction_x, direction_y, moment = line
    across = multiply_add(load_span(atlas, row + 1, column), direction_x, moment)
    return multiply_add(load_span(atlas, row, column), -direction_y, across)


@inlined
def _walk(line: Line, atlas: Floats, column: int, spans: int) -> tuple[int, bool, bool]:
    """The last station that a ray passes on the road, and whether the ray then leaves to the left, or to the right."""
    beyond_left, beyond_right = 0, 0  # a bit for each station: whether the ray passes outside that end
    for start in range(0, spans * WIDTH, WIDTH):
        beyond_left |= bits(_left_of(line, atlas, AtlasRow.LEFT_EDGE_X, column + start) < 0.0) << start
        beyond_right |= bits(_left_of(line, atlas, AtlasRow.RIGHT_EDGE_X, column + start) > 0.0) << start
    last = lowest_bit((beyond_left | beyond_right) >> 1 | 1 << _MISS)
    return last, (beyond_left >> last) & 3 == 2, (beyond_right >> last) & 3 == 2


@kernel
def _walk_far(line: Line, atlas: Floats, column: int) -> tuple[int, bool]:
    """Walk the rare ray that goes beyond its usual spans, or backwards. Gives `last` and `exits_left`."""
    last, exits_left, exits_right = _walk(line, atlas, column, _SPANS)
    if exits_left | exits_right | (last == _MISS):
        return last, exits_left
    for last in range(-1, -1 - _MISS, -1):
        exits_left = _left_of(line, atlas, AtlasRow.LEFT_EDGE_X, column + last)[0] > 0
        if exits_left or _left_of(line, atlas, AtlasRow.RIGHT_EDGE_X, column + last)[0] < 0:
            return last, exits_left
    return _MISS, False


@inlined
def _find_pieces(cast: Cast, atlas: Floats, ray: int, spans: int) -> None:
    """Find the piece of the road's edge that each kart's ray meets, looking first over `spans` spans.

    Walking too many spans is cheaper than a branch that the processor cannot predict.
    """
    for kart in range(KARTS_PER_RACE):
        line = (cast.line[0, kart], cast.line[1, kart], cast.line[2, kart])
        column = int(cast.line[3, kart])
        last, exits_left, exits_right = _walk(line, atlas, column, spans)
        if exits_left + exits_right + ((last == _MISS) & (spans == _SPANS)) == 0:
            last, exits_left = _walk_far(line, atlas, column)
        row = AtlasRow.RIGHT_EDGE_X + exits_left * (AtlasRow.LEFT_EDGE_X - AtlasRow.RIGHT_EDGE_X)
        xs = load_span(atlas, row, column + last)
        ys = load_span(atlas, row + 1, column + last)
        first = 5 * ray
        cast.pieces[first, kart], cast.pieces[first + 1, kart] = xs[0], ys[0]
        cast.pieces[first + 2, kart], cast.pieces[first + 3, kart] = xs[1], ys[1]
        cast.pieces[first + 4, kart] = last == _MISS


@inlined
def _to_piece(wave: WaveState, ray: int, x: Lanes, y: Lanes) -> Lanes:
    pieces = wave.cast.pieces
    first = 5 * ray
    (direction_x, direction_y) = _direction(wave.body, ray)
    start_x, start_y = load(pieces, first), load(pieces, first + 1)
    piece_x, piece_y = load(pieces, first + 2) - start_x, load(pieces, first + 3) - start_y
    distance = ((start_x - x) * piece_y - (start_y - y) * piece_x) / (direction_x * piece_y - direction_y * piece_x)
    return where(load(pieces, first + 4) > 0.0, REACH, distance)


@inlined
def _direction(body: Body, ray: int) -> tuple[Lanes, Lanes]:
    cos, sin = _COS[ray], _SIN[ray]
    return body.heading_x * cos - body.heading_y * sin, body.heading_x * sin + body.heading_y * cos


@inlined
def _ray_in_turn(wave: WaveState, turn: int) -> int:
    """The ray to cast at this turn. The order spreads any three in a row over the whole fan."""
    return _ORDER[wave.next_ray + turn]  # type: ignore[no-any-return]


@kernel
def _see_karts(wave: WaveState, count: int) -> None:
    body = wave.body
    for other in range(KARTS_PER_RACE):
        shares_road = shares_road_with(wave.place, wave.race.alive, other)
        if not any_lane(shares_road):
            continue
        x, y = body.x[other] - body.x, body.y[other] - body.y
        ahead, leftwards = x * body.heading_x + y * body.heading_y, y * body.heading_x - x * body.heading_y
        same_level = abs(lead_of(wave.place, other)) < 1.5 * (abs(ahead) + abs(leftwards)) + 10.0
        visible = shares_road & same_level & (ahead > -_KART_RADIUS)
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
    x, y = here.x - offset * here.tangent_y, here.y + offset * here.tangent_x
    store(wave.cast.line, 3, place.first + place.station)
    for turn in range(count):
        ray = _ray_in_turn(wave, turn)
        direction_x, direction_y = _direction(wave.body, ray)
        store(wave.cast.line, 0, direction_x)
        store(wave.cast.line, 1, direction_y)
        store(wave.cast.line, 2, x * direction_y - y * direction_x)
        if abs(ray - RAYS // 2) <= 1:
            _find_pieces(wave.cast, atlas, ray, _SPANS)
        elif abs(ray - RAYS // 2) == 2:
            _find_pieces(wave.cast, atlas, ray, 3)
        else:
            _find_pieces(wave.cast, atlas, ray, 1)
    for turn in range(count):
        ray = _ray_in_turn(wave, turn)
        store(wave.rays, ray, clip(_to_piece(wave, ray, x, y) * (1 / REACH), 0.0, 1.0))
    if wave.rules.traffic:
        _see_karts(wave, count)
    wave.next_ray = (wave.next_ray + count) % RAYS
