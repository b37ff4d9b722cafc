"""Comparing the plain interpreter's values with those of the compiled code."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

SAME = 2e-5
"""The largest gap between floats that count as the same."""


def gaps(plain: NDArray[Any], compiled: NDArray[Any]) -> Any:
    """Give |plain − compiled| / (1 + |compiled|) for each element. Unequal integers have an infinite gap."""
    if compiled.dtype.kind not in "fc":
        return np.where(plain == compiled, 0, np.inf)
    with np.errstate(all="ignore"):
        found = np.abs(plain.astype(complex) - compiled) / (1 + np.abs(compiled))
    return np.where(
        (plain == compiled) | ((plain != plain) & (compiled != compiled)), 0, np.where(found >= 0, found, np.inf)
    )


def is_near(plain: Any, compiled: Any, tolerance: float) -> bool:
    if not isinstance(compiled, np.ndarray):
        if plain == compiled or not isinstance(compiled, float):
            return bool(plain == compiled)
        if isinstance(plain, float) and math.isfinite(compiled):
            return abs(plain - compiled) <= tolerance * (1 + abs(compiled))
    plain, compiled = np.asarray(plain), np.asarray(compiled)
    if plain.shape != compiled.shape:
        return False
    return bool((plain == compiled).all() or gaps(plain, compiled).max() <= tolerance)


def is_spanned(replays: list[dict[str, Any]], compiled: dict[str, Any]) -> bool:
    """Whether each compiled number equals that of some replay, or is a float within the spread of the replays."""
    for key, value in compiled.items():
        target = np.asarray(value)
        tries = [np.asarray(replay[key]) for replay in replays if np.shape(replay[key]) == target.shape]
        if not tries:
            return False
        misses = np.array([gaps(one, target) for one in tries])
        spread = np.array([gaps(one, tries[0]) for one in tries]).max(axis=0) if target.dtype.kind in "fc" else 0
        if (misses.min(axis=0) > SAME + 2 * np.where(np.isfinite(spread), spread, 0)).any():
            return False
    return True
