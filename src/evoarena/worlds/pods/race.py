"""A race, a turn at a time."""

import math
from collections.abc import Sequence

from evoarena.errors import InputError
from evoarena.worlds.pods.maps import MapSource, load_map
from evoarena.worlds.pods.physics import play_turn
from evoarena.worlds.pods.planning import facing_goals
from evoarena.worlds.pods.protocol import Move, checked_laps
from evoarena.worlds.pods.rules import LAPS, MAX_TURNS, PODS
from evoarena.worlds.pods.state import Pods, new_commands, new_course, starting_grid


class Race:
    """Two teams of two pods under the community referee's rules. Team 0 has pods 0 and 1.

    `checkpoints` is a standard map's number, a map file or a list of (x, y). `server_clock` gives the server's extra
    turn after each checkpoint. Once it is over, `winner` is a team, and `end` is "finish", "timeout" or "limit".
    """

    def __init__(
        self, checkpoints: MapSource, *, laps: int = LAPS, collisions: bool = True, server_clock: bool = False
    ) -> None:
        self.checkpoints, self.laps = load_map(checkpoints), checked_laps(laps)
        self.collisions, self.server_clock = bool(collisions), bool(server_clock)
        self.turn = 0
        self.winner: int | None = None
        self.end: str | None = None
        self._course = new_course(self.checkpoints, laps, collisions=self.collisions, server_clock=self.server_clock)
        self._pods, self._commands = starting_grid(self._course), new_commands()

    @property
    def pods(self) -> list[list[float]]:
        """Each pod's x, y, vx, vy, heading in degrees (never wrapped), and checkpoints passed + 1."""
        rows = self._pods[["x", "y", "vx", "vy", "heading", "progress"]].tolist()
        return [[*map(int, motion), round(math.degrees(heading), 4), progress] for *motion, heading, progress in rows]

    @property
    def clocks(self) -> list[int]:
        """The turns that each team has left to pass a checkpoint."""
        return list(self._pods["clock"].reshape(2, 2).max(axis=1).tolist())

    @property
    def shields(self) -> list[int]:
        """For how many more turns each pod's engine is off."""
        return list(self._pods["shield"].tolist())

    @property
    def impacts(self) -> list[tuple[float, float, float]]:
        """The place and the impulse of each pod's last bounce in the last turn, for those that had one."""
        return sorted({hit for hit in self._pods[["impact_x", "impact_y", "impulse"]].tolist() if hit[2]})

    def observe(self, team: int) -> list[list[int]]:
        """What the contest tells a team's bot: x, y, vx, vy, angle and next checkpoint of each pod, its own first."""
        if team not in (0, 1):
            raise InputError(f"a team is 0 or 1, not {team!r}")
        rows = [
            [
                *map(int, motion),
                math.floor(math.degrees(heading) + 0.5) % 360 if self.turn else -1,
                k % len(self.checkpoints),
            ]
            for *motion, heading, k in self._pods[["x", "y", "vx", "vy", "heading", "progress"]].tolist()
        ]
        return rows[2 * team :] + rows[: 2 * team]

    def step(self, moves: Sequence[str]) -> None:
        """Play four moves, each "x y thrust", "x y BOOST" or "x y SHIELD". Raises InputError for any other."""
        if self.end:
            raise InputError("the race is over")
        if len(moves) != PODS:
            raise InputError(f"a turn has {PODS} moves, not {len(moves)}")
        self._commands[:] = [tuple(Move.parse(move)) for move in moves]
        play_turn(self._pods, self._commands, self._course, self.turn == 0)
        self.turn += 1
        clocks, finished = self.clocks, (self._pods["progress"] == self._course.finish).tolist()
        if min(clocks) <= 0:
            self.winner, self.end = int(clocks[0] <= 0), "timeout"
        elif any(finished):
            self.winner, self.end = finished.index(True) // 2, "finish"
        elif self.turn == MAX_TURNS:
            rows = self._pods[["progress", "x", "y", "goal_x", "goal_y"]].tolist()
            scores = [k * 1_000_000 - math.sqrt((gx - x) ** 2 + (gy - y) ** 2) for k, x, y, gx, gy in rows]
            self.winner, self.end = scores.index(max(scores)) // 2, "limit"


def pods_to_steer(race: Race) -> Pods:
    """A copy of the pods' records, for adapters that steer by a share of the turning limit."""
    return facing_goals(race._pods, race.turn)
