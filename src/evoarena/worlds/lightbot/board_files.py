"""Reading boards: text files, the built-in boards, and the JSON maps of other Lightbot projects."""

import json
import re
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, Notify, log, naming, suggestion
from evoarena.files import MEGABYTE, StrPath, read_text
from evoarena.tables import listed, notices_about
from evoarena.worlds.lightbot.board import Board

BoardSource = Board | StrPath

SIZE_LIMIT = MEGABYTE
BUILT_IN = {path.stem.partition("-")[2]: path for path in sorted(Path(__file__).with_name("boards").glob("*.txt"))}
_DIRECTIONS = ("south", "east", "north", "west")
_PLAIN, _LAMP = "b", "l"
_REMARKS = ("medals", "name", "title", "description", "author", "id")  # fields that change no rule


def load_board(source: BoardSource, *, entry: int | None = None, notify: Notify = log) -> Board:
    """A board file, a built-in board's name, or map number `entry` (from 0) of a JSON file.

    `notify` is told of what is guessed. Raises InputError, also for a tile or a field whose meaning is unknown.
    """
    if isinstance(source, Board):
        return source
    path = Path(source) if Path(source).exists() else BUILT_IN.get(str(source).lower())
    if path is None:
        raise InputError(f"{source}: is neither a file nor a built-in board{suggestion(str(source), BUILT_IN)}")
    text = read_text(path, limit=SIZE_LIMIT)
    with naming(source):
        return parse_board(text, name=path.stem, entry=entry, notify=notices_about(source, notify))


def parse_board(text: str, *, name: str, entry: int | None, notify: Notify = log) -> Board:
    if not text.lstrip().startswith(("[", "{")):
        if entry:
            raise InputError(f"holds only one board, so it has no map {entry}")
        board = Board.parse(text, name=name)
        if not re.search(r"^[^#\w\n]*facing", text, re.IGNORECASE | re.MULTILINE):
            notify(f"has no line such as 'facing: north', so the robot faces {board.facing}")
        return board
    try:
        maps = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not whole JSON: {error}") from None
    maps = maps if isinstance(maps, list) else [maps]
    entry = 0 if entry is None and len(maps) == 1 else entry
    if entry is None:
        raise InputError(f"holds {len(maps)} maps; choose one with --entry, counting from 0")
    if not 0 <= entry < len(maps):
        raise InputError(f"holds {len(maps)} map{'s' * (len(maps) != 1)}, counted from 0, so it has no map {entry}")
    try:
        return _from_json(maps[entry], f"{name}-{entry:02d}")
    except InputError as error:
        raise InputError(f"map {entry}: {error}") from None
    except KeyError as error:
        raise InputError(f"map {entry}: lacks the field {error}") from None
    except (TypeError, ValueError, IndexError, OverflowError):
        raise InputError(f"map {entry}: is not a map with the fields map, position and direction") from None


def _from_json(data: Any, name: str) -> Board:
    rows = data["map"]
    position = data["position"]
    direction = _whole(data["direction"], "direction")
    _check_fields(data, ("map", "position", "direction", *_REMARKS), "the map")
    _check_fields(position, ("x", "y"), "position")
    if direction not in range(len(_DIRECTIONS)):
        raise InputError(f"direction is 0 (south), 1 (east), 2 (north) or 3 (west), not {direction}")
    tiles = [[_tile(cell, f"row {r}, column {c}") for c, cell in enumerate(row, 1)] for r, row in enumerate(rows, 1)]
    return Board(
        heights=tuple(tuple(height for height, _ in row) for row in tiles),
        lamps=tuple((r, c) for r, row in enumerate(tiles) for c, (_, is_lamp) in enumerate(row) if is_lamp),
        start=(len(rows) - 1 - _whole(position["y"], "y"), _whole(position["x"], "x")),
        facing=_DIRECTIONS[direction],
        name=name,
    )


def _tile(cell: Any, place: str) -> tuple[int, bool]:
    """A JSON tile's height, and whether it is a lamp."""
    if cell["t"] not in (_PLAIN, _LAMP):
        kind = "a lift ('e')" if cell["t"] == "e" else f"of the unknown type {cell['t']!r:.30}"
        raise InputError(f"the tile at {place} is {kind}; these rules have only plain tiles ('b') and lamps ('l')")
    _check_fields(cell, ("h", "t"), f"the tile at {place}")
    return _whole(cell["h"], f"the height at {place}"), cell["t"] == _LAMP


def _check_fields(data: dict[str, Any], known: tuple[str, ...], what: str) -> None:
    if unknown := [field for field in data if field not in known]:
        raise InputError(f"{what} has {listed(unknown)}, whose meaning is unknown; remove what changes no rule")


def _whole(value: Any, what: str) -> int:
    if not re.fullmatch(r"\s*-?[0-9]{1,9}(\.0*)?\s*", str(value)):
        raise InputError(f"{what} is {value!r:.30}, which is not a whole number")
    return int(float(value))
