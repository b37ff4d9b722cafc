"""Senses with a structure: grids and entities. `sense` still fills one flat array, in the declared order."""

import numbers
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from evoarena.errors import InputError

MAX_SENSES = 4096
MAX_KINDS = 256


def _check(name: object, what: str, size: object, most: int = MAX_SENSES) -> None:
    if not isinstance(size, numbers.Integral) or isinstance(size, bool) or not 1 <= int(size) <= most:
        raise InputError(f"the {what} of '{name}' must be a whole number from 1 to {most:,}, not {size!r}")


@dataclass(frozen=True)
class Grid:
    """A board or a map of senses, by row and column.

    With `kinds`, a cell is one whole number from 0 to kinds − 1. With `planes`, a cell is that many numbers from about
    −1 to 1. With neither, it is one such number. The order is row, column, plane. All are 0 before `sense` is called.
    """

    name: str
    rows: int
    columns: int
    kinds: int | None = None
    planes: int | None = None

    def __post_init__(self) -> None:
        if self.kinds is not None and self.planes is not None:
            raise InputError(f"the grid '{self.name}' has either kinds or planes, not both")
        for what in ("rows", "columns", "kinds", "planes"):
            if (size := getattr(self, what)) is not None or what in ("rows", "columns"):
                _check(self.name, what, size, MAX_KINDS if what == "kinds" else MAX_SENSES)
                object.__setattr__(self, what, int(size))

    @property
    def size(self) -> int:
        """The number of its senses."""
        return self.rows * self.columns * (self.planes or 1)

    def sense_names(self) -> list[str]:
        """Give names such as `board[2,0]`, or with planes, `view[2,0,1]`."""
        planes = [f",{plane}" for plane in range(self.planes)] if self.planes else [""]
        return [
            f"{self.name}[{r},{c}{plane}]" for r in range(self.rows) for c in range(self.columns) for plane in planes
        ]


@dataclass(frozen=True)
class Entities:
    """Up to `most` things of one kind, in any order. Each is a row of senses: 1 if it is present, then its `fields`.

    All are 0 before `sense`.
    """

    name: str
    most: int
    fields: Sequence[str]

    def __post_init__(self) -> None:
        _check(self.name, "most", self.most)
        if not isinstance(self.fields, list | tuple) or not all(isinstance(field, str) for field in self.fields):
            raise InputError(f"the fields of '{self.name}' are a list of names, such as ['x', 'y']")
        object.__setattr__(self, "most", int(self.most))
        object.__setattr__(self, "fields", tuple(self.fields))

    @property
    def size(self) -> int:
        """The number of its senses."""
        return self.most * (1 + len(self.fields))

    def sense_names(self) -> list[str]:
        """Give names such as `bullets[3].x`."""
        return [f"{self.name}[{number}].{field}" for number in range(self.most) for field in ("present", *self.fields)]


Sense = str | Grid | Entities


class Structure(NamedTuple):
    """A grid or entities, and the index of its first sense."""

    start: int
    shape: Grid | Entities

    @property
    def senses(self) -> slice:
        return slice(self.start, self.start + self.shape.size)


def flattened(senses: Sequence[Sense]) -> tuple[tuple[str, ...], tuple[Structure, ...]]:
    """Give the name of every single sense, and the grids and entities among the senses."""
    if (size := sum(getattr(sense, "size", 1) for sense in senses)) > MAX_SENSES:
        raise InputError(f"a game has at most {MAX_SENSES} senses, not {size:,}")
    names: list[str] = []
    structures = []
    for sense in senses:
        if isinstance(sense, Grid | Entities):
            structures.append(Structure(len(names), sense))
            names += sense.sense_names()
        else:
            names.append(sense)
    return tuple(names), tuple(structures)


def numbered_groups(groups: Mapping[str, Sequence[str]], senses: Sequence[str]) -> dict[str, list[int]]:
    """Give the groups with the indices of their senses in place of the names."""
    if unknown := [name for names in groups.values() for name in names if name not in senses]:
        raise InputError(f"a group names {unknown[0]!r}, which is not among the senses")
    return {str(group): [*map(senses.index, names)] for group, names in groups.items()}
