"""`play`: serving the viewer on this machine."""

import asyncio
import contextlib
import os
import socket
import threading
import webbrowser
from pathlib import Path
from typing import Any

import uvicorn

from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.viewer.app import create_app
from evoarena.viewer.library import Library
from evoarena.viewer.recording import built
from evoarena.viewer.stream import MESSAGE_LIMIT

HOST, DEFAULT_PORT = "127.0.0.1", 8765


class Viewer:
    """The server behind the page at `url`."""

    def __init__(self, library: Library, listener: socket.socket) -> None:
        self.url = f"http://{HOST}:{listener.getsockname()[1]}/"
        config = uvicorn.Config(
            create_app(library),
            log_level="warning",
            ws_max_size=MESSAGE_LIMIT,
            ws_per_message_deflate=False,
            proxy_headers=False,
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)
        self._listener = listener
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def _serve(self) -> None:
        with self._listener:
            self._server.run([self._listener])

    def stop(self) -> None:
        """Returns once the port is free, and any training that the page started has saved."""
        self._server.should_exit = True
        self._thread.join()

    def __repr__(self) -> str:
        if self._server.should_exit:
            return "The viewer has stopped."
        return f"The viewer is at {self.url} (its stop() method stops it)."


def play(
    target: StrPath | None = None,
    *,
    port: int | None = None,
    browser: bool = True,
    runs: StrPath = "runs",
    game: StrPath | None = None,
    tracks: Any = (),
    scale: float = 1.0,
    car: StrPath | None = None,
    think: int | None = None,
    think_ms: float | None = None,
    seed: int = 0,
    notify: Notify = log,
) -> Viewer | None:
    """Serve the viewer on 127.0.0.1 until interrupted, opening on `target` (a run, an agent or a game) if given.

    Where an event loop is running, as in a notebook, it serves in the background and returns at once. The result has
    the page's `url`, and `stop()`.
    `game` is a game's file or a Gymnasium id, in place of the game that the target remembers.
    `tracks` are the karts' tracks, as `kart.load_tracks` takes them, and `scale` multiplies their coordinates and
    widths. `car` is a file with the car that every kart drives. `think` and `think_ms` are as for `Player`.
    The server reads only the paths that are named here, and the games of the runs that are opened. Raises InputError if
    one of them is unusable, or the port is taken.
    """
    built("main.js")
    with contextlib.ExitStack() as held:
        listener = held.enter_context(_listen(port))
        library = Library(
            Path(runs),
            target,
            tracks,
            seed,
            scale=scale,
            game=game,
            car=car,
            think=think,
            think_ms=think_ms,
            notify=notify,
        )
        viewer = Viewer(library, listener)
        held.pop_all()
    in_background = _has_running_loop()
    notify(repr(viewer) if in_background else f"The viewer is at {viewer.url} (Ctrl-C stops it).")
    if browser:
        threading.Thread(target=webbrowser.open, args=[viewer.url], daemon=True).start()
    if in_background:
        viewer._thread.start()
        return viewer
    with contextlib.suppress(KeyboardInterrupt):
        viewer._serve()
    return None


def _has_running_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True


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
