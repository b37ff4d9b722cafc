"""What a racer perceives. Most senses are shares of its car's limits, so that one network can drive any car.

portable.py has the same for one car in plain code, which the exports are made from.
"""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import (
    Floats,
    Lanes,
    any_lane,
    floor,
    gather,
    load,
    maximum,
    minimum,
    spread,
    sqrt,
    store,
    where,
)
from evoarena.kernels.maths import clip, one_if
from evoarena.worlds.kart.racer.racer_channels import SENSE_COUNT, RacerSense
from evoarena.worlds.kart.sim.collisions import shares_road_with
from evoarena.worlds.kart.sim.placing import lead_of
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE, Body, TrackPosition, WaveState
from evoarena.worlds.kart.tracks.atlas import AtlasRow

FURTHEST = 145.0  # m that any sense looks ahead
_EDGE = 0.7  # m from the road's edge, within which a racer is at it
WIDE_BERTH = 2.5  # m between the sides of two cars, beyond which neither minds the other


@inlined
def _ramp(value: Lanes) -> Lanes:
    return clip(value, 0.0, 1.0)


@inlined
def _facing_barrier(wave: WaveState) -> tuple[Lanes, Lanes]:
    """On the left and on the right: 1 if it is near and the nose points at it."""
    body, place, here = wave.body, wave.place, wave.place.here
    turned = body.heading_y * here.tangent_x - body.heading_x * here.tangent_y
    left = _ramp(0.5 * (place.offset - here.left - 0.7)) * _ramp(2.0 * turned - 0.3)
    return left, _ramp(0.5 * (-place.offset - here.right - 0.7)) * _ramp(-2.0 * turned - 0.3)


@inlined
def _ahead(place: TrackPosition, atlas: Floats, row: int, distance: Lanes) -> Lanes:
    """A row of the atlas, so far along the centreline."""
    stations = place.fraction + minimum(distance, FURTHEST) / place.spacing
    column = place.first + place.station + floor(stations)
    before = gather(atlas, row, column)
    return before + (stations - floor(stations)) * (gather(atlas, row, column + 1.0) - before)


@inlined
def _aim(wave: WaveState, atlas: Floats, distance: Lanes) -> Lanes:
    """The curvature of the arc that leads to the racing line, so far ahead."""
    body = wave.body
    x = _ahead(wave.place, atlas, AtlasRow.LINE_X.value, distance) - body.x
    y = _ahead(wave.place, atlas, AtlasRow.LINE_Y.value, distance) - body.y
    return 2.0 * (y * body.heading_x - x * body.heading_y) / (x * x + y * y + 1.0)


@inlined
def _margin(body: Body) -> Lanes:
    """The share of its speed in a bend that a car gives up if it is faster than the kart, or stronger for its grip."""
    faster = body.top_speed * (1 / 40)
    return 0.08 * _ramp(faster - 1.0) + 0.025 * clip(faster * body.engine / body.grip - 0.7, 0.0, 3.0)


@inlined
def _safe_speed(wave: WaveState, atlas: Floats, row: int) -> Lanes:
    """For the bends to come."""
    return (1.0 - _margin(wave.body)) * sqrt(wave.body.grip * _ahead(wave.place, atlas, row, spread(0.0)))


