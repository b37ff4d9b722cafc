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
from evoarena.worlds.pods.bots.built_in import Bot
from evoarena.worlds.pods.sim.maps import Checkpoints
from evoarena.worlds.pods.sim.race import Race
from evoarena.worlds.pods.sim.rule_numbers import CHECKPOINT_RADIUS, POD_RADIUS
from evoarena.worlds.pods.team.flying import as_lines
from evoarena.worlds.pods.team.pilot import Pilot
from evoarena.worlds.pods.team.races import map_of
from evoarena.worlds.pods.team.team_channels import TEAM_ACTIONS

_COLORS = "#4cc9f0", "#ff9f43"


class _TeamRace:
    """The scripted player's actions are all 0: its own moves are played in their place."""

    def __init__(self, checkpoints: Checkpoints) -> None:
        self._race = race = Race(checkpoints)
        self._pilots = [Pilot(np.ravel(checkpoints).astype(float), race.laps) for _ in range(2)]
        self._scripts, self._scripted = [Bot("heuristic", race) for _ in range(2)], dict[int, list[str]]()
        self._sense()

    def _sense(self) -> None:
        for team, pilot in enumerate(self._pilots):
            for pod, numbers in enumerate(self._race.observe(team)):
                pilot.see(pod, *numbers)
        self._senses = [pilot.sense().astype(np.float32) for pilot in self._pilots]

    def senses(self, player: int) -> Floats:
        return self._senses[player]

    def scripted(self, name: str, player: int) -> Floats:
        if player not in self._scripted:
            self._scripted[player] = self._scripts[player].answer(self._race.observe(player))
        return np.zeros(len(TEAM_ACTIONS), np.float32)

    def act(self, actions: Floats) -> tuple[Numbers, bool]:
        race, moves = self._race, [as_lines(self._pilots[n].steer(actions[n].astype(float))) for n in range(2)]
        race.step([move for team in range(2) for move in self._scripted.pop(team, moves[team])])
        if race.winner is not None:
            return np.where(np.arange(2) == race.winner, 1.0, -1.0), True
        self._sense()
        return np.zeros(2), False

    def draw(self) -> Canvas:
        race, canvas = self._race, Canvas()
        canvas.view(-1000, -1000, 18_000, 11_000)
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
            canvas.text(-700, 600 * team - 800, f"{passed} of {race.laps * len(race.checkpoints)}", color, 450)
        return canvas


class TeamBatch(Batch):
    def __init__(self, spec: Spec, count: int) -> None:
        super().__init__(spec, count)
        self._races: dict[int, _TeamRace] = {}

    def _reset(self, episodes: Indices) -> None:
        self._races |= {episode: _TeamRace(map_of(int(self.seeds[episode]))) for episode in episodes.tolist()}

    def _sense(self) -> None:
        self._senses[:] = 0
        for episode, seat in np.argwhere(self.acting).tolist():
            self._senses[episode, seat] = self._races[episode].senses(seat)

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
            actions[episode, seat] = self._races[episode].scripted(name, seat)

    def draw(self, episode: int) -> Canvas:
        return self._races[episode].draw()
