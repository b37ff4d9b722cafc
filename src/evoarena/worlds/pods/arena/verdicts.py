"""What a match between two bots shows: an interval, a sequential test, and whether faults have decided it.

The two games on a map are correlated, so the observation is the pair. Its *margin* is 1 if the first bot won both,
−1 if it lost both, and 0 if they were split. A bot that wins a share p of its games has a mean margin of 2p − 1.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.intervals import Z_95, Interval

FALSE_VERDICTS = 0.05  # the most chance that one of two equal bots is called better
MISSED_EDGES = 0.05  # the most chance of missing a bot that wins the share LEAST_EDGE of its games
LEAST_EDGE = 0.6

EVEN = -1
_STAKES = np.array([0.2, 0.4, 0.7])  # the first suits pairs that are never split, and the last those that mostly are
_SPENT = 0.9  # the share of each error rate that the test uses; the rest is for matches that run out of games
_MANY_FAULTS = 0.25


def sequential_verdict(margins: Sequence[int]) -> tuple[int | None, int]:
    """The verdict (the better bot's index, EVEN, or None if not yet sure), and the number of pairs that it took.

    Each bot has two tests: that it wins over half of its games, and that it wins under LEAST_EDGE of them.
    """
    by_bot = np.outer([1, -1], margins)
    is_better = _is_surely_positive(by_bot, _SPENT * FALSE_VERDICTS / 2)
    has_no_edge = _is_surely_positive(2 * LEAST_EDGE - 1 - by_bot, _SPENT * MISSED_EDGES)
    is_settled = is_better.any(axis=0) | has_no_edge.all(axis=0)
    if not is_settled.any():
        return None, len(margins)
    last = int(is_settled.argmax())
    return (int(is_better[:, last].argmax()) if is_better[:, last].any() else EVEN), last + 1


def _is_surely_positive(gains: NDArray[np.number], error_rate: float) -> NDArray[np.bool_]:
    """A test by betting. For each row and each number of gains so far: whether their mean is shown to be above 0.

    A wealth of 1 is split among _STAKES, and each part grows by the factor 1 + stake × gain. If the mean is at most 0,
    then by Ville's inequality the wealth ever reaches 1 / error_rate with a chance of at most error_rate. That holds
    for any distribution of the gains, so however often pairs are split.
    """
    with np.errstate(over="ignore"):
        wealth = np.cumprod(1 + _STAKES[:, None, None] * gains, axis=2).mean(axis=0)
    return np.asarray(np.logical_or.accumulate(wealth >= 1 / error_rate, axis=1))


def win_rate_interval(margins: Sequence[int]) -> Interval:
    """The 95% interval of the first bot's win rate: Tango's score interval for pairs, with a continuity correction."""
    if not (pairs := len(margins)):
        return 0.0, 1.0
    won, lost = margins.count(1), margins.count(-1)
    mean = np.arange(-2000, 2001) / 2000  # each mean margin that may be the true one
    # The likeliest chance of losing both games, given that mean, is the root of a quadratic.
    slope = (2 * pairs - won + lost) * mean - won - lost
    discriminant = np.maximum(slope**2 + 8 * pairs * lost * mean * (1 - mean), 0)
    losing_both = (np.sqrt(discriminant) - slope) / (4 * pairs)
    variance = np.maximum(2 * losing_both + mean * (1 - mean), 0)
    is_plausible = np.abs(won - lost - pairs * mean) - 1 <= Z_95 * np.sqrt(pairs * variance)
    low, high = (1 + mean[is_plausible][[0, -1]]) / 2
    return float(low), float(high)


def clear_winner(margins: Sequence[int]) -> int | None:
    """The bot whose whole 95% interval is above a half, or None. The number of pairs must be fixed in advance."""
    low, high = win_rate_interval(margins)
    return 0 if low > 0.5 else 1 if high < 0.5 else None


class Fault(NamedTuple):
    bot: str
    turn: int
    is_late: bool
    is_built_in: bool
    reason: str


def doubt(faults: Sequence[Fault], games: int, *, changed_verdict: bool, has_two_pods: bool) -> str:
    """Why forfeits leave a match without a verdict. Empty unless they are many, or have changed the verdict."""
    if not faults or (len(faults) < _MANY_FAULTS * games and not changed_verdict):
        return ""
    bots = [fault.bot for fault in faults]
    own = [fault for fault in faults if fault.bot == max(bots, key=bots.count)]
    bot = own[0].bot
    is_late = all(f.is_late for f in own)
    is_at_start = all(f.turn == 1 for f in own)
    protocol = (
        "--league bronze or silver, if it is for one pod" if has_two_pods else "no --league, if it is for two pods"
    )
    if own[0].is_built_in:
        cause = "is built in, so the machine is probably busy; try fewer --workers, or --simulations"
    elif is_at_start and is_late:
        cause = f"never answered. It may start slowly, or speak another protocol; try --first-limit-ms, or {protocol}"
    elif is_at_start:
        cause = f"failed on its first turn, for the reason above. If it may speak another protocol, try {protocol}"
    elif is_late:
        cause = "was late. It may think too long, or the machine may be busy; try --limit-ms, or fewer --workers"
    else:
        cause = "crashed or moved illegally; `pods rerun` plays a saved game to it again"
    return f"{len(faults)} of {games} games were forfeited. {bot} {cause}."
