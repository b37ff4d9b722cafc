"""The server's routes: the page, the list of runs on disk, and a WebSocket for each world."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Mount, Route, WebSocketRoute
from starlette.staticfiles import StaticFiles
from starlette.websockets import WebSocket

from evoarena import registry
from evoarena.files import StrPath
from evoarena.viewer.guard import LocalOnly
from evoarena.viewer.library import Library
from evoarena.viewer.recording import STATIC
from evoarena.viewer.stream import Stream
from evoarena.viewer.trainer import Trainer

MAX_STREAMS = 16

_TRY_AGAIN_LATER = 1013  # a WebSocket close code
_MEDIA_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}


class _Page(StaticFiles):
    """Ignores the system's media types: Windows often calls scripts text/plain, and no browser then runs them."""

    def file_response(self, full_path: StrPath, *arguments: Any, **options: Any) -> Response:
        response = super().file_response(full_path, *arguments, **options)
        response.headers["Content-Type"] = f"{_MEDIA_TYPES.get(Path(full_path).suffix, 'text/plain')}; charset=utf-8"
        return response


def create_app(library: Library) -> Starlette:
    trainer = Trainer()
    streams = set[WebSocket]()
    sessions = {view: registry.load(entry) for view, entry in registry.VIEWS.items()}
    for session in sessions.values():
        session.prepare(library)

    def home(_: Request) -> JSONResponse:
        saved = [row for session in sessions.values() for row in session.saved_games(library)]
        return JSONResponse({"start": library.start, "runs": library.catalogue(), "savedGames": saved})

    async def stream(socket: WebSocket) -> None:
        session = sessions.get(socket.path_params["world"])
        if session is None:
            await refuse(socket)
            return
        if len(streams) >= MAX_STREAMS:
            await socket.accept()  # a page learns why a stream was closed only if it was open
            await socket.close(_TRY_AGAIN_LATER, f"The viewer serves {MAX_STREAMS} tabs. Close one to use this.")
            return
        streams.add(socket)
        try:
            await Stream(socket, session(library, trainer)).run()
        finally:
            streams.discard(socket)

    @contextlib.asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        try:
            yield
        finally:
            trainer.close()

    async def refuse(socket: WebSocket) -> None:
        await socket.close(1008)

    routes = [
        Route("/api/home", home),
        WebSocketRoute("/ws/{world}", stream),
        WebSocketRoute("/{other:path}", refuse),
        Mount("/", _Page(directory=STATIC, html=True, check_dir=False)),
    ]
    return Starlette(routes=routes, middleware=[Middleware(LocalOnly)], lifespan=lifespan)
