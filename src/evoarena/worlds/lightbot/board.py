"""A board, and its text."""

import collections
import html
import re
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evoarena.errors import InputError

FACINGS = ("north", "east", "south", "west")
MAX_SIDE, MAX_LAMPS = 64, 64

Tile = tuple[int, int]

_STEPS = ((-1, 0), (0, 1), (1, 0), (0, -1))
_CELL = re.compile(r"([0-9]{1,4})(\*?@?|@\*)")
_HEADER = re.compile(r'"?\s*(name|facing)\s*[:=](.*)', re.IGNORECASE)


class Pose(NamedTuple):
    row: int
    column: int
    facing: int


class Layout(NamedTuple):
    """A board's fields before they are checked. A layout may have no lamp yet, or a lamp that is out of reach."""

    heights: tuple[tuple[int | None, ...], ...]
    lamps: tuple[Tile, ...]
    start: Tile
    facing: str
    name: str


@dataclass(frozen=True, kw_only=True)
class Board:
    """`heights` lists the rows from north to south, with None for a hole. A tile is (row, column), counted from 0.

    Raises InputError unless the robot can reach every lamp.
    """

    heights: tuple[tuple[int | None, ...], ...]
    lamps: tuple[Tile, ...]
    start: Tile
    facing: str = "east"
    name: str = ""

    def __post_init__(self) -> None:
        for name in ("heights", "lamps"):
            object.__setattr__(self, name, tuple(map(tuple, getattr(self, name))))
        object.__setattr__(self, "start", tuple(self.start))
        widths = {len(row) for row in self.heights}
        if len(widths) != 1 or max(len(self.heights), *widths) > MAX_SIDE:
            raise InputError(f"a board is a rectangle of at most {MAX_SIDE} × {MAX_SIDE} tiles")
        if not 1 <= len(set(self.lamps)) == len(self.lamps) <= MAX_LAMPS:
            raise InputError(f"a board has 1 to {MAX_LAMPS} lamps, each marked *, and this has {len(self.lamps)}")
        if self.facing not in FACINGS:
            raise InputError(f"facing is north, east, south or west, not '{self.facing[:40]}'")
        if self.height(self.start) is None:
            raise InputError(f"the start at {_place(self.start)} is not on a tile")
        reached = {pose[:2] for pose in self.poses}
        for lamp in self.lamps:
            if lamp not in reached:
                raise InputError(f"the lamp at {_place(lamp)} cannot be reached from the start")

    def height(self, tile: Tile) -> int | None:
        row, column = tile
        return (
            self.heights[row][column] if 0 <= row < len(self.heights) and 0 <= column < len(self.heights[0]) else None
        )

    def after(self, pose: Pose, command: str) -> Pose:
        """Where one of F, J, L, R and X leaves the robot."""
        if command in "LR":
            return pose._replace(facing=(pose.facing + (1 if command == "R" else -1)) % 4)
        down, right = _STEPS[pose.facing]
        here, there = self.height(pose[:2]), self.height(ahead := (pose.row + down, pose.column + right))
        if here is None or there is None or command == "X":
            return pose
        moves = there == here if command == "F" else there == here + 1 or there < here
        return Pose(*ahead, pose.facing) if moves else pose

    @cached_property
    def poses(self) -> list[Pose]:
        """Every pose that the robot can reach, beginning with its starting pose."""
        first = Pose(*self.start, FACINGS.index(self.facing))
        found = {first: None}
        pending = collections.deque([first])
        while pending:
            pose = pending.popleft()
            new = dict.fromkeys(
                following for command in "FJLR" if (following := self.after(pose, command)) not in found
            )
            found |= new
            pending.extend(new)
        return list(found)

    def __str__(self) -> str:
        def cell(tile: Tile) -> str:
            return (
                "."
                if self.height(tile) is None
                else f"{self.height(tile)}{'*' * (tile in self.lamps)}{'@' * (tile == self.start)}"
            )

        rows = (
            " ".join(f"{cell((row, column)):2}" for column in range(len(cells))).rstrip()
            for row, cells in enumerate(self.heights)
        )
        return "\n".join([*([f"name: {self.name}"] if self.name else []), f"facing: {self.facing}", *rows]) + "\n"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(str(self))}</pre>"

    @classmethod
    def parse(cls, text: str, *, name: str = "") -> "Board":
        """Read the text that `str(board)` writes. Raises InputError, saying where, if it is no board."""
        return cls(**parse_layout(text, name=name)._asdict())