@inlined
def _sense_road(wave: WaveState, atlas: Floats, senses: Floats) -> None:
    body, place, here, dials = wave.body, wave.place, wave.place.here, wave.dials
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    speed = abs(forward) + 3.0
    usage = (speed * speed + 40.0) / body.grip  # a curvature times this is about the share of the grip that it takes
    store(senses, RacerSense.SPEED, forward / body.top_speed)
    store(senses, RacerSense.CRAWL, clip(forward * 0.2, -1.0, 1.0) - 1.0)
    store(senses, RacerSense.SLIP, clip(8.0 * (body.vy * body.heading_x - body.vx * body.heading_y) / speed, -2.0, 2.0))
    store(senses, RacerSense.TURNING, clip(body.yaw_rate * speed / body.grip, -2.0, 2.0))
    store(senses, RacerSense.ROOM_LEFT, clip((here.left - place.offset) * (1 / 3), -1.0, 1.0) - 1.0)
    store(senses, RacerSense.ROOM_RIGHT, clip((here.right + place.offset) * (1 / 3), -1.0, 1.0) - 1.0)
    store(senses, RacerSense.HEADING_ERROR, 2.0 * (body.heading_y * here.tangent_x - body.heading_x * here.tangent_y))
    store(senses, RacerSense.WRONG_WAY, 1.0 - body.heading_x * here.tangent_x - body.heading_y * here.tangent_y)
    left, right = _facing_barrier(wave)
    store(senses, RacerSense.BARRIER_LEFT, 3.0 * left)
    store(senses, RacerSense.BARRIER_RIGHT, 3.0 * right)

    line = _ahead(place, atlas, AtlasRow.LINE_OFFSET.value, spread(0.0))
    store(senses, RacerSense.LINE_OFFSET, clip((line - place.offset) * 0.25, -2.0, 2.0))
    second = 0.6 * speed + 0.12 * usage  # the kart's metres a second; a faster or more slippery car looks further
    aim = clip(usage * _aim(wave, atlas, 3.0 + 0.35 * second), -3.0, 3.0)
    store(senses, RacerSense.AIM_NEAR, aim)
    store(senses, RacerSense.AIM_FAR, clip(usage * _aim(wave, atlas, 6.0 + 0.8 * second), -3.0, 3.0))
    for index, seconds in enumerate((0.15, 0.8, 1.8)):
        bend = _ahead(place, atlas, AtlasRow.LINE_CURVATURE.value, seconds * second)
        store(senses, RacerSense.BEND_HERE + index, clip(usage * bend, -2.0, 2.0))
    safe, early = (
        _safe_speed(wave, atlas, AtlasRow.LINE_RADIUS.value),
        _safe_speed(wave, atlas, AtlasRow.EARLY_RADIUS.value),
    )
    # Where the line is hard to reach, an engine that can spin the wheels takes the grip that steering needs.
    spin = minimum(body.engine * (1.0 - forward / body.top_speed) / body.grip, 1.5)
    strain = _ramp(abs(aim) - 0.6) * _ramp(0.1 * forward - 0.5) * spin
    store(senses, RacerSense.TOO_FAST, clip(5.0 * (forward / safe - 1.0), -1.0, 2.0) + 1.0)
    store(senses, RacerSense.TOO_FAST_SOON, clip(3.0 * (forward / early - 1.0), -1.0, 2.0) + 1.0)
    store(senses, RacerSense.STRAIN, 2.0 * strain)

    store(senses, RacerSense.TOP_SPEED, body.top_speed * (1 / 40) - 1.0)
    store(senses, RacerSense.ENGINE, body.engine * (1 / 8) - 1.0)
    store(senses, RacerSense.GRIP, body.grip * (1 / 12) - 1.0)
    store(senses, RacerSense.PACE, dials.pace - 1.0)
    store(senses, RacerSense.AGGRESSION, dials.aggression - 0.5)
    store(senses, RacerSense.OVER_PACE, clip(15.0 * (forward / _speed_limit(wave, safe) - 1.0), -1.0, 2.0) + 1.0)


@inlined
def _speed_limit(wave: WaveState, safe: Lanes) -> Lanes:
    """The speed that its pace allows here. Flat out, that is a little over the safe one, and more so in slow bends."""
    pace = wave.dials.pace  # only a car that is as easy as the kart goes flat out
    flat_out = _ramp(10.0 * pace - 9.0) * _ramp(1.0 - 40.0 * _margin(wave.body)) * _ramp(0.5 * wave.body.grip - 5.0)
    share = 0.615 + pace * (0.18 + 0.18 * pace) + flat_out * (0.035 + 0.09 * _ramp((30.0 - safe) * (1 / 12)))
    return share * minimum(safe, wave.body.top_speed)


@inlined
def _raise(senses: Floats, row: int, value: Lanes) -> None:
    store(senses, row, maximum(load(senses, row), value))


@inlined
def _add(senses: Floats, row: int, value: Lanes) -> None:
    store(senses, row, clip(load(senses, row) + value, -2.0, 2.0))


