"""Scoring on this machine's cores. Kernels release the GIL, so threads share them without copies or forks."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Protocol, Self, TypeVar

from evoarena.errors import InputError

Job = TypeVar("Job")
Result = TypeVar("Result")

MAX_WORKERS = 1024


class Evaluator(Protocol):
    workers: int

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        """Do each job, and return the results in the jobs' order."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Threads:
    """An evaluator with a thread for each worker; by default, one a core."""

    def __init__(self, workers: int | None = None) -> None:
        self.workers = available_cores() if workers is None else workers
        if not 1 <= self.workers <= MAX_WORKERS:
            raise InputError(f"workers must be 1 to {MAX_WORKERS}, not {workers}")
        self._pool = ThreadPoolExecutor(self.workers, "evoarena")

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return list(self._pool.map(work, jobs) if self.workers > 1 else map(work, jobs))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.shutdown(cancel_futures=True)
