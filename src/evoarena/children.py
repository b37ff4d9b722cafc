"""Child processes that never outlive this process, however it ends. Their own children end with them.

A killed process cannot clean up, so a small guardian process is told of each child. When the pipe to the guardian
closes, the guardian ends the children that are left. This file is also the guardian's program, so it imports nothing
from evoarena.
"""

import contextlib
import ctypes
import functools
import os
import secrets
import signal
import struct
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from typing import Any, Self

_APART: dict[str, Any]
if sys.platform == "win32":
    import _winapi

    _APART = {"creationflags": subprocess.CREATE_NEW_PROCESS_GROUP}
    _GROUP_VARIABLE = "PARENT_EVOARENA_GROUP"
    _CREATE_SUSPENDED = 0x4
    _KILL_ON_JOB_CLOSE = 0x2000
    _ACCOUNTING_CLASS, _LIMITS_CLASS = 1, 9
    _ACCOUNTING = struct.Struct("40xI4x")  # ActiveProcesses, in JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
    _LIMITS = struct.Struct("16xI124x")  # LimitFlags, in JOBOBJECT_EXTENDED_LIMIT_INFORMATION
    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)

    def _call(function: str, *arguments: Any) -> int:
        """Call kernel32. Handles have 32 significant bits, so they pass as the integers that ctypes assumes."""
        if not (result := getattr(_kernel, function)(*arguments)):
            raise ctypes.WinError(ctypes.get_last_error())
        return int(result)

    def _stop_event(name: str) -> int:
        return _call("CreateEventW", None, True, False, f"{name}-stop")

    def _signal_when_asked(name: str) -> None:
        _winapi.WaitForSingleObject(_stop_event(name), _winapi.INFINITE)
        signal.raise_signal(signal.SIGBREAK)

    class _Group:
        """A child and its descendants: a Job Object, and an event that asks the child to stop.

        Both go by a random name, since Windows soon reuses a process id. Unlike Ctrl-Break, an event needs no console.
        """

        def __init__(self, name: str) -> None:
            self.name = name
            self._job = _call("CreateJobObjectW", None, f"{name}-job")
            self._stop = _stop_event(name)

        @classmethod
        def start(cls, command: Sequence[str], options: dict[str, Any]) -> "tuple[subprocess.Popen[Any], Self]":
            """The child is suspended until it is in the job, so that nothing it starts can escape."""
            name = f"evoarena-{secrets.token_hex(8)}"
            environment = {**(options.get("env") or os.environ), _GROUP_VARIABLE: name}
            flags = _APART["creationflags"] | _CREATE_SUSPENDED
            options = options | {"env": environment, "creationflags": flags}
            process = subprocess.Popen(command, **options)
            handle = int(process._handle)  # type: ignore[attr-defined]
            try:
                group = cls(name)
                limits = _LIMITS.pack(_KILL_ON_JOB_CLOSE)
                _call("SetInformationJobObject", group._job, _LIMITS_CLASS, limits, _LIMITS.size)
                _call("AssignProcessToJobObject", group._job, handle)
            except BaseException:
                process.kill()
                raise
            ctypes.WinDLL("ntdll").NtResumeProcess(handle)
            return process, group

        def ask(self) -> None:
            _call("SetEvent", self._stop)

        def has_ended(self) -> bool:
            accounting = ctypes.create_string_buffer(_ACCOUNTING.size)
            _call("QueryInformationJobObject", self._job, _ACCOUNTING_CLASS, accounting, _ACCOUNTING.size, None)
            return _ACCOUNTING.unpack(accounting) == (0,)

        def kill(self) -> None:
            _call("TerminateJobObject", self._job, 1)

        def release(self) -> None:
            _winapi.CloseHandle(self._job)
            _winapi.CloseHandle(self._stop)

