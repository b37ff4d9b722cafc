"""The messages between evoarena and a host, as docs/protocol.md specifies them."""

import enum
import re
import struct
from typing import Any, NamedTuple

import numpy as np

from evoarena.games.spec import Spec

VERSION = 1
NO_SLOT = -1

HEADER = struct.Struct("<8i")
"""A request's header: the command, the number of rows, an argument, the four `Sizes`, and 0."""

MARKER = re.compile(rb"<evoarena:([RJE])([0-9a-f]{8})>")
"""The start of a reply, with the reply's kind and length. Whatever comes before it was printed by the game."""

MARKER_SIZE = 20
ROWS, JSON, ERROR = b"R", b"J", b"E"


class Command(enum.IntEnum):
    RESET = 0
    ACT = 1
    COPY = 2
    REDEAL = 3
    SCRIPT = 4
    DRAW = 5
    CLICK = 6
    FREE = 7


class Sizes(NamedTuple):
    """The numbers of seats, and of one seat's senses, actions and options. They decide the layout of rows."""

    players: int
    senses: int
    actions: int
    options: int

    @classmethod
    def of(cls, spec: Spec) -> "Sizes":
        return cls(spec.players, len(spec.senses), len(spec.actions), spec.options)

    @property
    def request(self) -> np.dtype[Any]:
        """The dtype of a request's row.

        The host first copies the state in `source` into `slot`. For a click, the first two actions are its x and y.
        """
        fields: list[Any] = [("dice", "<u8"), *((name, "<i4") for name in ("slot", "source", "seat", "is_last"))]
        return np.dtype([*fields, ("actions", "<f4", (max(self.players * self.actions, 2),))], align=True)

    @property
    def observation(self) -> np.dtype[Any]:
        fields: list[Any] = [
            ("dice", "<u8"),
            ("is_over", "<i4"),
            ("winner", "<i4"),
            ("rewards", "<f8", (self.players,)),
            ("senses", "<f4", (self.players * self.senses,)),
            ("acting", "u1", (self.players,)),
            ("allowed", "u1", (self.players * self.options,)),
        ]
        return np.dtype(fields, align=True)
