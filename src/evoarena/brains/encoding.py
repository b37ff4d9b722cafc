"""Searching fewer numbers than a network has weights: some weights stay fixed, and mirror images share one variable.

An evolution strategy needs samples in proportion to the square of the number of variables, so this is worth much.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.network import Lstm, Network
from evoarena.kernels.lanes import Floats


class Mirror(NamedTuple):
    """In the mirror image of a situation, value i is `sign[i]` times what value `partner[i]` was."""

    partner: NDArray[np.intp]
    sign: NDArray[np.float64]

    @classmethod
    def of(cls, size: int, *, odd: Sequence[int] = (), pairs: Sequence[tuple[int, int]] = ()) -> Self:
        """The `odd` values change their sign, the `pairs` swap, and the rest stay."""
        partner, sign = np.arange(size), np.ones(size)
        sign[list(odd)] = -1
        for one, other in pairs:
            partner[one], partner[other] = other, one
        return cls(partner, sign)

    @classmethod
    def of_units(cls, units: int, pairs: int) -> Self:
        """For a hidden layer: so many pairs, then odd and even units in turn.

        An odd unit can steer and an even one can brake. A pair can do both.
        """
        return cls.of(units, pairs=[(2 * n, 2 * n + 1) for n in range(pairs)], odd=range(2 * pairs, units, 2))

    @classmethod
    def joined(cls, *parts: "Mirror") -> Self:
        starts = np.cumsum([0, *(len(part.sign) for part in parts)])
        partners = [part.partner + start for part, start in zip(parts, starts, strict=False)]
        return cls(np.concatenate(partners), np.concatenate([part.sign for part in parts]))


def weight_mirror(network: Network, senses: Mirror, layers: Sequence[Mirror]) -> Mirror:
    """Weights that equal their mirror images make a network that acts in a mirrored situation as its mirror image.

    An odd unit needs an odd activation: tanh or linear.
    """
    matrices, source = [], senses
    for layer, units in zip(network.layers, layers, strict=True):
        rows, columns = Mirror.joined(source, Mirror.of(1)), units
        if isinstance(layer, Lstm):
            gate = Mirror(units.partner, np.abs(units.sign))
            rows, columns = Mirror.joined(source, units, Mirror.of(1)), Mirror.joined(gate, gate, units, gate)
        partner = rows.partner[:, None] * len(columns.sign) + columns.partner
        matrices.append(Mirror(partner.ravel(), np.outer(rows.sign, columns.sign).ravel()))
        source = units
    return Mirror.joined(*matrices)


@dataclass(frozen=True, eq=False)
class Encoding:
    """`weights = base + gain × variables[source]`. `leaders` has a weight for each variable."""

    base: Floats
    gain: Floats
    source: NDArray[np.intp]
    leaders: NDArray[np.intp]

    @classmethod
    def of(cls, base: Floats, gain: Floats, mirror: Mirror | None = None) -> Self:
        """A variable for each weight with a gain, or with a `mirror` for each such weight and its image.

        Several weights may have one partner, which comes before them. A sign of 0 holds a weight at its base.
        """
        own = np.arange(len(base))
        partner, sign = mirror or Mirror.of(len(base))
        leader = np.minimum(own, partner)
        gain = gain[leader] * np.where(own == partner, sign > 0, np.where(own == leader, 1, sign))
        leaders = np.flatnonzero((own == leader) & (gain != 0))
        source = np.searchsorted(leaders, leader).clip(max=max(len(leaders) - 1, 0))
        return cls(base, gain.astype(np.float32), source, leaders)

    def __len__(self) -> int:
        return len(self.leaders)

    def decode(self, variables: Floats) -> Floats:
        """Of one genome, or of a row each."""
        weights = variables.take(self.source, axis=-1)
        weights *= self.gain
        weights += self.base
        return weights
