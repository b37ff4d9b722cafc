"""`run.csv`: a row of numbers for each epoch. The first column counts the epochs, or the ticks in life."""

import contextlib
import csv
import functools
import math
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError, Notify, log
from evoarena.files import write_atomically, writing
from evoarena.runs.storage.checkpoints import set_aside
from evoarena.runs.storage.metrics_table import COUNTERS, as_line, read_metrics

METRICS_FILE = "run.csv"
_LONGEST_LINE = 8192
_MISSING = "nan"
# A space at either end, the start of a spreadsheet formula, and the Unicode minus, which the reader turns into "-".
_UNSAFE = re.compile(r"^ | $|(?:^|(?<=;))[\s\"]*[-=+@]|\N{MINUS SIGN}")

Row = dict[str, float]


class _SavedElsewhereError(Exception):
    """The file is not in the form that we write, so it has to be read as a whole."""


def is_recorded(count: int, in_full: int) -> bool:
    """Return whether a row is kept. The first `in_full` all are; then the stride doubles whenever the count does."""
    return count % (1 << ((count - 1) // in_full).bit_length()) == 0


@functools.cache
def column_name(name: str) -> str:
    """Make a name safe for the header by percent-encoding control characters and whatever `_UNSAFE` matches."""
    printable = "".join(letter if letter.isprintable() else _percent_encoded(letter) for letter in name)
    return _UNSAFE.sub(lambda found: _percent_encoded(found[0]), printable)


def _percent_encoded(text: str) -> str:
    return "".join(f"%{byte:02X}" for byte in text.encode(errors="surrogatepass"))


def _cells_of(row: Mapping[str, float]) -> dict[str, str]:
    return {column_name(name): str(x) if isinstance(x, int) else f"{x:.6g}" for name, x in row.items()}


def _line(cells: Mapping[str, str], names: Iterable[str]) -> str:
    return ",".join(cells.get(name, _MISSING) for name in names) + "\n"


class Metrics:
    def __init__(self, folder: Path) -> None:
        self.path = folder / METRICS_FILE

    def rewind(self, epoch: int, notify: Notify = log) -> None:
        """Drop the rows after `epoch` and any half-written row, since a resumed run writes them again.

        Raises InputError, and changes nothing, if the file cannot be understood.
        """
        if self.path.exists():
            self._rewrite(epoch, (), notify)

    def append(self, row: Mapping[str, float], notify: Notify = log) -> None:
        """Append a row. New columns are added to the file, and missing values are written as NaN."""
        cells = _cells_of(row)
        with writing(self.path):
            names = self._columns_to_append_under()
            if names is None or (names and not cells.keys() <= set(names)):
                names = self._rewrite(math.inf, cells, notify)
            with self.path.open("a", encoding="utf-8", newline="") as file:
                file.write(("" if names else as_line(cells) + "\n") + _line(cells, names or cells))

    def end_with(self, row: Mapping[str, float], count: int, notify: Notify = log) -> None:
        """Make this the last row, replacing all rows whose first column is `count` or more."""
        cells = _cells_of(row)
        self._rewrite(count - 1, cells, notify, ending=cells)

    def _columns_to_append_under(self) -> list[str] | None:
        """Return the header's columns, or None if the file must first be rewritten in our form."""
        with self.path.open("a+b") as file:
            if not (size := file.tell()):
                return []
            file.seek(size - 1)
            with contextlib.suppress(_SavedElsewhereError):
                return _names(file) if file.read() == b"\n" else None
        return None

    def _rewrite(
        self, last: float, columns: Iterable[str], notify: Notify, ending: Mapping[str, str] | None = None
    ) -> list[str]:
        """Rewrite the file in our form, up to the row `last`, adding any new `columns`. Return all column names."""
        table = read_metrics(self.path)
        added = [name for name in columns if name not in table.names]
        names = [*table.names, *added]
        filling = f",{_MISSING}" * len(added)
        rows = "".join(f"{line}{filling}\n" for count, line in table.rows if count <= last)
        rows += _line(ending, names) if ending else ""
        if table.others:
            kept = set_aside(self.path, "old")
            notify(f"{self.path} had more than rows, such as {table.others[0]}. It is kept whole as {kept.name}.")
        write_atomically(self.path, f"{as_line(names)}\n{rows}" if names else "")
        return names

    def sync(self) -> None:
        """Make sure that the rows are on the disk, so that no checkpoint is ever ahead of them."""
        with writing(self.path), self.path.open("ab") as file:
            os.fsync(file.fileno())

    def read(self) -> dict[str, NDArray[np.float64]]:
        """Return the complete rows by column, with NaN for cells that are not numbers. A writer may be active."""
        table = read_metrics(self.path)
        rows = [[_number(cell) for cell in _cells(line)] for _, line in table.rows]
        return dict(zip(table.names, np.array(rows, float).reshape(len(rows), len(table.names)).T, strict=True))

    def last_row(self) -> Row:
        """Return the newest complete row, or {} if there is none. As a rule, only the file's end is read."""
        try:
            with self.path.open("rb") as file:
                names = _names(file)
                start = file.tell()
                file.seek(position := max(self.path.stat().st_size - 2 * _LONGEST_LINE, start))
                *lines, unfinished = file.read().split(b"\n")[position > start :] or [b"?"]
            rows = [_row(names, line) for line in lines[-2:]]
            if not unfinished and (len(rows) < 2 or rows[0][names[0]] < rows[1][names[0]]):
                return rows[-1] if rows else {}
        except OSError:
            return {}
        except _SavedElsewhereError:
            pass
        return next(iter(_whole_rows(self.path, 1)), {})


class MetricsTail:
    """A growing run.csv, read a piece at a time and thinned to a bounded number of rows."""

    def __init__(self, folder: Path, most_rows: int) -> None:
        self._path = folder / METRICS_FILE
        self._most_rows = most_rows
        self.written_at = 0.0
        self._read_whole: tuple[object, list[Row]] = (None, [])
        self._start_over(None)

    def _start_over(self, identity: int | None) -> None:
        self._identity = identity
        self._offset = 0
        self._count = 0
        self._stride = 1
        self._kept: list[Row] = []
        self._last = b""
        self._newest = Row()

    def rows(self) -> list[Row]:
        """Evenly spaced rows, and the newest."""
        try:
            with self._path.open("rb") as file:
                status = os.fstat(file.fileno())
                self.written_at = status.st_mtime
                with contextlib.suppress(_SavedElsewhereError):
                    return self._follow(file, status.st_ino)
        except OSError:
            return []
        if (version := (status.st_ino, status.st_mtime_ns, status.st_size)) != self._read_whole[0]:
            self._read_whole = version, _whole_rows(self._path, self._most_rows)
        return self._read_whole[1]

    def _follow(self, file: BinaryIO, identity: int) -> list[Row]:
        # A resumed run replaces the file.
        file.seek(self._offset - len(self._last))
        if identity != self._identity or file.read(len(self._last)) != self._last:
            self._start_over(identity)
        names = _names(file)
        file.seek(self._offset or file.tell())
        while line := file.readline(_LONGEST_LINE):
            row = _row(names, line)
            if not line.endswith(b"\n") or row[names[0]] < self._newest.get(names[0], 0):
                raise _SavedElsewhereError
            self._take(row)
            self._offset = file.tell()
            self._last = line
        return self._kept + ([self._newest] if (self._count - 1) % self._stride else [])

    def _take(self, row: Row) -> None:
        if self._count % self._stride == 0:
            self._kept.append(row)
        if len(self._kept) > self._most_rows:
            self._kept = self._kept[::2]
            self._stride *= 2
        self._count += 1
        self._newest = row


def _whole_rows(path: Path, most: int) -> list[Row]:
    """Evenly spaced rows that end with the newest; none if the file cannot be understood."""
    try:
        table = read_metrics(path)
    except InputError:
        return []
    stride = max(math.ceil(len(table.rows) / most), 1)
    return [_finite(table.names, _cells(line)) for _, line in table.rows[::-stride][::-1]]


def _names(file: BinaryIO) -> list[str]:
    """The columns of a header that we wrote."""
    file.seek(0)
    header = file.readline(_LONGEST_LINE)
    with contextlib.suppress(UnicodeDecodeError, csv.Error):
        names = _cells(text := header.decode())
        if names[0] in COUNTERS and text == as_line(name.strip() for name in names) + "\n":
            return names
    raise _SavedElsewhereError


def _row(names: list[str], line: bytes) -> Row:
    """The finite numbers of a line that we wrote, by column."""
    cells = line.decode(errors="replace").split(",")
    if b'"' in line or b"%" in line or len(cells) != len(names) or names[0] not in (row := _finite(names, cells)):
        raise _SavedElsewhereError
    return row


def _cells(line: str) -> list[str]:
    return next(csv.reader([line])) if '"' in line else line.removesuffix("\n").split(",")


def _finite(names: list[str], cells: list[str]) -> Row:
    return {name: value for name, cell in zip(names, cells, strict=True) if math.isfinite(value := _number(cell))}


def _number(cell: str) -> float:
    try:
        return float(cell)
    except ValueError:
        return math.nan
