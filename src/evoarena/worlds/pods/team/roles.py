"""From the referee's pods to the flyers that the networks sense: who races, and who blocks."""

import math

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.bots.sketch import MILEAGE, Flyers
from evoarena.worlds.pods.sim.physics import to_goal
from evoarena.worlds.pods.sim.records import Pods
from evoarena.worlds.pods.sim.rule_numbers import PODS

LAST_MINUTE = 40  # turns on the clock below which the blocker must try for a checkpoint
SWAP_MARGIN = 1500.0  # by which the blocker must be ahead to take over, so that roles do not flicker

Order = NDArray[np.int64]
"""The pod that each flyer stands for."""


@entry_point
def cast_roles(pods: Pods, route: Floats, order: Order) -> None:
    for first in range(0, PODS, 2):
        racer, blocker = pods[order[first]], pods[order[first + 1]]
        lead = route[MILEAGE, blocker.progress] - route[MILEAGE, racer.progress] - to_goal(blocker) + to_goal(racer)
        if lead > SWAP_MARGIN:
            order[first], order[first + 1] = order[first + 1], order[first]


@entry_point
def seat_flyers(pods: Pods, before: Pods, order: Order, flyers: Flyers, lane: int, first_column: int) -> None:
    """`before` are the pods a turn ago, and the lane's route begins at `first_column`."""
    for index in range(PODS):
        pod, old, flyer = pods[order[index]], before[order[index]], flyers[index]
        flyer.x[lane], flyer.y[lane], flyer.vx[lane], flyer.vy[lane] = pod.x, pod.y, pod.vx, pod.vy
        flyer.last_velocity.x[lane], flyer.last_velocity.y[lane] = old.vx, old.vy
        flyer.heading.x[lane], flyer.heading.y[lane] = math.cos(pod.heading), math.sin(pod.heading)
        flyer.shield[lane], flyer.boost[lane], flyer.clock[lane] = pod.shield, 1 - pod.boost_spent, pod.clock
        flyer.column[lane] = first_column + pod.progress
