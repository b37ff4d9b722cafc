"""A trained team as a built-in bot: its networks alone, or improved each turn by the search."""

import numpy as np

from evoarena.brains.forward import plan_of
from evoarena.kernels.compiler import entry_point
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.bots.planning import Path
from evoarena.worlds.pods.pilot import observing, search
from evoarena.worlds.pods.pilot.memory import PilotMemory
from evoarena.worlds.pods.pilot.model import measure_course
from evoarena.worlds.pods.pilot.networks import Networks
from evoarena.worlds.pods.pilot.tables import FUTURES, NOW, Doubles, as_pilot
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.race import sighting_of
from evoarena.worlds.pods.sim.records import Course, Pods
from evoarena.worlds.pods.sim.rule_numbers import BOOST, PODS, SHIELD, THRUST
from evoarena.worlds.pods.team.teams import SearchSettings, Team


@entry_point
def _line_up(record: Pods, count: int, laps: int) -> None:
    pilot = as_pilot(record[0])
    measure_course(pilot, count, laps)
    observing.line_up(pilot)
    for team in range(2):
        search.clear_plan(pilot, team)


@entry_point
def _observe(record: Pods, sighting: Doubles) -> None:
    pilot = as_pilot(record[0])
    for pod in range(PODS):
        line = sighting[pod]
        observing.see(pilot, pod, line[0], line[1], line[2], line[3], line[4], int(line[5]))
    observing.take_stock(pilot)


@entry_point
def _predict(record: Pods, team: int) -> None:
    search.predict(as_pilot(record[0]), team)


@entry_point
def _improve(record: Pods, networks: Networks, team: int, rollouts: int) -> None:
    for _ in range(max(rollouts // FUTURES, 1)):
        search.improve(as_pilot(record[0]), networks, team)


@entry_point
def _decide(record: Pods, networks: Networks, leaves_trail: bool) -> None:
    pilot = as_pilot(record[0])
    if leaves_trail:
        pilot.future_plans[0], pilot.future_plans[1] = 0, 1
        search.roll_out(pilot, networks, 0, 1)
    search.decide(pilot, networks)


class TeamPlanner:
    """A planner that knows only what the team's contest entry would. Without `settings`, it does not search."""

    def __init__(
        self, team: Team, settings: SearchSettings | None, course: Course, effort: Effort, rng: np.random.Generator
    ) -> None:
        self._settings = settings
        self._effort = effort
        self._course = course
        self._horizon = (effort.horizon or settings.horizon) if settings else 0
        plan = plan_of(team.network)
        self._networks = Networks(plan, team.weights, plan.new_values(), team.network.inputs)
        self._memory = memory = PilotMemory(
            max_thrust=course.max_thrust,
            solidity=course.collisions,
            has_values=team.has_values,
            horizon=self._horizon,
            predictions=settings.predictions if settings else 1,
            dice=int(rng.integers(1, 2**31 - 1)),
        )
        count = len(course.checkpoints)
        memory.tables["map_x"][:count], memory.tables["map_y"][:count] = course.checkpoints.T
        _line_up(memory.record, count, course.finish // count)

    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        record = self._memory.record
        tables = self._memory.tables
        # The bot may have skipped turns, or been told that its pods made other moves than its own.
        record["turns"] = turn
        tables["shield"][NOW : NOW + 2] = pods["shield"][:2]
        tables["boosts"][NOW : NOW + 2] = 1 - pods["boost_spent"][:2]
        _observe(record, np.array(sighting_of(pods, len(self._course.checkpoints), turn), float))
        if self._settings and self._settings.reply_share and self._course.collisions:
            self._search(1, asked_at, self._settings.reply_share)
        if self._settings:
            self._search(0, asked_at, 1.0)
        _decide(record, self._networks, self._settings is not None)
        kinds = {-1: SHIELD, -2: BOOST}
        moves = tables["moves"].reshape(2, 3).tolist()
        return [Move(x, y, max(thrust, 0), kinds.get(thrust, THRUST)) for x, y, thrust in moves]

    def _search(self, team: int, asked_at: float, share: float) -> None:
        record = self._memory.record
        _predict(record, team)
        self._effort.spend(lambda rollouts: _improve(record, self._networks, team, rollouts), asked_at, share)

    def paths(self) -> list[Path]:
        return list(self._memory.tables["trail"].reshape(2, -1, 2)[:, : self._horizon].astype(int).tolist())
