"""The pod simulator's benchmark. benchmarks/pods_against_c.py compares the same work with C."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.bench.timing import Benchmark, best_rates, one_core
from evoarena.errors import Notify
from evoarena.kernels.compiler import entry_point
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.bots.planning import facing_goals
from evoarena.worlds.pods.sim.maps import draw_map
from evoarena.worlds.pods.sim.physics import play_turn
from evoarena.worlds.pods.sim.records import Commands, Course, Pods, new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import LAPS, PODS, TURN_MS

TURNS = 250
GAMES = 200


class RecordedRace(NamedTuple):
    course: Course
    start: Pods
    commands: Commands  # (turns, 4)


def record_games(seed: int) -> list[RecordedRace]:
    """Record the heuristic bot against itself.

    These games have a realistic number of collisions, and too many turns for the processor's branch predictor to learn.
    """
    recordings = []
    rng = seeds.stream(seed, "bench")
    for _ in range(GAMES):
        course = new_course(draw_map(rng), LAPS)
        pods = starting_grid(course)
        commands = np.zeros((TURNS, PODS), new_commands().dtype)
        for turn in range(TURNS):
            for team in (0, 1):
                follow_heuristic(facing_goals(pods, turn), team, course, HeuristicParameters(), commands[turn])
            play_turn(pods, commands[turn], course, turn == 0)
        recordings.append(RecordedRace(course, starting_grid(course), commands))
    return recordings


@entry_point
def play_all(pods: Pods, commands: Commands, course: Course) -> None:
    for turn in range(len(commands)):
        play_turn(pods, commands[turn], course, turn == 0)


def replaying(recordings: list[RecordedRace], play: Callable[[Pods, Commands, Course], None]) -> Callable[[], int]:
    starts = np.array([recording.start for recording in recordings])

    def work() -> int:
        for pods, (course, _, commands) in zip(
            starts.view(np.uint8).copy().view(starts.dtype), recordings, strict=True
        ):
            play(pods, commands, course)
        return len(recordings) * TURNS

    return work


def bench_pods(seed: int, notify: Notify) -> list[Benchmark]:
    notify("Timing the pod simulator on one core.")
    with one_core():
        rate = best_rates({"ours": replaying(record_games(seed), play_all)}, rounds=10)["ours"]
    return [Benchmark("pods, turns of four", rate, "real time", 1000 / TURN_MS)]
