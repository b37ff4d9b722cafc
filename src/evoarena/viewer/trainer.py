"""Training that the page starts. It is an ordinary command in a process of its own, which no page can slow down."""

import collections
import subprocess
import sys
import threading
from collections.abc import Sequence
from pathlib import Path

from evoarena.errors import InputError
from evoarena.evaluators.threads import available_cores

_SAVING_SECONDS = 20


class Trainer:
    """Runs one training at a time."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[str] | None = None
        self._run: Path | None = None
        self._last_words: collections.deque[str] = collections.deque(maxlen=1)
        self._starting, self._asked_to_stop = threading.Lock(), False

    def start(self, run: Path, command: Sequence[str]) -> None:
        with self._starting:
            if self._process and self._process.poll() is None:
                raise InputError("a run is already training; stop it first")
            workers = max(available_cores() - 1, 1)  # one core is for the viewer and the browser
            arguments = [sys.executable, "-m", "evoarena", *command, f"--run={run}", f"--workers={workers}", "--json"]
            self._process = subprocess.Popen(
                arguments,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.PIPE,
                text=True,
                errors="replace",
            )
            self._run, self._asked_to_stop, self._last_words = run, False, collections.deque(maxlen=1)
            threading.Thread(target=self._last_words.extend, args=[self._process.stderr], daemon=True).start()

    def is_training(self, run: Path) -> bool:
        return run == self._run and self._process is not None and self._process.poll() is None

    def has_finished(self, run: Path) -> bool:
        return run == self._run and not self.is_training(run)

    def failure(self, run: Path) -> str | None:
        """Why the training of a run broke off, if it did."""
        if self.has_finished(run) and self._process and self._process.returncode and not self._asked_to_stop:
            return "".join(self._last_words).strip() or f"Training ended with status {self._process.returncode}."
        return None

    def stop(self) -> None:
        """Ask it to save and end."""
        if self._process and not self._asked_to_stop:
            self._asked_to_stop = True
            self._process.terminate()

    def close(self) -> None:
        self.stop()
        if self._process:
            try:
                self._process.wait(_SAVING_SECONDS)
            except subprocess.TimeoutExpired:
                self._process.kill()
