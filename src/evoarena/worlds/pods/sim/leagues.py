"""The contest's leagues. Those below Gold have one pod a team, and another protocol."""

from typing import NamedTuple

from evoarena.errors import InputError
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.rule_numbers import MAX_THRUST, SHIELD

GOLD, LEGEND = "gold", "legend"


class League(NamedTuple):
    name: str
    pods: int  # in each team
    max_thrust: int
    has_shields: bool

    def move(self, line: str) -> Move:
        """Parse a move. Raises InputError if this league does not allow it."""
        move = Move.parse(line)
        if move.thrust > self.max_thrust:
            raise InputError(f"in the {self.name} league a thrust is at most {self.max_thrust}, not {move.thrust:g}")
        if move.kind == SHIELD and not self.has_shields:
            raise InputError(f"the {self.name} league has no SHIELD")
        return move


LEAGUES = {
    league.name: league
    for league in (
        League("bronze", 1, 100, False),
        League("silver", 1, 100, True),
        League(GOLD, 2, 100, True),
        League(LEGEND, 2, MAX_THRUST, True),
    )
}


def league_of(name: object) -> League:
    if not isinstance(name, str) or name.lower() not in LEAGUES:
        raise InputError(f"the leagues are {', '.join(LEAGUES)}, not {name!r:.40}")
    return LEAGUES[name.lower()]


def team_league(name: object) -> League:
    """Raises InputError unless a team has two pods in that league."""
    if (league := league_of(name)).pods != 2:
        raise InputError(f"a team flies two pods, and the {league.name} league has one; choose {GOLD} or {LEGEND}")
    return league
