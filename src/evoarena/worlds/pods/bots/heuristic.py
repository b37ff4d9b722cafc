"""The baseline bot: rules of thumb for a racer and a blocker. The pod that is further on is the racer."""

import math
from typing import NamedTuple

from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.worlds.pods.sim.physics import checkpoint, contact_time, leader, passes_within, shortest_turn, to_goal
from evoarena.worlds.pods.sim.records import Commands, Course, Pod, PodCommand, Pods
from evoarena.worlds.pods.sim.rule_numbers import BOOST, FRICTION, MAX_THRUST, PODS, SHIELD, THRUST

_MOMENTUM_TURNS = 4
_THRUST_ANGLE = math.radians(120)
_BOOST_DISTANCE = 4000
_BOOST_ANGLE = 0.1
_LOW_CLOCK = 35  # with fewer turns than this on the team's clock, the blocker races too


class HeuristicParameters(NamedTuple):
    """The heuristic's distances, speeds, turns and angles in radians, as tools/tune_pod_heuristic.py tuned them."""

    sure_radius: float = 437.0  # a pod that will coast this near to its checkpoint is sure to pass it
    edge: float = 129.0  # how far from a checkpoint's centre to aim, towards the next checkpoint
    drift: float = 2.28  # turns of velocity to aim against
    danger_zone: float = 3170.0  # within this distance of its checkpoint, a pod eases off so as not to orbit
    stall_angle: float = 0.989  # the heading error at which thrust in the danger zone falls to 0
    racer_shield_speed: float = 1170.0
    blocker_shield_speed: float = 516.0
    head_start: float = 432.0  # the blocker guards a checkpoint only if it is this much nearer than its prey
    post: float = 848.0  # the blocker waits this far from that checkpoint, towards its prey
    post_radius: float = 1090.0
    ram_range: float = 3810.0
    lead: float = 1.38  # a ram aims ahead of the prey by this times the turns until they would meet


@inlined
def _aim(pod: Pod, command: PodCommand, x: float, y: float, drift: float) -> float:
    """Steer for a point against the pod's drift, at full thrust. Gives the heading error in radians."""
    command.x, command.y = round(x - drift * pod.vx), round(y - drift * pod.vy)
    command.thrust = MAX_THRUST
    command.kind = THRUST
    return abs(shortest_turn(pod.heading, math.atan2(command.y - pod.y, command.x - pod.x)))


@inlined
def _towards(x: float, y: float, to_x: float, to_y: float, distance: float) -> tuple[float, float]:
    share = distance / math.sqrt((to_x - x) ** 2 + (to_y - y) ** 2 + 1)
    return x + (to_x - x) * share, y + (to_y - y) * share


@inlined
def _touches_within(pod: Pod, turns: int, radius: float) -> bool:
    coast = (1 - FRICTION**turns) / (1 - FRICTION)
    return passes_within(pod.x, pod.y, pod.x + coast * pod.vx, pod.y + coast * pod.vy, pod, radius)


@kernel
def _race(pod: Pod, command: PodCommand, course: Course, parameters: HeuristicParameters) -> None:
    is_last = pod.progress + 1 >= course.finish
    next_x, next_y = (pod.goal_x, pod.goal_y) if is_last else checkpoint(course, pod.progress + 1)
    if not is_last and _touches_within(pod, _MOMENTUM_TURNS, parameters.sure_radius):
        _aim(pod, command, next_x, next_y, parameters.drift)
        command.thrust = MAX_THRUST if _touches_within(pod, 1, parameters.sure_radius) else 0
        return
    x, y = _towards(pod.goal_x, pod.goal_y, next_x, next_y, parameters.edge)
    distance = to_goal(pod)
    # Close in, aiming against the whole drift would turn the pod around.
    error = _aim(pod, command, x, y, min(parameters.drift, 0.7 * distance / math.sqrt(pod.vx**2 + pod.vy**2 + 1)))
    if distance < parameters.danger_zone:
        command.thrust = round(MAX_THRUST * max(1 - error / parameters.stall_angle, 0.0))
    elif error > _THRUST_ANGLE:
        command.thrust = 0
    elif error < _BOOST_ANGLE and distance > _BOOST_DISTANCE and not pod.boost_spent and not pod.shield:
        command.kind = BOOST


@inlined
def _post(pod: Pod, prey: Pod, course: Course, parameters: HeuristicParameters) -> tuple[float, float, bool]:
    """Where the blocker should wait, and whether that is at the prey's next checkpoint.

    The post is in front of the first of the prey's checkpoints that the blocker can reach in time.
    """
    from_x = prey.x
    from_y = prey.y
    travelled = 0.0
    last = min(prey.progress + 2, course.finish - 1)
    progress = min(prey.progress, last)
    while True:
        x, y = checkpoint(course, progress)
        travelled += math.sqrt((x - from_x) ** 2 + (y - from_y) ** 2)
        own_way = math.sqrt((x - pod.x) ** 2 + (y - pod.y) ** 2)
        if progress == last or own_way + min(parameters.head_start, own_way - parameters.post) < travelled:
            x, y = _towards(x, y, from_x, from_y, parameters.post)
            return x, y, progress == prey.progress
        from_x = x
        from_y = y
        progress = progress + 1


@kernel
def _block(pod: Pod, prey: Pod, command: PodCommand, course: Course, parameters: HeuristicParameters) -> None:
    x, y, is_next = _post(pod, prey, course, parameters)
    gap = math.sqrt((prey.x - pod.x) ** 2 + (prey.y - pod.y) ** 2)
    if is_next and gap < parameters.ram_range:
        turns = parameters.lead * min(gap / (math.sqrt((prey.vx - pod.vx) ** 2 + (prey.vy - pod.vy) ** 2) + 400), 6.0)
        error = _aim(pod, command, prey.x + turns * prey.vx, prey.y + turns * prey.vy, turns)
    elif math.sqrt((x - pod.x - 5 * pod.vx) ** 2 + (y - pod.y - 5 * pod.vy) ** 2) < parameters.post_radius:
        _aim(pod, command, prey.x, prey.y, 0.0)
        error = math.pi
    else:
        error = _aim(pod, command, x, y, parameters.drift)
    if error > parameters.stall_angle:
        command.thrust = 0


@inlined
def _is_on_collision_course(pod: Pod, other: Pod, speed: float) -> bool:
    return contact_time(pod, other) <= 1 and (pod.vx - other.vx) ** 2 + (pod.vy - other.vy) ** 2 > speed**2


@entry_point
def follow_heuristic(
    pods: Pods, team: int, course: Course, parameters: HeuristicParameters, commands: Commands
) -> None:
    """Fill in a team's two commands."""
    racer, prey = leader(pods, team), leader(pods, 1 - team)
    both_race = not course.collisions or max(pods[racer].clock, pods[racer ^ 1].clock) < _LOW_CLOCK
    for index in (racer, racer ^ 1):
        if index == racer or both_race:
            _race(pods[index], commands[index], course, parameters)
        else:
            _block(pods[index], pods[prey], commands[index], course, parameters)
        commands[index].thrust = round(commands[index].thrust * course.max_thrust / MAX_THRUST)
        speed = parameters.racer_shield_speed if index == racer else parameters.blocker_shield_speed
        for other in range(PODS if course.collisions else 0):
            if other // 2 != team and _is_on_collision_course(pods[index], pods[other], speed):
                commands[index].kind = SHIELD
