"""`Host`: a process that runs a game and keeps its states in numbered slots. `Hosts` shares those among batches."""

import collections
import json
import threading
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.evaluators.threads import available_cores
from evoarena.games.compiled.places import Place, shown
from evoarena.games.hosted.description import Description
from evoarena.games.hosted.pipe import Launch, Pipe
from evoarena.games.hosted.protocol import ERROR, HEADER, JSON, NO_SLOT, Command, Sizes
from evoarena.kernels.records import aligned_zeros

HANG_SECONDS = 10.0
START_SECONDS = 60.0
_SECONDS_A_ROW = 0.02
_DOING = {
    Command.RESET: "it begins an episode",
    Command.ACT: "it takes a step",
    Command.COPY: "it copies a state",
    Command.REDEAL: "it redeals",
    Command.SCRIPT: "a scripted player decides",
    Command.DRAW: "it draws",
    Command.CLICK: "it takes a click",
    Command.FREE: "it ends an episode",
}


class Messages:
    """Buffers for a request of up to `count` rows, and for the observations that answer it."""

    def __init__(self, sizes: Sizes, count: int) -> None:
        self.sizes = sizes
        self._request = aligned_zeros((HEADER.size + count * sizes.request.itemsize,), np.uint8)
        self.rows: NDArray[Any] = self._request[HEADER.size :].view(sizes.request)
        self._reply = aligned_zeros((count * sizes.observation.itemsize,), np.uint8)
        self.observations: NDArray[Any] = self._reply.view(sizes.observation)
        self.rows["source"] = NO_SLOT

    def request(self, command: Command, count: int, argument: int) -> memoryview:
        HEADER.pack_into(self._request.data, 0, command, count, argument, *self.sizes, 0)
        return self._request.data[: HEADER.size + count * self.rows.itemsize]

    def room_for_reply(self, command: Command, count: int) -> memoryview:
        """Give the buffer to read the reply into. A scripted player's reply overwrites the request's own rows."""
        if command == Command.SCRIPT:
            return self._request.data[HEADER.size : HEADER.size + count * self.rows.itemsize]
        return self._reply.data[: count * self.observations.itemsize]


class Host:
    """One running host, which any thread may use. Starting it raises InputError if the game cannot be loaded."""

    def __init__(self, launch: Launch) -> None:
        self._pipe = Pipe(launch)
        self._lock = threading.Lock()
        self._slot_count = 0
        self._free: list[int] = []
        self._returned: collections.deque[Iterable[int]] = collections.deque()  # a finalizer cannot wait for the lock
        self.users: set[int] = set()
        try:
            self.description = Description(**self._content(*self._pipe.exchange(b"", "it loads", START_SECONDS)))
        except InputError:
            self._pipe.close()
            raise

    @property
    def is_alive(self) -> bool:
        return self._pipe.is_open

    def take_slots(self, count: int) -> list[int]:
        with self._lock:
            while self._returned:
                self._free += self._returned.pop()
            if (lacking := count - len(self._free)) > 0:
                self._free += range(self._slot_count, self._slot_count + lacking)
                self._slot_count += lacking
            taken = self._free[len(self._free) - count :]
            del self._free[len(self._free) - count :]
        return taken

    def return_slots(self, slots: Iterable[int]) -> None:
        """Free slots for reuse. Their states stay in the host until the slots are used again."""
        self._returned.append(slots)

    def ask(self, command: Command, messages: Messages, count: int, argument: int = 0) -> Any:
        """Send the first `count` rows. A reply of rows is written into `messages`, and a reply of JSON is returned."""
        room = messages.room_for_reply(command, count)
        seconds = HANG_SECONDS + _SECONDS_A_ROW * count
        with self._lock:
            kind, content = self._pipe.exchange(
                messages.request(command, count, argument), _DOING[command], seconds, room
            )
        if kind in (JSON, ERROR):
            return self._content(kind, content)
        if content is not room:
            raise InputError(f"the host answered with {len(content):,} bytes, where its rows have {len(room):,}")
        return None

    def _content(self, kind: bytes, content: Any) -> Any:
        found = json.loads(bytes(content))
        if kind == ERROR:
            place = Place(found["file"], found["line"]) if found.get("file") else None
            raise InputError(f"{found['function']} fails: {found['message']:.500}{shown(place)}")
        return found


class Hosts:
    """The hosts of one game in this process. Each batch gets its own host, until there is a host for each core.

    In a game with physics, a batch never shares its host, since each step moves every scene in the host.
    """

    def __init__(self, launch: Callable[[], Launch]) -> None:
        self._launch = launch
        self._hosts: list[Host] = []
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Hosts, (self._launch,)

    def lend(self, user: int | None) -> Host:
        """Give a host for `user`, which is an id. The host counts as busy until `user` is removed from `host.users`."""
        with self._lock:
            self._hosts = [host for host in self._hosts if host.is_alive]
            host = min(self._hosts, key=lambda host: len(host.users), default=None)
            if not host or (host.users and (host.description.has_physics or len(self._hosts) < available_cores())):
                self._hosts.append(host := Host(self._launch()))
            if user is not None:
                host.users.add(user)
        return host
