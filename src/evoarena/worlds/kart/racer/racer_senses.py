"""What a racer perceives. Most senses are shares of the car's limits, so that one network can drive any car.

portable/ computes the same senses for one car at a time, in the plain code that exports are made from.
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
from evoarena.kernels.maths import clip, length, one_if
from evoarena.worlds.kart.racer.racer_channels import FIRST_SENSE_COUNT, RacerSense
from evoarena.worlds.kart.sim.car_kinds import braking, cornering, has_turn_rate, turn_rate_at
from evoarena.worlds.kart.sim.collisions import shares_road_with
from evoarena.worlds.kart.sim.placing import along_lap, lead_of
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE, TrackPosition, WaveState
from evoarena.worlds.kart.tracks.atlas import AtlasRow

FURTHEST = 145.0  # m; no sense looks further ahead
_EDGE = 0.7  # m; a racer that is nearer than this to the road's edge counts as at the edge
_SLIDE_GAIN = 4.0  # per second: how fast a turn-rate car should reach the slide that a bend needs
_CHASE = 20.0  # m; a car behind is sensed within this gap
WIDE_BERTH = 2.5  # m between the sides of two cars, beyond which they do not count as crowding


@inlined
def _ramp(value: Lanes) -> Lanes:
    return clip(value, 0.0, 1.0)


@inlined
def _facing_barrier(wave: WaveState) -> tuple[Lanes, Lanes]:
    """How much the car faces the left barrier and the right one: 1 if it is near and the nose points at it."""
    body, place, here = wave.body, wave.place, wave.place.here
    turned = body.heading_y * here.tangent_x - body.heading_x * here.tangent_y
    left = _ramp(0.5 * (place.offset - here.left - 0.7)) * _ramp(2.0 * turned - 0.3)
    return left, _ramp(0.5 * (-place.offset - here.right - 0.7)) * _ramp(-2.0 * turned - 0.3)


@inlined
def _ahead(place: TrackPosition, atlas: Floats, row: int, distance: Lanes) -> Lanes:
    """The value in a row of the atlas, `distance` metres ahead along the centreline."""
    stations = place.fraction + minimum(distance, FURTHEST) / place.spacing
    column = place.first + place.station + floor(stations)
    before = gather(atlas, row, column)
    return before + (stations - floor(stations)) * (gather(atlas, row, column + 1.0) - before)


@inlined
def _aim(wave: WaveState, atlas: Floats, distance: Lanes, course: tuple[Lanes, Lanes], cover: Lanes) -> Lanes:
    """The curvature of the arc to the racing line, `distance` metres ahead.

    `cover` moves the target from the racing line, at 0, to the defensive line, at 1.
    """
    body, place = wave.body, wave.place
    x = _ahead(place, atlas, AtlasRow.LINE_X.value, distance) - body.x
    y = _ahead(place, atlas, AtlasRow.LINE_Y.value, distance) - body.y
    if any_lane(cover > 0.0):
        shift = cover * (wave.defence.offset - _ahead(place, atlas, AtlasRow.LINE_OFFSET.value, distance))
        x -= shift * place.here.tangent_y
        y += shift * place.here.tangent_x
    return 2.0 * (y * course[0] - x * course[1]) / (x * x + y * y + 1.0)


@inlined
def _margin(wave: WaveState) -> Lanes:
    """The share of its cornering speed that a car gives up for being hard to drive.

    Late or on-off steering makes a car hard to drive. On tyres, so does more top speed than the kart has, or more
    engine for its grip. A versatile racer gives up more in the most overpowered cars.
    """
    body = wave.body
    faster = body.top_speed * (1 / 40)
    stronger = faster * body.engine / body.grip
    power = 0.08 * _ramp(faster - 1.0) + 0.025 * clip(stronger - 0.7, 0.0, 3.0)
    power += 0.04 * wave.dials.is_versatile * _ramp(stronger - 1.75)
    return where(has_turn_rate(body), 0.0, power) + 0.3 * minimum(body.steer_lag, 0.5) + 0.04 * body.on_off


@inlined
def _safe_speed(wave: WaveState, atlas: Floats, row: int) -> Lanes:
    """The highest speed at which the car can still make the coming bends."""
    body = wave.body
    radius = _ahead(wave.place, atlas, row, spread(0.0))
    speed = sqrt(cornering(body) * radius)
    return (1.0 - _margin(wave)) * where(has_turn_rate(body), minimum(speed, 3.0 + body.turn_rate * radius), speed)


@inlined
def _narrowness(place: TrackPosition) -> Lanes:
    """How narrow the road is: 0 at a width of 10 m or more, and 1 at 4 m."""
    return _ramp((10.0 - place.here.left - place.here.right) * (1 / 6))


@inlined
def _reversal(place: TrackPosition, atlas: Floats) -> Lanes:
    """How much this is an S-bend: 1 where a bend the other way follows at once."""
    row = AtlasRow.LINE_CURVATURE.value
    here = _ahead(place, atlas, row, spread(0.0))
    near, far = _ahead(place, atlas, row, spread(35.0)), _ahead(place, atlas, row, spread(60.0))
    return _ramp(-3000.0 * minimum(here * near, here * far))


@inlined
def _short_cut(place: TrackPosition, atlas: Floats, distance: Lanes) -> Lanes:
    """The extra curvature that would take the car to the inside of the bend within `distance`."""
    side = clip(300.0 * _ahead(place, atlas, AtlasRow.LINE_CURVATURE.value, distance), -1.0, 1.0)
    room = where(side > 0.0, place.here.left - place.offset, place.here.right + place.offset) - 1.5
    return 2.0 * side * clip(room, 0.0, 8.0) / (distance * distance)


@inlined
def _sense_edges(wave: WaveState, senses: Floats) -> None:
    body, place, here = wave.body, wave.place, wave.place.here
    store(senses, RacerSense.ROOM_LEFT, clip((here.left - place.offset) * (1 / 3), -1.0, 1.0) - 1.0)
    store(senses, RacerSense.ROOM_RIGHT, clip((here.right + place.offset) * (1 / 3), -1.0, 1.0) - 1.0)
    store(senses, RacerSense.HEADING_ERROR, 2.0 * (body.heading_y * here.tangent_x - body.heading_x * here.tangent_y))
    store(senses, RacerSense.WRONG_WAY, 1.0 - body.heading_x * here.tangent_x - body.heading_y * here.tangent_y)
    left, right = _facing_barrier(wave)
    store(senses, RacerSense.BARRIER_LEFT, 3.0 * left)
    store(senses, RacerSense.BARRIER_RIGHT, 3.0 * right)


@inlined
def _sense_driving(wave: WaveState, atlas: Floats, senses: Floats, early: Lanes, cover: Lanes) -> None:
    """Fill the sense groups motion, line, car and dials, and for versatile racers also steering and drift.

    `early` is the safe speed with early, gentle braking, and `cover` is as `_defend` gives it. Curvatures are
    multiplied by `lever`, which turns them into roughly the steer that this car needs for them.
    """
    body = wave.body
    place = wave.place
    dials = wave.dials
    by_rate = has_turn_rate(wave.body)
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    sideways = body.vy * body.heading_x - body.vx * body.heading_y
    speed = abs(forward) + 3.0
    grip = cornering(body)
    usage = (speed * speed + 40.0) / grip  # curvature * usage is roughly the share of the grip that a bend takes
    second = 0.6 * speed + 0.12 * usage  # metres of look-ahead for one second; more for a fast or slippery car
    lever = usage
    turning = body.yaw_rate * speed / body.grip
    course = (body.heading_x, body.heading_y)
    per_yaw = slide = short_cut = spread(0.0)
    late_turning = turning
    if wave.rules.has_kinds:
        per_yaw = where(by_rate, 1.0 / turn_rate_at(body, speed), 0.0)
        slide = where(by_rate, sideways / length(speed, sideways), 0.0)  # the sine of the angle from nose to course
        along = sqrt(1.0 - slide * slide)
        course = body.heading_x * along - body.heading_y * slide, body.heading_y * along + body.heading_x * slide
        keys = 1.0 + 0.5 * body.on_off
        lever = keys * where(by_rate, speed * (1.0 + _SLIDE_GAIN * body.drift) * per_yaw, usage)
        late_turning = where(by_rate, body.yaw_rate * per_yaw, turning)
        turning = keys * where(by_rate, -_SLIDE_GAIN * slide * per_yaw, turning)
        second += speed * (where(by_rate, 0.5 * body.drift, 0.0) + 2.0 * body.steer_lag)
        # With speed to spare, the inside of a bend is quicker than the racing line.
        spare = where(by_rate, _ramp(4.0 - 4.0 * forward / early) * _ramp(1.5 - 2.0 * body.drift), 0.0)
        short_cut = spare * (1.0 - cover) * _short_cut(place, atlas, 6.0 + 0.8 * second)
    store(senses, RacerSense.SPEED, forward / body.top_speed)
    store(senses, RacerSense.CRAWL, clip(forward * 0.2, -1.0, 1.0) - 1.0)
    store(senses, RacerSense.SLIP, where(by_rate, 0.0, clip(8.0 * sideways / speed, -2.0, 2.0)))
    store(senses, RacerSense.TURNING, clip(turning, -2.0, 2.0))

    line = _ahead(place, atlas, AtlasRow.LINE_OFFSET.value, spread(0.0))
    line += cover * (wave.defence.offset - line)
    store(senses, RacerSense.LINE_OFFSET, clip((line - place.offset) * 0.25, -2.0, 2.0))
    aim = clip(lever * (_aim(wave, atlas, 3.0 + 0.35 * second, course, cover) + short_cut), -3.0, 3.0)
    far_aim = clip(lever * (_aim(wave, atlas, 6.0 + 0.8 * second, course, cover) + short_cut), -3.0, 3.0)
    store(senses, RacerSense.AIM_NEAR, aim)
    store(senses, RacerSense.AIM_FAR, far_aim)
    for index, seconds in enumerate((0.15, 0.8, 1.8)):
        bend = _ahead(place, atlas, AtlasRow.LINE_CURVATURE.value, seconds * second)
        store(senses, RacerSense.BEND_HERE + index, clip(lever * bend, -2.0, 2.0))
    safe = _safe_speed(wave, atlas, AtlasRow.LINE_RADIUS.value)
    # Where the line is hard to reach, an engine that can spin the wheels takes the grip that steering needs.
    spin = minimum(body.engine * (1.0 - forward / body.top_speed) / body.grip, 1.5)
    strain = _ramp(abs(aim) - 0.6) * _ramp(0.1 * forward - 0.5) * spin
    store(senses, RacerSense.TOO_FAST, clip(5.0 * (forward / safe - 1.0), -1.0, 2.0) + 1.0)
    store(senses, RacerSense.TOO_FAST_SOON, clip(3.0 * (forward / early - 1.0), -1.0, 2.0) + 1.0)
    store(senses, RacerSense.STRAIN, where(by_rate, 0.0, 2.0 * strain))

    power = where(by_rate, 0.4, 1.0)  # scales down the far greater engine and grip of turn-rate cars
    store(senses, RacerSense.TOP_SPEED, body.top_speed * (1 / 40) - 1.0)
    store(senses, RacerSense.ENGINE, minimum(power * body.engine * (1 / 8) - 1.0, 1.0))
    store(senses, RacerSense.GRIP, minimum(power * grip * (1 / 12) - 1.0, 0.7))
    store(senses, RacerSense.PACE, dials.pace - 1.0)
    store(senses, RacerSense.AGGRESSION, dials.aggression - 0.5)
    # A strong car changes its speed so fast that a steep sense would make its pedals flutter.
    steepness = where(by_rate, clip(500.0 / (2.0 * body.engine + braking(body)), 5.0, 15.0), 15.0)
    over_pace = steepness * (forward / _speed_limit(wave, atlas, safe) - 1.0)
    store(senses, RacerSense.OVER_PACE, clip(over_pace, -1.0, 2.0) + 1.0)
    if wave.rules.racer_senses > FIRST_SENSE_COUNT:
        store(senses, RacerSense.NARROWNESS, _narrowness(place))
        store(senses, RacerSense.STEER_LAG, 5.0 * body.steer_lag)
        store(senses, RacerSense.ON_OFF, body.on_off)
        store(senses, RacerSense.LATE_TURNING, clip(5.0 * body.steer_lag * late_turning, -2.0, 2.0))
        store(senses, RacerSense.HAS_TURN_RATE, one_if(by_rate))
        store(senses, RacerSense.DRIFT, where(by_rate, body.drift, 0.0))
        store(senses, RacerSense.DRIFT_TURNING, clip(-slide * per_yaw / maximum(body.drift, 0.2), -2.0, 2.0))
        store(senses, RacerSense.DRIFT_AIM_NEAR, where(by_rate, aim, 0.0))
        store(senses, RacerSense.DRIFT_AIM_FAR, where(by_rate, far_aim, 0.0))


@inlined
def _speed_limit(wave: WaveState, atlas: Floats, safe: Lanes) -> Lanes:
    """The speed that the racer's pace allows here.

    At pace 1, a car that is as easy to drive as the kart may go a little over the safe speed. It must stay a little
    under in a slow bend that is narrow or part of an S-bend. A turn-rate car with much grip may go well over the safe
    speed, since sliding slows it down.
    """
    body = wave.body
    pace = wave.dials.pace
    flat_out = _ramp(10.0 * pace - 9.0) * _ramp(1.0 - 40.0 * _margin(wave)) * _ramp(0.5 * body.grip - 5.0)
    in_slow_bends = spread(0.09)  # a racer of version 0.2.0 may go further over in slow bends, and runs wide
    if wave.rules.racer_senses > FIRST_SENSE_COUNT:
        tightness = maximum(_narrowness(wave.place), _reversal(wave.place, atlas))
        in_slow_bends = where(wave.dials.is_versatile > 0.0, -0.07 * tightness, in_slow_bends)
    extra = flat_out * (0.035 + in_slow_bends * _ramp((30.0 - safe) * (1 / 12)))
    sliding = pace * pace * pace * pace * (0.03 + 0.27 * _ramp(0.05 * body.grip - 1.25))
    share = 0.615 + pace * (0.18 + 0.18 * pace) + where(has_turn_rate(body), sliding, extra)
    return share * minimum(safe, body.top_speed)


@inlined
def _raise(senses: Floats, row: int, value: Lanes) -> None:
    store(senses, row, maximum(load(senses, row), value))


@inlined
def _add(senses: Floats, row: int, value: Lanes) -> None:
    store(senses, row, clip(load(senses, row) + value, -2.0, 2.0))


@kernel
def _sense_rivals(wave: WaveState, senses: Floats) -> None:
    """Sense the cars ahead and beside. A rival counts more the sooner the racer will reach it.

    A less aggressive racer takes rivals to be wider.
    """
    body, place, here = wave.body, wave.place, wave.place.here
    along = body.vx * here.tangent_x + body.vy * here.tangent_y
    across = body.vy * here.tangent_x - body.vx * here.tangent_y
    in_road = (2.0 * place.offset + here.right - here.left) / (here.left + here.right)
    for other in range(KARTS_PER_RACE):
        is_there = one_if(shares_road_with(place, wave.race.alive, other))
        lead = lead_of(place, other)
        if not any_lane(is_there * _ramp(lead + 20.0) * _ramp(400.0 - lead) > 0.0):
            continue
        side = place.offset[other] - place.offset
        closing = maximum(along - along[other], 0.0)
        reach = 0.5 * (body.width + body.width[other]) + 1.8 - 1.5 * wave.dials.aggression
        gap = abs(lead) - 0.5 * (body.length + body.length[other])
        is_ahead = is_there * _ramp(lead * 0.5)
        near = is_ahead * _ramp(1.0 - gap / (8.0 + closing * (2.0 + 0.5 * closing / braking(body))))
        for index in range(3):
            _raise(senses, RacerSense.BLOCKED_LEFT + index, near * _ramp(reach + 0.5 - abs(side + (index - 1) * reach)))
        in_the_way = _ramp(reach + 0.3 - abs(side + 0.3 * (across[other] - across)))
        need = closing * (closing + 3.0) / (braking(body) * maximum(gap, 1.0))
        _raise(senses, RacerSense.MUST_BRAKE, is_ahead * in_the_way * minimum(need, 2.0) * _ramp(4.0 * near))
        beside = is_there * _ramp(1.0 - gap * (1 / 3)) * clip(0.5 * (reach + 2.0 - abs(side)), 0.0, 2.0)
        _raise(senses, RacerSense.BESIDE_LEFT, beside * _ramp(side))
        _raise(senses, RacerSense.BESIDE_RIGHT, beside * _ramp(-side))
        weight = near * _ramp(0.5 * (reach + 2.0 - abs(side)))
        _add(senses, RacerSense.RIVAL_SIDE, weight * clip(side, -1.0, 1.0))
        _add(senses, RacerSense.RIVAL_OFFSET, weight * in_road[other])
        _add(senses, RacerSense.RIVAL_DRIFT, maximum(weight, beside) * 0.3 * (across[other] - across))


@kernel
def _defend(wave: WaveState, senses: Floats, haste: Lanes) -> Lanes:
    """Sense the cars behind, and perhaps begin a defensive move that covers the nearest attacker.

    Gives `cover`, from 0 on the racing line to 1 on the defensive line. `haste` is the car's speed divided by the speed
    at which it should brake soon. A move begins only on a straight, with no car beside, and in time for the car behind
    to react. The next move cannot begin until the car has driven five times the length of this one.
    """
    body, place, here, defence = wave.body, wave.place, wave.place.here, wave.defence
    along = body.vx * here.tangent_x + body.vy * here.tangent_y
    chased = spread(0.0)
    nearest = spread(0.5 * _CHASE)
    their_offset = place.offset
    is_fair = spread(1.0)
    for other in range(KARTS_PER_RACE):
        lead = lead_of(place, other)
        closing = along[other] - along
        gap = -lead - 0.5 * (body.length + body.length[other])
        is_near = shares_road_with(place, wave.race.alive, other) & (gap < _CHASE) & (lead < body.length + 2.0)
        chased = maximum(chased, where(is_near & (lead < 0.0), _ramp(1.0 - gap * (1 / _CHASE)), 0.0))
        is_fair = where(is_near & (gap < 1.0 + 0.7 * maximum(closing, 0.0)), 0.0, is_fair)
        attacks = is_near & (gap < nearest) & (closing > 0.5)
        nearest = where(attacks, gap, nearest)
        their_offset = where(attacks, place.offset[other], their_offset)
    lap = place.stations * place.spacing
    since = along_lap(place) - defence.start
    since -= lap * floor(since / lap)
    will = wave.dials.is_versatile * _ramp(4.0 * wave.dials.aggression - 2.4)
    defence.length = where(since > minimum(5.0 * defence.length, 0.9 * lap), 0.0, defence.length)
    is_due = (is_fair * will > 0.0) & (haste < 1.0) & (abs(their_offset - place.offset) > 0.8)
    begins = (defence.length == 0.0) & is_due
    wanted = clip(place.offset + will * (their_offset - place.offset), 1.5 - here.right, here.left - 1.5)
    defence.start = where(begins, along_lap(place), defence.start)
    defence.length = where(begins, 20.0 + 1.5 * abs(along), defence.length)
    defence.offset = where(begins, wanted, defence.offset)
    since = where(begins, 0.0, since)
    cover = _ramp(since * 0.3) * _ramp((defence.length - since) * 0.04) * _ramp(5.0 - 4.0 * haste)
    store(senses, RacerSense.CHASED, chased * wave.dials.aggression)
    store(senses, RacerSense.COVERING, cover * clip(0.5 * (defence.offset - place.offset), -1.0, 1.0))
    return cover


@kernel
def sense_race(wave: WaveState, atlas: Floats, senses: Floats) -> None:
    """Fill the first rows of `senses` with a racer's senses."""
    body = wave.body
    count = wave.rules.racer_senses
    cover = spread(0.0)
    early = _safe_speed(wave, atlas, AtlasRow.EARLY_RADIUS.value)
    for row in range(RacerSense.BLOCKED_LEFT, count):
        store(senses, row, spread(0.0))
    if wave.rules.traffic:
        _sense_rivals(wave, senses)
        if count > FIRST_SENSE_COUNT:
            cover = _defend(wave, senses, (body.vx * body.heading_x + body.vy * body.heading_y) / early)
    _sense_edges(wave, senses)
    _sense_driving(wave, atlas, senses, early, cover)
    for row in range(count):
        store(senses, row, load(senses, row) * load(wave.rules.racer_sight, row))


@kernel
def tally_conduct(wave: WaveState, atlas: Floats) -> None:
    """Add one decision's speeding, edging, pushing and crowding to each racer's record."""
    body = wave.body
    place = wave.place
    race = wave.race
    seconds = wave.rules.decision_ticks * DT
    safe = _safe_speed(wave, atlas, AtlasRow.LINE_RADIUS.value)
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    race.speeding += maximum(forward - _speed_limit(wave, atlas, safe), 0.0) * seconds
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
