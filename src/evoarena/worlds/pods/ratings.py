"""Elo ratings from a table of wins, by the Bradley-Terry model."""

import numpy as np
from numpy.typing import NDArray

from evoarena.intervals import Z_95

_ELO = 400 / np.log(10)


def fit_ratings(wins: NDArray[np.int64]) -> list[tuple[float, float]]:
    """Each bot's rating around 0 and its 95% margin, where `wins[i, j]` is how often i beat j.

    Every pair is given half a win each way, so that a bot that won or lost everything still has a finite rating.
    """
    from scipy.optimize import root
    from scipy.special import expit

    padded = wins + (1 - np.eye(len(wins))) / 2
    games = padded + padded.T

    def surplus(strength: NDArray[np.float64]) -> NDArray[np.float64]:
        """Each bot's expected wins less its real ones: zero at the likeliest strengths. Their sum is held at 0."""
        return np.asarray((games * expit(strength[:, None] - strength) - padded).sum(axis=1) + strength.sum())

    def information(strength: NDArray[np.float64]) -> NDArray[np.float64]:
        chance = expit(strength[:, None] - strength)
        pairs = games * chance * chance.T
        return np.asarray(np.diag(pairs.sum(axis=1)) - pairs)

    strength = root(surplus, np.zeros(len(wins)), jac=lambda at: information(at) + 1, method="lm").x
    variance = np.diag(np.linalg.pinv(information(strength), rcond=1e-9))
    return list(zip((_ELO * strength).tolist(), (Z_95 * _ELO * np.sqrt(variance)).tolist(), strict=True))
