"""Signals at the command line. Work that can be saved handles the first signal itself; see runs/stopping.py."""

import os
import signal
import socket
import threading
import traceback
from types import FrameType

from evoarena.children import listen_to_parent
from evoarena.cli.output import err
from evoarena.runs.stopping import STOP_SIGNALS, Requests, heeded_signals

INTERRUPTED = 130


def heed_signals() -> None:
    for number in heeded_signals():
        signal.signal(number, _interrupt)
    threading.Thread(target=_leave_if_insisted, args=_signal_pipe(), daemon=True).start()
    listen_to_parent()


def _interrupt(_: int, frame: FrameType | None) -> None:
    """Raise KeyboardInterrupt, or exit at once inside Numba, whose callbacks from C would print it and carry on."""
    modules = (str(outer.f_globals.get("__name__")) for outer, _ in traceback.walk_stack(frame))
    if any(module.startswith(("numba", "llvmlite")) for module in modules):
        _leave()
    raise KeyboardInterrupt


def _signal_pipe() -> tuple[socket.socket, socket.socket]:
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.fileno())
    return reader, writer


def _leave_if_insisted(reader: socket.socket, _kept_open: socket.socket) -> None:
    """Exit at once on a second request to stop. A run survives this as it survives SIGKILL.

    This runs in a thread, since Python's signal handlers wait for compiled code to return.
    """
    requests = Requests()
    while numbers := reader.recv(1):
        if numbers[0] in STOP_SIGNALS and requests.insists(numbers[0]):
            _leave()


def _leave() -> None:
    try:
        if err.is_terminal:
            os.write(2, b"\x1b[?25h\n")  # shows the cursor again, which a status line hides
    finally:
        os._exit(INTERRUPTED)
