"""Training that the page starts. It is an ordinary command in a process of its own, which no page can slow down."""

import contextlib
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from evoarena.children import Child, python_environment
from evoarena.errors import InputError
from evoarena.evaluators.threads import available_cores

_SAVING_SECONDS = 20


class Training:
    """One command that writes `run`. It saves and stops when this process ends, however that happens."""

    def __init__(self, run: Path, arguments: Sequence[str]) -> None:
        self.run = run
        self.ended_at: float | None = None
        self.failure: str | None = None
        """Why the training failed, if it did."""
        self._stop = threading.Event()
        with contextlib.ExitStack() as held:
            # A file and not a pipe, which would break if the server died while the run still had to be saved.
            self._log = held.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace"))
            self._child = Child(
                arguments,
                grace=_SAVING_SECONDS,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=self._log,
                env=python_environment() | {"PYTHONIOENCODING": "utf-8"},
            )
            held.pop_all()
        self._watcher = threading.Thread(target=self._watch, daemon=True)
        self._watcher.start()

    @property
    def is_stopping(self) -> bool:
        return self._stop.is_set() and self.ended_at is None

    def stop(self) -> None:
        self._stop.set()

    def wait(self) -> None:
        self._watcher.join()

    def _watch(self) -> None:
        with self._log:
            with self._child:
                while self._child.process.poll() is None and not self._stop.wait(0.1):
                    pass
            if (status := self._child.process.returncode) and not self._stop.is_set():
                self._log.seek(0)
                self.failure = _cause(status, self._log.read())
        self.ended_at = time.time()


def _cause(status: int, log: str) -> str:
    """Why the command ended. Its log is quoted only if it has an error, since any other line is mere progress."""
    if status > 0 and (error := f"\n{log}".partition("\nError: ")[2]):
        return f"Training failed: {error.strip()}"
    if status > 0 and "Traceback (most recent call last)" in log:
        return f"Training failed: {log.strip().splitlines()[-1]}"
    how = f"was killed by signal {-status}" if status < 0 else f"broke off with status {status}"
    return f"Training {how}. What it learned since its last checkpoint is lost."


class Trainer:
    """Runs one training at a time."""

    def __init__(self) -> None:
        self._latest: Training | None = None
        self._starting = threading.Lock()

    @property
    def active(self) -> Path | None:
        """The run that is training now."""
        return self._latest.run if self._latest and self._latest.ended_at is None else None

    def training_of(self, run: Path) -> Training | None:
        """The latest training, ended or not, if it is of that run."""
        return self._latest if self._latest and self._latest.run == run else None

    def start(self, run: Path, command: Sequence[str]) -> None:
        with self._starting:
            if active := self.active:
                raise InputError(f"{active.name} is already training; stop it first")
            workers = max(available_cores() - 1, 1)  # one core is for the viewer and the browser
            self._latest = Training(
                run, [sys.executable, "-m", "evoarena", *command, f"--run={run}", f"--workers={workers}", "--json"]
            )

    def stop(self) -> None:
        """Ask the current training to save and end."""
        if self._latest:
            self._latest.stop()

    def close(self) -> None:
        if self._latest:
            self._latest.stop()
            self._latest.wait()
