"""Reading tables of numbers as people and spreadsheets write them, with any separator, header and decimal mark."""

import bisect
import csv
import itertools
import re
import statistics
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from evoarena.errors import InputError, Notify

_SAMPLE = 50  # lines that decide the separator
_TOP = 200  # the header must be within this many lines of the top; also the most lines of titles or of footers

_NUMBER = re.compile(r"[-+]?((\d+([.,]\d*)?|[.,]\d+)(e[-+]?\d+)?|nan|inf|infinity)", re.IGNORECASE | re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,' \xa0\u202f\u2019])\d{3}(?:\1\d{3})*(?:(?!\1)([.,])\d+)?", re.ASCII)
_AMBIGUOUS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}", re.ASCII)  # 1,200 may be 1200 or 1.2
_HASH = r'#(?!(N/A|NV|[A-Z/0¡]+[!?])"?(\s*$|[,;|\t]|\s+[-\d#]))'  # a comment's #, but not that of #N/A or #DIV/0!
_COMMENT = re.compile(rf'[\s"]*{_HASH}')
_TRAILING_COMMENT = re.compile(rf"(?<=[\d)\]]){_HASH}|(?<=[\d)\]][ \t]){_HASH}|(?<=\s\s){_HASH}|(?<=\s)#(?=\s)")
_WRAPPING = re.compile(r'("?sep=.?"?|```\w*)\s*')  # a hint to Excel, or Markdown's fence
_BRACKETED = re.compile(r"[(\[]([^()\[\]]*)[)\]]")


class Line(NamedTuple):
    number: int
    text: str

    def __str__(self) -> str:
        return f"line {self.number}, {self.text.strip()[:60]!r}"


