"""One turn, bit for bit as the referee plays it. The order of the arithmetic is part of the rules: do not tidy it."""

import math

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.worlds.pods.sim.records import Commands, Course, Pod, PodCommand, Pods
from evoarena.worlds.pods.sim.rule_numbers import (
    BOOST,
    BOOST_THRUST,
    CHECKPOINT_RADIUS,
    CONTACT,
    FRICTION,
    MAX_TURN,
    MAX_TURNS,
    MIN_IMPULSE,
    PODS,
    SHIELD,
    SHIELD_TURNS,
    SHIELDED_INVERSE_MASS,
)

GOING_ON = -1
ENDS = ("timeout", "finish", "limit")

_NEVER = 2.0
_MOST_BOUNCES = 10_000  # far more than any real turn has; the limit only keeps a turn from being endless


@inlined
def _within_a_circle(angle: float) -> float:
    """fmod(angle, 2π). C's fmod is slow, so it is skipped for the many angles that it would not change."""
    return angle if abs(angle) < math.tau else float(np.fmod(angle, math.tau))


@inlined
def shortest_turn(heading: float, bearing: float) -> float:
    error = _within_a_circle(bearing - heading)
    return _within_a_circle(2 * error) - error


@inlined
def _power(pod: Pod, command: PodCommand, max_thrust: float) -> float:
    power = command.thrust
    if command.kind == BOOST:
        power = max_thrust if pod.boost_spent else BOOST_THRUST
        pod.boost_spent = 1
    elif command.kind == SHIELD:
        pod.shield = SHIELD_TURNS
    return 0.0 if pod.shield > 0 else power


@inlined
def _obey(pod: Pod, command: PodCommand, max_thrust: float, is_first_turn: bool) -> None:
    power = _power(pod, command, max_thrust)
    if command.x == pod.x and command.y == pod.y:
        return
    bearing = math.atan2(command.y - pod.y, command.x - pod.x)
    turn = shortest_turn(0.0 if is_first_turn else pod.heading, bearing)
    if is_first_turn:
        pod.heading = turn
    elif turn < -MAX_TURN:
        pod.heading -= MAX_TURN
    elif turn > MAX_TURN:
        pod.heading += MAX_TURN
    else:
        pod.heading = bearing
    pod.vx += math.cos(pod.heading) * power
    pod.vy += math.sin(pod.heading) * power


@inlined
def contact_time(a: Pod, b: Pod) -> float:
    """The time in turns until two coasting pods touch. It is above 1 if they do not touch in this turn."""
    dx, dy, wx, wy = b.x - a.x, b.y - a.y, b.vx - a.vx, b.vy - a.vy
    gap, approach, speed = dx * dx + dy * dy - CONTACT**2, dx * wx + dy * wy, wx * wx + wy * wy
    if gap <= 0:
        return 0.0
    reach = approach * approach - speed * gap
    return _NEVER if approach > 0 or speed == 0 or reach < 0 else (-approach - math.sqrt(reach)) / speed


@kernel
def _bounce(a: Pod, b: Pod) -> None:
    dx, dy = b.x - a.x, b.y - a.y
    distance = math.sqrt(dx * dx + dy * dy)
    nx, ny = (dx / distance, dy / distance) if distance else (1.0, 0.0)
    give_a = SHIELDED_INVERSE_MASS if a.shield == SHIELD_TURNS else 1.0
    give_b = SHIELDED_INVERSE_MASS if b.shield == SHIELD_TURNS else 1.0
    force = (nx * (a.vx - b.vx) + ny * (a.vy - b.vy)) / (give_a + give_b)
    a.impulse = b.impulse = impulse = force + max(force, MIN_IMPULSE)
    a.vx, a.vy = a.vx - nx * impulse * give_a, a.vy - ny * impulse * give_a
    b.vx, b.vy = b.vx + nx * impulse * give_b, b.vy + ny * impulse * give_b
    a.impact_x = b.impact_x = a.x + dx / 2
    a.impact_y = b.impact_y = a.y + dy / 2
    if distance <= CONTACT:
        push = (CONTACT - distance) / 2 + 0.00001
        a.x, a.y = a.x - nx * push, a.y - ny * push
        b.x, b.y = b.x + nx * push, b.y + ny * push