def parse_layout(text: str, *, name: str = "") -> Layout:
    """Raises InputError, saying where, unless the text is a grid of cells with one start."""
    header = dict[str, str]()
    lines = dict[int, str]()
    for number, line in enumerate(text.removeprefix("\ufeff").splitlines(), 1):
        bare = line.strip(' \t,;"\xa0\x1a')
        if found := _HEADER.match(bare):
            key = found[1].lower()
            value = found[2].strip(' \t,;"')
            if header.setdefault(key, value) != value:
                raise InputError(f"line {number}: {key} is given twice; a file holds one board")
        elif bare and not bare.startswith("#"):
            lines[number] = line.partition("#")[0]
        if len(lines) > MAX_SIDE:
            raise InputError(f"line {number}: a board has at most {MAX_SIDE} rows")
    if not lines:
        raise InputError("there are no rows of tiles")
    header = {"name": name, "facing": "east"} | header
    rows = list(zip(lines, _cells(lines), strict=True))
    heights = []
    lamps, starts = list[Tile](), list[Tile]()
    for row, (number, cells) in enumerate(rows):
        heights.append(tuple(_height(cell, number, column) for column, cell in enumerate(cells)))
        if len(cells) != len(heights[0]):
            raise InputError(f"line {number}: has {len(cells)} cells, and line {rows[0][0]} has {len(heights[0])}")
        lamps += [(row, column) for column, cell in enumerate(cells) if "*" in cell]
        starts += [(row, column) for column, cell in enumerate(cells) if "@" in cell]
    if len(starts) != 1:
        where = (
            f"there is one at {_place(starts[0])} and one at {_place(starts[1])}"
            if starts
            else f"lines {rows[0][0]} to {rows[-1][0]} have none"
        )
        raise InputError(f"exactly one cell is the start, marked @, and {where}")
    facing = header["facing"].partition("#")[0].strip().lower()
    facing = {word[0]: word for word in FACINGS}.get(facing, facing)
    return Layout(tuple(heights), tuple(lamps), starts[0], facing, header["name"])


def _cells(lines: dict[int, str]) -> list[list[str]]:
    """Split lines into cells. In a spreadsheet's grid an empty cell is a hole, and empty outer columns are dropped."""
    grid = [[cell.strip(' "\xa0') for cell in re.split(r"[,;\t]", line)] for line in lines.values()]
    if len({len(row) for row in grid}) == 1 and not any(re.search(r"\s", cell) for row in grid for cell in row):
        filled = [column for column, cells in enumerate(zip(*grid, strict=True)) if any(cells)]
        if not any(re.search(r"[,;]\t", line) for line in lines.values()):
            return [[cell or "." for cell in row[min(filled, default=0) : max(filled, default=0) + 1]] for row in grid]
    for number, line in lines.items():
        if re.search(r"[,;]\s*[,;]", line.strip(" \t,;")):
            raise InputError(f"line {number}: has an empty cell; write a dot for a hole")
    return [re.findall(r'[^\s,;"]+', line) for line in lines.values()]


def _height(cell: str, line: int, column: int) -> int | None:
    if cell != "." and not _CELL.fullmatch(cell):
        raise InputError(
            f"line {line}, cell {column + 1}: expected a cell such as 0, 2*, 1@ or a dot, and got '{cell[:40]}'"
        )
    return None if cell == "." else int(cell.rstrip("*@"))


def _place(tile: Tile) -> str:
    return f"row {tile[0] + 1}, column {tile[1] + 1}"
