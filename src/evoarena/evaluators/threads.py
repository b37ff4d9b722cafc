"""Scoring on this machine's cores. Kernels release the GIL, so threads share them without copies or forks."""

import collections
import math
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from typing import Self

from evoarena.errors import InputError
from evoarena.evaluators.evaluator import Job, Result, Value, split_evenly

MAX_WORKERS = 1024
_FIRST_SHARE = 0.85  # of the work that is left, which a round takes

_this_thread = threading.local()


def give_way() -> None:
    """Long work calls this now and then, to end early if the caller was interrupted or another job has failed."""
    if getattr(_this_thread, "failures", None):
        raise CancelledError


def dwindling_shares(count: int, workers: int) -> list[slice]:
    """Split work into rounds of ever smaller jobs, so that workers finish together. Few, since each holds the GIL."""
    shares, start = list[slice](), 0
    while start < count:
        if len(shares) % workers == 0:
            size = count if workers == 1 else math.ceil(_FIRST_SHARE * (count - start) / workers)
        shares.append(slice(start, start := min(start + size, count)))
    return shares


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_workers(workers: int | None) -> int:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"workers must be 1 to {MAX_WORKERS}, not {workers}")
    return workers or available_cores()


def _next(queue: collections.deque[Job]) -> Job | None:
    try:
        return queue.popleft()
    except IndexError:
        return None


class Threads:
    """An evaluator with a thread for each worker; by default, one a core."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = checked_workers(workers)
        self._pool = ThreadPoolExecutor(self.workers, "evoarena")
        self._failures: list[BaseException] = []
        self._is_cancelled = False

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        pending, results, reporting = collections.deque(enumerate(jobs)), {}, threading.Lock()
        failures = self._failures = [CancelledError()] if self._is_cancelled else []

        def drain() -> None:
            _this_thread.failures = failures
            try:
                while not failures and (numbered := _next(pending)):
                    number, job = numbered
                    results[number] = work(job)
                    if on_result:
                        with reporting:
                            on_result(job, results[number])
            except BaseException as error:
                failures.append(error)
            finally:
                _this_thread.failures = None

        # The calling thread is one of the workers: waiting for results would wake it at each, onto a busy core.
        helpers = [self._pool.submit(drain) for _ in range(min(self.workers, len(jobs)) - 1)]
        drain()
        try:
            for helper in helpers:
                helper.result()
        except KeyboardInterrupt as error:
            failures.insert(0, error)
        if failures:
            raise failures[0]
        return [results[number] for number in range(len(jobs))]

    def even_shares(self, count: int) -> list[slice]:
        return split_evenly(count, self.workers)

    def map_pinned(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return self.map(work, jobs)

    def cancel(self) -> None:
        self._is_cancelled = True
        self._failures.insert(0, CancelledError())

    def shares(self, count: int) -> list[slice]:
        return dwindling_shares(count, self.workers)

    def broadcast(self, value: Value) -> Callable[[], Value]:
        return lambda: value

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
