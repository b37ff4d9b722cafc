"""Elo ratings by the Bradley-Terry model, from games against opponents of known rating, or from a table of wins."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evoarena.intervals import Z_95

_ELO = 400 / np.log(10)
_REACH = 2000.0  # a rating is at most this far below the weakest opponent's, or above the strongest's


def rating_from(results: Sequence[tuple[float, float]], games: int) -> float:
    """Return the rating at which the expected points equal the points won.

    Each result is an opponent's rating and the mean points in `games` games against it. One draw is added, shared among
    the opponents, so that winning every game gives a finite rating.
    """
    theirs, points = np.array(results).T
    won = (points.sum() * games + 0.5) / (len(points) * games + 1)
    grid = np.linspace(theirs.min() - _REACH, theirs.max() + _REACH, 801)
    expected = (1 / (1 + 10 ** ((theirs - grid[:, None]) / 400))).mean(axis=1)
    return float(np.interp(won, expected, grid))


def fit_ratings(wins: NDArray[np.number], *, among_all: bool = True) -> list[tuple[float, float]]:
    """Return each player's rating, centred on 0, and its 95% margin. `wins[i, j]` is how often i beat j.

    Every pair is given half a win each way, so that a player who won or lost every game still has a finite rating. If
    `among_all` is false, only the pairs that have met get those half wins.
    """
    from scipy.optimize import root
    from scipy.special import expit

    padded = wins + (1 - np.eye(len(wins)) if among_all else wins + wins.T > 0) / 2
    games = padded + padded.T

    def surplus(strength: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each player's expected wins less its real ones: zero at the likeliest strengths. Their sum is held at 0."""
        return np.asarray((games * expit(strength[:, None] - strength) - padded).sum(axis=1) + strength.sum())

    def information(strength: NDArray[np.float64]) -> NDArray[np.float64]:
        chance = expit(strength[:, None] - strength)
        pairs = games * chance * chance.T
        return np.asarray(np.diag(pairs.sum(axis=1)) - pairs)

    strength = root(surplus, np.zeros(len(wins)), jac=lambda at: information(at) + 1, method="lm").x
    variance = np.diag(np.linalg.pinv(information(strength), rcond=1e-9))
    return list(zip((_ELO * strength).tolist(), (Z_95 * _ELO * np.sqrt(variance)).tolist(), strict=True))