@kernel
def _sense_rivals(wave: WaveState, senses: Floats) -> None:
    """Each rival counts by how soon it will be reached. A less aggressive racer takes rivals to be wider."""
    body, place, here = wave.body, wave.place, wave.place.here
    along = body.vx * here.tangent_x + body.vy * here.tangent_y
    across = body.vy * here.tangent_x - body.vx * here.tangent_y
    in_road = (2.0 * place.offset + here.right - here.left) / (here.left + here.right)
    for other in range(KARTS_PER_RACE):
        is_there, lead = one_if(shares_road_with(place, wave.race.alive, other)), lead_of(place, other)
        if not any_lane(is_there * _ramp(lead + 20.0) * _ramp(400.0 - lead) > 0.0):
            continue
        side, closing = place.offset[other] - place.offset, maximum(along - along[other], 0.0)
        reach = 0.5 * (body.width + body.width[other]) + 1.8 - 1.5 * wave.dials.aggression
        gap = abs(lead) - 0.5 * (body.length + body.length[other])
        is_ahead = is_there * _ramp(lead * 0.5)
        near = is_ahead * _ramp(1.0 - gap / (8.0 + closing * (2.0 + 0.5 * closing / body.grip)))
        for index in range(3):
            _raise(senses, RacerSense.BLOCKED_LEFT + index, near * _ramp(reach + 0.5 - abs(side + (index - 1) * reach)))
        in_the_way = _ramp(reach + 0.3 - abs(side + 0.3 * (across[other] - across)))
        braking = closing * (closing + 3.0) / (body.grip * maximum(gap, 1.0))
        _raise(senses, RacerSense.MUST_BRAKE, is_ahead * in_the_way * minimum(braking, 2.0) * _ramp(4.0 * near))
        beside = is_there * _ramp(1.0 - gap * (1 / 3)) * clip(0.5 * (reach + 2.0 - abs(side)), 0.0, 2.0)
        _raise(senses, RacerSense.BESIDE_LEFT, beside * _ramp(side))
        _raise(senses, RacerSense.BESIDE_RIGHT, beside * _ramp(-side))
        weight = near * _ramp(0.5 * (reach + 2.0 - abs(side)))
        _add(senses, RacerSense.RIVAL_SIDE, weight * clip(side, -1.0, 1.0))
        _add(senses, RacerSense.RIVAL_OFFSET, weight * in_road[other])
        _add(senses, RacerSense.RIVAL_DRIFT, maximum(weight, beside) * 0.3 * (across[other] - across))


@kernel
def sense_race(wave: WaveState, atlas: Floats, senses: Floats) -> None:
    """Fill the first rows of `senses` with a racer's."""
    _sense_road(wave, atlas, senses)
    for row in range(RacerSense.BLOCKED_LEFT, SENSE_COUNT):
        store(senses, row, spread(0.0))
    if wave.rules.traffic:
        _sense_rivals(wave, senses)
    for row in range(SENSE_COUNT):
        store(senses, row, load(senses, row) * load(wave.rules.sight, row))


@kernel
def steward(wave: WaveState, atlas: Floats) -> None:
    """Tally, for one decision, how each racer keeps to its pace, and keeps off edges, barriers and others."""
    body, place, race, seconds = wave.body, wave.place, wave.race, wave.rules.decision_ticks * DT
    safe = _safe_speed(wave, atlas, AtlasRow.LINE_RADIUS.value)
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    race.speeding += maximum(forward - _speed_limit(wave, safe), 0.0) * seconds
    room = minimum(place.here.left - place.offset, place.here.right + place.offset)
    race.edging += _ramp(1.0 - room * (1 / _EDGE)) * seconds
    left, right = _facing_barrier(wave)
    race.pushing += (left + right) * (wave.controls.throttle + 1.0) * seconds
    for other in range(KARTS_PER_RACE if wave.rules.traffic else 0):
        gap = abs(lead_of(place, other)) - 0.5 * (body.length + body.length[other])
        is_level = shares_road_with(place, race.alive, other) & (gap < 1.0)
        if any_lane(is_level):
            clearance = abs(place.offset[other] - place.offset) - 0.5 * (body.width + body.width[other])
            race.alongside += where(is_level, seconds, 0.0)
            race.crowding += where(is_level, _ramp(1.0 - clearance * (1 / WIDE_BERTH)) * seconds, 0.0)
