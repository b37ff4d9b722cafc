"""The standard maps, and reading one's own."""

import csv
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from evoarena.errors import InputError, naming
from evoarena.files import MEGABYTE, StrPath, read_text

Checkpoints = tuple[tuple[int, int], ...]
MapSource = int | StrPath | Sequence[Sequence[int]]

MAX_CHECKPOINTS = 64
MAX_COORDINATE = 1_000_000
_JITTER = 30

MAPS: tuple[Checkpoints, ...] = (
    ((12460, 1350), (10540, 5980), (3580, 5180), (13580, 7600)),
    ((3600, 5280), (13840, 5080), (10680, 2280), (8700, 7460), (7200, 2160)),
    ((4560, 2180), (7350, 4940), (3320, 7230), (14580, 7700), (10560, 5060), (13100, 2320)),
    ((5010, 5260), (11480, 6080), (9100, 1840)),
    ((14660, 1410), (3450, 7220), (9420, 7240), (5970, 4240)),
    ((3640, 4420), (8000, 7900), (13300, 5540), (9560, 1400)),
    ((4100, 7420), (13500, 2340), (12940, 7220), (5640, 2580)),
    ((14520, 7780), (6320, 4290), (7800, 860), (7660, 5970), (3140, 7540), (9520, 4380)),
    ((10040, 5970), (13920, 1940), (8020, 3260), (2670, 7020)),
    ((7500, 6940), (6000, 5360), (11300, 2820)),
    ((4060, 4660), (13040, 1900), (6560, 7840), (7480, 1360), (12700, 7100)),
    ((3020, 5190), (6280, 7760), (14100, 7760), (13880, 1220), (10240, 4920), (6100, 2200)),
    ((10323, 3366), (11203, 5425), (7259, 6656), (5425, 2838)),
)


def draw_map(rng: np.random.Generator) -> Checkpoints:
    """As the server does: any standard map, started at any checkpoint, with each a little out of place."""
    points = np.array(MAPS[rng.integers(len(MAPS))])
    points = np.roll(points, rng.integers(len(points)), axis=0) + rng.integers(-_JITTER, _JITTER + 1, points.shape)
    return checked(points.tolist())


def check_count(count: int) -> None:
    if not 2 <= count <= MAX_CHECKPOINTS:
        raise InputError(f"a map has 2 to {MAX_CHECKPOINTS} checkpoints, not {count}")


def checked(points: Iterable[Sequence[float]]) -> Checkpoints:
    try:
        pairs = [(x, y) for x, y in points]
        whole = tuple((int(x), int(y)) for x, y in pairs)
    except (TypeError, ValueError, OverflowError):
        raise InputError("a checkpoint is two whole numbers, x and y") from None
    if tuple(pairs) != whole or any(abs(value) > MAX_COORDINATE for pair in whole for value in pair):
        raise InputError(f"a checkpoint is two whole numbers within ±{MAX_COORDINATE:,}")
    check_count(len(whole))
    if whole[0] == whole[1]:
        raise InputError("the first two checkpoints are in one place, so the pods cannot line up")
    return whole


def load_map(source: MapSource) -> Checkpoints:
    """The checkpoints of a standard map's number (1 to 13), of a file of `x y` lines, or of a list of pairs."""
    if not isinstance(source, int | np.integer | str | os.PathLike):
        return checked(source)
    if isinstance(source, int | np.integer) or (re.fullmatch(r"[0-9]{1,9}", str(source)) and not Path(source).exists()):
        if not 1 <= (number := int(str(source))) <= len(MAPS):
            raise InputError(f"the standard maps are 1 to {len(MAPS)}, not {source}")
        return MAPS[number - 1]
    text = read_text(Path(source), limit=MEGABYTE)
    with naming(source):
        return parse_map(text)


def load_maps(sources: int | StrPath | Iterable[MapSource]) -> list[Checkpoints]:
    return [load_map(one) for one in ([sources] if isinstance(sources, int | str | os.PathLike) else sources)]


def parse_map(text: str) -> Checkpoints:
    """A checkpoint a line, or pairs in brackets. A title, a header and the count that the contest sends may lead."""
    text = re.sub(r"#(?![A-Z]).*", "", text)  # a spreadsheet's #N/A is no comment
    if text.lstrip().startswith(("(", "[")):
        text = "\n".join(re.findall(r"[(\[]([^()\[\]]*)[)\]]", text))
    points: list[list[int]] = []
    columns, width, count, has_header = [0, 1], 2, None, False
    for number, line in enumerate(text.split("\n"), 1):
        cells = _cells(line)
        values = [_whole(cell) for cell in cells]
        if len(cells) == width and None not in (pair := [values[column] for column in columns]):
            points.append([value or 0 for value in pair])
        elif not points and {"x", "y"} <= set(cells):
            columns, width, has_header = [cells.index("x"), cells.index("y")], len(cells), True
        elif not points and count is None and len(cells) == 1 and line.strip().isdecimal():
            count = values[0]
        elif any(cells) and (points or has_header or count is not None or not cells[0][:1].isalpha()):
            raise InputError(f"line {number}: expected x and y as whole numbers, and got '{line.strip()[:60]}'")
    if count not in (None, len(points)):
        raise InputError(f"the map says that it has {count} checkpoints, and has {len(points)}")
    return checked(points)


def _cells(line: str) -> list[str]:
    delimiter = next((mark for mark in ";\t," if mark in line), " ")
    try:
        cells = next(csv.reader([line.strip().lower()], delimiter=delimiter, skipinitialspace=True), [])
    except csv.Error:
        return [line]
    return [cell.strip() for cell in cells]


def _whole(cell: str) -> int | None:
    """12.460 is refused, since it may mean twelve thousand."""
    try:
        value = float(cell)
    except ValueError:
        return None
    return int(value) if value.is_integer() and not re.fullmatch(r"-?\d+\.\d{3}", cell) else None
