"""One page's connection: commands come in, and frames go out at a pace that the page can take.

A command may carry a number as its `request`. The server then answers with an `error` or an `accepted` message that has
the same number. `accepted` comes before any messages that the command causes.
"""

import asyncio
import base64
import collections
import contextlib
import functools
import json
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, Literal, TypeVar

import numpy as np
import pydantic
from numpy.typing import ArrayLike
from starlette.websockets import WebSocket, WebSocketDisconnect

from evoarena.errors import InputError, naming
from evoarena.files import MEGABYTE, decode
from evoarena.kernels.compiler import COMPILING, announcing_compilation
from evoarena.viewer.library import Library
from evoarena.viewer.recording import Recording

UPLOAD_LIMIT = 4 * MEGABYTE
MESSAGE_LIMIT = 6 * MEGABYTE
MAX_SPEED = 16

_FRAME_SECONDS = 1 / 60
_POLL_SECONDS = 0.5
_UNREAD_FRAMES = 8  # with this many frames unacknowledged, new ones are skipped
_MOST_QUEUED = 256  # the most other messages that are kept for a page that does not read
_IDLE_SECONDS = 5.0  # the simulation pauses when the page has been silent for this long
_LONGEST_LAG = 0.25  # seconds; a busy machine runs slow instead of catching up in a burst

_Parsed = TypeVar("_Parsed")
Json = dict[str, Any]
Name = Annotated[str, pydantic.Field(max_length=300)]


def numbers(values: ArrayLike, digits: int = 3) -> Any:
    """The values as rounded lists for JSON. NaN, which JSON lacks, becomes 0."""
    return np.nan_to_num(np.asarray(values, float)).round(digits).tolist()


def rounded(data: Any, digits: int) -> Any:
    """JSON data with every float rounded to `digits`."""
    if isinstance(data, dict):
        return {key: rounded(value, digits) for key, value in data.items()}
    if isinstance(data, list):
        return [rounded(value, digits) for value in data]
    return round(data, digits) if isinstance(data, float) else data