else:
    _APART = {"start_new_session": True}

    class _Group:
        """A child and its descendants: a process group, named by its id."""

        def __init__(self, name: str) -> None:
            self.name = name

        @classmethod
        def start(cls, command: Sequence[str], options: dict[str, Any]) -> "tuple[subprocess.Popen[Any], Self]":
            process = subprocess.Popen(command, **options, **_APART)
            return process, cls(str(process.pid))

        def ask(self) -> None:
            with contextlib.suppress(OSError):
                os.kill(int(self.name), signal.SIGTERM)

        def has_ended(self) -> bool:
            try:
                os.killpg(int(self.name), 0)
            except OSError:
                return True
            return False

        def kill(self) -> None:
            with contextlib.suppress(OSError):
                os.killpg(int(self.name), signal.SIGKILL)

        def release(self) -> None:
            """A process group has no handle to close."""


class Child:
    """A command in a process group of its own, which Ctrl-C does not reach. `options` are those of `Popen`.

    At the end of a `with` block, or of this process, it is asked to stop, and killed `grace` seconds later.
    On Windows, only a child that has called `listen_to_parent` hears the request.
    """

    def __init__(self, command: Sequence[str], *, grace: float = 20.0, **options: Any) -> None:
        _guardian(os.getpid())
        self.process, self._group = _Group.start(command, options)
        self._grace = grace
        self._is_asked = False
        self._is_closed = False
        _tell_guardian(f"{self._group.name} {grace}")

    def ask_to_stop(self) -> None:
        """Ask the child to stop, but only once: a run takes a second request to mean "stop without saving"."""
        if not self._is_asked and self.process.poll() is None:
            self._is_asked = True
            _tell_guardian(f"{self._group.name} {self._grace} asked")
            self._group.ask()

    def close(self) -> None:
        if self._is_closed:
            return
        if self._grace:
            self.ask_to_stop()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self.process.wait(self._grace)
        self._group.kill()
        self.process.kill()
        self.process.wait()
        self._is_closed = True
        _tell_guardian(self._group.name)
        self._group.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def listen_to_parent() -> None:
    """In a `Child` on Windows, turn the parent's request to stop into SIGBREAK. Elsewhere it comes as SIGTERM."""
    if sys.platform == "win32" and (name := os.environ.pop(_GROUP_VARIABLE, None)):
        threading.Thread(target=_signal_when_asked, args=[name], daemon=True).start()


HEADLESS_PYGAME = {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy", "PYGAME_HIDE_SUPPORT_PROMPT": "1"}
"""The environment in which a game that is imported opens no window and makes no sound."""


def python_environment() -> dict[str, str]:
    """Return the environment for a Python child, so that it has this process's import path and uses one core."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OMP_NUM_THREADS": "1"}


@functools.cache
def _guardian(parent: int) -> "subprocess.Popen[bytes]":
    """Start the guardian once for each process id, so that a forked process gets its own."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-I", "-S", __file__]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=nowhere, stderr=nowhere, bufsize=0, **_APART)


def _tell_guardian(line: str) -> None:
    pipe = _guardian(os.getpid()).stdin
    assert pipe
    with contextlib.suppress(OSError):
        pipe.write(f"{line}\n".encode())


def _guard() -> None:
    """Run the guardian: track process groups until stdin closes, and then end those that are left.

    The line "NAME GRACE" adds a group, "NAME GRACE asked" says that it was asked to stop, and "NAME" removes it.
    """
    groups: dict[str, _Group] = {}
    graces: dict[str, float] = {}
    asked: set[str] = set()
    for line in sys.stdin:
        match line.split():
            case [name, grace]:
                groups[name] = _Group(name)
                graces[name] = float(grace)
            case [name, _, "asked"]:
                asked.add(name)
            case [name] if name in groups:
                groups.pop(name).release()
                del graces[name]
                asked.discard(name)
    for name in groups.keys() - asked:
        groups[name].ask()
    orphaned = time.monotonic()
    for name in sorted(groups, key=graces.__getitem__):
        while time.monotonic() < orphaned + graces[name] and not groups[name].has_ended():
            time.sleep(0.05)
        groups[name].kill()


if __name__ == "__main__":
    _guard()
