"""95% confidence intervals."""

import math

_Z = 1.959964

Interval = tuple[float, float]


def share_interval(successes: int, trials: int) -> Interval:
    """Wilson's interval, which stays honest near 0 and 1."""
    if not trials:
        return 0.0, 1.0
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    reach = _Z / (trials + _Z**2) * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(centre - reach, 0.0), min(centre + reach, 1.0)
