"""What a match between two bots shows: the sequential test, and whether faults have decided it."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from evoarena.intervals import share_interval

FALSE_VERDICTS, MISSED_EDGES, LEAST_EDGE = 0.05, 0.05, 0.6
"""Of equal bots, one is called better at most so often; one that wins LEAST_EDGE of its games is missed so often."""

EVEN = -1
_SWEEPS = LEAST_EDGE**2 / (LEAST_EDGE**2 + (1 - LEAST_EDGE) ** 2)  # its share of the pairs that one bot wins both of
_FOR, _AGAINST = math.log(2 * _SWEEPS), math.log(2 * (1 - _SWEEPS))
_SURE, _HOPELESS = math.log(2 / FALSE_VERDICTS), math.log(MISSED_EDGES)
_MANY_FAULTS = 0.25


class SequentialTest:
    """Two of Wald's tests, one for each bot being better, on pairs of games with the sides swapped.

    A pair that is split says nothing, so an advantage of the side or the map cannot mislead it.
    """

    def __init__(self) -> None:
        self._evidence = {0: 0.0, 1: 0.0}  # log likelihood ratios, of those that may still be better
        self.verdict: int | None = None
        """The better bot, or EVEN, once it is sure."""

    def add(self, first_winner: int, second_winner: int) -> int | None:
        if first_winner == second_winner and self.verdict is None:
            evidence = {bot: sum_ + (_FOR if bot == first_winner else _AGAINST) for bot, sum_ in self._evidence.items()}
            self._evidence = {bot: sum_ for bot, sum_ in evidence.items() if sum_ > _HOPELESS}
            self.verdict = next(
                (bot for bot, sum_ in evidence.items() if sum_ >= _SURE), None if self._evidence else EVEN
            )
        return self.verdict


class Fault(NamedTuple):
    bot: str
    turn: int
    is_late: bool
    is_built_in: bool
    reason: str


def clear_winner(winners: Iterable[int]) -> int | None:
    """Of a set number of games: the bot whose whole 95% interval is above a half."""
    games = list(winners)
    return next((bot for bot in (0, 1) if share_interval(games.count(bot), len(games))[0] > 0.5), None)


def doubt(faults: Sequence[Fault], games: int, *, has_swayed: bool, is_legend: bool) -> str:
    """Why there is no verdict; empty unless the faults are many, or it would be another without them."""
    if not faults or (len(faults) < _MANY_FAULTS * games and not has_swayed):
        return ""
    bots = [fault.bot for fault in faults]
    own = [fault for fault in faults if fault.bot == max(bots, key=bots.count)]
    bot, is_late, is_at_start = own[0].bot, all(f.is_late for f in own), all(f.turn == 1 for f in own)
    protocol = "--league bronze or silver, if it is for one pod" if is_legend else "no --league, if it is for two pods"
    if own[0].is_built_in:
        cause = "is built in, so the machine is probably busy; try fewer --workers, or --simulations"
    elif is_at_start and is_late:
        cause = f"never answered. It may start slowly, or speak another protocol; try --first-limit-ms, or {protocol}"
    elif is_at_start:
        cause = f"failed on its first turn. It may speak another protocol; try {protocol}"
    elif is_late:
        cause = "was late. It may think too long, or the machine may be busy; try --limit-ms, or fewer --workers"
    else:
        cause = "crashed or moved illegally; `pods rerun` plays a saved game to it again"
    return f"{len(faults)} of {games} games were forfeited. {bot} {cause}."
