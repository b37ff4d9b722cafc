"""`run.csv`: one row of numbers an epoch, whose first column counts up."""

import csv
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.files import MEGABYTE, read_text, write_atomically, writing

METRICS_FILE = "run.csv"
SIZE_LIMIT = 512 * MEGABYTE


class Metrics:
    def __init__(self, folder: Path) -> None:
        self.path = folder / METRICS_FILE

    def rewind(self, epoch: int) -> None:
        """Drop the rows after an epoch, and any cut short, since a resumed run writes them again."""
        if self.path.exists():
            lines = read_text(self.path, limit=SIZE_LIMIT).split("\n")[:-1]
            kept = [line for line in lines[1:] if (first := line.partition(",")[0]).isdecimal() and int(first) <= epoch]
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
