"""Collisions of karts with the barriers and with each other."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Lanes, Mask, any_lane, lane_numbers, maximum, minimum, spread, where
from evoarena.kernels.maths import clip, length, one_if
from evoarena.worlds.kart.sim.dynamics import VERGE, hit
from evoarena.worlds.kart.sim.placing import lead_of
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE, Body, DrivingRecord, TrackPosition

HARD_CONTACT = 2.0  # m/s

_BOUNCE = 0.2
_BARRIER_FRICTION = 1.0
_SCRAPE = 4.0  # m/s² lost to merely touching a barrier
_SAME_LEVEL = 30.0  # m; karts that meet while further apart along the track are on and under a bridge


@kernel
def hit_barriers(body: Body, place: TrackPosition, race: DrivingRecord) -> None:
    """Stop karts at the barrier, at a cost in speed that makes leaning on it slower than steering."""
    here = place.here
    room = VERGE - 0.5 * body.width
    depth = place.offset - clip(place.offset, -here.right - room, here.left + room)
    touching = (abs(depth) > 0.0) & (race.alive > 0.0)
    race.at_barrier = where(
        abs(place.offset) < where(place.offset > 0.0, here.left, here.right) + room - 0.1, 0.0, race.at_barrier
    )
    if not any_lane(touching):
        return
    side = where(touching, where(depth > 0.0, 1.0, -1.0), 0.0)
    out_x, out_y = -here.tangent_y * side, here.tangent_x * side
    body.x -= out_x * abs(depth)
    body.y -= out_y * abs(depth)
    place.offset -= depth
    push = maximum(body.vx * out_x + body.vy * out_y, 0.0) * (1 + _BOUNCE)
    friction = push * _BARRIER_FRICTION + abs(side) * (_SCRAPE * DT)
    rub = clip(body.vx * here.tangent_x + body.vy * here.tangent_y, -friction, friction)
    race.impulse += hit(body, -push * out_x - rub * here.tangent_x, -push * out_y - rub * here.tangent_y)
    race.barrier_hits += one_if(touching & (race.at_barrier == 0.0))
    race.at_barrier = where(touching, 1.0, race.at_barrier)


@inlined
def shares_road_with(place: TrackPosition, alive: Lanes, other: int) -> Mask:
    """Which karts can meet or see the kart `other`."""
    return (place.heat == place.heat[other]) & (alive * alive[other] > 0.0) & ~(lane_numbers() == other)


@inlined
def _gap_to(body: Body, other: int) -> tuple[Lanes, Lanes]:
    """The shortest vector, roughly, from the spine of the kart `other` to each kart's spine.

    A kart is a capsule: all that is within half its width of its spine, which is a line along its middle.
    """
    spine = 0.5 * (body.length - body.width)
    x, y = body.x - body.x[other], body.y - body.y[other]
    other_x, other_y = body.heading_x[other], body.heading_y[other]
    own = clip(-0.5 * (x * body.heading_x + y * body.heading_y), -spine, spine)
    theirs = clip(0.5 * (x * other_x + y * other_y), -spine[other], spine[other])
    return x + own * body.heading_x - theirs * other_x, y + own * body.heading_y - theirs * other_y


@kernel
def hit_karts(body: Body, place: TrackPosition, race: DrivingRecord) -> None:
    """Separate overlapping karts with equal and opposite impulses, all computed before any is applied."""
    shift_x, shift_y, impulse_x, impulse_y = spread(0.0), spread(0.0), spread(0.0), spread(0.0)
    any_contact = False
    for other in range(KARTS_PER_RACE):
        x, y = body.x - body.x[other], body.y - body.y[other]
        reach = 0.5 * (body.length + body.length[other])
        near = (x * x + y * y < reach * reach) & shares_road_with(place, race.alive, other)
        if not any_lane(near):
            continue
        any_contact = True
        x, y = _gap_to(body, other)
        x += (lane_numbers() - other) * 1e-4  # gives karts on the very same spot a direction to separate in
        gap = length(x, y)
        width = 0.5 * (body.width + body.width[other])
        lead = lead_of(place, other)
        touching = near & (gap < width) & (abs(lead) < _SAME_LEVEL)
        weight = where(touching, 0.5 / gap, 0.0)
        closing = minimum((body.vx - body.vx[other]) * x + (body.vy - body.vy[other]) * y, 0.0) / gap
        race.contacts += one_if(touching & (closing < -HARD_CONTACT))
        race.blame -= where(touching & (lead > 0.0), closing, 0.0)
        shift_x += x * weight * (width - gap)
        shift_y += y * weight * (width - gap)
        impulse_x -= x * weight * closing * (1 + _BOUNCE)
        impulse_y -= y * weight * closing * (1 + _BOUNCE)
    if any_contact:
        body.x += shift_x
        body.y += shift_y
        race.impulse += hit(body, impulse_x, impulse_y)