class Table:
    """A text cut into a `header`, if it has one, `rows`, and the `titles` above them and `footers` below.

    `is_header` says whether a line's cells are a header. A line that it rejects, but that has a name for each column,
    is the `unknown_header`. With `comments`, text from a # on is dropped, though a comment may still be the header.
    """

    def __init__(self, text: str, is_header: Callable[[list[str]], bool], *, comments: bool = True) -> None:
        lines = [Line(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip(' \t,;"\xa0\x1a')]
        lines = [line for line in lines if not _WRAPPING.fullmatch(line.text)]
        body = _unbracketed(list(_without_comments(lines)) if comments else lines)
        sample = [line.text for line in body[len(body) // 2 :][:_SAMPLE] if re.search(r"\d", line.text)]
        self._separator = _separator(sample or [line.text for line in body[:_SAMPLE]])
        if lines and _heads_commas(lines[0].text, sample, is_header):
            self._separator = ","
        sampled = [_split(line, self._separator) for line in sample]
        self._has_commas_in_cells = any("," in cell for cells in sampled if len(cells) > 1 for cell in cells)
        self._width = statistics.mode(map(len, sampled)) if sampled else 0
        self.is_plain = self._separator == "," and '"' not in text
        """Whether commas separate the cells and nothing is quoted, so that no comma can be part of a number."""

        top = self._top(lines, body)
        headers = [line for line in top if self._may_head(line) and is_header(self.names(line))]
        self.header = next((line for line in headers if line.text == headers[-1].text), None)
        start, end = self._span_of_rows(body)
        # Tables that were joined repeat their header.
        self.rows = [row for row in body[start:end] if not self.header or row.text != self.header.text]
        above = [line for line in top if self.rows and line.number < self.rows[0].number and not self.header]
        self.unknown_header = next((line for line in reversed(above[-2:]) if self._looks_like_header(line)), None)
        self.titles = [line for line in body[:start] if line not in (self.header, self.unknown_header)]
        self.footers = body[end:]
        self.guesses: dict[str, str] = {}
        """For each guess that `number` has made, a notice about the first cell that needed it."""

    def cells(self, line: Line) -> list[str]:
        """A line's cells, without trailing empty ones. A line that lacks the table's separator may use another."""
        cells = _split(line.text, self._separator)
        if len(cells) == 1 and not (self._has_commas_in_cells and is_number(cells[0])):
            return _split(line.text, _separator([line.text]))
        return cells

    def names(self, header: Line) -> list[str]:
        """A header's cells, without the # that may lead them."""
        cells = self.cells(header)
        if cells[:1] == ["#"] and len(cells) > self._width:
            return cells[1:]
        return [cells[0].lstrip("# ") or cells[0], *cells[1:]] if cells else []

    def number(self, cell: str, column: int, *, whole: bool = False) -> float:
        """The cell's value, which may be NaN or infinite.

        The other numbers decide whether 1,200 is 1200 or 1.2; `whole` says that no fraction is expected. Raises
        InputError if that stays unclear, or the cell is no number. Put the column's name before the error's message.
        """
        if found := _AMBIGUOUS.fullmatch(cell):
            return float(cell.replace(found[1], "." if self._is_decimal(cell, found[1], column, whole) else ""))
        if _NUMBER.fullmatch(cell):
            return float(cell.replace(",", "."))
        if found := _GROUPED.fullmatch(cell):
            return float(cell.replace(found[1], "").replace(",", "."))
        raise InputError(f"is {cell[:30]!r}, which is not a number" if cell else "has no value")

    def tell(self, notify: Notify) -> None:
        """Say which lines were passed over, and what was guessed."""
        for kind, lines in (("title", self.titles), ("footer", self.footers)):
            if lines:
                notify(f"ignored as a {kind}: {lines[0]}" + (f", and {len(lines) - 1} more" if lines[1:] else ""))
        for guess in self.guesses.values():
            notify(guess)

    def _is_decimal(self, cell: str, mark: str, column: int, whole: bool) -> bool:
        if self.is_plain and not whole:
            return True
        own = self._marks.get(column, set())
        decimal_marks = own - {""} or self._usual_marks
        as_whole, as_fraction = cell.replace(mark, ""), cell.replace(mark, ".").rstrip("0").rstrip(".")
        if decimal_marks and mark not in decimal_marks:
            self.guesses.setdefault("thousands", f"read {cell} as {as_whole}, by the decimal mark of the other numbers")
            return False
        if decimal_marks == {mark} or (mark == "." and not whole and self._separator not in ";\t"):
            return True
        if whole or own or decimal_marks:
            raise InputError(f"is {cell}, which may mean {as_whole} or {as_fraction}; write it as one of those")
        if mark == ",":
            self.guesses.setdefault("decimal", f"read {cell} as {as_fraction}, taking commas for decimal marks")
        return True

    @cached_property
    def _marks(self) -> dict[int, set[str]]:
        """For each column, the decimal marks that its numbers show beyond doubt, and "" if it has whole numbers."""
        marks: dict[int, set[str]] = {}
        for row in self.rows:
            for column, cell in enumerate(self.cells(row)):
                if (mark := _decimal_mark(cell)) is not None:
                    marks.setdefault(column, set()).add(mark)
        return marks

    @cached_property
    def _usual_marks(self) -> set[str]:
        """The decimal mark of most columns; both if they tie, and neither if no number shows one."""
        return set(statistics.multimode(mark for marks in self._marks.values() for mark in marks if mark))

    def _top(self, lines: list[Line], body: list[Line]) -> list[Line]:
        """The lines and comments above the third line that is all numbers, since a title may well look like a row."""
        top = sorted({line.number: line for line in [*lines[:_TOP], *body[:_TOP]]}.values())
        rows = (n for n, cells in enumerate(map(self.cells, top)) if len(cells) > 1 and all(map(is_number, cells)))
        return top[: next(itertools.islice(rows, 2, None), len(top))]

    def _span_of_rows(self, body: list[Line]) -> tuple[int, int]:
        if self.header:
            start = sum(line.number <= self.header.number for line in body[:_TOP])
        else:
            start = len(list(itertools.takewhile(lambda line: not self._begins_rows(line), body[:_TOP])))
        end = len(body)
        while end > max(start + 1, len(body) - _TOP) and self._is_footer(body[end - 1]):
            end -= 1
        return start, end

    def _may_head(self, line: Line) -> bool:
        """Whether a line could be the header. A sentence that only mentions the columns could not."""
        is_spaced = self._separator == " " or self._separator not in line.text
        return not is_spaced or _separator([line.text]) != " " or self._width in (0, len(self.names(line)))

    def _looks_like_header(self, line: Line) -> bool:
        names = self.names(line)
        is_prose = (self._separator == " " or self._separator not in line.text or ", " in line.text) and not all(
            re.search(r"[_(\[]", name) for name in names
        )
        return len(names) == self._width > 1 and not any(map(is_number, names)) and not is_prose

    def _begins_rows(self, line: Line) -> bool:
        """Whether a line is a row of numbers, even a faulty one, rather than a title."""
        cells = self.cells(line)
        numbers = sum(map(is_number, cells))
        if self._separator != " " and _separator([line.text]) == " ":
            return numbers == len(cells) > 1
        is_title = cells[0][:1].isalpha() and not re.fullmatch(r"-?\d+[.,]\d+", cells[-1]) if cells else True
        return numbers > 1 or (numbers == 1 and len(cells) > 1 and not is_title)

    def _is_footer(self, line: Line) -> bool:
        cells = _split(line.text, self._separator)
        return line.text.lstrip('" ')[:1].isalpha() and len(cells) != self._width and not any(map(is_number, cells))


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell) or _GROUPED.fullmatch(cell))


def notices_about(source: object, notify: Notify) -> Notify:
    """Begin each notice with the file that it is about."""
    return lambda notice: notify(f"{source}: {notice}")


def listed(names: Sequence[str]) -> str:
    """Names from a user's file, quoted and shortened for a notice."""
    return ", ".join(repr(name[:30]) for name in names[:12]) + (f" and {len(names) - 12} more" if names[12:] else "")


def _without_comments(lines: list[Line]) -> Iterator[Line]:
    for line in lines:
        if "#" not in line.text:
            yield line
        elif not _COMMENT.match(line.text):
            yield line._replace(text=_TRAILING_COMMENT.split(line.text, maxsplit=1)[0])


def _unbracketed(lines: list[Line]) -> list[Line]:
    """A list as programs print it, such as [(1, 2), (3, 4)], becomes a row for each innermost pair of brackets."""
    text = "\n".join(line.text for line in lines)
    if not re.match(r"\s*[(\[][\s(\[]*[-+.\d]", text):
        return lines
    if stray := re.search(r"\d.*", _BRACKETED.sub("", text)):
        raise InputError(f"{stray[0][:30]!r} is not within a pair of brackets, as the other numbers are")
    ends = list(itertools.accumulate(len(line.text) + 1 for line in lines))
    pairs = _BRACKETED.finditer(text)
    return [Line(lines[bisect.bisect(ends, pair.start())].number, pair[1].replace("\n", " ")) for pair in pairs]


def _separator(sample: list[str]) -> str:
    """The first separator that most lines have. The comma is tried late, as it may be a decimal mark: 1,5 2,5."""

    def most(pattern: str) -> bool:
        return 2 * sum(bool(re.search(pattern, line.strip())) for line in sample) > len(sample)

    if most(r"^[-+]?\d+,\d+ +[-+]?\d+,\d+( |$)"):
        return " "
    return next((mark for mark in "\t;|," if most(re.escape(mark))), " ")


def _heads_commas(first: str, sample: list[str], is_header: Callable[[list[str]], bool]) -> bool:
    """Whether the first line is a comma-separated header that the rows fit, even if their text has a ; or a tab."""
    names = _split(first, ",")
    return (
        _separator([first]) == ","
        and is_header(names)
        and all(1 < len(_split(row, ",")) <= len(names) for row in sample)
    )


def _split(text: str, separator: str) -> list[str]:
    if separator == " ":  # a unit in brackets stays with its name
        text = re.sub(r" (?=[(\[]\D)", "", " ".join(text.split()))
    try:
        cells = next(csv.reader([text], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return [text]
    cells = [cell.strip().replace("\N{MINUS SIGN}", "-") for cell in cells]
    while cells and not cells[-1]:
        cells.pop()
    return cells


def _decimal_mark(cell: str) -> str | None:
    """What the cell proves the decimal mark to be; "" for a bare whole number, and None if it proves nothing."""
    if _AMBIGUOUS.fullmatch(cell):
        return None
    if found := _GROUPED.fullmatch(cell):
        return found[2] or {",": ".", ".": ","}.get(found[1], "")
    return next((mark for mark in ".," if mark in cell), "") if _NUMBER.fullmatch(cell) else None
