"""What the bots that search have in common."""

import math
from typing import Protocol

from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.records import Pods
from evoarena.worlds.pods.sim.rule_numbers import MAX_THRUST, MAX_TURN

FAR = 100_000.0  # a target this far off gives a precise heading, even when rounded to whole units

Path = list[list[int]]


class Planner(Protocol):
    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        """The moves of pods 0 and 1. `asked_at` is the `time.perf_counter()` at which the turn began."""

    def paths(self) -> list[Path]:
        """The paths that the last `choose` expected pods 0 and 1 to take."""


def steering(pod: Pods, turn: float, thrust: float, kind: int) -> Move:
    """The move that turns a pod by `turn`, from −1 to 1, times the greatest turn."""
    heading = float(pod["heading"]) + turn * MAX_TURN
    x, y = float(pod["x"]) + FAR * math.cos(heading), float(pod["y"]) + FAR * math.sin(heading)
    return Move(round(x), round(y), round(min(thrust, MAX_THRUST)), kind)


def facing_goals(pods: Pods, turn: int) -> Pods:
    """A copy of the pods to plan on. On the first turn a pod may face any way, so each is turned to face its goal."""
    pods = pods.copy()
    if turn == 0:
        pods["heading"] = [math.atan2(gy - y, gx - x) for x, y, gx, gy in pods[["x", "y", "goal_x", "goal_y"]].tolist()]
    return pods
