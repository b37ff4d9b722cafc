"""`play`: serving the viewer on this machine."""

import contextlib
import os
import socket
import threading
import webbrowser
from collections.abc import Iterable
from pathlib import Path

import uvicorn

from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.viewer.app import STATIC, create_app
from evoarena.viewer.library import Library
from evoarena.viewer.stream import MESSAGE_LIMIT
from evoarena.worlds.kart.track_files import TrackSource

HOST, DEFAULT_PORT = "127.0.0.1", 8765


def play(
    target: StrPath | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    runs: StrPath = "runs",
    tracks: TrackSource | Iterable[TrackSource] = (),
    seed: int = 0,
    notify: Notify = log,
) -> None:
    """Serve the viewer on 127.0.0.1 until interrupted, opening on `target` (a run or an agent) if one is given.

    The server reads only `runs`, `target` and `tracks`. Raises InputError if one is unusable or the port is taken.
    """
    if not (STATIC / "main.js").is_file():
        raise InputError(
            "the viewer was not built, because npm was missing or failed when evoarena was installed; "
            "install Node.js 20 or later, then install evoarena again"
        )
    with _listen(port) as listener:
        app = create_app(Library(Path(runs), target, tracks, seed))
        address = f"http://{HOST}:{listener.getsockname()[1]}/"
        notify(f"The viewer is at {address} (Ctrl-C stops it).")
        if browser:
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
        config = uvicorn.Config(
            app,
            log_level="warning",
            ws_max_size=MESSAGE_LIMIT,
            ws_per_message_deflate=False,
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(port: int | None) -> socket.socket:
    if port is not None and not 0 <= port <= 65535:
        raise InputError(f"a port is 0 to 65535, not {port}")
    try:
        return socket.create_server((HOST, DEFAULT_PORT if port is None else port))
    except OSError as error:
        if port is None:
            return _listen(0)
        reason = os.strerror(error.errno or 0).lower()
        raise InputError(f"port {port} is taken or not allowed ({reason}); choose another with --port") from None
