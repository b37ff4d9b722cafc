"""Boards from files: ours, the ones that ship, and the JSON maps of other Lightbot projects."""

import json
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, naming, suggestion
from evoarena.files import MEGABYTE, StrPath, read_text
from evoarena.worlds.lightbot.board import Board

BoardSource = Board | StrPath

SIZE_LIMIT = MEGABYTE
BUILT_IN = {path.stem.partition("-")[2]: path for path in sorted(Path(__file__).with_name("boards").glob("*.txt"))}
_DIRECTIONS = ("south", "east", "north", "west")


def load_board(source: BoardSource, *, entry: int | None = None) -> Board:
    """A board file, a built-in board's name, or map number `entry` (from 0) of a JSON file. Raises InputError."""
    if isinstance(source, Board):
        return source
    path = Path(source) if Path(source).exists() else BUILT_IN.get(str(source).lower())
    if path is None:
        raise InputError(f"{source}: is neither a file nor a built-in board; {suggestion(str(source), BUILT_IN)}")
    text = read_text(path, limit=SIZE_LIMIT)
    with naming(source):
        return parse_board(text, name=path.stem, entry=entry)


def parse_board(text: str, *, name: str, entry: int | None) -> Board:
    if not text.lstrip().startswith(("[", "{")):
        if entry:
            raise InputError("holds only one board, so it has no further entries")
        return Board.parse(text, name=name)
    try:
        maps = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"is not whole JSON: {error}") from None
    maps = maps if isinstance(maps, list) else [maps]
    entry = 0 if entry is None and len(maps) == 1 else entry
    if entry is None or not 0 <= entry < len(maps):
        raise InputError(f"holds {len(maps)} maps; choose one with --entry, counting from 0")
    try:
        return _from_json(maps[entry], f"{name}-{entry:02d}")
    except InputError as error:
        raise InputError(f"entry {entry}: {error}") from None
    except (KeyError, TypeError, ValueError, IndexError, OverflowError) as error:
        raise InputError(f"entry {entry}: is not a map with map, position and direction ({error!r:.80})") from None


def _from_json(data: Any, name: str) -> Board:
    rows = data["map"]
    return Board(
        heights=tuple(tuple(int(cell["h"]) for cell in row) for row in rows),
        lamps=tuple((r, c) for r, row in enumerate(rows) for c, cell in enumerate(row) if cell["t"] == "l"),
        start=(len(rows) - 1 - int(data["position"]["y"]), int(data["position"]["x"])),
        facing=dict(enumerate(_DIRECTIONS))[int(data["direction"])],
        name=name,
    )
