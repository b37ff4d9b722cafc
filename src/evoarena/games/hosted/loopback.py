"""A connection on 127.0.0.1, for a runtime that has no pipe for bytes."""

import contextlib
import secrets
import socket
import tempfile
from pathlib import Path

_TOKEN_SECONDS = 2.0


class Loopback:
    """A socket that listens until a peer sends the token, which only the host is told.

    `log` is a temporary file for the runtime's log.
    """

    def __init__(self) -> None:
        self._held = contextlib.ExitStack()
        self._listener = self._held.enter_context(socket.create_server(("127.0.0.1", 0)))
        self._token = secrets.token_hex(16)
        self.environment = {"EVOARENA_PORT": str(self._listener.getsockname()[1]), "EVOARENA_TOKEN": self._token}
        folder = tempfile.TemporaryDirectory(prefix="evoarena-", ignore_cleanup_errors=True)
        self.log = Path(self._held.enter_context(folder), "log")

    def accept(self) -> socket.socket:
        """Give the host's connection. Call this once the host has connected; it raises OSError if the host has not."""
        self._listener.settimeout(_TOKEN_SECONDS)
        while True:
            peer = self._held.enter_context(self._listener.accept()[0])
            peer.settimeout(_TOKEN_SECONDS)
            with contextlib.suppress(OSError):
                if secrets.compare_digest(peer.recv(len(self._token)), self._token.encode()):
                    self._listener.close()
                    peer.settimeout(None)
                    peer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    return peer
            peer.close()

    def close(self) -> None:
        self._held.close()
