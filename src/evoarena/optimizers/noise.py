"""Normal noise as windows onto one seeded table (Salimans et al. 2017). Fresh draws would cost a tenth of an epoch."""

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.lanes import Floats

_WINDOWS = 1 << 21


class NoiseTable:
    def __init__(self, seed: int, genes: int) -> None:
        table = seeds.stream(seed, "noise table").standard_normal(_WINDOWS + genes, np.float32)
        self._windows = np.lib.stride_tricks.sliding_window_view(table, genes)
        self._seed = seed
        self._latest: tuple[tuple[int, int], Floats] | None = None

    def draw(self, epoch: int, count: int) -> Floats:
        """An epoch's `count` rows of standard normal noise."""
        if self._latest is None or self._latest[0] != (epoch, count):
            starts = seeds.stream(self._seed, "noise", epoch).integers(_WINDOWS, size=count)
            self._latest = (epoch, count), self._windows[starts]
        return self._latest[1]


def weighted_sum(weights: NDArray[np.float64], rows: Floats) -> Floats:
    """`weights @ rows` without BLAS, whose result can depend on its number of threads."""
    return np.asarray(np.einsum("m,mg->g", weights.astype(np.float32), rows))
