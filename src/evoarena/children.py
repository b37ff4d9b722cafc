"""Processes that never outlive this one, however it ends, and neither does anything that they start.

A killed process can clean up nothing, so a small guardian process is told of each child. When the pipe to the guardian
closes, it ends those that are left. This file is also the guardian's program, and so imports nothing of evoarena.
"""

import contextlib
import functools
import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any, Self

_APART: dict[str, Any]
if sys.platform == "win32":
    _APART, _STOP = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}, signal.CTRL_BREAK_EVENT
else:
    _APART, _STOP = {"start_new_session": True}, signal.SIGTERM


class Child:
    """A command in a process group of its own, which Ctrl-C does not reach. `options` are those of `Popen`.

    At the end of a `with` block, or of this process, it is asked to stop, and killed `grace` seconds later.
    """

    def __init__(self, command: Sequence[str], *, grace: float = 20.0, **options: Any) -> None:
        _guardian(os.getpid())
        self.process: subprocess.Popen[Any] = subprocess.Popen(command, **options, **_APART)
        self._grace, self._is_asked, self._is_closed = grace, False, False
        _tell_guardian(f"{self.process.pid} {grace}")

    def ask_to_stop(self) -> None:
        """Only once, since a run takes a second request to mean that it must not even save."""
        if not self._is_asked and self.process.poll() is None:
            self._is_asked = True
            _tell_guardian(f"{self.process.pid} {self._grace} asked")
            _ask(self.process.pid)

    def close(self) -> None:
        if self._is_closed:
            return
        if self._grace:
            self.ask_to_stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(self._grace)
        _kill(self.process.pid)
        self.process.kill()
        self.process.wait()
        self._is_closed = True
        _tell_guardian(f"{self.process.pid}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def python_environment() -> dict[str, str]:
    """For a child that runs Python: it imports what this process would, and keeps to one core."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}


def _ask(group: int) -> None:
    with contextlib.suppress(OSError):
        os.kill(group, _STOP)


def _kill(group: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(group)], capture_output=True, check=False)
    else:
        with contextlib.suppress(OSError):
            os.killpg(group, signal.SIGKILL)


def _has_ended(group: int) -> bool:
    if sys.platform == "win32":  # which has no cheap way to ask
        return False
    try:
        os.killpg(group, 0)
    except OSError:
        return True
    return False


@functools.cache
def _guardian(parent: int) -> "subprocess.Popen[bytes]":
    """A forked process is another parent, and gets its own."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-I", "-S", __file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, bufsize=0, **_APART)


def _tell_guardian(line: str) -> None:
    pipe = _guardian(os.getpid()).stdin
    assert pipe
    with contextlib.suppress(OSError):
        pipe.write(f"{line}\n".encode())


def _guard() -> None:
    """Each line is a child's id; then, unless it is gone, its grace and whether it has been asked to stop."""
    children: dict[int, list[str]] = {}
    for line in sys.stdin:
        group, *terms = line.split()
        children[int(group)] = terms
        if not terms:
            del children[int(group)]
    for child, (_, *asked) in children.items():
        if not asked:
            _ask(child)
    orphaned = time.monotonic()
    for child, (grace, *_) in sorted(children.items(), key=lambda item: float(item[1][0])):
        while time.monotonic() < orphaned + float(grace) and not _has_ended(child):
            time.sleep(0.05)
        _kill(child)


if __name__ == "__main__":
    _guard()
