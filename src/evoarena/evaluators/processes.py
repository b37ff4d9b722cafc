"""Scoring in worker processes, for Python code that holds the GIL and that may crash.

Unlike multiprocessing's, these workers never import the user's main script, and they end when their parent does.
"""

import contextlib
import functools
import os
import pickle
import queue
import secrets
import signal
import subprocess
import sys
from collections.abc import Callable, Sequence
from typing import Any

import cloudpickle

from evoarena.children import Child, python_environment
from evoarena.errors import InputError
from evoarena.evaluators.base import PACKED_GUESTS, Guest, Job, Result, hosted
from evoarena.evaluators.threads import Threads


class Processes(Threads):
    """A process for each worker, each fed by a thread."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__(workers)
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()"]
        self._children = [
            Child(command, grace=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=python_environment())
            for _ in range(self.workers)
        ]
        self._processes = [child.process for child in self._children]
        self._idle: queue.SimpleQueue[subprocess.Popen[bytes]] = queue.SimpleQueue()
        for process in self._processes:
            self._idle.put(process)

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        def remotely(job: Job) -> Any:
            process = self._idle.get()
            try:
                return _call(process, work, job)
            finally:
                self._idle.put(process)

        return super().map(remotely, jobs, on_result)

    def host(self, guest: Guest) -> Callable[[], Guest]:
        packed = {(key := secrets.token_hex()): cloudpickle.dumps(guest)}
        super().map(lambda process: _call(process, _receive, packed), self._processes)
        return functools.partial(hosted, key)

    def __exit__(self, *_: object) -> None:
        for child in self._children:
            child.close()
        super().__exit__()
        for process in self._processes:
            with contextlib.suppress(OSError), process:
                pass  # closes its pipes, and waits


def _receive(packed: dict[str, bytes]) -> None:
    PACKED_GUESTS.update(packed)


def _call(process: "subprocess.Popen[bytes]", work: Callable[[Any], Any], job: Any) -> Any:
    assert process.stdin and process.stdout
    try:
        process.stdin.write(cloudpickle.dumps((work, job)))
        process.stdin.flush()
        result, error = pickle.load(process.stdout)
    except (EOFError, OSError, pickle.UnpicklingError):
        raise InputError(
            f"a worker process ended with status {process.wait()}: the environment crashed, or hung for longer than "
            "episode_seconds. A run goes on from its last checkpoint"
        ) from None
    if error:
        raise error
    return result


def serve() -> None:
    """A worker's life. What the work prints goes to stderr, so that it cannot garble the answers."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    with contextlib.suppress(EOFError, BrokenPipeError):
        while True:
            work, job = pickle.load(questions)
            try:
                answer: tuple[Any, Exception | None] = work(job), None
            except Exception as error:
                answer = None, error
            answers.write(cloudpickle.dumps(answer))
