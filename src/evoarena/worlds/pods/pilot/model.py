"""The pilot's forward model of the rules.

The model keeps headings as vectors and handles at most four bounces in a turn. So it is several times as fast as the
referee's arithmetic, and a unit or two off. It only predicts: real games are played by the exact rules.
"""

from math import floor, sqrt

from evoarena.kernels.compiler import routine, stage
from evoarena.worlds.pods.pilot.tables import RAISE_SHIELD, USE_BOOST, Pilot, clamp
from evoarena.worlds.pods.sim.rule_numbers import (
    BOOST_THRUST,
    CHECKPOINT_RADIUS,
    CLOCK,
    CONTACT,
    FRICTION,
    MAX_TURN,
    MIN_IMPULSE,
    PODS,
    SHIELD_TURNS,
    SHIELDED_INVERSE_MASS,
)

_PASS_BONUS = 1500.0  # more than a checkpoint is wide, so that passing one is always progress
_SURE_RADIUS = CHECKPOINT_RADIUS - 2
_MOST_BOUNCES = 4
_BEYOND = 60_000.0  # between the imaginary checkpoints after the finish
_NEVER = 2.0  # a contact time after the end of the turn


@routine
def norm(pilot: Pilot, x: float, y: float) -> float:
    """The length of a vector. It is never quite 0, so it is safe to divide by."""
    return sqrt(x * x + y * y + 1e-12)


@stage
def measure_course(pilot: Pilot, count: int, laps: int) -> None:
    """Measure the distance to each checkpoint. Call this once `map_x` and `map_y` are filled."""
    pilot.count = count
    pilot.finish = laps * count + 1
    for i in range(count):
        after: int = i + 1 if i + 1 < count else 0
        leg = norm(pilot, pilot.map_x[after] - pilot.map_x[i], pilot.map_y[after] - pilot.map_y[i])
        pilot.map_mileage[i + 1] = pilot.map_mileage[i] + leg + _PASS_BONUS


@stage
def find_goals(pilot: Pilot, flyer: int) -> None:
    """Look up a flyer's next three checkpoints by its progress. After the finish, they lie far off and straight on."""
    progress: int = pilot.progress[flyer]
    laps: int = progress // pilot.count
    at: int = progress - laps * pilot.count
    pilot.mileage[flyer] = laps * pilot.map_mileage[pilot.count] + pilot.map_mileage[at]
    if progress >= pilot.finish:
        pilot.mileage[flyer] = laps * pilot.map_mileage[pilot.count] + _BEYOND + _PASS_BONUS
    for later in range(3):
        x = pilot.map_x[at]
        y = pilot.map_y[at]
        if progress + later >= pilot.finish:
            dx = pilot.map_x[0] - pilot.map_x[pilot.count - 1]
            dy = pilot.map_y[0] - pilot.map_y[pilot.count - 1]
            reach = _BEYOND * (progress + later - pilot.finish + 1) / norm(pilot, dx, dy)
            x = pilot.map_x[0] + dx * reach
            y = pilot.map_y[0] + dy * reach
        pilot.goal_x[3 * flyer + later] = x
        pilot.goal_y[3 * flyer + later] = y
        at = at + 1 if at + 1 < pilot.count else 0


@routine
def covered(pilot: Pilot, flyer: int) -> float:
    """The distance that a flyer has come along the course."""
    to_goal = norm(pilot, pilot.goal_x[3 * flyer] - pilot.x[flyer], pilot.goal_y[3 * flyer] - pilot.y[flyer])
    return pilot.mileage[flyer] - to_goal


@routine
def team_clock(pilot: Pilot, first: int, team: int) -> int:
    """The turns that a team has left to pass a checkpoint, among the four flyers from `first` on."""
    return max(pilot.clock[first + 2 * team], pilot.clock[first + 2 * team + 1])


@stage
def copy_moment(pilot: Pilot, source: int, target: int) -> None:
    """Copy four flyers, with their moves."""
    for pod in range(PODS):
        old: int = source + pod
        copy: int = target + pod
        pilot.x[copy] = pilot.x[old]
        pilot.y[copy] = pilot.y[old]
        pilot.vx[copy] = pilot.vx[old]
        pilot.vy[copy] = pilot.vy[old]
        pilot.last_vx[copy] = pilot.last_vx[old]
        pilot.last_vy[copy] = pilot.last_vy[old]
        pilot.heading_x[copy] = pilot.heading_x[old]
        pilot.heading_y[copy] = pilot.heading_y[old]
        pilot.progress[copy] = pilot.progress[old]
        pilot.shield[copy] = pilot.shield[old]
        pilot.boosts[copy] = pilot.boosts[old]
        pilot.clock[copy] = pilot.clock[old]
        pilot.turn[copy] = pilot.turn[old]
        pilot.thrust[copy] = pilot.thrust[old]
        pilot.power[copy] = pilot.power[old]
        find_goals(pilot, copy)


