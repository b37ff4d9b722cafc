"""The structures of evoarena.h in ctypes. Commands load a library only in worker processes, since it may crash."""

import contextlib
import ctypes
import functools
import itertools
from collections.abc import Callable, Iterator
from ctypes import CFUNCTYPE, POINTER, c_bool, c_char_p, c_double, c_int, c_size_t, c_void_p
from typing import Any, ClassVar

from evoarena.brains.controls import MAX_OUTPUTS, Choice, Control
from evoarena.errors import InputError, naming
from evoarena.evaluators import breadcrumbs
from evoarena.files import MEGABYTE
from evoarena.games.canvas import Canvas
from evoarena.games.machine.entries import KINDS
from evoarena.games.senses import Entities, Grid, Sense, flattened
from evoarena.games.spec import MAX_PLAYERS, Spec

VERSION = 2
STATE_LIMIT = 16 * MEGABYTE

_DRAWING = {
    "view": CFUNCTYPE(None, *[c_double] * 4),
    "rect": CFUNCTYPE(None, *[c_double] * 4, c_char_p),
    "circle": CFUNCTYPE(None, *[c_double] * 3, c_char_p),
    "line": CFUNCTYPE(None, *[c_double] * 4, c_char_p, c_double),
    "text": CFUNCTYPE(None, c_double, c_double, c_char_p, c_char_p, c_double),
}


class _ActionOfVersion1(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), ("options", POINTER(c_char_p))]


class _Action(_ActionOfVersion1):
    _fields_: ClassVar[Any] = [("count", c_int)]


class _Grid(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), *((size, c_int) for size in ("rows", "columns", "kinds", "planes"))]


class _Entities(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), ("most", c_int), ("fields", POINTER(c_char_p))]


class _Scripted(ctypes.Structure):
    _fields_: ClassVar[Any] = [("name", c_char_p), ("decide", c_void_p)]


class _Canvas(ctypes.Structure):
    _fields_: ClassVar[Any] = list(_DRAWING.items())


class _GameOfVersion1(ctypes.Structure):
    _fields_: ClassVar[Any] = [
        *[("version", c_int), ("name", c_char_p), ("state_size", c_size_t), ("players", c_int), ("max_steps", c_int)],
        *[("decisions_per_second", c_double), ("senses", POINTER(c_char_p)), ("actions", c_void_p)],
        *[(name, c_void_p) for name in ("reset", "sense", "act", "legal")],
        *[("scripted", POINTER(_Scripted)), ("draw", CFUNCTYPE(None, c_void_p, POINTER(_Canvas)))],
    ]


class _Game(_GameOfVersion1):
    _fields_: ClassVar[Any] = [
        *[("acting", c_void_p), ("teams", POINTER(c_int)), ("roles", POINTER(c_char_p)), ("winner", c_void_p)],
        *[("perfect_information", c_bool), ("redeal", c_void_p)],
        ("click", CFUNCTYPE(c_int, c_void_p, c_double, c_double)),
        *[("grids", POINTER(_Grid)), ("entities", POINTER(_Entities))],
    ]


_STRUCTURES: dict[int, tuple[Any, Any]] = {1: (_GameOfVersion1, _ActionOfVersion1), VERSION: (_Game, _Action)}


def _text(content: bytes | None) -> str:
    return (content or b"").decode(errors="replace")


def _listed(items: Any) -> list[Any]:
    """Give the items of a C list, up to the NULL or the entry without a name that ends it."""
    entries = (items[index] for index in range(MAX_OUTPUTS + 1 if items else 0))
    return list(itertools.takewhile(lambda entry: getattr(entry, "name", entry) is not None, entries))


def _control(action: Any) -> Control:
    options = [*map(_text, _listed(action.options))] if action.options else getattr(action, "count", 0)
    return Choice(_text(action.name), options) if action.options or options else _text(action.name)


