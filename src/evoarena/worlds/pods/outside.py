"""Somebody's bot, as a process that is trusted with nothing: it may crash, hang, flood or talk nonsense."""

import contextlib
import os
import queue
import shlex
import shutil
import subprocess
import threading
from collections.abc import Callable
from typing import IO

from evoarena.children import Child
from evoarena.errors import InputError
from evoarena.worlds.pods.protocol import LINE_LIMIT


class ForfeitError(Exception):
    """A bot has lost the game by its own fault. The message completes "The bot …"."""


class LateError(ForfeitError):
    pass


def split_command(command: str) -> list[str] | None:
    """The words of a command line, or None if its first is no program. No shell is involved."""
    try:
        words = [command] if shutil.which(command) else shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"the command {command!r} cannot be read: {error}") from None
    words = [word.strip('"') for word in words] if os.name == "nt" else words
    return words if words and shutil.which(words[0]) else None


class OutsideBot:
    def __init__(self, words: list[str]) -> None:
        pipe = subprocess.PIPE
        try:
            self._child = Child(words, grace=0, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0)
        except OSError as error:
            raise ForfeitError(f"could not be started: {error.strerror}") from None
        self._process = self._child.process
        self._questions: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()
        self._last_words = b""
        self._threads = [self._start(self._converse), self._start(self._overhear)]

    def ask(self, text: str, seconds: float) -> list[str]:
        """Its two lines. Raises ForfeitError."""
        self._questions.put(text)
        try:
            lines = self._answers.get(timeout=seconds)
        except queue.Empty:
            raise LateError(f"did not answer within {1000 * seconds:.0f} ms") from None
        if lines is None:
            raise ForfeitError(self._cause_of_death())
        if len(lines) != 2 or max(map(len, lines)) > LINE_LIMIT:
            raise ForfeitError(f"flooded its output, where two lines were due; it began {lines[0]!r:.60}")
        return lines

    def close(self) -> None:
        """End it, and all that it has started."""
        self._child.close()
        self._questions.put(None)

    @staticmethod
    def _start(work: Callable[[], None]) -> threading.Thread:
        (thread := threading.Thread(target=work, daemon=True)).start()
        return thread

    def _converse(self) -> None:
        """In a thread, since even writing blocks if the bot does not read."""
        assert self._process.stdin and self._process.stdout
        with self._process.stdin as pipe_in, self._process.stdout as pipe_out:
            while (text := self._questions.get()) is not None:
                with contextlib.suppress(OSError):  # what it wrote before it closed the pipe says more
                    pipe_in.write(text.encode())
                self._answers.put(_read_answer(pipe_out))

    def _overhear(self) -> None:
        assert self._process.stderr
        with self._process.stderr as pipe:
            while chunk := pipe.read(1 << 16):
                self._last_words = (self._last_words + chunk)[-400:]

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(0.5)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._threads[1].join(0.5)
        last_line = self._last_words.decode(errors="replace").strip().rpartition("\n")[2]
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"{how}, saying {last_line!r:.200}" if last_line else how


def _read_answer(pipe: IO[bytes]) -> list[str] | None:
    """All that came with the second line; None if the output ended first."""
    content = b""
    while content.count(b"\n") < 2 and len(content) <= 2 * LINE_LIMIT:
        if not (chunk := pipe.read(2 * LINE_LIMIT)):
            return None
        content += chunk
    lines = content.decode(errors="replace").split("\n")
    return [line.strip() for index, line in enumerate(lines) if index < 2 or line.strip()]
