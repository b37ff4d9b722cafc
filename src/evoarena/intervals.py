"""95% confidence intervals. SciPy is imported on first use, since every command loads this module."""

import math
import statistics
from collections.abc import Sequence
from dataclasses import dataclass

Z_95 = statistics.NormalDist().inv_cdf(0.975)

Interval = tuple[float, float]


def share_interval(successes: float, trials: float) -> Interval:
    """Return Wilson's interval for a share, which stays accurate near 0 and 1."""
    if not trials:
        return 0.0, 1.0
    centre = (successes + Z_95**2 / 2) / (trials + Z_95**2)
    margin = Z_95 / (trials + Z_95**2) * math.sqrt(successes * (trials - successes) / trials + Z_95**2 / 4)
    return max(centre - margin, 0.0), min(centre + margin, 1.0)


@dataclass(frozen=True)
class Estimate:
    """A value with its 95% interval."""

    value: float
    low: float
    high: float

    def __format__(self, style: str) -> str:
        return f"{self.value:{style}} ({self.low:{style}} to {self.high:{style}})"


def clustered_share(successes: Sequence[float], trials: Sequence[float]) -> Estimate:
    """Estimate a share from independent clusters of correlated trials, such as the games of each start.

    The interval is Wilson's, with the effective sample size: the number of independent trials that would give the same
    variance. That size is kept between the number of clusters and the number of trials.
    """
    total = sum(trials)
    clusters = len(trials)
    share = sum(successes) / total
    squares = sum((won - share * played) ** 2 for won, played in zip(successes, trials, strict=True))
    effective = float(clusters)
    if clusters > 1 and 0 < share < 1:
        variance = squares * clusters / (clusters - 1) / total**2
        effective = min(max(share * (1 - share) / variance, clusters), total) if variance else total
    return Estimate(share, *share_interval(share * effective, effective))


def _student(freedom: float) -> float:
    """The 97.5% point of Student's t."""
    from scipy.special import stdtrit  # scipy.stats takes four times as long to import

    return float(stdtrit(freedom, 0.975))


def mean_estimate(samples: Sequence[float]) -> Estimate:
    """Estimate the mean of at least two independent samples, by Student's t."""
    mean = statistics.fmean(samples)
    margin = _student(len(samples) - 1) * statistics.stdev(samples) / math.sqrt(len(samples))
    return Estimate(mean, mean - margin, mean + margin)


def difference_estimate(first: Sequence[float], second: Sequence[float]) -> Estimate:
    """Estimate mean(second) - mean(first), by Welch's method."""
    difference = statistics.fmean(second) - statistics.fmean(first)
    a, b = (statistics.variance(samples) / len(samples) for samples in (first, second))
    freedom = (a + b) ** 2 / (a**2 / (len(first) - 1) + b**2 / (len(second) - 1)) if a + b else 1
    margin = _student(freedom) * math.sqrt(a + b)
    return Estimate(difference, difference - margin, difference + margin)


def effect_size(first: Sequence[float], second: Sequence[float]) -> Estimate | None:
    """Estimate Hedges' g, the difference of two equally large groups in standard deviations. None if nothing varies."""
    if not (spread := math.sqrt((statistics.variance(first) + statistics.variance(second)) / 2)):
        return None
    count = len(first)
    g = (statistics.fmean(second) - statistics.fmean(first)) / spread * (1 - 3 / (8 * count - 9))
    margin = _student(2 * count - 2) * math.sqrt(2 / count + g * g / (4 * count))
    return Estimate(g, g - margin, g + margin)
