"""Recovering what the protocol hides: laps, clocks, shields, boosts, and one's own exact headings."""

import math
from collections.abc import Sequence

import numpy as np

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.worlds.pods.bots.planning import FAR
from evoarena.worlds.pods.sim.physics import checkpoint, play_turn
from evoarena.worlds.pods.sim.protocol import Move, Sighting
from evoarena.worlds.pods.sim.records import Commands, Course, Pods, new_commands, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import BOOST, PODS, SHIELD, THRUST

# Guesses at an opponent's move: its kind, and its share of full thrust. The earlier guess wins a tie,
# since a shield that hit nothing looks like coasting.
_GUESSES = ((THRUST, 0.0), (THRUST, 1.0), (THRUST, 0.5), (BOOST, 0.0), (SHIELD, 0.0))


@inlined
def _miss(before: Pods, seen: Pods, trial: Pods, commands: Commands, course: Course, guess: int, first: bool) -> float:
    """Replay the turn with the opponent's two moves as guessed, and give the error in the pods' velocities."""
    for index in range(PODS):
        trial[index] = before[index]
    for index, which in ((2, guess % len(_GUESSES)), (3, guess // len(_GUESSES))):
        command = commands[index]
        pod = trial[index]
        command.kind, share = _GUESSES[which]
        command.thrust = share * course.max_thrust
        command.x, command.y = pod.x + FAR * math.cos(seen[index].heading), pod.y + FAR * math.sin(seen[index].heading)
        if which:
            pod.shield = 0  # an earlier guess that it raised its shield may have been wrong
    play_turn(trial, commands, course, first)
    miss = 0.0
    for index in range(PODS):
        miss += abs(trial[index].vx - seen[index].vx) + abs(trial[index].vy - seen[index].vy)
    return miss


@entry_point
def _explain(before: Pods, seen: Pods, trial: Pods, commands: Commands, course: Course, first: bool) -> None:
    """Fill in the hidden fields of `seen`. On entry, its `progress` holds only the index of the next checkpoint."""
    least, best = np.inf, 0
    for guess in range(len(_GUESSES) ** 2):
        miss = _miss(before, seen, trial, commands, course, guess, first)
        if miss < least - 1:
            least, best = miss, guess
    _miss(before, seen, trial, commands, course, best, first)
    for index in range(PODS):
        pod = seen[index]
        old = before[index]
        expected = trial[index]
        passes = (pod.progress - old.progress) % len(course.checkpoints)
        pod.progress = min(old.progress + passes, course.finish)
        pod.clock = (course.clock if passes else old.clock) - 1
        pod.shield = expected.shield
        pod.boost_spent = expected.boost_spent
        pod.goal_x, pod.goal_y = checkpoint(course, pod.progress)
        if index < 2 and math.cos(expected.heading - pod.heading) > math.cos(math.radians(0.6)):
            pod.heading = expected.heading


class Tracker:
    """Follows a race turn by turn. `pods` is the best estimate of its state, with the bot's own team first."""

    def __init__(self, course: Course) -> None:
        self._course = course
        self._commands = new_commands()
        self.pods = starting_grid(course)
        self.turn = -1

    def see(self, sighting: Sighting) -> None:
        seen = self.pods.copy()
        seen["x"], seen["y"], seen["vx"], seen["vy"], degrees, goals = np.array(sighting).T
        seen["heading"] = np.radians(degrees)
        if self.turn >= 0:
            seen["progress"] = goals
            _explain(self.pods, seen, seen.copy(), self._commands, self._course, self.turn == 0)
        self.pods = seen
        self.turn = self.turn + 1

    def played(self, moves: Sequence[Move]) -> None:
        self._commands[:2] = [tuple(move) for move in moves]
