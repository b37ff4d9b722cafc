"""A user's bot as a process. It is trusted with nothing: it may crash, hang, flood its output or write nonsense."""

import contextlib
import os
import queue
import select
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from typing import IO

from evoarena.children import Child
from evoarena.worlds.pods.arena.launching import BotCommand
from evoarena.worlds.pods.sim.protocol import LINE_LIMIT

STDERR_LIMIT = 8000  # bytes of each turn's stderr to keep; the last are kept, since a traceback is there
_MOST_LINES_SHOWN = 6  # an answer with more lines is reported as a flood
_FIRST_POLL, _SLOWEST_POLL = 5e-5, 2e-3  # seconds
_PLAIN_OUTPUT = {"PYTHONUNBUFFERED": "1", "NO_COLOR": "1", "TERM": "dumb"}


class ForfeitError(Exception):
    """A bot has lost the game by its own fault. The message completes "The bot …"."""

    turns_ago = 0
    """This is 1 if the fault was in the bot's previous answer, and 0 if it was in the current one."""


class LateError(ForfeitError):
    pass


class ExtraLinesError(ForfeitError):
    def __init__(self, lines: list[str], due: int, *, turns_ago: int = 0) -> None:
        where = "where one line was due" if due == 1 else "where two lines were due"
        if _is_flood(lines):
            super().__init__(f"flooded its output, {where}; it began {lines[0]!r:.60}")
        else:
            super().__init__(f"wrote {len(lines)} lines, {where}: {', '.join(f'{line!r:.60}' for line in lines)}")
        self.turns_ago = turns_ago


def _is_flood(lines: list[str]) -> bool:
    return len(lines) > _MOST_LINES_SHOWN or max(map(len, lines)) > LINE_LIMIT


def _output_pipe() -> tuple[int, int]:
    """The two ends of a bot's output. Except on Windows this is a terminal, so that C flushes each line by itself."""
    if sys.platform == "win32":
        return os.pipe()
    import tty

    ours, theirs = os.openpty()
    tty.setraw(theirs)
    return ours, theirs


def _is_readable(pipe: IO[bytes], *, wait: bool) -> bool:
    """Whether a read would return at once, with bytes or at the end. Windows cannot select on a pipe, so it polls."""
    if sys.platform != "win32":
        return bool(select.select([pipe], [], [], None if wait else 0)[0])
    import _winapi
    import msvcrt

    with contextlib.suppress(OSError, ValueError):  # the pipe is broken or closed
        while not _winapi.PeekNamedPipe(msvcrt.get_osfhandle(pipe.fileno()))[0]:
            if not wait:
                return False
            time.sleep(0.001)
    return True


