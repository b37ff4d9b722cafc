"""Somebody's bot, as a process that is trusted with nothing: it may crash, hang, flood or talk nonsense."""

import contextlib
import os
import queue
import re
import select
import shlex
import shutil
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import IO, NamedTuple

from evoarena.children import Child
from evoarena.errors import InputError
from evoarena.worlds.pods.protocol import LINE_LIMIT

STDERR_LIMIT = 8000  # bytes that are kept of a turn's: the last ones, where a traceback is
_INTERPRETERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".rb": "ruby"}
_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(\S*)\s+", re.ASCII)
_PLAIN_OUTPUT = {"PYTHONUNBUFFERED": "1", "NO_COLOR": "1", "TERM": "dumb"}


class ForfeitError(Exception):
    """A bot has lost the game by its own fault. The message completes "The bot …"."""


class LateError(ForfeitError):
    pass


class Command(NamedTuple):
    words: list[str]
    variables: dict[str, str]


def split_command(command: str) -> Command | None:
    """None if it begins with no program or script. No shell is involved, but `NAME=value` may come first, as in one."""
    variables = {}
    while match := _VARIABLE.match(command):
        variables[match[1]], command = match[2], command[match.end() :]
    words = _words_of(command)
    return Command(words, variables) if words else None


def _words_of(command: str) -> list[str] | None:
    try:
        is_one_word = shutil.which(command) or os.path.isfile(command)  # noqa: PTH113
        words = [command] if is_one_word else shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"the command {command!r} cannot be read: {error}") from None
    first, *rest = [word.strip('"') if os.name == "nt" else word for word in words] or [""]
    if shutil.which(first):
        return [first, *rest]
    if not os.path.isfile(first):  # noqa: PTH113
        return None
    interpreter = _INTERPRETERS.get(Path(first).suffix.lower())
    words = [*([interpreter] if interpreter else []), str(Path(first).resolve()), *rest]
    return words if shutil.which(words[0]) else None


def _output_pipe() -> tuple[int, int]:
    """Where the system has them, a terminal, to which C and its like write each line without being flushed."""
    if sys.platform == "win32":
        return os.pipe()
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    return ours, theirs


class OutsideBot:
    """It answers each question with so many `lines`."""

    def __init__(self, command: Command, lines: int) -> None:
        pipe, (ours, theirs) = subprocess.PIPE, _output_pipe()
        self._output, self._lines = os.fdopen(ours, "rb", buffering=0), lines
        try:
            words, environment = command.words, os.environ | _PLAIN_OUTPUT | command.variables
            self._child = Child(words, grace=0, stdin=pipe, stdout=theirs, stderr=pipe, bufsize=0, env=environment)
        except OSError as error:
            self._output.close()
            raise ForfeitError(f"could not be started: {error.strerror}") from None
        finally:
            os.close(theirs)
        self._process = self._child.process
        self._questions: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[list[str] | None] = queue.SimpleQueue()
        self._heard, self._unheard_bytes, self._hearing = b"", 0, threading.Lock()
        self._start(self._converse)
        self._overhearer = self._start(self._overhear)

    def ask(self, text: str, seconds: float | None) -> list[str]:
        """Its lines. Raises ForfeitError."""
        self._questions.put(text)
        try:
            lines = self._answers.get(timeout=seconds)
        except queue.Empty:
            raise LateError(f"did not answer within {1000 * (seconds or 0):.0f} ms") from None
        if lines is None:
            raise ForfeitError(self._cause_of_death())
        if len(lines) != self._lines or max(map(len, lines)) > LINE_LIMIT:
            due = "one line was" if self._lines == 1 else "two lines were"
            raise ForfeitError(f"flooded its output, where {due} due; it began {lines[0]!r:.60}")
        return lines

    def stderr(self) -> str:
        """What it has written there since this was last called."""
        with self._hearing:
            if self._has_stderr(0):
                self._hear()
            heard, dropped = self._heard, self._unheard_bytes
            self._heard, self._unheard_bytes = b"", 0
        return f"[{dropped:,} earlier bytes are left out]\n" * bool(dropped) + heard.decode(errors="replace")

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
        assert self._process.stdin
        with self._process.stdin as pipe_in, self._output:
            while (text := self._questions.get()) is not None:
                with contextlib.suppress(OSError):  # what it wrote before it closed the pipe says more
                    pipe_in.write(text.encode())
                self._answers.put(_read_answer(self._output, self._lines))

    def _has_stderr(self, seconds: float | None) -> bool:
        """Windows cannot tell, so there some of a turn's may come with the next."""
        pipe = self._process.stderr
        return bool(pipe and not pipe.closed and sys.platform != "win32" and select.select([pipe], [], [], seconds)[0])

    def _hear(self) -> bool:
        assert self._process.stderr
        heard = self._heard + (chunk := self._process.stderr.read(1 << 16))
        self._heard, self._unheard_bytes = heard[-STDERR_LIMIT:], self._unheard_bytes + len(heard[:-STDERR_LIMIT])
        return bool(chunk)

    def _overhear(self) -> None:
        assert self._process.stderr
        while self._has_stderr(None):
            with self._hearing:
                if self._has_stderr(0) and not self._hear():
                    self._process.stderr.close()
        while not self._process.stderr.closed and self._hear():
            pass

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(0.5)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._overhearer.join(0.5)
        last_line = self._heard.decode(errors="replace").strip().rpartition("\n")[2]
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"{how}, saying {last_line!r:.200}" if last_line else how


def _read_answer(pipe: IO[bytes], count: int) -> list[str] | None:
    """All that came with the last line that was due; None if the output ended first."""
    content = b""
    while content.count(b"\n") < count and len(content) <= count * LINE_LIMIT:
        try:
            chunk = pipe.read(count * LINE_LIMIT)
        except OSError:  # which is how a terminal ends
            chunk = b""
        if not chunk:
            return None
        content += chunk
    lines = content.decode(errors="replace").split("\n")
    return [line.strip() for index, line in enumerate(lines) if index < count or line.strip()]
