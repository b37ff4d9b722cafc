"""What every evaluator promises."""

import functools
import pickle
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Value = TypeVar("Value")

BROADCASTS: dict[str, bytes] = {}
"""The pickled values that `broadcast` has sent to this worker process, by key."""


class Evaluator(Protocol):
    def shares(self, count: int) -> list[slice]:
        """Split `count` items of similar cost into as many jobs as suit this evaluator."""

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        """Do each job, and return the results in the jobs' order.

        `on_result` is called in this process as each result comes in, one call at a time. For processes and clusters,
        the work and the jobs are pickled.
        """

    def even_shares(self, count: int) -> list[slice]:
        """Split `count` items into one job for each worker."""

    def map_pinned(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Do as `map` does, with at most one job for each worker. Job i goes to the same process in every call."""

    def broadcast(self, value: Value) -> Callable[[], Value]:
        """Send a large value to each worker once. Return a small function that jobs can call to get the value."""

    def cancel(self) -> None:
        """Make the running `map` raise CancelledError soon. Call this from another thread, and send no more work."""


@functools.lru_cache(maxsize=4)
def received(key: str) -> Any:
    return pickle.loads(BROADCASTS[key])


def split_evenly(count: int, parts: int) -> list[slice]:
    parts = min(parts, count)
    return [slice(count * part // parts, count * (part + 1) // parts) for part in range(parts)]


def counting(total: int, report: Callable[[int, int], None] | None) -> Callable[[Any, Any], None]:
    """An `on_result` that reports how many jobs are done, and of how many."""
    done = iter(range(1, total + 1))
    return lambda *_: report(next(done), total) if report else None