class OutsideBot:
    """A running bot, which must answer each turn's input with so many `lines`."""

    def __init__(self, command: BotCommand, lines: int) -> None:
        pipe = subprocess.PIPE
        ours, theirs = _output_pipe()
        self._output = os.fdopen(ours, "rb", buffering=0)
        self._lines = lines
        try:
            words = command.words
            environment = os.environ | _PLAIN_OUTPUT | command.variables
            self._child = Child(words, grace=0, stdin=pipe, stdout=theirs, stderr=pipe, bufsize=0, env=environment)
        except OSError as error:
            self._output.close()
            raise ForfeitError(f"could not be started: {error.strerror}") from None
        finally:
            os.close(theirs)
        self._process = self._child.process
        self._questions: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[list[str] | ExtraLinesError | None] = queue.SimpleQueue()
        self._stderr_tail = b""
        self._dropped_bytes = 0
        self._stderr_lock = threading.Lock()
        self._start(self._converse)
        self._stderr_thread = self._start(self._watch_stderr)

    def ask(self, text: str, seconds: float | None) -> list[str]:
        """Send a turn's input, and give the lines of the bot's answer. Raises ForfeitError."""
        self._questions.put(text)
        try:
            lines = self._answers.get(timeout=seconds)
        except queue.Empty:
            raise LateError(f"did not answer within {1000 * (seconds or 0):.0f} ms") from None
        if lines is None:
            raise ForfeitError(self._cause_of_death())
        if isinstance(lines, ExtraLinesError):
            raise lines
        return lines

    def stderr(self) -> str:
        """What the bot has written to stderr since the last call."""
        with self._stderr_lock:
            if self._has_stderr():
                self._read_stderr()
            written, dropped = self._stderr_tail, self._dropped_bytes
            self._stderr_tail, self._dropped_bytes = b"", 0
        return f"[{dropped:,} earlier bytes are left out]\n" * bool(dropped) + written.decode(errors="replace")

    def close(self) -> None:
        """End the bot, and every process that it has started."""
        self._child.close()
        self._questions.put(None)

    @staticmethod
    def _start(work: Callable[[], None]) -> threading.Thread:
        (thread := threading.Thread(target=work, daemon=True)).start()
        return thread

    def _converse(self) -> None:
        """Send each question and read its answer. This needs a thread: even a write blocks if the bot never reads."""
        assert self._process.stdin
        lines: list[str] | None = None
        with self._process.stdin as pipe_in, self._output:
            while (text := self._questions.get()) is not None:
                question = text.encode()
                if lines:
                    _send(pipe_in, question[:1])
                    question = question[1:]
                    if extra := _written_before_reading(pipe_in, self._output):
                        self._answers.put(ExtraLinesError(lines + extra, self._lines, turns_ago=1))
                        continue
                _send(pipe_in, question)
                lines = _read_answer(self._output, self._lines)
                if lines and (len(lines) != self._lines or _is_flood(lines)):
                    self._answers.put(ExtraLinesError(lines, self._lines))
                else:
                    self._answers.put(lines)

    def _has_stderr(self, *, wait: bool = False) -> bool:
        pipe = self._process.stderr
        return bool(pipe and not pipe.closed and _is_readable(pipe, wait=wait))

    def _read_stderr(self) -> bool:
        assert self._process.stderr
        chunk = self._process.stderr.read(1 << 16)
        written = (self._stderr_tail + chunk).replace(b"\r\n", b"\n")
        self._stderr_tail = written[-STDERR_LIMIT:]
        self._dropped_bytes += len(written[:-STDERR_LIMIT])
        return bool(chunk)

    def _watch_stderr(self) -> None:
        assert self._process.stderr
        while self._has_stderr(wait=True):
            with self._stderr_lock:
                if self._has_stderr() and not self._read_stderr():
                    self._process.stderr.close()

    def _cause_of_death(self) -> str:
        try:
            status = self._process.wait(0.5)
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._stderr_thread.join(0.5)
        last_line = self._stderr_tail.decode(errors="replace").strip().rpartition("\n")[2]
        how = f"was ended by signal {-status}" if status < 0 else f"exited with status {status}"
        return f"{how}, saying {last_line!r:.200}" if last_line else how


def _send(pipe: IO[bytes], content: bytes) -> None:
    with contextlib.suppress(OSError):  # if the bot has closed the pipe, its output explains more than this error
        pipe.write(content)


def _receive(pipe: IO[bytes]) -> bytes:
    """Read the next bytes. Gives none once the output has ended."""
    try:
        return pipe.read(2 * LINE_LIMIT)
    except OSError:  # a terminal raises this at its end
        return b""


def _written_before_reading(pipe_in: IO[bytes], output: IO[bytes]) -> list[str]:
    """The lines that a bot writes before it reads the next question, of which only the first byte has been sent.

    Such lines belong to the previous turn, however late they come. Only Linux tells whether that byte has been read.
    Other systems give the lines that are already there, and Windows gives none.
    """
    if sys.platform == "win32":
        return []
    import fcntl
    import termios

    content = b""
    pause = _FIRST_POLL
    while len(content) <= LINE_LIMIT:
        is_unread = any(fcntl.ioctl(pipe_in, termios.FIONREAD, bytes(4)))
        if select.select([output], [], [], pause if is_unread else 0)[0]:
            if not (chunk := _receive(output)):
                break
            content += chunk
        elif not is_unread or b"\n" in content.lstrip():
            break
        pause = min(2 * pause, _SLOWEST_POLL)
    return [line.strip() for line in content.decode(errors="replace").split("\n") if line.strip()]


def _read_answer(pipe: IO[bytes], count: int) -> list[str] | None:
    """Read `count` lines, and any extra lines that arrive with them. Gives None if the output ends first."""
    content = b""
    while content.count(b"\n") < count and len(content) <= count * LINE_LIMIT:
        if not (chunk := _receive(pipe)):
            return None
        content += chunk
    lines = content.decode(errors="replace").split("\n")
    return [line.strip() for index, line in enumerate(lines) if index < count or line.strip()]
