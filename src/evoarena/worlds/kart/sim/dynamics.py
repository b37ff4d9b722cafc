"""A kart as a planar rigid body on two axles whose tyres slip. Forces are per unit of mass, so in m/s²."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Lanes, maximum, minimum, where
from evoarena.kernels.maths import clip, length
from evoarena.worlds.kart.sim.wave_state import DT, TICKS_PER_SECOND, Body, Controls

# The kart. Reference laps are for these limits; car.py makes other cars.
TOP_SPEED = 40.0
ENGINE = 8.0
GRIP = 12.0
KART_WIDTH = 1.4
KART_LENGTH = 2.0
VERGE = 4.0  # m of grass between the road's edge and the barrier

REVERSE_SPEED = 8.0
GRASS_GRIP = 4.5
GRASS_DRAG = 0.18  # per second; this drag plus GRASS_GRIP stays under GRIP, so grass never brakes better than road
AXLE = 0.35  # each axle's distance from the centre, as a share of the length
INERTIA = 0.15  # as a share of the length squared
# These three lines make a kart at the limit run wide instead of spinning.
FRONT_GRIP = 0.49  # the front axle's share of the grip
FRONT_DRIVE = 0.55  # the front axle's share of the engine and the brakes
FRONT_SLIP, REAR_SLIP = 0.10, 0.06  # the slip angles at which the tyres reach their full force
CREEP = 3.0  # m/s added to the speed in slip angles, to keep the integration stable at rest; more with more grip
FLIP_IMPULSE = 9.0  # m/s, sideways
FLIP_TICKS = 2 * TICKS_PER_SECOND
ROOF_FRICTION = 4.0
IMPACT_FADE = 20.0  # m/s per second


@inlined
def steering_lock(body: Body, speed: Lanes) -> Lanes:
    """The tangent of the wheels' angle at full steer. The angle shrinks with speed, to just over what grip can use."""
    return minimum(0.6, 0.07 + 2 * AXLE * body.length * body.grip / (speed * speed + 1.0))


@inlined
def _drive(body: Body, controls: Controls, forward: Lanes, speed: Lanes) -> Lanes:
    """The forward force that the engine and the brakes ask of the tyres."""
    limit = where((controls.throttle < 0.0) & (forward < 0.0), body.reverse_speed, body.top_speed)
    engine = controls.throttle * body.engine * maximum(1.0 - speed / limit, 0.0)
    return engine - controls.brake * clip(forward * TICKS_PER_SECOND, -body.grip, body.grip)


@inlined
def _within_grip(along: Lanes, across: Lanes, grip: Lanes) -> tuple[Lanes, Lanes]:
    """Share one axle's grip between driving or braking, and cornering."""
    scale = minimum(1.0, grip / length(along, across))
    return along * scale, across * scale


@inlined
def _front_force(
    drive: Lanes, steer: Lanes, forward: Lanes, sideways: Lanes, rolling: Lanes, grip: Lanes
) -> tuple[Lanes, Lanes]:
    """The front axle's force, forwards and leftwards, given the axle's own velocity."""
    cos = 1.0 / length(steer, steer * 0.0 + 1.0)
    sin = steer * cos
    slip = (sideways * cos - forward * sin) / rolling
    along, across = _within_grip(drive, -grip * clip(slip * (1 / FRONT_SLIP), -1.5, 1.5), grip)
    return along * cos - across * sin, along * sin + across * cos


@inlined
def _rear_force(drive: Lanes, handbrake: Lanes, forward: Lanes, slip: Lanes, grip: Lanes) -> tuple[Lanes, Lanes]:
    """The rear axle's force. The handbrake locks these wheels, which then drag and hold the kart less in line."""
    along = drive * (1.0 - handbrake) - handbrake * clip(forward * (TICKS_PER_SECOND / 2), -grip, grip)
    across = -grip * clip(slip * (1 / REAR_SLIP), -3.0, 3.0) * (1.0 - 0.8 * handbrake)
    return _within_grip(along, across, grip)


