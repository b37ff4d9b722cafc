"""The kinds of car that other games have: with late or on-off steering, or with a set turn rate and drift."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Lanes, Mask, maximum, minimum, where
from evoarena.kernels.maths import clip, one_if
from evoarena.worlds.kart.sim.dynamics import GRASS_DRAG, accelerate
from evoarena.worlds.kart.sim.wave_state import DT, TICKS_PER_SECOND, Body, Controls

KEY_THRESHOLD = 0.3  # the steer beyond which on-off steering is on


@inlined
def has_turn_rate(body: Body) -> Mask:
    return body.turn_rate > 0.0


@inlined
def braking(body: Body) -> Lanes:
    """The deceleration at full brake, in m/s²."""
    return where(has_turn_rate(body) & (body.brakes > 0.0), body.brakes, body.grip)


@inlined
def cornering(body: Body) -> Lanes:
    """The grip to plan with. A turn-rate car is also limited by its drift, its turn rate and its brakes."""
    drifting = 0.35 * body.top_speed / body.drift + 0.5 * body.engine
    limit = minimum(minimum(drifting, 0.6 * body.turn_rate * body.top_speed), 1.7 * braking(body))
    return where(has_turn_rate(body), minimum(body.grip, limit), body.grip)


@inlined
def turn_rate_at(body: Body, speed: Lanes) -> Lanes:
    """The yaw rate of a turn-rate car at full steer. It is never quite 0, so it is safe to divide by."""
    return maximum(body.turn_rate, 0.1) * clip(speed / body.turn_speed, 0.05, 1.0)


@inlined
def _turn_wheels(body: Body, controls: Controls) -> None:
    asked = controls.asked_steer
    asked = where(body.on_off > 0.0, one_if(asked > KEY_THRESHOLD) - one_if(asked < -KEY_THRESHOLD), asked)
    behind = where(abs(body.wheel - asked) < 1e-6, 0.0, body.wheel - asked)
    body.wheel = controls.steer = asked + behind * (body.steer_lag / (body.steer_lag + DT))


@kernel
def accelerate_any(body: Body, controls: Controls, on_road: Lanes) -> None:
    """Accelerate any kind of car for one tick. A turn-rate car yaws as steered, and its sideways speed dies away."""
    _turn_wheels(body, controls)
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    sideways = body.vy * body.heading_x - body.vx * body.heading_y
    turns_by_rate = has_turn_rate(body) & (body.inverted_ticks == 0.0)
    accelerate(body, controls, on_road)

    limit = where((controls.throttle < 0.0) & (forward < 0.0), body.reverse_speed, body.top_speed)
    drag = 1.0 - body.freewheeling * (1.0 - abs(controls.throttle))
    along = body.engine * (controls.throttle - drag * forward / limit)
    along -= controls.brake * clip(forward * TICKS_PER_SECOND, -braking(body), braking(body))
    grip = body.grip * where(on_road > 0.0, 1.0, body.grass_grip)
    across = clip(-sideways / (body.drift * (1.0 + body.drift_error) + 0.5 * DT), -grip, grip)
    kept = 1.0 - (1.0 - on_road) * (2 * GRASS_DRAG * DT)
    yaw_rate = (
        controls.steer * body.turn_rate * (1.0 + body.turn_rate_error) * clip(forward / body.turn_speed, -1.0, 1.0)
    )
    forward = (forward + along * DT) * kept
    sideways = where(abs(sideways) < 1e-9, 0.0, (sideways + across * DT) * kept)
    body.vx = where(turns_by_rate, forward * body.heading_x - sideways * body.heading_y, body.vx)
    body.vy = where(turns_by_rate, forward * body.heading_y + sideways * body.heading_x, body.vy)
    body.yaw_rate = where(turns_by_rate, yaw_rate, body.yaw_rate)
