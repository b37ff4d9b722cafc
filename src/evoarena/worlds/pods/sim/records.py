"""A race as kernels see it: four Pod records, four PodCommand records and the course."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.records import Double, dtype_of
from evoarena.worlds.pods.sim.maps import Checkpoints
from evoarena.worlds.pods.sim.rule_numbers import CLOCK, MAX_THRUST, PODS, START_OFFSETS

Pods = NDArray[Any]
Commands = NDArray[Any]


class Pod:
    x: Double
    y: Double
    vx: Double
    vy: Double
    heading: Double  # in radians, never wrapped
    mark_x: Double  # where the pod was when it was last tested for passing its checkpoint
    mark_y: Double
    goal_x: Double
    goal_y: Double
    progress: int  # checkpoints passed + 1
    clock: int  # turns left to pass a checkpoint; a team's clock is the larger of its two pods'
    shield: int
    boost_spent: int
    impulse: Double  # of this turn's last bounce, or 0
    impact_x: Double
    impact_y: Double


class PodCommand:
    x: Double
    y: Double
    thrust: Double
    kind: int  # THRUST, BOOST or SHIELD


class Course(NamedTuple):
    checkpoints: NDArray[np.float64]
    finish: int  # the progress of a pod that has finished
    collisions: bool
    clock: int  # what a pod's clock is set to when it passes a checkpoint
    max_thrust: float


def new_course(
    checkpoints: Checkpoints,
    laps: int,
    *,
    collisions: bool = True,
    server_clock: bool = False,
    max_thrust: int = MAX_THRUST,
) -> Course:
    finish = laps * len(checkpoints) + 1
    return Course(np.array(checkpoints, float), finish, collisions, CLOCK + server_clock, float(max_thrust))


def new_commands() -> Commands:
    return np.zeros(PODS, dtype_of(PodCommand))


def starting_grid(course: Course) -> Pods:
    (x, y), (goal_x, goal_y) = course.checkpoints[:2]
    distance = math.sqrt((goal_x - x) * (goal_x - x) + (goal_y - y) * (goal_y - y))
    pods = np.zeros(PODS, dtype_of(Pod))
    offsets = np.array(START_OFFSETS)
    pods["x"] = np.floor(x + (goal_y - y) / distance * offsets + 0.5)
    pods["y"] = np.floor(y - (goal_x - x) / distance * offsets + 0.5)
    pods["heading"] = -(math.pi / 180)
    pods["progress"] = 1
    pods["clock"] = CLOCK
    pods["goal_x"], pods["goal_y"] = goal_x, goal_y
    return pods