class Command(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


class Upload(Command):
    """A file that the person chose."""

    name: Name
    base64: str

    def content(self) -> bytes:
        try:
            content = base64.b64decode(self.base64)
        except ValueError:
            raise InputError(f"{self.name}: the upload was garbled") from None
        if len(content) > UPLOAD_LIMIT:
            raise InputError(f"{self.name}: is larger than the limit of {UPLOAD_LIMIT // MEGABYTE} MB")
        return content


class Session(ABC):
    """The server's state for one tab of one world. Its methods are never called at the same time."""

    COMMANDS: ClassVar[pydantic.TypeAdapter[Any]]

    def __init__(self) -> None:
        self.outbox: collections.deque[Json] = collections.deque(maxlen=64)
        self.changed = False  # whether a new frame is due

    @classmethod  # noqa: B027
    def prepare(cls, library: Library) -> None:
        """Called once, before any page is served. Raises InputError if the command line's input is unusable here."""

    @classmethod
    def saved_games(cls, library: Library) -> list[Json]:
        """Rows that Home lists beside the runs.

        Each has a `name`, a line `about` it, and an `opening` that shows it.
        """
        return []

    @abstractmethod
    def handle(self, command: Any) -> None:
        """Carry out one of COMMANDS, or raise InputError and change nothing."""

    @abstractmethod
    def step(self) -> float:
        """Take the smallest step, and return the seconds that it stands for at 1×."""

    @abstractmethod
    def frame(self) -> Json:
        """The state to draw."""

    def recording(self) -> Recording:
        """A recording of what is on the page."""
        raise InputError("there is nothing to record here")

    def poll(self) -> None:  # noqa: B027
        """Called twice a second, to look for changes on disk."""

    def close(self) -> None:  # noqa: B027
        """Called when the page has gone."""

    def tell(self, text: str) -> None:
        self.outbox.append({"type": "notice", "text": text})

    def read(self, upload: Upload, parse: Callable[..., _Parsed]) -> _Parsed:
        """Call `parse` with the upload's text and a `notify`.

        Notices and errors reach the page with the file's name.
        """
        content = upload.content()
        notices = list[str]()
        with naming(upload.name):
            parsed = parse(decode(content), notify=notices.append)
        if notices:
            self.tell(f"{upload.name}: {'; '.join(notices)}")
        return parsed


class _Ack(Command):
    type: Literal["ack"]


class _Pace(Command):
    type: Literal["pace"]
    paused: bool
    speed: float = pydantic.Field(ge=0.25, le=MAX_SPEED)


class _Step(Command):
    type: Literal["step"]


class _Record(Command):
    type: Literal["record"]


_COMMON: pydantic.TypeAdapter[Any] = pydantic.TypeAdapter(
    Annotated[_Ack | _Pace | _Step | _Record, pydantic.Field(discriminator="type")]
)


class Stream:
    def __init__(self, socket: WebSocket, session: Session) -> None:
        self._socket = socket
        self._session = session
        self._lock = asyncio.Lock()
        self._paused = False
        self._speed = 1.0
        self._seconds_due = 0.0
        self._unread = 0
        self._heard_at = time.monotonic()
        self._queued: collections.deque[Json] = collections.deque(maxlen=_MOST_QUEUED)

    async def run(self) -> None:
        await self._socket.accept()
        tasks = [asyncio.create_task(work) for work in (self._listen(), self._simulate(), self._watch())]
        try:
            with announcing_compilation(functools.partial(self._tell_of_compiling, asyncio.get_running_loop())):
                done, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            with contextlib.suppress(WebSocketDisconnect):
                done.pop().result()
        except asyncio.CancelledError:
            pass  # the server is stopping while the session is busy, as with compiling; that is no failure
        finally:
            for task in tasks:
                task.cancel()
            self._session.close()

    def _tell_of_compiling(self, loop: asyncio.AbstractEventLoop) -> None:
        """Send the notice directly: the session is busy compiling, so its outbox would not be read until the end."""
        asyncio.run_coroutine_threadsafe(self._send({"type": "notice", "text": COMPILING}), loop)

    async def _listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            self._heard_at = time.monotonic()
            async with self._lock:
                await self._answer(message.get("text") or "")

    async def _answer(self, text: str) -> None:
        self._collect()
        request: Json = {}
        try:
            data = _parse_json(text)
            if isinstance(data, dict) and isinstance(data.get("request"), int):
                request = {"request": data.pop("request")}
            await self._execute(_validate(data, self._session))
        except InputError as error:
            self._queued.append({"type": "error", "text": str(error), **request})
        else:
            if request:
                self._queued.append({"type": "accepted", **request})

    def _collect(self) -> None:
        while self._session.outbox:
            self._queued.append(self._session.outbox.popleft())

    async def _execute(self, command: Any) -> None:
        if isinstance(command, _Ack):
            self._unread = max(self._unread - 1, 0)
        elif isinstance(command, _Pace):
            self._paused, self._speed = command.paused, command.speed
        elif isinstance(command, _Step):
            await asyncio.to_thread(self._session.step)
        elif isinstance(command, _Record):
            await asyncio.to_thread(self._record)
        else:
            await asyncio.to_thread(self._session.handle, command)

    def _record(self) -> None:
        recording = self._session.recording()
        page = recording.as_html(self._session.tell)
        self._session.outbox.append({"type": "recording", "name": f"{recording.title}.html", "html": page})

    async def _simulate(self) -> None:
        before = time.monotonic()
        while True:
            await asyncio.sleep(_FRAME_SECONDS)
            async with self._lock:
                now = time.monotonic()
                if not self._paused and now - self._heard_at < _IDLE_SECONDS:
                    self._seconds_due += min(now - before, _LONGEST_LAG) * self._speed
                    if self._seconds_due > 0:
                        await asyncio.to_thread(self._catch_up, now + _LONGEST_LAG)
                before = now
                messages = await self._outgoing()
            for message in messages:
                await self._send(message)

    def _catch_up(self, deadline: float) -> None:
        while self._seconds_due > 0 and time.monotonic() < deadline:
            self._seconds_due -= self._session.step()
        self._seconds_due = min(self._seconds_due, 0)

    async def _outgoing(self) -> list[Json]:
        self._collect()
        session = self._session
        messages = list(self._queued)
        self._queued.clear()
        if session.changed and self._unread < _UNREAD_FRAMES:
            session.changed = False
            self._unread += 1
            messages.append({"type": "frame", **await asyncio.to_thread(session.frame)})
        return messages

    async def _send(self, message: Json) -> None:
        try:
            await self._socket.send_text(json.dumps(message, separators=(",", ":")))
        except RuntimeError as error:  # the page has gone
            raise WebSocketDisconnect from error

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_POLL_SECONDS)
            async with self._lock:
                # A run that is being written can be unreadable for a moment; the next look will do.
                with contextlib.suppress(InputError):
                    await asyncio.to_thread(self._session.poll)


def parse_command(text: str, session: Session) -> Any:
    return _validate(_parse_json(text), session)


def _parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise InputError("bad message: expected JSON text") from None


def _validate(data: Any, session: Session) -> Any:
    try:
        is_common = isinstance(data, dict) and data.get("type") in ("ack", "pace", "step", "record")
        return (_COMMON if is_common else session.COMMANDS).validate_python(data)
    except pydantic.ValidationError as errors:
        error = errors.errors()[0]
        raise InputError(f"bad message: {'.'.join(map(str, error['loc']))[:80]}: {error['msg'][:200]}") from None
