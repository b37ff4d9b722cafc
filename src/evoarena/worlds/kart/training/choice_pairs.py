"""Tying the solver's weights so that each pair of neighbouring choices is compared in the same way.

This is a convolution over the sorted choices. In each hidden layer some units serve one pair, and the rest are shared.
A unit of a pair reads the shared units and those of its own pair, and votes for the choices on one side of the pair.
"""

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.encoding import Mirror
from evoarena.brains.network import Lstm, Network
from evoarena.worlds.kart.sim.kart_channels import CHOICES, Sense

PAIRS = CHOICES - 1
_SHARED = -1  # in place of a pair's number
_FIRST_CHOICE = Sense.CHOICE_1 - Sense.A


def has_room(solver: Network) -> bool:
    """Whether the solver has hidden layers, each with a unit for every pair and one to share."""
    return min((layer.units for layer in solver.layers[:-1]), default=0) > PAIRS


def paired_units(solver: Network, depth: int) -> int:
    """How many of a hidden layer's units, from its first, serve a pair. The last layer shares only the gate's units."""
    is_last = depth == len(solver.layers) - 2
    return PAIRS * ((solver.layers[depth].units - 1) // PAIRS if is_last else 1)


def pair_ties(solver: Network) -> Mirror:
    """Each weight's partner is the same weight of the first pair. Its sign is 0 where there is no connection."""
    matrices = []
    sources = np.full(solver.inputs, _SHARED)
    for depth, layer in enumerate(solver.layers[:-1]):
        units = np.arange(layer.units)
        pairs = np.where(units < paired_units(solver, depth), units % PAIRS, _SHARED)
        rows, columns = layer.matrix_shape(len(sources))
        row_pairs = np.pad(sources, (0, rows - len(sources)), constant_values=_SHARED)
        column_pairs = np.tile(pairs, 4) if isinstance(layer, Lstm) else pairs
        partner = _of_first_pair(row_pairs)[:, None] * columns + _of_first_pair(column_pairs)
        sign = 1.0 * ((row_pairs[:, None] == _SHARED) | (row_pairs[:, None] == column_pairs))
        if depth == 0:
            choices = slice(_FIRST_CHOICE, _FIRST_CHOICE + CHOICES)
            partner[choices] = partner[_FIRST_CHOICE]
            sign[choices] = (column_pairs != _SHARED) & np.isin(np.arange(CHOICES)[:, None] - column_pairs, (0, 1))
        matrices.append(Mirror(partner.ravel(), sign.ravel()))
        sources = pairs
    return Mirror.joined(*matrices, _output_ties(np.append(sources, _SHARED)))


def _of_first_pair(pairs: NDArray[np.int64]) -> NDArray[np.int64]:
    """For each unit, the index of its like in the first pair; a shared unit's own."""
    return np.arange(len(pairs)) - np.maximum(pairs, 0)


def _output_ties(row_pairs: NDArray[np.int64]) -> Mirror:
    """The units of the pairs feed the scores, and the shared units feed the commit gate."""
    is_shared = row_pairs[:, None] == _SHARED
    votes = np.where(np.arange(CHOICES) <= row_pairs[:, None], 1.0, -1.0) * ~is_shared
    partner = _of_first_pair(row_pairs)[:, None] * (CHOICES + 1) + np.array([0] * CHOICES + [CHOICES])
    return Mirror(partner.ravel(), np.hstack([votes, is_shared]).ravel())
