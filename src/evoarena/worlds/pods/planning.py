"""What the bots that search have in common."""

import math
from typing import Protocol

from evoarena.worlds.pods.protocol import Move
from evoarena.worlds.pods.state import Pods

FAR = 100_000.0  # a target this far off gives any heading, though it is rounded

Path = list[list[int]]


class Planner(Protocol):
    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        """The moves of pods 0 and 1. `asked_at` is by `time.perf_counter`."""

    def paths(self) -> list[Path]:
        """Where it then expected those two to go."""


def facing_goals(pods: Pods, turn: int) -> Pods:
    """A copy to plan on. The first turn is free, so plans take it from a pod that already faces its goal."""
    pods = pods.copy()
    if turn == 0:
        pods["heading"] = [math.atan2(gy - y, gx - x) for x, y, gx, gy in pods[["x", "y", "goal_x", "goal_y"]].tolist()]
    return pods
