"""The teacher, a hand-written driver: pure pursuit of the centreline, at a speed worked out from the whole map.

The teacher only drives. Early in training its controls are blended with a network's, and later it is the yardstick.
"""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, gather, maximum, minimum, spread, sqrt, where
from evoarena.kernels.maths import clip, length
from evoarena.worlds.kart.sim.car_kinds import cornering, has_turn_rate, turn_rate_at
from evoarena.worlds.kart.sim.collisions import shares_road_with
from evoarena.worlds.kart.sim.dynamics import AXLE, GRIP, steering_lock
from evoarena.worlds.kart.sim.placing import centreline_ahead, lead_of
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, WaveState
from evoarena.worlds.kart.tracks.atlas import AtlasRow

_UNDERSTEER = 0.042  # extra wheel angle when cornering takes all of the grip
_YAW_GAIN = 0.12
_PASSING_GAP = 1.0  # m


@inlined
def _mind_traffic(wave: WaveState, speed: Lanes) -> tuple[Lanes, Lanes]:
    """The offset at which to pass the nearest kart ahead, and the speed that avoids running into any."""
    place = wave.place
    size = wave.body.length
    width = wave.body.width
    line = spread(0.0)
    nearest = spread(30.0)
    limit = spread(1000.0)
    room = width + _PASSING_GAP
    for other in range(KARTS_PER_RACE):
        lead = lead_of(place, other)
        theirs = place.offset[other]
        ahead = shares_road_with(place, wave.race.alive, other) & (lead > -0.5 - size)
        to_pass = ahead & (lead < nearest) & (lead < size + 2.0 + 2.0 * (speed - speed[other]))
        roomier = where(place.here.left - theirs > place.here.right + theirs, room, -room)
        side = where(abs(place.offset - theirs) > 1.0, where(place.offset > theirs, room, -room), roomier)
        line = where(to_pass, theirs + side, line)
        nearest = where(to_pass, lead, nearest)
        in_the_way = ahead & (lead > 0.0) & (abs(place.offset - theirs) < width + 0.2)
        limit = where(in_the_way, minimum(limit, maximum(speed[other] + 0.8 * (lead - size - 2.0), 3.0)), limit)
    return clip(line, 1.2 - place.here.right, place.here.left - 1.2), limit


@kernel
def advise(wave: WaveState, atlas: Floats) -> tuple[Lanes, Lanes, Lanes]:
    """The teacher's steer, throttle and brake."""
    body, place = wave.body, wave.place
    speed = length(body.vx, body.vy)
    forwards, leftwards = centreline_ahead(place, body, atlas, clip(2.0 + 0.45 * speed, 5.0, 20.0))
    target = gather(atlas, AtlasRow.SAFE_SPEED, place.first + place.station + 2.0) * sqrt(cornering(body) * (1 / GRIP))
    if wave.rules.traffic:
        line, limit = _mind_traffic(wave, speed)
        leftwards += line
        target = minimum(target, limit)
    target = where((place.on_road > 0.0) & (forwards > 0.0), target, minimum(target, 10.0))

    curvature = 2.0 * leftwards / (forwards * forwards + leftwards * leftwards + 1e-3)
    angle = curvature * (2 * AXLE * body.length + _UNDERSTEER * speed * speed / body.grip)
    angle += _YAW_GAIN * (curvature * speed - body.yaw_rate)
    steer = angle / steering_lock(body, speed)
    if wave.rules.has_kinds:
        steer = where(has_turn_rate(body), (1.0 + body.drift) * curvature * speed / turn_rate_at(body, speed), steer)
    steer = where(forwards > 0.0, clip(steer, -1.0, 1.0), where(leftwards > 0.0, 1.0, -1.0))
    return steer, clip(target - speed, 0.0, 1.0), clip(0.5 * (speed - target), 0.0, 0.9)
