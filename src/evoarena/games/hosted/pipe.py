"""A host's process: requests go to its input, and replies are picked out of all that it prints."""

import collections
import contextlib
import itertools
import os
import re
import signal
import subprocess
import sys
import threading
import weakref
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from evoarena.children import Child
from evoarena.errors import InputError
from evoarena.games.hosted.loopback import Loopback
from evoarena.games.hosted.protocol import MARKER, MARKER_SIZE

LOG = "<log>"
_PIPE_SIZE = 1 << 20
_TICK = 0.25  # seconds between the watchdog's looks
_SHOWN_LINES = 20
_KEPT_LINES = 12
_LONGEST_LINE = 300
_COLOURS = re.compile(r"\x1b\[[\d;]*m")


class Launch(NamedTuple):
    """How to start a host.

    Printed lines that match `noise` are the runtime's own, and are not shown. `error` matches the first line of an
    error, for a runtime that prints its errors and then goes on. A host that `has_socket` sends its replies by a
    socket, and prints only their markers. The word LOG in such a host's command is replaced by a temporary file.
    """

    command: Sequence[str]
    environment: Mapping[str, str] | None = None
    noise: str = r"$"
    error: str | None = None
    has_socket: bool = False


class _Wait:
    """The seconds left for the next reply.

    The watchdog counts them down, since a clock would run on while suspended.
    """

    seconds = float("inf")
    is_overdue = False


def _watch(child: Child, wait: _Wait, closed: threading.Event) -> None:
    while not closed.wait(_TICK):
        wait.seconds -= _TICK
        if wait.seconds < 0:
            wait.is_overdue = True
            child.close()
            return


def _close(child: Child, closed: threading.Event, loopback: Loopback | None) -> None:
    closed.set()
    child.close()
    if loopback:
        loopback.close()
    with contextlib.suppress(OSError), child.process:
        pass  # closes its pipes


class Pipe:
    """A host's process and its pipes. The host ends when the Pipe is closed or collected, or when this process ends."""

    def __init__(self, launch: Launch) -> None:
        ends: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        self._loopback = loopback = Loopback() if launch.has_socket else None
        command = [str(loopback.log) if loopback and word == LOG else word for word in launch.command]
        environment = {**(launch.environment or os.environ), **(loopback.environment if loopback else {})}
        try:
            self._child = Child(command, grace=0, env=environment, **ends)
        except OSError as error:
            raise InputError(f"{launch.command[0]} cannot be started: {error.strerror}") from None
        process = self._child.process
        assert process.stdin and process.stdout
        self._input: Any = process.stdin
        self._output: Any = process.stdout
        self._contents: Any = None if loopback else process.stdout
        _widen(self._input, self._output)
        self._launch = launch
        self._wait = _Wait()
        closed = threading.Event()
        self._printed: collections.deque[str] = collections.deque(maxlen=_KEPT_LINES)  # since the last reply
        self._error: list[str] = []
        self._lines_shown = 0
        self.close = weakref.finalize(self, _close, self._child, closed, loopback)
        threading.Thread(target=_watch, args=(self._child, self._wait, closed), daemon=True).start()

    @property
    def is_open(self) -> bool:
        return self.close.alive

    def exchange(self, request: Any, doing: str, seconds: float, into: memoryview | None = None) -> tuple[bytes, Any]:
        """Send a request, and give the reply's kind and content. Content that fits `into` exactly is read into it.

        Raises InputError if the host ends, prints an error, or is silent for `seconds`. The message says what the game
        was `doing`.
        """
        if not self.is_open:
            raise InputError("the game's process has ended after an earlier fault")
        self._wait.seconds = seconds
        try:
            self._input.write(request)
            self._input.flush()
            kind, content = self._reply(into)
            if self._error:
                raise EOFError
        except (EOFError, OSError, ValueError):
            raise InputError(self._cause_of_end(doing, seconds)) from None
        except BaseException:
            self.close()
            raise
        self._wait.seconds = float("inf")
        if self._printed:
            self._show_printing()
        return kind, content

    def _reply(self, into: memoryview | None) -> tuple[bytes, Any]:
        text = self._output.read(MARKER_SIZE)
        while not (marker := MARKER.fullmatch(text)):
            text = self._past_printing(text)
        kind = marker[1]
        size = int(marker[2], 16)
        if self._loopback and not self._contents:
            self._input = self._contents = self._loopback.accept().makefile("rwb")
        content = into if into is not None and size == len(into) else memoryview(bytearray(size))
        if self._contents.readinto(content) < size:
            raise EOFError
        return kind, content

    def _past_printing(self, text: bytes) -> bytes:
        """Collect the game's printing, which begins with `text`, up to the next marker. Gives the marker."""
        printed = bytearray(text)
        while not (marker := MARKER.search(printed, max(len(printed) - MARKER_SIZE, 0))):
            waiting = self._output.peek(1)
            *lines, last = printed.split(b"\n")
            for line in lines if waiting else [*lines, last]:
                self._note(line)
            if not waiting:
                raise EOFError
            printed = last if len(last) < 2 * _LONGEST_LINE else last[:_LONGEST_LINE] + last[-MARKER_SIZE:]
            found = MARKER.search(printed + waiting)
            printed += self._output.read(found.end() - len(printed) if found else len(waiting))
        for line in printed[: marker.start()].split(b"\n"):
            self._note(line)
        return bytes(marker[0])

    def _note(self, line: bytes | bytearray) -> None:
        text = _COLOURS.sub("", line[:_LONGEST_LINE].decode(errors="replace")).rstrip()
        if self._error or (self._launch.error and re.match(self._launch.error, text)):
            self._error += [text] * (len(self._error) < _KEPT_LINES)
        elif not re.match(self._launch.noise, text):
            self._printed.append(text)

    def _show_printing(self) -> None:
        while self._printed:
            line = self._printed.popleft()
            self._lines_shown += 1
            if self._lines_shown <= _SHOWN_LINES:
                print(f"The game prints: {line}", file=sys.stderr)
            elif self._lines_shown == _SHOWN_LINES + 1:
                print("The rest of the game's printing is not shown. Printing slows training.", file=sys.stderr)

    def _cause_of_end(self, doing: str, seconds: float) -> str:
        if self._error:
            self.close()
            first, *rest = self._error
            place = itertools.takewhile(lambda line: line.startswith(" "), rest)
            return "\n  ".join([f"the game fails while {doing}: {first}", *[line.strip() for line in place][:1]])
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.process.wait(1)
        self.close()
        if self._wait.is_overdue:
            cause = f"the game has not answered for {seconds:.0f} s while {doing}, and may have a loop that never ends"
        else:
            status = self._child.process.returncode
            ending = f"by the signal {signal.Signals(-status).name}" if status < 0 else f"with the status {status}"
            cause = f"the game's process ended {ending} while {doing}"
        return "\n  ".join([cause + ". It printed:" * bool(self._printed), *self._printed])


def _widen(*ends: Any) -> None:
    """Enlarge the pipes, so that a whole reply fits at once. The system may refuse, which only costs time."""
    if sys.platform == "linux":
        import fcntl

        for end in ends:
            with contextlib.suppress(OSError):
                fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, _PIPE_SIZE)
