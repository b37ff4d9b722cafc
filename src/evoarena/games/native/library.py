"""evoarena.h as ctypes has it. Only worker processes load a library, since anything in it may crash."""

import contextlib
import ctypes
import functools
import itertools
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, POINTER, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any, ClassVar

from evoarena.brains.controls import Choice
from evoarena.errors import InputError, naming
from evoarena.evaluators import whereabouts
from evoarena.files import MEGABYTE
from evoarena.games.canvas import Canvas
from evoarena.games.spec import MAX_SENSES, Spec

VERSION = 1
STATE_LIMIT = 16 * MEGABYTE

_DRAWING = {
    "view": CFUNCTYPE(None, *[c_double] * 4),
    "rect": CFUNCTYPE(None, *[c_double] * 4, c_char_p),
    "circle": CFUNCTYPE(None, *[c_double] * 3, c_char_p),
    "line": CFUNCTYPE(None, *[c_double] * 4, c_char_p, c_double),
    "text": CFUNCTYPE(None, c_double, c_double, c_char_p, c_char_p, c_double),
}


class _Action(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), ("options", POINTER(c_char_p))]


class _Scripted(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), ("decide", c_void_p)]


class _Canvas(ctypes.Structure):
    _fields_: ClassVar[Any] = list(_DRAWING.items())


class _Game(ctypes.Structure):
    _fields_: ClassVar[Any] = [
        *[("version", c_int), ("name", c_char_p), ("state_size", c_size_t), ("players", c_int), ("max_steps", c_int)],
        *[("decisions_per_second", c_double), ("senses", POINTER(c_char_p)), ("actions", POINTER(_Action))],
        *[(name, c_void_p) for name in ("reset", "sense", "act", "legal")],
        *[("scripted", POINTER(_Scripted)), ("draw", CFUNCTYPE(None, c_void_p, POINTER(_Canvas)))],
    ]


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="replace")


def _listed(items: Any) -> list[Any]:
    """Up to the NULL, or the entry without a name, that ends a list."""
    entries = (items[index] for index in range(MAX_SENSES + 1 if items else 0))
    return list(itertools.takewhile(lambda entry: getattr(entry, "name", entry) is not None, entries))


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    marker = whereabouts.marker(["evoarena_get_game, or reading its lists, which must each end in NULL,"])
    marker[whereabouts.FUNCTION] = 1
    try:
        yield
    finally:
        marker[whereabouts.FUNCTION] = 0


class Library:
    def __init__(self, path: str) -> None:
        with naming(path), _reading():
            try:
                get_game = ctypes.CDLL(path).evoarena_get_game
            except OSError as error:
                raise InputError(f"is no shared library that this machine can load: {error}") from None
            except AttributeError:
                raise InputError("exports no function evoarena_get_game; see evoarena.h") from None
            get_game.restype = POINTER(_Game)
            if not (pointer := get_game()) or pointer[0].version != VERSION:
                raise InputError(f"its game must have the version EVOARENA_VERSION, which here is {VERSION}")
            self._game = game = pointer[0]
            scripted = _listed(game.scripted)
            self.functions = [game.reset, game.sense, game.legal or 0, game.act, *(one.decide for one in scripted)]
            if None in self.functions or not 0 < game.state_size <= STATE_LIMIT:
                raise InputError(f"a game needs reset, sense, act, and a state of up to {STATE_LIMIT // MEGABYTE} MB")
            self.state_size: int = game.state_size
            self.spec = Spec(
                name=_text(game.name) or "game",
                senses=tuple(map(_text, _listed(game.senses))),
                actions=tuple(
                    Choice(_text(one.name), [*map(_text, _listed(one.options))]) if one.options else _text(one.name)
                    for one in _listed(game.actions)
                ),
                max_steps=game.max_steps,
                players=game.players,
                decisions_per_second=game.decisions_per_second or 1.0,
                scripted=tuple(_text(one.name) for one in scripted),
            )

    def draw(self, state: int, canvas: Canvas) -> bool:
        errors: list[Exception] = []

        def forward(method: Callable[..., None], *arguments: Any) -> None:
            try:
                method(*(value if isinstance(value, float) else _text(value) for value in arguments))
            except Exception as error:  # which cannot pass through C
                errors.append(error)

        if self._game.draw:
            calls = [kind(functools.partial(forward, getattr(canvas, name))) for name, kind in _DRAWING.items()]
            self._game.draw(state, _Canvas(*calls))
        if errors:
            raise errors[0]
        return bool(self._game.draw)


loaded = functools.cache(Library)
