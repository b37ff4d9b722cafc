"""Track files: CSV rows of `x_m,y_m,w_tr_right_m,w_tr_left_m`, however an editor or a spreadsheet saved them."""

import contextlib
import csv
import math
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from evoarena.errors import InputError, naming, suggestion
from evoarena.files import MEGABYTE, StrPath, read_text
from evoarena.worlds.kart.generator import BUILT_IN, built_in_track
from evoarena.worlds.kart.track import DEFAULT_WIDTH, MAX_WIDTH, MIN_WIDTH, Track

SIZE_LIMIT = 4 * MEGABYTE
MAX_TRACKS = 256

TrackSource = Track | StrPath

_SUFFIXES = (".csv", ".tsv", ".txt")
_TITLE_LINES = 20
_ROLES = {  # by the header's letters alone, in lower case
    "x": re.compile(r"(pos)?x(m|metres|meters)?"),
    "y": re.compile(r"(pos)?y(m|metres|meters)?"),
    "right": re.compile(r"(w|width)?(tr|track)?right(width)?m?"),
    "left": re.compile(r"(w|width)?(tr|track)?left(width)?m?"),
    "width": re.compile(r"(tr|track)?(w|width)m?"),
}
_COMMENT = re.compile(r'[ \t"]*#(?![A-Z/0]+[!?]|N/A)')  # but not a spreadsheet's #DIV/0! or #N/A
_NUMBER = re.compile(r"[-+]?((\d+[.,]?\d*|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)


def load_tracks(sources: TrackSource | Iterable[TrackSource]) -> list[Track]:
    """Load each source: a Track, a file, a folder of files, or the name of a built-in track."""
    found: list[Track | Path] = []
    for source in [sources] if not isinstance(sources, Iterable) or isinstance(sources, str) else sources:
        found.extend(_find(source))
    if len(found) > MAX_TRACKS:
        raise InputError(f"{len(found)} tracks were given; the limit is {MAX_TRACKS}")
    return [
        item if isinstance(item, Track) else parse_track(read_text(item, limit=SIZE_LIMIT), source=item)
        for item in found
    ]


def _find(source: TrackSource) -> list[Track] | list[Path]:
    if isinstance(source, Track):
        return [source]
    path = Path(source)
    if path.is_dir():
        files = sorted(f for f in path.iterdir() if f.suffix.lower() in _SUFFIXES and not f.name.startswith("."))
        # Text files beside CSV files are licences and notes.
        files = [file for file in files if file.suffix.lower() != ".txt"] or files
        if not files:
            raise InputError(f"{path}: holds no track files ({', '.join(_SUFFIXES)})")
        return files
    if path.exists():
        return [path]
    if str(source).lower() in BUILT_IN:
        return [built_in_track(str(source).lower())]
    hint = "" if path.suffix or len(path.parts) > 1 else f", and no built-in track; {suggestion(path.name, BUILT_IN)}"
    raise InputError(f"{path}: no such track file or folder{hint}")


def parse_track(text: str, *, source: StrPath) -> Track:
    """Read a track file's text. Errors name the `source` and the line, and the track is named after its stem."""
    with naming(source):
        points = np.array(list(_points(text)))
        if not len(points):
            raise InputError("has no rows of numbers; expected x_m,y_m,w_tr_right_m,w_tr_left_m from line 1 on")
        return Track.from_points(Path(source).stem, points[:, :2], right=points[:, 2], left=points[:, 3])


def _points(text: str) -> Iterator[tuple[float, float, float, float]]:
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"\x1a')]
    delimiter = _delimiter([line for _, line in lines])
    lines = _without_titles(lines, delimiter)
    columns: dict[str, int] = {}
    started, width = False, 0
    for number, line in lines:
        is_comment = _COMMENT.match(line)
        try:
            cells = _cells(line, delimiter)
            if header := _header(cells):
                columns, width = header, len(cells)
            elif not is_comment and (started or _begins_data(cells, columns)):
                if not columns:
                    columns, width = _positional_columns(cells), len(cells)
                if len(cells) > width:
                    raise InputError(f"has {len(cells)} values, where the rows above have {width}")
                started = True
                yield _point(cells, columns)
            elif not is_comment and not columns and number == lines[-1][0]:
                raise InputError(f"expected numbers such as 12.5,40,5,5 and got {line[:40]!r}")
        except (InputError, csv.Error) as error:
            raise InputError(f"line {number}: {error}") from None


def _delimiter(lines: list[str]) -> str:
    """The first separator that most lines have. Commas come late, since they may be decimal marks."""
    sample = lines[len(lines) // 2 :][:50]
    return next((mark for mark in "\t;|," if 2 * sum(mark in line.strip() for line in sample) > len(sample)), " ")


def _without_titles(lines: list[tuple[int, str]], delimiter: str) -> list[tuple[int, str]]:
    """From the header on, if there is one near the top. A title may well look like numbers."""
    for index, (_, line) in enumerate(lines[:_TITLE_LINES]):
        with contextlib.suppress(InputError, csv.Error):
            if _header(_cells(line, delimiter)):
                return lines[index:]
    return lines


def _cells(line: str, delimiter: str) -> list[str]:
    cells = line.split() if delimiter == " " else next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    cells = [cell.strip().replace("\N{MINUS SIGN}", "-") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells[1:] if delimiter == " " and cells[:1] == ["#"] else cells


def _header(cells: list[str]) -> dict[str, int]:
    """The column of each role, if the cells are a header."""
    if cells and _NUMBER.fullmatch(cells[-1]):
        return {}
    names = [re.sub("[^a-z]", "", cell.lower()) for cell in cells]
    roles = [(role, index) for index, name in enumerate(names) for role in _ROLES if _ROLES[role].fullmatch(name)]
    columns = dict(roles)
    if not {"x", "y"} <= columns.keys():
        return {}
    if len(roles) > len(columns):
        raise InputError("the header names a column twice")
    if ("left" in columns) != ("right" in columns):
        raise InputError("the header needs both w_tr_right_m and w_tr_left_m, or neither")
    return columns


def _begins_data(cells: list[str], columns: dict[str, int]) -> bool:
    """Whether a line is the first row of points, even a faulty one, rather than a title or a row of units."""
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)
    return numbers >= 1 if columns else numbers >= 2 or (numbers == 1 and len(cells) > 1 and cells[0][-1:].isdigit())


def _positional_columns(cells: list[str]) -> dict[str, int]:
    start = next(index for index, cell in enumerate(cells) if cell)
    if len(cells) - start not in (2, 4):
        raise InputError(
            f"has {len(cells) - start} values and no header that names x_m and y_m; "
            "expected x,y or x,y,right width,left width"
        )
    return dict(zip(("x", "y", "right", "left"), range(start, len(cells)), strict=False))


def _point(cells: list[str], columns: dict[str, int]) -> tuple[float, float, float, float]:
    values = {role: _number(role, cells[index] if index < len(cells) else "") for role, index in columns.items()}
    half = values.get("width", DEFAULT_WIDTH) / 2
    right, left = values.get("right", half), values.get("left", half)
    if min(right, left) < 0 or not MIN_WIDTH <= right + left <= MAX_WIDTH:
        raise InputError(
            f"the widths are {right:g} and {left:g}; neither may be negative, "
            f"and together they must be {MIN_WIDTH:g} to {MAX_WIDTH:g} m"
        )
    return values["x"], values["y"], right, left


def _number(role: str, cell: str) -> float:
    if not cell:
        raise InputError(f"has no value for {role}")
    if not _NUMBER.fullmatch(cell) or not math.isfinite(value := float(cell.replace(",", "."))):
        raise InputError(f"{role} is {cell[:30]!r}, which is not a finite number")
    return value
