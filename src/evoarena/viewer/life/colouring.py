"""Which species has which colour. web/src/life/colours.ts has the colours."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

COLOURS = 10
OTHERS = 255


class Colouring:
    """A species keeps its colour while it is among the largest, and no two of those share one."""

    def __init__(self) -> None:
        self._shades: dict[int, int] = {}
        self._free = list(range(COLOURS))  # the longest unused first

    def update(self, largest: list[int]) -> None:
        """Give colours to the `largest` species: at most COLOURS ids."""
        self._free += [self._shades.pop(gone) for gone in sorted(self._shades.keys() - set(largest))]
        for species in largest:
            if species not in self._shades:
                self._shades[species] = self._free.pop(0)

    def shades(self, species: ArrayLike) -> NDArray[np.uint8]:
        shades = np.full(np.shape(species), OTHERS, np.uint8)
        for one, shade in self._shades.items():
            shades[np.equal(species, one)] = shade
        return shades
