"""Races of two teams as a batch, a turn at a time."""

import copy
import math

import numpy as np

from evoarena.games.batch import Batch, Flags, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.sim.maps import Checkpoints
from evoarena.worlds.pods.sim.race import Race, pods_to_steer
from evoarena.worlds.pods.sim.records import new_commands, new_course
from evoarena.worlds.pods.sim.rule_numbers import BOOST, CHECKPOINT_RADIUS, MAX_THRUST, MAX_TURN, POD_RADIUS, SHIELD
from evoarena.worlds.pods.team.flying import as_lines
from evoarena.worlds.pods.team.pilot import Pilot
from evoarena.worlds.pods.team.races import map_of

_COLORS = "#4cc9f0", "#ff9f43"
_FIELD = 16_000, 9000
_SURROUNDINGS = 1000


def draw_race(race: Race) -> Canvas:
    canvas = Canvas()
    left, top = np.minimum(np.min(race.checkpoints, axis=0), 0) - _SURROUNDINGS
    right, bottom = np.maximum(np.max(race.checkpoints, axis=0), _FIELD) + _SURROUNDINGS
    canvas.view(left, top, right - left, bottom - top)
    for number, goal in enumerate(race.checkpoints):
        canvas.circle(*goal, CHECKPOINT_RADIUS, "#ffffff26")
        canvas.text(goal[0] - 140, goal[1] - 250, number, "silver", 500)
    for pod, (x, y, _, _, degrees, _) in enumerate(race.pods):
        if race.shields[pod]:
            canvas.circle(x, y, POD_RADIUS + 90, "white")
        canvas.circle(x, y, POD_RADIUS, _COLORS[pod // 2])
        nose = POD_RADIUS * math.cos(math.radians(degrees)), POD_RADIUS * math.sin(math.radians(degrees))
        canvas.line(x, y, x + nose[0], y + nose[1], "black", 110)
    for team, color in enumerate(_COLORS):
        passed = int(max(pod[5] for pod in race.pods[2 * team : 2 * team + 2])) - 1
        canvas.text(left + 300, top + 200 + 600 * team, f"{passed} of {race.laps * len(race.checkpoints)}", color, 450)
    return canvas


class _TeamRace:
    def __init__(self, checkpoints: Checkpoints) -> None:
        self.race = race = Race(checkpoints)
        self._course = new_course(race.checkpoints, race.laps)
        self._pilots = [Pilot(np.ravel(checkpoints).astype(float), race.laps) for _ in range(2)]
        self._sense()

    def _sense(self) -> None:
        for team, pilot in enumerate(self._pilots):
            for pod, numbers in enumerate(self.race.observe(team)):
                pilot.see(pod, *numbers)
        self.senses = [pilot.sense().astype(np.float32) for pilot in self._pilots]

    def heuristic(self, team: int) -> list[float]:
        """The heuristic's moves as the actions that `Pilot.steer` turns back into them."""
        pods, commands, pilot = pods_to_steer(self.race), new_commands(), self._pilots[team]
        follow_heuristic(pods, team, self._course, HeuristicParameters(), commands)
        actions = []
        for own in (pilot._racer, 1 - pilot._racer):
            pod = pods[2 * team + own]
            x, y, thrust, kind = commands[2 * team + own].tolist()
            turn = math.remainder(math.atan2(y - pod["y"], x - pod["x"]) - pod["heading"], math.tau) / MAX_TURN
            actions += [min(max(turn, -1), 1) * pilot._mirror[own], thrust / MAX_THRUST - 1]
            actions += [1 if kind == special else -1 for special in (SHIELD, BOOST)]
        return actions

    def act(self, actions: Floats) -> tuple[Numbers, bool]:
        race = self.race
        race.step([move for n in range(2) for move in as_lines(self._pilots[n].steer(actions[n].astype(float)))])
        if race.winner is not None:
            return np.where(np.arange(2) == race.winner, 1.0, -1.0), True
        self._sense()
        return np.zeros(2), False


class TeamBatch(Batch):
    def __init__(self, spec: Spec, count: int) -> None:
        super().__init__(spec, count)
        self._races: dict[int, _TeamRace] = {}

    def _reset(self, episodes: Indices) -> None:
        self._races |= {episode: _TeamRace(map_of(int(self.seeds[episode]))) for episode in episodes.tolist()}

    def _sense(self) -> None:
        self._senses[:] = 0
        for episode, seat in np.argwhere(self.acting).tolist():
            self._senses[episode, seat] = self._races[episode].senses[seat]

    def _act(self) -> None:
        self.rewards[:] = 0
        for episode in np.flatnonzero(~self.is_over).tolist():
            self.rewards[episode], has_ended = self._races[episode].act(self.actions[episode])
            self.steps[episode] += 1
            if has_ended or self.steps[episode] >= self.max_steps:
                self.conclude(episode, is_cut=not has_ended)
        self.returns += self.rewards

    def _detach(self) -> None:
        self._races = copy.deepcopy(self._races)

    def script(self, name: str, seats: Flags, dice: Dice, actions: Floats) -> None:
        for episode, seat in np.argwhere(seats).tolist():
            actions[episode, seat] = self._races[episode].heuristic(seat)

    def draw(self, episode: int) -> Canvas:
        return draw_race(self._races[episode].race)
