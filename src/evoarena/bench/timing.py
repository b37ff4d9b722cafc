"""Timing on a machine that others may share."""

import contextlib
import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from evoarena.display import displayed


@displayed
@dataclass(frozen=True)
class Benchmark:
    """evoarena's `rate` and the rate of a named `baseline`, both in steps a second."""

    name: str
    rate: float
    baseline: str
    baseline_rate: float

    @property
    def ratio(self) -> float:
        return self.rate / self.baseline_rate


def best_rates(contenders: Mapping[str, Callable[[], int]], *, rounds: int) -> dict[str, float]:
    """Return each contender's best rate. A contender is a function that does some work and returns how much it did.

    The contenders take turns, so that noise from other programs affects them alike.
    """
    for work in contenders.values():
        work()  # compiles, and warms the caches
    rates = dict.fromkeys(contenders, -math.inf)
    for _ in range(rounds):
        for name, work in contenders.items():
            started = time.perf_counter()
            done = work()
            rates[name] = max(rates[name], done / (time.perf_counter() - started))
    return rates


@contextlib.contextmanager
def one_core() -> Iterator[None]:
    """Hold this thread, and the threads that it starts, to one core, where the system allows."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)