@inlined
def checkpoint(course: Course, progress: int) -> tuple[float, float]:
    index = progress % len(course.checkpoints)
    return course.checkpoints[index, 0], course.checkpoints[index, 1]


@inlined
def passes_within(x: float, y: float, to_x: float, to_y: float, pod: Pod, radius: float) -> bool:
    """Whether the segment from (x, y) to (to_x, to_y) comes within `radius` of the pod's next checkpoint."""
    qx, qy = to_x - x, to_y - y
    along, span = (pod.goal_x - x) * qx + (pod.goal_y - y) * qy, qx * qx + qy * qy
    if along > 0:
        share = along / span
        x, y = (to_x, to_y) if share > 1 else (x + share * qx, y + share * qy)
    return (x - pod.goal_x) * (x - pod.goal_x) + (y - pod.goal_y) * (y - pod.goal_y) < radius * radius


@inlined
def _test_checkpoint(pod: Pod, course: Course) -> None:
    if passes_within(pod.mark_x, pod.mark_y, pod.x, pod.y, pod, CHECKPOINT_RADIUS):
        pod.progress, pod.clock = min(pod.progress + 1, course.finish), course.clock
        pod.goal_x, pod.goal_y = checkpoint(course, pod.progress)
    pod.mark_x, pod.mark_y = pod.x, pod.y


@inlined
def _first_contact(pods: Pods, left: float) -> tuple[float, int, int]:
    time, first, second = left, -1, -1
    for a in range(PODS - 1, 0, -1):
        for b in range(a - 1, -1, -1):
            contact = contact_time(pods[a], pods[b])
            if contact <= time:
                time, first, second = contact, a, b
    return time, first, second


@inlined
def _move(pods: Pods, course: Course) -> None:
    left = 1.0
    for _ in range(_MOST_BOUNCES):
        time, first, second = _first_contact(pods, left) if course.collisions else (left, -1, -1)
        for index in range(PODS):
            pods[index].x += pods[index].vx * time
            pods[index].y += pods[index].vy * time
        left -= time
        if first >= 0:
            _bounce(pods[first], pods[second])
        if not left > 0:
            return
        for index in range(PODS):
            _test_checkpoint(pods[index], course)


@entry_point
def play_turn(pods: Pods, commands: Commands, course: Course, is_first_turn: bool) -> None:
    for index in range(PODS):
        pod = pods[index]
        pod.mark_x, pod.mark_y = pod.x, pod.y
        pod.impulse = 0.0
        _obey(pod, commands[index], course.max_thrust, is_first_turn)
    _move(pods, course)
    for index in range(PODS):
        pod = pods[index]
        pod.vx, pod.vy = np.trunc(pod.vx * FRICTION), np.trunc(pod.vy * FRICTION)
        pod.x, pod.y = np.floor(pod.x + 0.5), np.floor(pod.y + 0.5)
        pod.shield = max(pod.shield - 1, 0)
        _test_checkpoint(pod, course)
        pod.clock -= 1


@inlined
def to_goal(pod: Pod) -> float:
    return math.sqrt((pod.goal_x - pod.x) ** 2 + (pod.goal_y - pod.y) ** 2)


@inlined
def leader(pods: Pods, team: int) -> int:
    """The index of the team's pod that is further along the course."""
    a, b = pods[2 * team], pods[2 * team + 1]
    return 2 * team + int(b.progress > a.progress or (b.progress == a.progress and to_goal(b) < to_goal(a)))


@entry_point
def outcome(pods: Pods, course: Course, turns: int) -> tuple[int, int]:
    """The winning team after so many turns, or GOING_ON; and how the race ended, as an index into ENDS."""
    for team in range(2):
        if max(pods[2 * team].clock, pods[2 * team + 1].clock) <= 0:
            return 1 - team, 0
    best, first = -math.inf, 0
    for index in range(PODS):
        if pods[index].progress == course.finish:
            return index // 2, 1
        score = pods[index].progress * 1_000_000 - to_goal(pods[index])
        if score > best:
            best, first = score, index
    return first // 2 if turns == MAX_TURNS else GOING_ON, 2
