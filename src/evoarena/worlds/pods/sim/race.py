"""A race, a turn at a time."""

import math
from collections.abc import Sequence

from evoarena.errors import InputError
from evoarena.worlds.pods.bots.planning import facing_goals
from evoarena.worlds.pods.sim.leagues import LEGEND, league_of
from evoarena.worlds.pods.sim.maps import MapSource, load_map
from evoarena.worlds.pods.sim.physics import ENDS, GOING_ON, outcome, play_turn
from evoarena.worlds.pods.sim.protocol import as_lines, checked_laps, opening
from evoarena.worlds.pods.sim.records import Course, Pods, new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import LAPS

_PARKED = 1e8  # where the second pods of the one-pod leagues wait, out of everyone's reach


class Race:
    """A race of two teams of two pods, under the community referee's rules. Team 0 has pods 0 and 1.

    `checkpoints` is a standard map's number, a map file or a list of (x, y). With `server_clock`, a team has one more
    turn to reach each checkpoint after the first, as on the contest's server. Once the race is over, `winner` is a
    team, and `end` is "finish", "timeout" or "limit".

    In the `league` "gold", "silver" or "bronze", thrust is at most 100. In the last two a team has one pod, so a turn
    has two moves.
    """

    def __init__(
        self,
        checkpoints: MapSource,
        *,
        laps: int = LAPS,
        collisions: bool = True,
        server_clock: bool = False,
        league: str = LEGEND,
    ) -> None:
        self.checkpoints = load_map(checkpoints)
        self.laps = checked_laps(laps)
        self.collisions = bool(collisions)
        self.server_clock = bool(server_clock)
        self.turn = 0
        self.winner: int | None = None
        self.end: str | None = None
        self.league = league_of(league)
        self._course = course_of(self)
        self._pods = starting_grid(self._course)
        self._commands = new_commands()
        self._racing = slice(None, None, 2 // self.league.pods)
        if self.league.pods == 1:
            self._pods[2] = self._pods[1]
            self._pods["x"][1::2] = (_PARKED, -_PARKED)

    @property
    def pods(self) -> list[list[float]]:
        """Each pod's x, y, vx, vy, heading in degrees (never wrapped), and checkpoints passed + 1."""
        rows = self._pods[self._racing][["x", "y", "vx", "vy", "heading", "progress"]].tolist()
        return [[*map(int, motion), round(math.degrees(heading), 4), progress] for *motion, heading, progress in rows]

    @property
    def clocks(self) -> list[int]:
        """The turns that each team has left to pass a checkpoint."""
        return list(self._pods["clock"].reshape(2, 2).max(axis=1).tolist())

    @property
    def shields(self) -> list[int]:
        """For how many more turns each pod's engine is off."""
        return list(self._pods["shield"][self._racing].tolist())

    @property
    def impacts(self) -> list[tuple[float, float, float]]:
        """The place and the impulse of each pod's last bounce in the last turn, for those that had one."""
        return sorted({hit for hit in self._pods[["impact_x", "impact_y", "impulse"]].tolist() if hit[2]})

    def observe(self, team: int) -> list[list[int]]:
        """What the contest tells a team's bot: x, y, vx, vy, angle and next checkpoint of each pod, its own first.

        In a one-pod league, the first row is the pod's x and y, and its checkpoint's x, y, distance and angle. The
        second row is the opponent's x and y.
        """
        if team not in (0, 1):
            raise InputError(f"a team is 0 or 1, not {team!r}")
        if self.league.pods == 1:
            return self._observe_one(team)
        rows = sighting_of(self._pods, len(self.checkpoints), self.turn)
        return rows[2 * team :] + rows[: 2 * team]

    def _observe_one(self, team: int) -> list[list[int]]:
        pods = pods_to_steer(self)[["x", "y", "goal_x", "goal_y", "heading"]].tolist()
        x, y, goal_x, goal_y, heading = pods[2 * team]
        theirs = pods[2 - 2 * team]
        turn = math.remainder(math.atan2(goal_y - y, goal_x - x) - heading, math.tau)
        own = x, y, goal_x, goal_y, math.hypot(goal_x - x, goal_y - y), math.floor(math.degrees(turn) + 0.5)
        return [[*map(int, own)], [*map(int, theirs[:2])]]

    def question(self, team: int) -> str:
        """The text that a team's bot reads on this turn."""
        is_opening = self.turn == 0 and self.league.pods == 2
        return opening(self.checkpoints, self.laps) * is_opening + as_lines(self.observe(team))

    def step(self, moves: Sequence[str]) -> None:
        """Play each pod's move: "x y thrust", "x y BOOST" or "x y SHIELD". Raises InputError for any other."""
        if self.end:
            raise InputError("the race is over")
        if len(moves) != 2 * self.league.pods:
            raise InputError(f"a turn has {2 * self.league.pods} moves, not {len(moves)}")
        self._commands[self._racing] = [tuple(self.league.move(move)) for move in moves]
        play_turn(self._pods, self._commands, self._course, self.turn == 0)
        self.turn += 1
        winner, end = outcome(self._pods, self._course, self.turn)
        if winner != GOING_ON:
            self.winner, self.end = winner, ENDS[end]


def course_of(race: Race) -> Course:
    rules = {"collisions": race.collisions, "server_clock": race.server_clock}
    return new_course(race.checkpoints, race.laps, max_thrust=race.league.max_thrust, **rules)


def sighting_of(pods: Pods, checkpoints: int, turn: int) -> list[list[int]]:
    return [
        [*map(int, motion), math.floor(math.degrees(heading) + 0.5) % 360 if turn else -1, progress % checkpoints]
        for *motion, heading, progress in pods[["x", "y", "vx", "vy", "heading", "progress"]].tolist()
    ]


def pods_to_steer(race: Race) -> Pods:
    """A copy of the pods' records, for adapters that steer by a share of the turning limit."""
    return facing_goals(race._pods, race.turn)
