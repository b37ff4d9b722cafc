"""A pod's move by its role's network, in eight futures at once. pilot.py is the slow twin.

Flyers come in the order racer, blocker, racer, blocker. Both roles sense the same things, from the pod's own seat: the
goals of the racer that they care about, their main foe in detail, and the other two pods when near. All is mirrored so
that this racer's next bend goes the same way, which halves what there is to learn.
"""

from typing import NamedTuple

from evoarena.brains.forward import Plan, forward, plan_of
from evoarena.brains.network import Network
from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, load, store, where
from evoarena.kernels.maths import clip, length, one_if
from evoarena.kernels.records import lanewise
from evoarena.worlds.pods.bots.sketch import Flyer, Flyers, Point
from evoarena.worlds.pods.sim.rule_numbers import BOOST_THRUST, CONTACT, FRICTION, MAX_THRUST
from evoarena.worlds.pods.team.team_channels import SENSES

_GOALS, _APPROACH, _FOE, _OTHER, _MATE = (
    SENSES.index(f"{name}_ahead") for name in ("goal", "approach", "foe", "other_foe", "mate")
)
_SPEED = 1 / 500
_SHIELD_RANGE = CONTACT + 300  # thrust can close this much more than coasting would


class RoleBuffers(NamedTuple):
    """Room to run a role's network in."""

    plan: Plan
    values: Floats


def new_buffers(role: Network) -> RoleBuffers:
    return RoleBuffers(plan_of(role), plan_of(role).new_values())


@inlined
def _sense(values: Floats, row: int, seat: Flyer, x: Lanes, y: Lanes, scale: Lanes | float) -> None:
    """A vector in the pod's own frame, in two rows."""
    store(values, row, clip((x * seat.heading.x + y * seat.heading.y) * scale, -2.5, 2.5))
    store(values, row + 1, clip((y * seat.heading.x - x * seat.heading.y) * scale, -2.5, 2.5) * seat.mirror)


@inlined
def _nearness(distance: Lanes) -> Lanes:
    return 7500.0 / (distance + 2500.0) - 1.3


@inlined
def _sense_goal(values: Floats, row: int, seat: Flyer, goal: Point) -> None:
    distance = length(goal.x - seat.x, goal.y - seat.y)
    _sense(values, row, seat, goal.x - seat.x, goal.y - seat.y, 1.0 / distance)
    store(values, row + 2, _nearness(distance))


@inlined
def _sense_approach(values: Floats, seat: Flyer, racer: Flyer) -> None:
    """This also decides the mirror."""
    to_x, to_y = racer.goal.x - racer.x, racer.goal.y - racer.y
    on_x, on_y, distance = racer.second.x - racer.goal.x, racer.second.y - racer.goal.y, length(to_x, to_y)
    seat.mirror = where(to_x * on_y < to_y * on_x, -1.0, 1.0)
    _sense(values, _APPROACH, seat, to_x, to_y, 1.0 / distance)
    _sense(values, _APPROACH + 2, seat, on_x, on_y, 1.0 / length(on_x, on_y))
    store(values, _APPROACH + 4, _nearness(distance))
    store(values, _APPROACH + 5, (racer.vx * to_x + racer.vy * to_y) * (_SPEED / distance))
    store(values, _APPROACH + 6, (racer.vy * to_x - racer.vx * to_y) * (_SPEED / distance) * seat.mirror)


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
    store(values, _FOE + 10, (wy * dx - wx * dy) * (weight * _SPEED / distance) * seat.mirror)
    # The protocol hides a shield, but an engine that is off shows in how the velocity has changed.
    gain_x, gain_y = foe.vx * (1 / FRICTION) - foe.last_velocity.x, foe.vy * (1 / FRICTION) - foe.last_velocity.y
    thrust = (gain_x * foe.heading.x + gain_y * foe.heading.y) * (1 / MAX_THRUST)
    store(values, _FOE + 11, weight * (clip(thrust, 0.0, 1.0) - 1.0))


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
def react(flyers: Flyers, index: int, races: bool, weights: Floats, buffers: RoleBuffers, solid: Mask) -> None:
    """Set one flyer's move, by the racer's or the blocker's `weights`. Where pods are not `solid`, it is alone."""
    their_racer = 2 if index < 2 else 0
    foe_index = their_racer + 1 if races else their_racer
    seat, foe, other = lanewise(flyers[index]), lanewise(flyers[foe_index]), lanewise(flyers[foe_index ^ 1])
    racer, values, there = seat if races else foe, buffers.values, one_if(solid)
    _sense_approach(values, seat, racer)
    _sense(values, 0, seat, seat.vx, seat.vy, _SPEED)
    _sense(values, 2, seat, racer.goal.x - seat.x - 3.0 * seat.vx, racer.goal.y - seat.y - 3.0 * seat.vy, 1 / 1500)
    store(values, 4, seat.shield * 0.4)
    store(values, 5, seat.boost)
    _sense_goal(values, _GOALS, seat, racer.goal)
    _sense_goal(values, _GOALS + 3, seat, racer.second)
    _sense_goal(values, _GOALS + 6, seat, racer.third)
    _sense_foe(values, seat, foe, there)
    _sense_bystander(values, _OTHER, seat, other, there)
    _sense_bystander(values, _MATE, seat, lanewise(flyers[index ^ 1]), there)
    first = forward(buffers.plan, weights, values)
    seat.turn = clip(load(values, first), -1.0, 1.0) * seat.mirror
    shields = solid & (_may_touch(seat, foe) | _may_touch(seat, other)) & (load(values, first + 2) > 0.0)
    boosts = (load(values, first + 3) > 0.0) & (seat.boost > 0.0) & (seat.shield == 0.0)
    seat.thrust = where(boosts, BOOST_THRUST, clip(load(values, first + 1) + 1.0, 0.0, 1.0) * MAX_THRUST)
    seat.shields = one_if(shields)