@routine
def _obey(pilot: Pilot, flyer: int) -> None:
    angle = pilot.turn[flyer] * MAX_TURN
    square = angle * angle
    cosine = 1.0 - square * (0.5 - square * (1.0 / 24.0))
    sine = angle * (1.0 - square * (1.0 / 6.0 - square * (1.0 / 120.0)))
    heading_x = pilot.heading_x[flyer] * cosine - pilot.heading_y[flyer] * sine
    heading_y = pilot.heading_x[flyer] * sine + pilot.heading_y[flyer] * cosine
    thrust = pilot.thrust[flyer]
    if pilot.power[flyer] == RAISE_SHIELD:
        pilot.shield[flyer] = SHIELD_TURNS
    elif pilot.power[flyer] == USE_BOOST:
        thrust = BOOST_THRUST
        pilot.boosts[flyer] = 0
    if pilot.shield[flyer] > 0:
        thrust = 0.0
    pilot.heading_x[flyer] = heading_x
    pilot.heading_y[flyer] = heading_y
    pilot.last_vx[flyer] = pilot.vx[flyer]
    pilot.last_vy[flyer] = pilot.vy[flyer]
    pilot.vx[flyer] += heading_x * thrust
    pilot.vy[flyer] += heading_y * thrust


@routine
def _contact_time(pilot: Pilot, a: int, b: int) -> float:
    dx = pilot.x[b] - pilot.x[a]
    dy = pilot.y[b] - pilot.y[a]
    wx = pilot.vx[b] - pilot.vx[a]
    wy = pilot.vy[b] - pilot.vy[a]
    approach = dx * wx + dy * wy
    gap = dx * dx + dy * dy - CONTACT * CONTACT
    if gap + 2.0 * approach >= 0.0 or approach >= 0.0:
        return _NEVER
    speed = wx * wx + wy * wy
    reach = approach * approach - speed * gap
    return _NEVER if reach < 0.0 else max((-approach - sqrt(reach)) / speed, 0.0)


@routine
def _bounce(pilot: Pilot, a: int, b: int) -> None:
    distance = norm(pilot, pilot.x[b] - pilot.x[a], pilot.y[b] - pilot.y[a])
    nx = (pilot.x[b] - pilot.x[a]) / distance
    ny = (pilot.y[b] - pilot.y[a]) / distance
    give_a = SHIELDED_INVERSE_MASS if pilot.shield[a] == SHIELD_TURNS else 1.0
    give_b = SHIELDED_INVERSE_MASS if pilot.shield[b] == SHIELD_TURNS else 1.0
    force = (nx * (pilot.vx[a] - pilot.vx[b]) + ny * (pilot.vy[a] - pilot.vy[b])) / (give_a + give_b)
    impulse = force + max(force, MIN_IMPULSE)
    pilot.vx[a] -= nx * impulse * give_a
    pilot.vy[a] -= ny * impulse * give_a
    pilot.vx[b] += nx * impulse * give_b
    pilot.vy[b] += ny * impulse * give_b


@routine
def _glide(pilot: Pilot, flyer: int, time: float) -> None:
    dx = pilot.vx[flyer] * time
    dy = pilot.vy[flyer] * time
    to_x = pilot.goal_x[3 * flyer] - pilot.x[flyer]
    to_y = pilot.goal_y[3 * flyer] - pilot.y[flyer]
    nearest = clamp((to_x * dx + to_y * dy) / (dx * dx + dy * dy + 1e-6), 0.0, 1.0)
    off_x = to_x - nearest * dx
    off_y = to_y - nearest * dy
    pilot.x[flyer] += dx
    pilot.y[flyer] += dy
    if off_x * off_x + off_y * off_y < _SURE_RADIUS * _SURE_RADIUS and pilot.progress[flyer] < pilot.finish:
        pilot.progress[flyer] += 1
        pilot.clock[flyer] = CLOCK
        find_goals(pilot, flyer)


@routine
def _slowed(pilot: Pilot, speed: float) -> float:
    return -floor(-speed * FRICTION) if speed < 0.0 else floor(speed * FRICTION)


@stage
def play_turn(pilot: Pilot, first: int) -> None:
    """Carry out the moves of the four flyers from `first` on."""
    for flyer in range(first, first + PODS):
        _obey(pilot, flyer)
    left = 1.0
    for bounces in range(_MOST_BOUNCES + 1):
        time = left
        hitter: int = -1
        victim: int = -1
        if pilot.solidity > 0.0 and bounces < _MOST_BOUNCES:
            for a in range(first + 1, first + PODS):
                for b in range(first, a):
                    contact = _contact_time(pilot, a, b)
                    if contact < time:
                        time = contact
                        hitter = a
                        victim = b
        for flyer in range(first, first + PODS):
            _glide(pilot, flyer, time)
        if hitter < 0:
            break
        _bounce(pilot, hitter, victim)
        left -= time
    for flyer in range(first, first + PODS):
        pilot.x[flyer] = floor(pilot.x[flyer] + 0.5)
        pilot.y[flyer] = floor(pilot.y[flyer] + 0.5)
        pilot.vx[flyer] = _slowed(pilot, pilot.vx[flyer])
        pilot.vy[flyer] = _slowed(pilot, pilot.vy[flyer])
        pilot.shield[flyer] = max(pilot.shield[flyer] - 1, 0)
        pilot.clock[flyer] -= 1
