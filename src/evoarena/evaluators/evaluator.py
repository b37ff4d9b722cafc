"""What every evaluator promises."""

import functools
import pickle
from collections.abc import Callable, Sequence
from typing import Any, Protocol, TypeVar

Job = TypeVar("Job")
Result = TypeVar("Result")
Value = TypeVar("Value")

BROADCASTS: dict[str, bytes] = {}
"""In a worker of another process: what `broadcast` has sent it, by key."""


class Evaluator(Protocol):
    def shares(self, count: int) -> list[slice]:
        """How it would best have that many like items split into jobs."""

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        """Do each job, and return the results in the jobs' order.

        `on_result` is called in this process as each comes in, one call at a time. Beyond threads, the work and the
        jobs are pickled.
        """

    def even_shares(self, count: int) -> list[slice]:
        """That many like items as one job for each worker."""

    def map_pinned(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """As `map`, for at most one job a worker. The job in each place goes to the same process in every call."""

    def broadcast(self, value: Value) -> Callable[[], Value]:
        """Send something large to each worker once. Jobs then carry only this handle, which gives it."""

    def cancel(self) -> None:
        """From another thread: make the `map` that is under way raise CancelledError soon. No work may follow."""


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
