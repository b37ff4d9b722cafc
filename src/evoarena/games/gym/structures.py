"""Gymnasium's spaces that have a structure: an image as a grid, and a sequence as entities."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import iterate
from numpy.typing import NDArray

from evoarena.games.senses import MAX_SENSES, Entities, Grid
from evoarena.kernels.lanes import Floats

_LEAST_SIDE = 3
_MOST_KINDS = 32
_LARGEST = 1e6


class Mapped(NamedTuple):
    """A space that is read as a grid or entities.

    `spreads` has the divisor for each number of one cell or entity. `write` fills the senses from an observation.
    """

    shape: Grid | Entities
    spreads: NDArray[np.float64]
    write: Callable[[Floats, Any], None]
    notice: str


def structure_of(name: str, space: Any, most_entities: int) -> Mapped | None:
    if isinstance(space, spaces.Sequence) and space.feature_space.is_np_flattenable:
        return _entities(name, space, most_entities)
    if isinstance(space, spaces.MultiBinary):
        space = spaces.Box(0, 1, space.shape, np.int8)
    is_box = isinstance(space, spaces.Box) and spaces.flatdim(space) <= MAX_SENSES
    return _grid(name, space) if is_box and (len(space.shape) == 3 or _is_board(space)) else None


def _is_board(space: Any) -> bool:
    """Whether a space is a 2D array of whole numbers.

    A 2D array of floats is more often a list of things than a grid.
    """
    return len(space.shape) == 2 and space.dtype.kind in "biu"


def _spreads(box: Any, axes: tuple[int, ...]) -> NDArray[np.float64]:
    largest = np.maximum(np.abs(box.low.astype(float)), np.abs(box.high.astype(float))).max(axis=axes)
    return np.atleast_1d(np.where((largest > 0) & (largest < _LARGEST), largest, 1.0))


def _grid(name: str, space: Any) -> Mapped | None:
    """Read a Box as a grid, or give None if it is too small.

    The first axis is taken as the planes if it is the shortest, and the second is at least as close in length to the
    third as to the first.
    """
    shape = space.shape if len(space.shape) == 3 else (*space.shape, 1)
    planes_first = shape[0] < min(shape[1:]) and abs(shape[1] - shape[2]) <= abs(shape[0] - shape[1])
    rows, columns, planes = (*shape[1:], shape[0]) if planes_first else shape
    if min(rows, columns) < _LEAST_SIDE:
        return None
    write = functools.partial(_write_grid, space.shape, planes_first)
    kinds = int(space.high.max()) + 1 if _is_board(space) and not space.low.any() else 0
    if 2 < kinds <= _MOST_KINDS:
        notice = f"'{name}' is taken as a grid of {rows} by {columns} cells of {kinds} kinds."
        return Mapped(Grid(name, rows, columns, kinds=kinds), np.ones(1), write, notice)
    notice = f"'{name}' is taken as a grid of {rows} by {columns} cells with {planes} planes"
    notice += ", and its senses are reordered to row, column, plane." if planes_first else "."
    return Mapped(
        Grid(name, rows, columns, planes=planes), _spreads(space, (1, 2) if planes_first else (0, 1)), write, notice
    )


def _write_grid(shape: tuple[int, ...], planes_first: bool, senses: Floats, value: Any) -> None:
    image = np.asarray(value).reshape(shape)
    senses[:] = (np.moveaxis(image, 0, -1) if planes_first else image).reshape(-1)


def _entities(name: str, space: Any, most: int) -> Mapped:
    flat = spaces.flatten_space(space.feature_space)
    shape = Entities(name, most, [str(field) for field in range(spaces.flatdim(flat))])
    notice = f"'{name}' is taken as entities, of which only the first {most} are sensed; see `most_entities`."
    return Mapped(
        shape, np.concatenate([[1], _spreads(flat, ())]), functools.partial(_write_entities, space, most), notice
    )


def _write_entities(space: Any, most: int, senses: Floats, value: Any) -> None:
    rows = senses.reshape(most, -1)
    rows[:] = 0
    for row, item in zip(rows, iterate(space.stacked_feature_space, value) if space.stack else value, strict=False):
        row[0] = 1
        row[1:] = np.asarray(spaces.flatten(space.feature_space, item))
