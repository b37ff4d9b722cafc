"""Putting scores of any unit on one scale."""

import numpy as np
from numpy.typing import NDArray

Scores = NDArray[np.float64]


def centred_ranks(scores: Scores) -> Scores:
    """From −0.5 for the worst to 0.5 for the best. Equal scores share a rank, and non-finite ones come last."""
    ordered = np.sort(scores := np.where(np.isfinite(scores), scores, -np.inf))
    ranks = (ordered.searchsorted(scores, "left") + ordered.searchsorted(scores, "right") - 1) / 2
    return np.asarray(ranks / (len(scores) - 1) - 0.5)


def z_scores(scores: Scores) -> Scores:
    """Standard deviations from the mean of the finite scores; 0 if those are all equal."""
    finite = scores[np.isfinite(scores)]
    if not len(finite) or np.ptp(finite) == 0:
        return np.where(np.isfinite(scores), 0.0, scores)
    return np.asarray((scores - finite.mean()) / finite.std())


def best_first(scores: Scores, count: int) -> NDArray[np.intp]:
    """The indices of the highest scores; of equals, the earliest."""
    return np.argsort(-scores, kind="stable")[:count]
