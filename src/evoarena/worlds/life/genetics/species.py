"""Species exist for the observer only: no creature senses them, and they change nothing.

A child is of its parent's species. At each census, the members that have drifted too far from a typical member split
off. The youngest of those founds a species under its own id with the others near it, and so on until none is left.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from evoarena.display import displayed
from evoarena.worlds.life.genetics.variation import measure_distances
from evoarena.worlds.life.world_arrays import Records, WorldArrays

_SAMPLE = 7
_PREDATORY, _PEACEFUL = 0.5, 0.1  # shares of a species' energy that it took by attack


@displayed
@dataclass(frozen=True)
class Species:
    """`prey_share` is the share of its living members' gained energy that came from attacks."""

    id: int
    members: int
    prey_share: float

    @property
    def diet(self) -> str:
        """One of "predator", "grower" and "mixed"."""
        return "predator" if self.prey_share > _PREDATORY else "grower" if self.prey_share < _PEACEFUL else "mixed"


def _distances(arrays: WorldArrays, slot: int, others: NDArray[np.int64]) -> NDArray[np.float64]:
    out = np.empty(len(others))
    measure_distances(arrays.links, arrays.creatures, arrays.scratch.places, slot, others, out)
    return out


def split_species(arrays: WorldArrays, threshold: float) -> None:
    creatures = arrays.creatures
    slots = np.flatnonzero(arrays.is_alive)
    slots = slots[np.argsort(creatures["species"][slots], kind="stable")]
    _, firsts, counts = np.unique(creatures["species"][slots], return_index=True, return_counts=True)
    for first, count in zip(firsts[counts > 1], counts[counts > 1], strict=True):
        members = slots[first : first + count]
        sample = members[:: -(-len(members) // _SAMPLE)].copy()
        typical = min(sample, key=lambda slot, sample=sample: _distances(arrays, slot, sample).sum())  # type: ignore[misc]
        strays = members[_distances(arrays, typical, members) > threshold]
        while len(strays):
            founder = strays[creatures["id"][strays].argmax()]
            is_near = _distances(arrays, founder, strays) <= threshold
            creatures["species"][strays[is_near]] = creatures["id"][founder]
            strays = strays[~is_near]
    arrays.lineage["species"][creatures["lineage_row"][slots]] = creatures["species"][slots]


def list_species(creatures: Records, is_alive: NDArray[np.bool_], least: int) -> list[Species]:
    """The species that have at least `least` members, the largest first."""
    ids, which, counts = np.unique(creatures["species"][is_alive], return_inverse=True, return_counts=True)
    stolen, grown = (np.bincount(which, creatures[name][is_alive], len(ids)) for name in ("stolen", "grown"))
    shares = stolen / np.maximum(stolen + grown, 1e-9)
    order = np.argsort(-counts, kind="stable")[: (counts >= least).sum()]
    return [Species(int(ids[n]), int(counts[n]), float(shares[n])) for n in order]
