"""Whether the interpreter's values (ours) are as good as the machine code's (theirs)."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAME = 2e-5
"""The largest gap between floats that count as the same."""


def gaps(ours: NDArray[Any], theirs: NDArray[Any]) -> Any:
    """For each element, 0 if the two are equal. Otherwise |a − b| / (1 + |b|), or for integers infinity."""
    if theirs.dtype.kind not in "fc":
        return np.where(ours == theirs, 0, np.inf)
    with np.errstate(all="ignore"):
        found = np.abs(ours.astype(complex) - theirs) / (1 + np.abs(theirs))
    return np.where((ours == theirs) | ((ours != ours) & (theirs != theirs)), 0, np.where(found >= 0, found, np.inf))


def is_near(ours: Any, theirs: Any, tolerance: float) -> bool:
    if not isinstance(theirs, np.ndarray):
        if ours == theirs or not isinstance(theirs, float):
            return bool(ours == theirs)
        if isinstance(ours, float) and math.isfinite(theirs):
            return abs(ours - theirs) <= tolerance * (1 + abs(theirs))
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape:
        return False
    return bool((ours == theirs).all() or gaps(ours, theirs).max() <= tolerance)


def is_spanned(replays: list[dict[str, Any]], theirs: dict[str, Any]) -> bool:
    """Whether each of the machine's numbers is one that a replay gave, or a float within the replays' spread."""
    for key, value in theirs.items():
        target = np.asarray(value)
        tries = [np.asarray(replay[key]) for replay in replays if np.shape(replay[key]) == target.shape]
        if not tries:
            return False
        misses = np.array([gaps(one, target) for one in tries])
        spread = np.array([gaps(one, tries[0]) for one in tries]).max(axis=0) if target.dtype.kind in "fc" else 0
        if (misses.min(axis=0) > SAME + 2 * np.where(np.isfinite(spread), spread, 0)).any():
            return False
    return True