def _senses(game: _Game) -> list[Sense]:
    """Give the game's senses, with each grid or entities in the place where `senses` has its name."""
    names = [*map(_text, _listed(game.senses))]
    declared: list[Grid | Entities] = [
        *(Grid(_text(g.name), g.rows, g.columns, g.kinds or None, g.planes or None) for g in _listed(game.grids)),
        *(Entities(_text(e.name), e.most, [*map(_text, _listed(e.fields))]) for e in _listed(game.entities)),
    ]
    shapes: dict[str, Sense] = {}
    for shape in declared:
        if shape.name in shapes:
            raise InputError(f"two grids or entities are called '{shape.name}'")
        if names.count(shape.name) != 1:
            raise InputError(f"'{shape.name}' must be in senses once, to say where its senses lie")
        shapes[shape.name] = shape
    return [shapes.get(name, name) for name in names]


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    marker = breadcrumbs.marker(["evoarena_get_game, or reading its lists, which must each end in NULL,"])
    marker[breadcrumbs.FUNCTION] = 1
    try:
        yield
    finally:
        marker[breadcrumbs.FUNCTION] = 0


class SharedLibrary:
    def __init__(self, path: str) -> None:
        with naming(path), _reading():
            try:
                get_game = ctypes.CDLL(path).evoarena_get_game
            except OSError as error:
                raise InputError(f"is no shared library that this machine can load: {error}") from None
            except AttributeError:
                raise InputError("exports no function evoarena_get_game; see evoarena.h") from None
            get_game.restype = POINTER(c_int)
            if not (pointer := get_game()) or pointer[0] not in _STRUCTURES:
                raise InputError(f"its game must have the version EVOARENA_VERSION, which here is {VERSION}")
            game_structure, action_structure = _STRUCTURES[pointer[0]]
            self._game = game = _Game()  # what an earlier version lacks stays NULL
            ctypes.memmove(ctypes.byref(game), pointer, ctypes.sizeof(game_structure))
            scripted = _listed(game.scripted)
            if None in (game.reset, game.sense, game.act, *(one.decide for one in scripted)):
                raise InputError("a game needs reset, sense, act, and a function for each scripted player")
            if not 0 < game.state_size <= STATE_LIMIT:
                raise InputError(f"a game needs a state of up to {STATE_LIMIT // MEGABYTE} MB")
            self.functions = [*(getattr(game, kind) or 0 for kind in KINDS), *(one.decide for one in scripted)]
            self.state_size: int = game.state_size
            seats = min(max(game.players, 0), MAX_PLAYERS)
            senses, structures = flattened(_senses(game))
            self.spec = Spec(
                name=_text(game.name) or "game",
                senses=senses,
                structures=structures,
                actions=tuple(map(_control, _listed(ctypes.cast(game.actions, POINTER(action_structure))))),
                max_steps=game.max_steps,
                players=game.players,
                decisions_per_second=game.decisions_per_second or 1.0,
                scripted=tuple(_text(one.name) for one in scripted),
                teams=tuple(game.teams[:seats]) if game.teams else (),
                roles=tuple(map(_text, game.roles[:seats])) if game.roles else (),
                has_acting=bool(game.acting),
                has_winner=bool(game.winner),
                has_redeal=bool(game.redeal),
                has_click=bool(game.click),
                perfect_information=game.perfect_information,
            )

    def click(self, state: int, x: float, y: float) -> int:
        return int(self._game.click(state, x, y))

    def draw(self, state: int, canvas: Canvas) -> bool:
        errors: list[Exception] = []

        def forward(method: Callable[..., None], *arguments: Any) -> None:
            try:
                method(*(value if isinstance(value, float) else _text(value) for value in arguments))
            except Exception as error:  # an exception cannot pass through C, so it is kept
                errors.append(error)

        if self._game.draw:
            calls = [kind(functools.partial(forward, getattr(canvas, name))) for name, kind in _DRAWING.items()]
            self._game.draw(state, _Canvas(*calls))
        if errors:
            raise errors[0]
        return bool(self._game.draw)


loaded = functools.cache(SharedLibrary)