@kernel
def accelerate(body: Body, controls: Controls, on_road: Lanes) -> None:
    """Apply one tick of tyre forces and drag to the velocity and the yaw rate."""
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    sideways = body.vy * body.heading_x - body.vx * body.heading_y
    speed = length(forward, sideways)
    grip = body.grip * where(on_road > 0.0, 1.0, body.grass_grip)
    drive = _drive(body, controls, forward, speed)
    swing = AXLE * body.length * body.yaw_rate
    steer = controls.steer * steering_lock(body, speed)
    rolling = abs(forward) + maximum(body.grip * (CREEP / GRIP), CREEP)
    rear_slip = (sideways - swing) / rolling
    front_x, front_y = _front_force(drive * FRONT_DRIVE, steer, forward, sideways + swing, rolling, grip * FRONT_GRIP)
    rear_x, rear_y = _rear_force(
        drive * (1 - FRONT_DRIVE), controls.handbrake, forward, rear_slip, grip * (1 - FRONT_GRIP)
    )

    inverted = body.inverted_ticks > 0.0
    roof = minimum(ROOF_FRICTION / speed, TICKS_PER_SECOND)
    grass = GRASS_DRAG * TOP_SPEED / GRIP * body.grip / maximum(body.top_speed, TOP_SPEED)
    drag = (1.0 - on_road) * grass + where(inverted, roof, 0.0)
    along = where(inverted, 0.0, front_x + rear_x) - drag * forward
    across = where(inverted, 0.0, front_y + rear_y) - drag * sideways
    spin = where(inverted, -3.0 * body.yaw_rate, (front_y - rear_y) * (AXLE / INERTIA / body.length))

    body.vx = _settled(body.vx + (along * body.heading_x - across * body.heading_y) * DT)
    body.vy = _settled(body.vy + (along * body.heading_y + across * body.heading_x) * DT)
    body.yaw_rate = _settled(body.yaw_rate + spin * DT)
    body.acceleration = along
    body.slip = minimum(abs(rear_slip) * (0.25 / REAR_SLIP), 1.0)
    body.inverted_ticks = maximum(body.inverted_ticks - 1.0, 0.0)
    body.impact = maximum(body.impact - IMPACT_FADE * DT, 0.0)


@inlined
def _settled(rate: Lanes) -> Lanes:
    """Round a dying motion to rest before it reaches denormal numbers, which are slow."""
    return where(abs(rate) < 1e-9, 0.0, rate)


@inlined
def _accumulate(total: Lanes, excess: Lanes, step: Lanes) -> tuple[Lanes, Lanes]:
    """Add a step by Kahan summation. In plain float32, a kart kilometres from the origin would jitter by a few m/s²."""
    step = step - excess
    moved = total + step
    return moved, (moved - total) - step


@kernel
def move(body: Body, alive: Lanes) -> None:
    """Carry the kart along its velocity for one tick. A dead kart stays where it is."""
    scale = alive * minimum(1.0, maximum(body.top_speed, TOP_SPEED) / length(body.vx, body.vy))
    body.vx *= scale
    body.vy *= scale
    body.yaw_rate *= alive
    body.x, body.x_excess = _accumulate(body.x, body.x_excess, body.vx * DT)
    body.y, body.y_excess = _accumulate(body.y, body.y_excess, body.vy * DT)
    turn = body.yaw_rate * DT
    x, y = body.heading_x - turn * body.heading_y, body.heading_y + turn * body.heading_x
    scale = 1.0 / length(x, y)
    body.heading_x, body.heading_y = x * scale, y * scale


@inlined
def hit(body: Body, impulse_x: Lanes, impulse_y: Lanes) -> Lanes:
    """Apply an impulse through the kart's centre, and return its size in m/s. A hard one from the side flips the kart.

    An impulse never turns the kart, or evolution would learn to steer by hitting things.
    """
    body.vx += impulse_x
    body.vy += impulse_y
    size = maximum(length(impulse_x, impulse_y) - 1e-5, 0.0)
    sideways = abs(impulse_y * body.heading_x - impulse_x * body.heading_y)
    flips = (sideways > FLIP_IMPULSE) & (body.inverted_ticks == 0.0)
    body.inverted_ticks = where(flips, FLIP_TICKS, body.inverted_ticks)
    body.impact = maximum(body.impact, size)
    return size
