"""Elo ratings from a table of wins, by the Bradley-Terry model."""

import numpy as np
from numpy.typing import NDArray

from evoarena.intervals import Z_95

_ELO = 400 / np.log(10)


def fit_ratings(wins: NDArray[np.int64]) -> list[tuple[float, float]]:
    """Each bot's rating around 0 and its 95% margin, where `wins[i, j]` is how often i beat j.

    Every pair is given half a win each way, so that a bot that won or lost everything still has a finite rating.
    """
    count = len(wins)
    padded = wins + (1 - np.eye(count)) / 2
    games, strength = padded + padded.T, np.ones(count)
    for _ in range(5000):
        strength = padded.sum(axis=1) / (games / (strength[:, None] + strength)).sum(axis=1)
        strength /= np.exp(np.log(strength).mean())
    chance = strength[:, None] / (strength[:, None] + strength)
    information = games * chance * chance.T
    variance = np.diag(np.linalg.pinv(np.diag(information.sum(axis=1)) - information, rcond=1e-9))
    return list(zip((_ELO * np.log(strength)).tolist(), (Z_95 * _ELO * np.sqrt(variance)).tolist(), strict=True))
