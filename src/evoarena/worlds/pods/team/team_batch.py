"""Races of two teams as a batch."""

import copy
import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.games.batch import Batch, Flags, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.spec import Spec
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.kernels.records import dtype_of
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters
from evoarena.worlds.pods.bots.planning import facing_goals
from evoarena.worlds.pods.pilot.memory import PilotMemory
from evoarena.worlds.pods.sim.leagues import League
from evoarena.worlds.pods.sim.maps import MAPS, Checkpoints, draw_map
from evoarena.worlds.pods.sim.physics import GOING_ON
from evoarena.worlds.pods.sim.records import Pod, Pods, new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import CHECKPOINT_RADIUS, LAPS, POD_RADIUS, PODS
from evoarena.worlds.pods.team import team_races

_COLORS = "#4cc9f0", "#ff9f43"
_FIELD = 16_000, 9000
_SURROUNDINGS = 1000


def map_of(seed: int) -> Checkpoints:
    return draw_map(seeds.stream(seed, "map"))


def draw_race(checkpoints: NDArray[np.float64], laps: int, pods: Pods) -> Canvas:
    canvas = Canvas()
    left, top = np.minimum(checkpoints.min(axis=0), 0) - _SURROUNDINGS
    right, bottom = np.maximum(checkpoints.max(axis=0), _FIELD) + _SURROUNDINGS
    canvas.view(left, top, right - left, bottom - top)
    for number, (x, y) in enumerate(checkpoints.tolist()):
        canvas.circle(x, y, CHECKPOINT_RADIUS, "#ffffff26")
        canvas.text(x - 140, y - 250, number, "silver", 500)
    for pod, (x, y, heading, shield) in enumerate(pods[["x", "y", "heading", "shield"]].tolist()):
        if shield:
            canvas.circle(x, y, POD_RADIUS + 90, "white")
        canvas.circle(x, y, POD_RADIUS, _COLORS[pod // 2])
        canvas.line(x, y, x + POD_RADIUS * math.cos(heading), y + POD_RADIUS * math.sin(heading), "black", 110)
    for team, color in enumerate(_COLORS):
        passed = pods["progress"][2 * team : 2 * team + 2].max() - 1
        canvas.text(left + 300, top + 200 + 600 * team, f"{passed} of {laps * len(checkpoints)}", color, 450)
    return canvas


class TeamBatch(Batch):
    """A batch of races. A win gives 1 and a loss −1. If `pays_progress`, each turn's progress is rewarded too.

    The spec has a seat for each pod, or a seat for each team if the teams are of version 0.2.0.
    """

    def __init__(self, spec: Spec, count: int, league: League, *, pays_progress: bool) -> None:
        super().__init__(spec, count)
        self._pays_progress = pays_progress
        self._memory = PilotMemory(max_thrust=league.max_thrust, solidity=1, has_values=not spec.options)
        self._gains = np.zeros((count, PODS))
        self._races = team_races.Races(
            counts=np.zeros(count, np.int64),
            checkpoints=np.zeros((count, max(map(len, MAPS)), 2)),
            pods=np.zeros((count, PODS), dtype_of(Pod)),
            last_velocities=np.zeros((count, PODS, 2)),
            orders=np.zeros((count, PODS), np.int64),
            seated=np.zeros((count, PODS), np.int64),
            mirrors=np.ones((count, PODS)),
            pilot=self._memory.record,
            commands=new_commands(),
        )

    def _by_pod(self, table: NDArray[Any]) -> NDArray[Any]:
        return table.reshape(self.count, PODS, table[0].size // PODS)

    def _reset(self, episodes: Indices) -> None:
        races = self._races
        for episode in episodes.tolist():
            course = new_course(map_of(int(self.seeds[episode])), LAPS)
            races.counts[episode] = len(course.checkpoints)
            races.checkpoints[episode, : len(course.checkpoints)] = course.checkpoints
            races.pods[episode] = facing_goals(starting_grid(course), 0)
        races.last_velocities[episodes] = 0
        races.orders[episodes] = np.arange(PODS)
        team_races.observe(races, np.array(episodes), self._by_pod(self._senses), self._by_pod(self._legal))

    def _act(self) -> None:
        going_on = np.flatnonzero(~self.is_over)
        actions, senses, legal = map(self._by_pod, (self.actions, self._senses, self._legal))
        self._gains[:] = 0
        team_races.play(self._races, going_on, self.steps, actions, self._gains, self.winners, senses, legal)
        by_seat = self._gains if self.spec.players == PODS else self._gains.reshape(self.count, 2, 2).mean(axis=2)
        self.rewards[:] = by_seat * self._pays_progress
        has_ended = (self.winners[going_on] != GOING_ON) | (self.steps[going_on] >= self.max_steps)
        for episode in going_on[has_ended].tolist():
            winner = self.winners[episode]
            self.conclude(episode, is_cut=winner == GOING_ON)
            self._senses[episode] = 0
            self._legal[episode] = True
            if winner != GOING_ON:
                self.rewards[episode] += np.where(self.spec.teams == winner, 1, -1)
        self.returns += self.rewards

    def _detach(self) -> None:
        self._memory = copy.deepcopy(self._memory)
        self._races = copy.deepcopy(self._races)._replace(pilot=self._memory.record)

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        pods = np.repeat(seats, PODS // self.spec.players, axis=1)
        legal = self._by_pod(self._legal)
        actions = self._by_pod(actions)
        team_races.script_heuristic(self._races, pods, HeuristicParameters(), legal, actions)

    def draw(self, episode: int) -> Canvas:
        races = self._races
        return draw_race(races.checkpoints[episode, : races.counts[episode]], LAPS, races.pods[episode])
