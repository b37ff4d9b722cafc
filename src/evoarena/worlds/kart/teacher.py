"""The hand-written driver: pure pursuit of the centreline, at a speed worked out from the whole map.

It only drives. Networks are blended with it while they are young, and measured against it afterwards.
"""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, gather, maximum, minimum, spread, where
from evoarena.kernels.maths import clip, length
from evoarena.worlds.kart.atlas import Row
from evoarena.worlds.kart.collisions import shares_road_with
from evoarena.worlds.kart.physics import AXLE, TOP_SPEED, steering_lock
from evoarena.worlds.kart.placing import centreline_ahead, lead_of
from evoarena.worlds.kart.state import KARTS_PER_RACE, WaveState

_UNDERSTEER = 0.0035  # extra wheel angle per m/s² of cornering
_YAW_GAIN = 0.12
_PASSING_ROOM = 2.4


@inlined
def _mind_traffic(wave: WaveState, speed: Lanes) -> tuple[Lanes, Lanes]:
    """The offset at which to pass the nearest kart ahead, and the speed that avoids running into any."""
    place = wave.place
    line, nearest, limit = spread(0.0), spread(30.0), spread(2 * TOP_SPEED)
    for other in range(KARTS_PER_RACE):
        lead, theirs = lead_of(place, other), place.offset[other]
        ahead = shares_road_with(place, wave.race.alive, other) & (lead > -2.5)
        to_pass = ahead & (lead < nearest) & (lead < 4.0 + 2.0 * (speed - speed[other]))
        roomier = where(place.here.left - theirs > place.here.right + theirs, _PASSING_ROOM, -_PASSING_ROOM)
        side = where(
            abs(place.offset - theirs) > 1.0, where(place.offset > theirs, _PASSING_ROOM, -_PASSING_ROOM), roomier
        )
        line, nearest = where(to_pass, theirs + side, line), where(to_pass, lead, nearest)
        in_the_way = ahead & (lead > 0.0) & (abs(place.offset - theirs) < 1.6)
        limit = where(in_the_way, minimum(limit, maximum(speed[other] + 0.8 * (lead - 4.0), 3.0)), limit)
    return clip(line, 1.2 - place.here.right, place.here.left - 1.2), limit


@kernel
def advise(wave: WaveState, atlas: Floats) -> tuple[Lanes, Lanes, Lanes]:
    """The teacher's steer, throttle and brake."""
    body, place = wave.body, wave.place
    speed = length(body.vx, body.vy)
    forwards, leftwards = centreline_ahead(place, body, atlas, clip(2.0 + 0.45 * speed, 5.0, 20.0))
    target = gather(atlas, Row.SAFE_SPEED, place.first + place.station + 2.0)
    if wave.rules.traffic:
        line, limit = _mind_traffic(wave, speed)
        leftwards += line
        target = minimum(target, limit)
    target = where((place.on_road > 0.0) & (forwards > 0.0), target, minimum(target, 10.0))

    curvature = 2.0 * leftwards / (forwards * forwards + leftwards * leftwards + 1e-3)
    angle = curvature * (2 * AXLE + _UNDERSTEER * speed * speed) + _YAW_GAIN * (curvature * speed - body.yaw_rate)
    steer = where(forwards > 0.0, clip(angle / steering_lock(speed), -1.0, 1.0), where(leftwards > 0.0, 1.0, -1.0))
    return steer, clip(target - speed, 0.0, 1.0), clip(0.5 * (speed - target), 0.0, 0.9)
