"""The centre and spread by which each sense is scaled before the network sees it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.brains.agent import Scaling
from evoarena.games.rounds import Numbers
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import Floats

_LEAST_SPREAD = 1e-9
_LARGEST = 1e29


def fixed_scaling(observations: Numbers) -> Scaling:
    """Give each sense's mean and standard deviation as its centre and spread.

    A sense that is always 0 or 1 needs no scaling, and one that hardly varies gives no scale to go by. These get a
    spread of 1, and are centred only if their mean is beyond ±1.
    """
    mean, spread = observations.mean(axis=0), observations.std(axis=0)
    is_scaled = (spread > 1e-4 * np.maximum(np.abs(mean), 1e-3)) & ~np.isin(observations, (0, 1)).all(axis=0)
    return Scaling(np.where(is_scaled | (np.abs(mean) > 1), mean, 0).tolist(), np.where(is_scaled, spread, 1).tolist())


def with_fixed(scaling: ArrayLike, fixed: ArrayLike) -> Scaling:
    """Give `scaling`, but with a centre of 0 and the spread `fixed` for each sense whose `fixed` is above 0."""
    centre, spread = np.asarray(scaling)
    is_fixed = np.greater(fixed, 0)
    return Scaling(np.where(is_fixed, 0, centre).tolist(), np.where(is_fixed, fixed, spread).tolist())


class Moments(NamedTuple):
    """The running mean and variance of each sense over `steps` observations.

    `floor` is the least spread that a sense is scaled by. A sense whose `fixed` is above 0 is only divided by `fixed`.
    """

    steps: float
    mean: Numbers
    variance: Numbers
    floor: Numbers
    fixed: ArrayLike = 0.0

    def state(self) -> dict[str, Any]:
        return {name: value for name, value in self._asdict().items() if name != "fixed"}

    @classmethod
    def of(cls, observations: Numbers, half_ranges: Numbers) -> "Moments":
        """Estimate the moments from observations of random play.

        Some senses, such as a score, mostly keep one value in random play, so their spread does not tell how far a
        better player will move them. Such a sense's floor is max(its largest magnitude, min(half its declared range,
        1)).
        """
        mean = observations.mean(axis=0)
        usual = np.median(observations, axis=0)
        is_still = (observations == usual).mean(axis=0) > 0.5
        declared = np.where(half_ranges < _LARGEST, np.minimum(half_ranges, 1), 0)
        size = np.maximum(np.abs(observations).max(axis=0), declared)
        floor = np.where(is_still, np.where(size > 0, size, 1), 1e-4 * np.abs(mean))
        return cls(float(len(observations)), mean, observations.var(axis=0), floor)

    @property
    def scaling(self) -> Scaling:
        """The centres and spreads, rounded to float32 as in a champion's file."""
        spread = np.clip(np.maximum(np.sqrt(self.variance), self.floor), _LEAST_SPREAD, _LARGEST)
        return with_fixed(np.array([np.clip(self.mean, -_LARGEST, _LARGEST), spread], np.float32), self.fixed)

    def including(self, observations: Floats) -> "Moments":
        distances = observations - np.array(self.scaling.centre)
        return self.updated(len(observations), distances.sum(axis=0), np.square(distances).sum(axis=0))

    def updated(self, steps: float, sums: Numbers, squares: Numbers) -> "Moments":
        """Give the moments after `steps` more observations.

        With d = observation − `scaling.centre`, `sums` is the sum of d and `squares` is the sum of d², for each sense.
        """
        if not steps:
            return self
        total = self.steps + steps
        offset = sums / steps
        shift = self.scaling.centre + offset - self.mean
        variance = np.maximum(squares / steps - offset**2, 0)
        pooled = (self.steps * self.variance + steps * variance + shift**2 * self.steps * steps / total) / total
        return Moments(total, self.mean + shift * steps / total, pooled, self.floor, self.fixed)


@entry_point
def tally(
    senses: Floats, acting: NDArray[np.bool_], jobs: NDArray[np.int64], episodes: int, centre: Numbers, sums: Numbers
) -> None:
    """Add a batch's senses to each member's row of `sums`. Only a member's first episode counts.

    `jobs` has member × `episodes` + episode for each place in the batch. With d = sense − `centre`, a row holds the
    number of decisions, then the sum of d for each sense, and then the sum of d² for each sense.
    """
    count = len(centre)
    for place in range(len(jobs)):
        for seat in range(acting.shape[1]):
            if acting[place, seat] and jobs[place] % episodes == 0:
                own = sums[jobs[place] // episodes]
                own[0] += 1
                for sense in range(count):
                    distance = senses[place, seat, sense] - centre[sense]
                    own[1 + sense] += distance
                    own[1 + count + sense] += distance * distance
