"""`run.csv`: one row of numbers an epoch, whose first column counts up."""

import contextlib
import csv
import math
import os
import re
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.files import MEGABYTE, read_text, write_atomically, writing

METRICS_FILE = "run.csv"
SIZE_LIMIT = 512 * MEGABYTE
_LONGEST_LINE = 8192

Row = dict[str, float]


def is_recorded(count: int, in_full: int) -> bool:
    """Whether a row is kept: all of the first `in_full`, and then half as many again for each doubling of the run."""
    return count % (1 << ((count - 1) // in_full).bit_length()) == 0


class Metrics:
    def __init__(self, folder: Path) -> None:
        self.path = folder / METRICS_FILE

    def rewind(self, epoch: int) -> None:
        """Drop the rows after an epoch, and any cut short, since a resumed run writes them again."""
        if self.path.exists():
            lines = read_text(self.path, limit=SIZE_LIMIT).split("\n")[:-1]
            kept = [
                line for line in lines[1:] if (count := re.match(r"\d{1,19}(?=,)", line)) and int(count[0]) <= epoch
            ]
            write_atomically(self.path, "".join(f"{line}\n" for line in lines[:1] + kept))

    def append(self, row: Mapping[str, float]) -> None:
        cells = (str(value) if isinstance(value, int) else f"{value:.6g}" for value in row.values())
        with writing(self.path), self.path.open("a", encoding="utf-8", newline="") as file:
            file.write(("" if file.tell() else ",".join(row) + "\n") + ",".join(cells) + "\n")

    def sync(self) -> None:
        """Make sure that the rows are on the disk, so that no checkpoint is ever ahead of them."""
        with writing(self.path), self.path.open("ab") as file:
            os.fsync(file.fileno())

    def read(self) -> dict[str, NDArray[np.float64]]:
        """The whole rows so far, by column. Safe while the run is being written."""
        try:
            header, *rows = csv.reader(read_text(self.path, limit=SIZE_LIMIT).split("\n")[:-1] or [""])
            table = np.array([row for row in rows if row], float).reshape(-1, len(header) or 1)
        except (ValueError, csv.Error) as error:
            if isinstance(error, InputError):
                raise
            raise InputError(f"{self.path}: is not a table of numbers: {error}") from None
        return dict(zip(header, table.T, strict=False))

    def last_row(self) -> Row:
        """The newest whole row, without reading the rest; empty if there is none."""
        try:
            with self.path.open("rb") as file:
                header = file.readline(_LONGEST_LINE)
                file.seek(max(self.path.stat().st_size - 2 * _LONGEST_LINE, len(header)))
                lines = file.read().split(b"\n")
        except OSError:
            return {}
        return _row(header, lines[-2]) if len(lines) > 1 else {}


class MetricsTail:
    """A growing run.csv, read a piece at a time and thinned to a bounded number of rows."""

    def __init__(self, folder: Path, most_rows: int) -> None:
        self._path, self._most_rows = folder / METRICS_FILE, most_rows
        self.written_at = 0.0
        self._start_over(None)

    def _start_over(self, identity: int | None) -> None:
        self._identity, self._offset, self._count, self._stride = identity, 0, 0, 1
        self._kept: list[Row] = []
        self._last = b""

    def rows(self) -> list[Row]:
        """Evenly spaced rows, and the newest."""
        try:
            with self._path.open("rb") as file:
                status = os.fstat(file.fileno())
                self.written_at = status.st_mtime
                # A resumed run replaces the file.
                file.seek(self._offset - len(self._last))
                if status.st_ino != self._identity or file.read(len(self._last)) != self._last:
                    self._start_over(status.st_ino)
                file.seek(0)
                header = file.readline(_LONGEST_LINE)
                file.seek(self._offset or len(header))
                while (line := file.readline(_LONGEST_LINE)).endswith(b"\n"):
                    self._take(header, line)
                    self._offset = file.tell()
        except OSError:
            return []
        return self._kept + ([_row(header, self._last)] if (self._count - 1) % self._stride else [])

    def _take(self, header: bytes, line: bytes) -> None:
        if self._count % self._stride == 0:
            self._kept.append(_row(header, line))
        if len(self._kept) > self._most_rows:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        self._count, self._last = self._count + 1, line


def _row(header: bytes, line: bytes) -> Row:
    """The finite numbers of a line, by column."""
    row = {}
    for name, cell in zip(header.decode(errors="replace").strip().split(","), line.split(b","), strict=False):
        with contextlib.suppress(ValueError):
            if math.isfinite(value := float(cell)):
                row[name] = value
    return row
