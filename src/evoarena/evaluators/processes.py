"""Scoring in worker processes, for code that holds the GIL or that may crash.

Unlike multiprocessing's, these workers never import the user's main script, and they end when their parent does.
"""

import atexit
import contextlib
import functools
import os
import pickle
import queue
import secrets
import signal
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import cloudpickle

from evoarena.children import Child, listen_to_parent, python_environment
from evoarena.errors import InputError
from evoarena.evaluators import breadcrumbs
from evoarena.evaluators.evaluator import BROADCASTS, Job, Result, Value, received
from evoarena.evaluators.threads import Threads

GRACE_SECONDS = 5.0
"""How long a worker that is told to stop may take for its `at_exit` function."""

_STOP = getattr(signal, "SIGBREAK", signal.SIGTERM)
_is_serving = False


class _Worker:
    def __init__(self, folder: str) -> None:
        self._note = Path(folder, secrets.token_hex(8))
        with contextlib.suppress(OSError):  # on a full disk, a crash goes without the function's name
            self._note.write_bytes(bytes(breadcrumbs.SIZE))
        command = [sys.executable, "-c", f"from {__name__} import serve; serve()", str(self._note)]
        pipe = subprocess.PIPE
        self.child = Child(command, grace=GRACE_SECONDS, stdin=pipe, stdout=pipe, env=python_environment())

    def call(self, work: Callable[[Any], Any], job: Any) -> Any:
        process = self.child.process
        assert process.stdin and process.stdout
        try:
            process.stdin.write(cloudpickle.dumps((work, job)))
            process.stdin.flush()
            result, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            cause = breadcrumbs.cause_of_end(self._note, process.wait())
            raise InputError(f"{cause}. A run goes on from its last checkpoint") from None
        if error:
            raise error
        return result

    def ask_to_stop(self) -> None:
        """Signal the worker and close its input. On Windows, a signal alone does not wake an idle worker."""
        self.child.ask_to_stop()
        assert self.child.process.stdin
        with contextlib.suppress(OSError):
            self.child.process.stdin.close()


class Processes(Threads):
    """A process for each worker, each fed by a thread."""

    def __init__(self, workers: int | None = None) -> None:
        super().__init__(workers)
        self._notes = tempfile.TemporaryDirectory(prefix="evoarena-", ignore_cleanup_errors=True)
        self._all = [_Worker(self._notes.name) for _ in range(self.workers)]
        self._idle: queue.SimpleQueue[_Worker] = queue.SimpleQueue()
        for worker in self._all:
            self._idle.put(worker)

    def map(
        self, work: Callable[[Job], Result], jobs: Sequence[Job], on_result: Callable[[Job, Result], None] | None = None
    ) -> list[Result]:
        def remotely(job: Job) -> Any:
            worker = self._idle.get()
            try:
                return worker.call(work, job)
            finally:
                self._idle.put(worker)

        return super().map(remotely, jobs, on_result)

    def map_pinned(self, work: Callable[[Job], Result], jobs: Sequence[Job]) -> list[Result]:
        return super().map(lambda place: self._all[place].call(work, jobs[place]), range(len(jobs)))

    def broadcast(self, value: Value) -> Callable[[], Value]:
        packed = {(key := secrets.token_hex()): cloudpickle.dumps(value)}
        super().map(lambda worker: worker.call(_receive, packed), self._all)
        return functools.partial(received, key)

    def cancel(self) -> None:
        super().cancel()
        for worker in self._all:
            worker.child.ask_to_stop()

    def __exit__(self, *_: object) -> None:
        for worker in self._all:
            worker.ask_to_stop()
        for worker in self._all:
            worker.child.close()
        super().__exit__()
        for worker in self._all:
            with contextlib.suppress(OSError), worker.child.process:
                pass  # closes its pipes
        self._notes.cleanup()


def _receive(packed: dict[str, bytes]) -> None:
    BROADCASTS.update(packed)


def at_exit(cleanup: Callable[[], None]) -> None:
    """Like `atexit.register`, but `cleanup` also runs in a worker that is told to stop, or whose parent is killed.

    A worker takes only one such function. A worker without one ends at once, even inside a kernel.
    """
    if not _is_serving:
        atexit.register(cleanup)
        return

    def clean_up() -> None:
        signal.signal(_STOP, signal.SIG_IGN)
        cleanup()

    def end(*_: object) -> None:
        try:
            clean_up()
        finally:
            os._exit(0)

    atexit.register(clean_up)
    signal.signal(_STOP, end)


def serve() -> None:
    """Run a worker's main loop. What the work prints goes to stderr, so that it cannot garble the answers."""
    global _is_serving
    _is_serving = True
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    listen_to_parent()
    breadcrumbs.note_in(Path(sys.argv.pop()))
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
