"""What a pod would do without thinking: two small networks, a racer and a blocker, evolved in self-play.

Flyers come in the order racer, blocker, racer, blocker. Both networks see the same things, from the pod's own seat:
the goals of the racer that they care about, their main foe in detail, and the other two pods when near.
"""

from typing import NamedTuple

from evoarena.brains.forward import Plan, forward, plan_of
from evoarena.brains.network import Dense, Network
from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, load, store, where
from evoarena.kernels.maths import clip, length, one_if
from evoarena.kernels.records import lanewise
from evoarena.worlds.pods.rules import CONTACT, MAX_THRUST
from evoarena.worlds.pods.sketch import Flyer, Flyers, Point


def _xy(*names: str) -> list[str]:
    return [f"{name}_{axis}" for name in names for axis in ("ahead", "aside")]


SENSES = (
    *(*_xy("velocity", "goal_offset"), "cooling"),
    *(name for goal in ("goal", "second", "third") for name in (*_xy(goal), f"{goal}_nearness")),
    *(*_xy("approach", "exit"), "racer_nearness", "racer_closing", "racer_drift"),
    *(
        *_xy("foe", "foe_offset", "foe_velocity", "foe_heading"),
        "foe_nearness",
        "foe_closing",
        "foe_drift",
        "foe_cooling",
    ),
    *_xy("other_foe", "other_foe_velocity", "mate", "mate_velocity"),
)
ACTIONS = ("turn", "thrust", "shield")
ROLES = ("racer", "blocker")
NETWORK = Network(len(SENSES), [Dense(24), Dense(20), Dense(len(ACTIONS), "linear")])

_GOALS, _RACER, _FOE, _OTHER, _MATE = (
    SENSES.index(f"{name}_ahead") for name in ("goal", "approach", "foe", "other_foe", "mate")
)
_SPEED = 1 / 500
_SHIELD_RANGE = CONTACT + 300  # thrust can close this much more than coasting would


class ForwardBuffers(NamedTuple):
    """Room to run the networks in."""

    plan: Plan
    values: Floats


def new_buffers() -> ForwardBuffers:
    return ForwardBuffers(plan_of(NETWORK), plan_of(NETWORK).new_values())


@inlined
def _sense(values: Floats, row: int, seat: Flyer, x: Lanes, y: Lanes, scale: Lanes | float) -> None:
    """A vector in the pod's own frame, in two rows."""
    store(values, row, clip((x * seat.heading.x + y * seat.heading.y) * scale, -2.5, 2.5))
    store(values, row + 1, clip((y * seat.heading.x - x * seat.heading.y) * scale, -2.5, 2.5))


@inlined
def _nearness(distance: Lanes) -> Lanes:
    return 7500.0 / (distance + 2500.0) - 1.3


@inlined
def _sense_goal(values: Floats, row: int, seat: Flyer, goal: Point) -> None:
    distance = length(goal.x - seat.x, goal.y - seat.y)
    _sense(values, row, seat, goal.x - seat.x, goal.y - seat.y, 1.0 / distance)
    store(values, row + 2, _nearness(distance))


@inlined
def _sense_racer(values: Floats, seat: Flyer, racer: Flyer) -> None:
    to_x, to_y = racer.goal.x - racer.x, racer.goal.y - racer.y
    on_x, on_y, distance = racer.second.x - racer.goal.x, racer.second.y - racer.goal.y, length(to_x, to_y)
    _sense(values, _RACER, seat, to_x, to_y, 1.0 / distance)
    _sense(values, _RACER + 2, seat, on_x, on_y, 1.0 / length(on_x, on_y))
    store(values, _RACER + 4, _nearness(distance))
    store(values, _RACER + 5, (racer.vx * to_x + racer.vy * to_y) * (_SPEED / distance))
    store(values, _RACER + 6, (racer.vy * to_x - racer.vx * to_y) * (_SPEED / distance))


@inlined
def _sense_foe(values: Floats, seat: Flyer, foe: Flyer, there: Lanes) -> None:
    dx, dy, wx, wy = foe.x - seat.x, foe.y - seat.y, foe.vx - seat.vx, foe.vy - seat.vy
    distance = length(dx, dy)
    weight = there * 4500.0 / (distance + 3000.0)
    _sense(values, _FOE, seat, dx, dy, weight / distance)
    _sense(values, _FOE + 2, seat, dx + 3.0 * wx, dy + 3.0 * wy, weight * weight * (1 / 1000))
    _sense(values, _FOE + 4, seat, foe.vx, foe.vy, weight * _SPEED)
    _sense(values, _FOE + 6, seat, foe.heading.x, foe.heading.y, weight)
    store(values, _FOE + 8, weight * weight)
    store(values, _FOE + 9, (wx * dx + wy * dy) * (weight * _SPEED / distance))
    store(values, _FOE + 10, (wy * dx - wx * dy) * (weight * _SPEED / distance))
    store(values, _FOE + 11, weight * foe.shield * 0.4)


@inlined
def _sense_bystander(values: Floats, row: int, seat: Flyer, other: Flyer, there: Lanes) -> None:
    dx, dy = other.x - seat.x, other.y - seat.y
    weight = there * 4e6 / (dx * dx + dy * dy + 3e6)
    _sense(values, row, seat, dx, dy, weight * (1 / 800))
    _sense(values, row + 2, seat, other.vx - seat.vx, other.vy - seat.vy, weight * _SPEED)


@inlined
def _may_touch(seat: Flyer, other: Flyer) -> Mask:
    dx, dy = other.x + other.vx - seat.x - seat.vx, other.y + other.vy - seat.y - seat.vy
    return dx * dx + dy * dy < _SHIELD_RANGE**2


@kernel
def react(flyers: Flyers, index: int, races: bool, weights: Floats, buffers: ForwardBuffers, solid: Mask) -> None:
    """Set one flyer's move, by the racer's or the blocker's `weights`. Where pods are not `solid`, it is alone."""
    their_racer = 2 if index < 2 else 0
    foe_index = their_racer + 1 if races else their_racer
    seat, foe, other = lanewise(flyers[index]), lanewise(flyers[foe_index]), lanewise(flyers[foe_index ^ 1])
    racer, values, there = seat if races else foe, buffers.values, one_if(solid)
    _sense(values, 0, seat, seat.vx, seat.vy, _SPEED)
    _sense(values, 2, seat, racer.goal.x - seat.x - 3.0 * seat.vx, racer.goal.y - seat.y - 3.0 * seat.vy, 1 / 1500)
    store(values, 4, seat.shield * 0.4)
    _sense_goal(values, _GOALS, seat, racer.goal)
    _sense_goal(values, _GOALS + 3, seat, racer.second)
    _sense_goal(values, _GOALS + 6, seat, racer.third)
    _sense_racer(values, seat, racer)
    _sense_foe(values, seat, foe, there)
    _sense_bystander(values, _OTHER, seat, other, there)
    _sense_bystander(values, _MATE, seat, lanewise(flyers[index ^ 1]), there)
    first = forward(buffers.plan, weights, values)
    seat.turn = clip(load(values, first), -1.0, 1.0)
    seat.thrust = clip(load(values, first + 1) + 1.0, 0.0, 1.0) * MAX_THRUST
    threatened = solid & (_may_touch(seat, foe) | _may_touch(seat, other))
    seat.shields = where(threatened & (load(values, first + 2) > 0.0), 1.0, 0.0)
