"""`run.csv` as a whole, in whatever form a spreadsheet or a crash left it."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from evoarena.errors import InputError, naming
from evoarena.files import MEGABYTE, decode, read_bytes
from evoarena.tables import Line, Table, is_number

SIZE_LIMIT = 512 * MEGABYTE
COUNTERS = ("epoch", "tick")  # the names of a first column

_COUNT = re.compile("[0-9]{1,18}")
_AS_WRITTEN = re.compile(r"[0-9]+,[-+.,\w]*")


@dataclass(frozen=True)
class MetricsTable:
    """The content of run.csv.

    `names` are the columns, with the counter (epoch or tick) first. Each of the `rows` is a count and its line as we
    would write it, sorted by count. `others` are the lines that somebody added, such as a title or totals.
    """

    names: list[str]
    rows: list[tuple[int, str]]
    others: list[Line]


def read_metrics(path: Path) -> MetricsTable:
    """Read run.csv, leaving out a half-written last row. Raises InputError if the file is not a run's table."""
    content = read_bytes(path, limit=SIZE_LIMIT)
    with naming(path):
        # A power cut can leave zeros in place of what was written last.
        text = decode(content).replace("\0", "") if content.strip(b"\0") else ""
        is_cut_in_header = "\n" not in text and any(f"{name},".startswith(text[: len(name) + 1]) for name in COUNTERS)
        return MetricsTable([], [], []) if is_cut_in_header or text.isspace() else _parse(text)


def _parse(text: str) -> MetricsTable:
    table = Table(text, lambda names: _counter(names) is not None, comments=False)
    if not table.header:
        raise InputError("has no header with an epoch or a tick column; mend it, or move it away")
    names = table.names(table.header)
    lines = table.rows
    if lines and text.endswith(lines[-1].text) and _is_cut_short(table, lines):
        lines = lines[:-1]
    if names[counter := _counter(names) or 0] not in COUNTERS:
        names = [name.lower().replace(" ", "_") for name in names]
    rows = []
    others = [*table.titles, *table.footers]
    for line in lines:
        cells = _plain_cells(table, line, counter)
        if cells and _COUNT.fullmatch(cells[0]):
            rows.append((int(cells[0]), as_line(cells), len(cells)))
        else:
            others.append(line)
    if lines and not rows:
        raise InputError(f"has no row with a whole {names[counter]}: {lines[0]}; mend it, or move it away")
    width = max([len(names), *(size for _, _, size in rows)])
    names = [names.pop(counter), *names, *(f"column_{n + 1}" for n in range(len(names) + 1, width))]
    rows.sort(key=lambda row: row[0])
    return MetricsTable(names, [(count, line + "," * (width - size)) for count, line, size in rows], sorted(others))


def as_line(cells: Iterable[str]) -> str:
    csv.writer(line := io.StringIO(), lineterminator="").writerow(cells)
    return line.getvalue()


def _counter(names: Sequence[str]) -> int | None:
    found = (place for counter in COUNTERS for place, name in enumerate(names) if name.lower() == counter)
    return next(found, None) if len(names) > 1 else None


def _is_cut_short(table: Table, lines: list[Line]) -> bool:
    """Return whether the last row lacks some numbers. A missing newline is no proof, as spreadsheets omit it too."""
    last = table.cells(lines[-1])
    if last and last[0][:1].isalpha():  # such as a row of totals
        return False
    if len(lines) == 1 and table.header:
        return len(last) < len(table.names(table.header)) or not is_number(last[-1])
    before = table.cells(lines[-2])
    numbers = [place for place, cell in enumerate(before) if is_number(cell)]
    return bool(numbers) and (len(last) <= numbers[-1] or not is_number(last[numbers[-1]]))


def _plain_cells(table: Table, line: Line, counter: int) -> list[str]:
    """Return a line's cells, with the counter first and numbers in Python's notation. Other text stays as it is."""
    if table.is_plain and not counter and _AS_WRITTEN.fullmatch(line.text):
        return line.text.rstrip(",").split(",")
    with naming(f"line {line.number}"):
        cells = [_plain(table, cell, column) for column, cell in enumerate(table.cells(line))]
    return [cells.pop(counter), *cells] if counter < len(cells) else []


def _plain(table: Table, cell: str, column: int) -> str:
    if not is_number(digits := cell.removesuffix("%").rstrip()):
        return cell
    with naming(f"column {column + 1}"):
        value = table.number(digits, column) / (1 if digits == cell else 100)
    return str(int(value)) if value.is_integer() and abs(value) < 1e18 else f"{value:.15g}"
