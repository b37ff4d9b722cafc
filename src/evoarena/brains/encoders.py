"""The first layers of a network for senses with a structure: convolutions for a grid, and pooling for entities."""

from dataclasses import dataclass
from typing import ClassVar

from evoarena.brains.lowering import Lowering
from evoarena.brains.operations import Convolve, Neighbours, OneHot, Pool, Vector
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.errors import InputError

_MOST_CELLS = 144  # the most cells after a grid's last convolution, unless the grid keeps its size


def _check_sizes(start: object, *sizes: object) -> None:
    if type(start) is not int or start < 0 or any(type(size) is not int or not 1 <= size <= 4096 for size in sizes):
        raise InputError(f"an encoder needs a start from 0 and sizes from 1 to 4,096, not {start!r} and {sizes!r}")


def each_alone(count: int) -> Neighbours:
    """Give the neighbours of a 1×1 convolution, in which each cell reads only itself."""
    return tuple((cell,) for cell in range(count))


@dataclass(frozen=True)
class GridEncoder:
    """3×3 convolutions with relu, one for each of `filters`, over the senses from `start` on.

    A cell is `channels` numbers, or if `has_kinds`, one whole number below `channels`. With `keeps_size`, every cell
    gets features of its own. Otherwise each convolution drops the border, and a stride of 2 shrinks a large grid.
    """

    start: int
    rows: int
    columns: int
    channels: int
    has_kinds: bool
    filters: tuple[int, ...]
    keeps_size: bool
    kind: ClassVar[str] = "grid"

    def __post_init__(self) -> None:
        object.__setattr__(self, "filters", tuple(self.filters))
        _check_sizes(self.start, self.rows, self.columns, self.channels, len(self.filters), *self.filters)

    def __str__(self) -> str:
        return f"grid {self.rows}×{self.columns}"

    @property
    def senses(self) -> range:
        return range(self.start, self.start + self.rows * self.columns * (1 if self.has_kinds else self.channels))

    def _convolutions(self) -> list[tuple[Neighbours, int]]:
        """Give each convolution's neighbours and its number of filters."""
        rows, columns = self.rows, self.columns
        found: list[tuple[Neighbours, int]] = []
        while len(found) < len(self.filters) or (rows * columns > _MOST_CELLS and not self.keeps_size):
            stride = 1 if len(self._centres(rows, 1)) * len(self._centres(columns, 1)) <= _MOST_CELLS else 2
            down, across = (self._centres(length, stride) for length in (rows, columns))
            neighbours = tuple(
                tuple(
                    r * columns + c if 0 <= r < rows and 0 <= c < columns else -1
                    for r in range(row - 1, row + 2)
                    for c in range(column - 1, column + 2)
                )
                for row in down
                for column in across
            )
            found.append((neighbours, self.filters[min(len(found), len(self.filters) - 1)]))
            rows, columns = len(down), len(across)
        return found

    def _centres(self, length: int, stride: int) -> range:
        if self.keeps_size or length < 3:
            return range(length)
        return range(1, length - 1) if stride == 1 else range(1, length, 2)

    @property
    def features(self) -> int:
        neighbours, filters = self._convolutions()[-1]
        return len(neighbours) * filters

    def lower(self, lowering: Lowering, features: Vector) -> None:
        source, start, channels = lowering.senses, self.start, self.channels
        if self.has_kinds:
            planes = lowering.spare(f"{features.name}_planes", len(self.senses) * channels)
            lowering.add(OneHot(source, start, channels, planes))
            source, start = planes, 0
        convolutions = self._convolutions()
        for number, (neighbours, filters) in enumerate(convolutions, 1):
            is_last = number == len(convolutions)
            target = features if is_last else lowering.spare(f"{features.name}_{number}", len(neighbours) * filters)
            lowering.add(Convolve(source, start, channels, neighbours, target, lowering.genes))
            lowering.activate(target, ["relu"] * target.size)
            source, start, channels = target, 0, filters


@dataclass(frozen=True)
class EntityEncoder:
    """Dense layers with relu that all entities share, and then the maximum and the mean over those that are present.

    The senses from `start` on are `most` rows of `channels` numbers, one row for each entity. A row's first number says
    whether its entity is present.
    """

    start: int
    most: int
    channels: int
    units: tuple[int, ...]
    kind: ClassVar[str] = "entities"

    def __post_init__(self) -> None:
        object.__setattr__(self, "units", tuple(self.units))
        _check_sizes(self.start, self.most, self.channels, len(self.units), *self.units)

    def __str__(self) -> str:
        return f"{self.most} entities"

    @property
    def senses(self) -> range:
        return range(self.start, self.start + self.most * self.channels)

    @property
    def features(self) -> int:
        return 2 * self.units[-1]

    def lower(self, lowering: Lowering, features: Vector) -> None:
        source, start, channels = lowering.senses, self.start, self.channels
        for number, units in enumerate(self.units, 1):
            target = lowering.spare(f"{features.name}_{number}", self.most * units)
            lowering.add(Convolve(source, start, channels, each_alone(self.most), target, lowering.genes))
            lowering.activate(target, ["relu"] * target.size)
            source, start, channels = target, 0, units
        lowering.add(Pool(source, features, tuple(self.senses[:: self.channels])))


Encoder = GridEncoder | EntityEncoder | TupleEncoder
