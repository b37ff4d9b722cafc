"""Elo ratings from games against opponents whose own ratings are fixed."""

from collections.abc import Sequence

import numpy as np

_REACH = 2000.0  # from the weakest and the strongest opponent, within which any rating lies


def rating_from(results: Sequence[tuple[float, float]], games: int) -> float:
    """The rating at which the expected points equal those won. A result is an opponent's rating, and points a game.

    One draw is added, shared among the opponents, so that winning every game gives a finite rating.
    """
    theirs, points = np.array(results).T
    won = (points.sum() * games + 0.5) / (len(points) * games + 1)
    grid = np.linspace(theirs.min() - _REACH, theirs.max() + _REACH, 801)
    expected = (1 / (1 + 10 ** ((theirs - grid[:, None]) / 400))).mean(axis=1)
    return float(np.interp(won, expected, grid))
