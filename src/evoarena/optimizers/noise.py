"""Normal noise as windows onto one seeded table (Salimans et al. 2017). Fresh draws would cost a tenth of an epoch."""

import functools

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.lanes import Floats

_WINDOWS = 1 << 21


@functools.lru_cache(maxsize=4)
def _windows(seed: int, genes: int) -> Floats:
    table = seeds.stream(seed, "noise table").standard_normal(_WINDOWS + genes, np.float32)
    return np.lib.stride_tricks.sliding_window_view(table, genes)


@functools.lru_cache(maxsize=1)
def _starts(seed: int, epoch: int, count: int) -> NDArray[np.int64]:
    """Cached, since an epoch needs them both to ask and to tell."""
    return seeds.stream(seed, "noise", epoch).integers(_WINDOWS, size=count)


class NoiseTable:
    def __init__(self, seed: int, genes: int) -> None:
        self._seed, self._windows = seed, _windows(seed, genes)

    def starts(self, epoch: int, count: int) -> NDArray[np.int64]:
        return _starts(self._seed, epoch, count)

    def draw(self, epoch: int, count: int) -> Floats:
        """An epoch's `count` rows of standard normal noise."""
        return self._windows[self.starts(epoch, count)]


def perturbed(seed: int, centre: Floats, spread: Floats, starts: NDArray[np.int64], signs: Floats) -> Floats:
    """Genomes from a centre and a number each, which is all that a worker needs to be sent."""
    genomes = _windows(seed, len(centre))[starts]
    genomes *= spread
    genomes *= signs[:, None]
    genomes += centre
    return genomes


def weighted_sum(weights: NDArray[np.float64], rows: Floats) -> Floats:
    """`weights @ rows` without BLAS, whose result can depend on its number of threads."""
    return np.asarray(np.einsum("m,mg->g", weights.astype(np.float32), rows))
