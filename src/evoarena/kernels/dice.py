"""Random numbers inside kernels: Vigna's SplitMix64, whose whole state is one number."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.kernels.compiler import inlined

Dice = NDArray[np.uint64]

_STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)


def new_dice(rng: np.random.Generator) -> Dice:
    """Make dice with a random state. They are padded, so that threads never share a cache line."""
    return rng.integers(2**64, size=16, dtype=np.uint64)


@inlined
def _scrambled(state: np.uint64) -> np.uint64:
    mixed = (state ^ (state >> np.uint64(30))) * _FIRST
    mixed = (mixed ^ (mixed >> np.uint64(27))) * _SECOND
    return np.uint64(mixed ^ (mixed >> np.uint64(31)))


@inlined
def _bits(dice: Dice) -> np.uint64:
    dice[0] += _STEP
    return _scrambled(dice[0])


@inlined
def _as_share(bits: np.uint64) -> float:
    return float(np.int64(bits >> np.uint64(11))) * 2.0**-53


@inlined
def keyed(key: np.uint64, number: int) -> np.uint64:
    """Derive a new key from only `key` and `number`, so that threads may draw in any order."""
    return _scrambled(key + np.uint64(number + 1) * _STEP)


@inlined
def dice_at(number: int) -> np.uint64:
    """Give the state of dice that began at 0 and have been drawn `number` times."""
    return np.uint64(number) * _STEP


@inlined
def uniform_at(key: np.uint64, number: int) -> float:
    return _as_share(keyed(key, number))


@inlined
def uniform(dice: Dice) -> float:
    """Draw a number in [0, 1)."""
    return _as_share(_bits(dice))


@inlined
def signed(dice: Dice) -> float:
    """Draw a number in [−1, 1)."""
    return 2 * uniform(dice) - 1


@inlined
def below(dice: Dice, limit: int) -> int:
    """Draw a whole number in [0, limit). The limit is at most 2³²."""
    return int(np.int64(((_bits(dice) >> np.uint64(32)) * np.uint64(limit)) >> np.uint64(32)))


def keys_of(keys: ArrayLike, numbers: ArrayLike) -> Dice:
    """Compute `keyed` for whole arrays, outside kernels."""
    state = np.asarray(keys).astype(np.uint64) + (np.asarray(numbers).astype(np.uint64) + np.uint64(1)) * _STEP
    state = (state ^ (state >> np.uint64(30))) * _FIRST
    state = (state ^ (state >> np.uint64(27))) * _SECOND
    return np.asarray(state ^ (state >> np.uint64(31)))
