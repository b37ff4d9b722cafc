"""Eight futures at once: the champion's forward model.

It follows the rules in float32, with heading vectors in place of angles, so it is many times as fast as the referee's
arithmetic and a unit or two off. No game is ever decided by it.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, any_lane, floor, gather, maximum, minimum, spread, sqrt, where
from evoarena.kernels.maths import clip, length
from evoarena.kernels.records import lanewise
from evoarena.worlds.pods.sim.maps import Checkpoints
from evoarena.worlds.pods.sim.rule_numbers import (
    CHECKPOINT_RADIUS,
    CLOCK,
    CONTACT,
    FRICTION,
    MAX_THRUST,
    MAX_TURN,
    MIN_IMPULSE,
    PODS,
    SHIELD_TURNS,
    SHIELDED_INVERSE_MASS,
)

Flyers = NDArray[Any]

_X, _Y, MILEAGE = range(3)
_PASS_BONUS = 1500.0  # more than a checkpoint is wide, so that passing one is always progress
_SURE_RADIUS = CHECKPOINT_RADIUS - 2
_MOST_BOUNCES = 4
_BEYOND = 60_000


class Point:
    x: Lanes
    y: Lanes


class Flyer:
    """A pod."""

    x: Lanes
    y: Lanes
    vx: Lanes
    vy: Lanes
    last_velocity: Point  # a turn ago
    heading: Point
    column: Lanes  # of its goal, in the route
    goal: Point
    second: Point
    third: Point
    mileage: Lanes  # its progress when it gets to the goal
    shield: Lanes
    boost: Lanes  # 1 until it is spent
    clock: Lanes
    mirror: Lanes  # −1 where its network sees left and right swapped, else 1
    turn: Lanes  # the next move: −1 to 1
    thrust: Lanes
    shields: Lanes


def route_of(checkpoints: Checkpoints, goals: int) -> Floats:
    """A column for each goal in turn, lap after lap, and for three more to look ahead to: far off, and straight on."""
    points = np.resize(np.array(checkpoints, float), (goals, 2))
    leg = points[-1] - points[-2]
    step = np.floor(leg / np.sqrt(leg @ leg + 1e-12) * _BEYOND + 0.5)
    points = np.vstack([points, points[-1] + np.arange(1, 4)[:, None] * step])
    mileage = np.cumsum([0, *(np.hypot(*np.diff(points, axis=0).T) + _PASS_BONUS)])
    return np.array([*points.T, mileage], np.float32)


@inlined
def _look_up(point: Point, route: Floats, column: Lanes) -> None:
    point.x, point.y = gather(route, _X, column), gather(route, _Y, column)


@kernel
def find_goals(flyer: Flyer, route: Floats) -> None:
    flyer.column = column = minimum(flyer.column, route.shape[1] - 3.0)
    _look_up(flyer.goal, route, column)
    _look_up(flyer.second, route, column + 1.0)
    _look_up(flyer.third, route, column + 2.0)
    flyer.mileage = gather(route, MILEAGE, column)


@inlined
def progress(flyer: Flyer) -> Lanes:
    return flyer.mileage - length(flyer.goal.x - flyer.x, flyer.goal.y - flyer.y)


@inlined
def _obey(flyer: Flyer) -> None:
    angle = flyer.turn * MAX_TURN
    square, heading = angle * angle, flyer.heading
    cos, sin = 1.0 - square * (0.5 - square * (1 / 24)), angle * (1.0 - square * (1 / 6 - square * (1 / 120)))
    heading.x, heading.y = heading.x * cos - heading.y * sin, heading.x * sin + heading.y * cos
    flyer.shield = where(flyer.shields > 0.0, SHIELD_TURNS, flyer.shield)
    power = where(flyer.shield > 0.0, 0.0, flyer.thrust)
    flyer.boost = where((flyer.thrust > MAX_THRUST) & (flyer.shields == 0.0), 0.0, flyer.boost)
    flyer.last_velocity.x, flyer.last_velocity.y = flyer.vx, flyer.vy
    flyer.vx += heading.x * power
    flyer.vy += heading.y * power


@inlined
def _contact_time(a: Flyer, b: Flyer, within: Lanes) -> Lanes:
    """2, which is after the turn, where there is none."""
    dx, dy, wx, wy = b.x - a.x, b.y - a.y, b.vx - a.vx, b.vy - a.vy
    approach, speed, gap = dx * wx + dy * wy, wx * wx + wy * wy, dx * dx + dy * dy - CONTACT**2
    reach = approach * approach - speed * gap
    meets = (approach < 0.0) & (reach >= 0.0) & (gap + 2.0 * approach * within < 0.0)
    if not any_lane(meets):
        return spread(2.0)
    return where(meets, maximum((-approach - sqrt(reach)) / speed, 0.0), 2.0)


@kernel
def _bounce(a: Flyer, b: Flyer, hit: Mask) -> None:
    distance = length(b.x - a.x, b.y - a.y)
    nx, ny = (b.x - a.x) / distance, (b.y - a.y) / distance
    give_a = where(a.shield == SHIELD_TURNS, SHIELDED_INVERSE_MASS, 1.0)
    give_b = where(b.shield == SHIELD_TURNS, SHIELDED_INVERSE_MASS, 1.0)
    force = (nx * (a.vx - b.vx) + ny * (a.vy - b.vy)) / (give_a + give_b)
    impulse = where(hit, force + maximum(force, MIN_IMPULSE), 0.0)
    a.vx, a.vy = a.vx - nx * impulse * give_a, a.vy - ny * impulse * give_a
    b.vx, b.vy = b.vx + nx * impulse * give_b, b.vy + ny * impulse * give_b


@inlined
def _glide(flyer: Flyer, time: Lanes, route: Floats) -> None:
    dx, dy, to_x, to_y = flyer.vx * time, flyer.vy * time, flyer.goal.x - flyer.x, flyer.goal.y - flyer.y
    nearest = clip((to_x * dx + to_y * dy) / (dx * dx + dy * dy + 1e-6), 0.0, 1.0)
    off_x, off_y = to_x - nearest * dx, to_y - nearest * dy
    flyer.x, flyer.y = flyer.x + dx, flyer.y + dy
    passed = (off_x * off_x + off_y * off_y < _SURE_RADIUS**2) & (time > 0.0)
    if any_lane(passed):
        flyer.column += where(passed, 1.0, 0.0)
        flyer.clock = where(passed, CLOCK, flyer.clock)
        find_goals(flyer, route)


@inlined
def _truncated(value: Lanes) -> Lanes:
    return where(value < 0.0, -floor(-value), floor(value))


@kernel
def _first_contact(flyers: Flyers, left: Lanes, solid: Mask) -> tuple[Lanes, Lanes]:
    """How long all may glide, and the pair that then meets as 4a + b, or −1."""
    time, pair = left, spread(-1.0)
    for a in range(PODS):
        for b in range(a):
            contact = _contact_time(lanewise(flyers[a]), lanewise(flyers[b]), left)
            sooner = (contact < time) & solid
            time, pair = where(sooner, contact, time), where(sooner, 4.0 * a + b, pair)
    return time, pair


@kernel
def play_turn(flyers: Flyers, route: Floats, solid: Mask) -> None:
    """Carry out each flyer's move. They collide in the lanes that are `solid`."""
    for index in range(PODS):
        _obey(lanewise(flyers[index]))
    left = spread(1.0)
    for bounces in range(_MOST_BOUNCES + 1):
        time, pair = _first_contact(flyers, left, solid & (spread(bounces) < _MOST_BOUNCES))
        for index in range(PODS):
            _glide(lanewise(flyers[index]), time, route)
        if not any_lane(pair >= 0.0):
            break
        left -= time
        for a in range(PODS):
            for b in range(a):
                if any_lane(pair == 4.0 * a + b):
                    _bounce(lanewise(flyers[a]), lanewise(flyers[b]), pair == 4.0 * a + b)
    for index in range(PODS):
        flyer = lanewise(flyers[index])
        flyer.x, flyer.y = floor(flyer.x + 0.5), floor(flyer.y + 0.5)
        flyer.vx, flyer.vy = _truncated(flyer.vx * FRICTION), _truncated(flyer.vy * FRICTION)
        flyer.shield, flyer.clock = maximum(flyer.shield - 1.0, 0.0), flyer.clock - 1.0
