"""The contest's standard maps, and reading a user's own."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from evoarena.errors import InputError, Notify, log, naming
from evoarena.files import MEGABYTE, StrPath, read_text
from evoarena.tables import Line, Table, is_number, listed, notices_about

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
    """Draw a map as the server does: a random standard map, from a random checkpoint, with each checkpoint jittered."""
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


def load_map(source: MapSource, *, notify: Notify = log) -> Checkpoints:
    """The checkpoints of a standard map's number (1 to 13), of a file of `x y` lines, or of a list of pairs."""
    if not isinstance(source, int | np.integer | str | os.PathLike):
        return checked(source)
    if isinstance(source, int | np.integer) or (re.fullmatch(r"[0-9]{1,9}", str(source)) and not Path(source).exists()):
        if not 1 <= (number := int(str(source))) <= len(MAPS):
            raise InputError(f"the standard maps are 1 to {len(MAPS)}, not {source}")
        return MAPS[number - 1]
    text = read_text(Path(source), limit=MEGABYTE)
    with naming(source):
        return parse_map(text, notify=notices_about(source, notify))


def load_maps(sources: int | StrPath | Iterable[MapSource], *, notify: Notify = log) -> list[Checkpoints]:
    return [
        load_map(one, notify=notify) for one in ([sources] if isinstance(sources, int | str | os.PathLike) else sources)
    ]


def parse_map(text: str, *, notify: Notify = log) -> Checkpoints:
    """Read a checkpoint from each line or each pair of brackets. A title, a header and their count may come first."""
    table = Table(text, lambda names: _columns(names) is not None)
    count = _take_count(table)
    for title in () if table.header else table.titles:
        if re.search(r"\d{3}\D{1,5}\d{3}", title.text):
            raise InputError(f"{title}, looks like a checkpoint; write it as x and y alone, or begin it with #")
    names = table.names(table.header) if table.header else []
    check_count(max(len(table.rows), 2))
    points = []
    ignored = dict[str, None]()
    for line in table.rows:
        cells = table.cells(line)
        columns = _columns(names) or _after_label(cells)
        if not max(columns) < len(cells) <= (len(names) or max(columns) + 1):
            raise InputError(
                f"line {line.number}: expected x and y as whole numbers, and got {line.text.strip()[:60]!r}"
            )
        points.append([_coordinate(table, line, axis, column) for axis, column in zip("xy", columns, strict=True)])
        others = (column for column, cell in enumerate(cells) if cell and column not in columns)
        ignored |= dict.fromkeys(names[n] or f"column {n + 1}" if names else cells[n] for n in others)
    if count not in (None, len(points)):
        raise InputError(f"the map says that it has {count} checkpoints, and has {len(points)}")
    table.tell(notify)
    if table.unknown_header:
        notify(f"took the columns for x and y, since the header names neither: {table.unknown_header}")
    if ignored:
        notify(f"ignored {'' if names else 'the labels '}{listed(list(ignored))}")
    return checked(points)


def _columns(names: list[str]) -> tuple[int, int] | None:
    """Where a header has x and y, as in `X`, `pos_x` or `checkpointX`."""
    words = [re.findall("[a-z]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower()) for name in names]
    xs, ys = (
        [n for n, name in enumerate(words) if name == [axis]] or [n for n, name in enumerate(words) if axis in name]
        for axis in "xy"
    )
    return (xs[0], ys[0]) if len(xs) == len(ys) == 1 and xs != ys else None


def _after_label(cells: list[str]) -> tuple[int, int]:
    """The columns of x and y in a line without a header: the first two, or the two after a word such as `start`."""
    return (1, 2) if len(cells) == 3 and not is_number(cells[0]) and not cells[0][:1].isdigit() else (0, 1)


def _take_count(table: Table) -> int | None:
    """Remove and give the number of checkpoints, if a lone number stands just before them."""
    for lines, index in ((table.rows, 0), (table.titles, -1)):
        if lines and re.fullmatch("[0-9]{1,9}", count := lines[index].text.rstrip(",;").strip(' \t"')):
            del lines[index]
            return int(count)
    return None


def _coordinate(table: Table, line: Line, axis: str, column: int) -> int:
    cell = table.cells(line)[column]
    try:
        if not (value := table.number(cell, column, whole=True)).is_integer():
            raise InputError(f"is {cell[:30]!r}, which is not a whole number")
    except InputError as error:
        raise InputError(f"line {line.number}: {axis} {error}") from None
    return int(value)
