"""Which senses form a game's tuples: runs and squares of a grid's cells, and each other sense by itself."""

import itertools
from collections.abc import Iterator, Sequence

from evoarena.brains.operations import Digit
from evoarena.brains.tuple_encoder import UNIT_STEP, TupleEncoder
from evoarena.games.senses import Grid
from evoarena.games.spec import Spec

_Shape = tuple[tuple[int, int], ...]
_STRAIGHT, _DIAGONAL = ((0, 1), (1, 0)), ((1, 1), (1, -1))
_SQUARE: _Shape = (0, 0), (0, 1), (1, 0), (1, 1)
_MOST_TUPLES = 1024


def _shapes(grid: Grid, length: int, *, is_rich: bool) -> Iterator[_Shape]:
    """Yield the tuples' shapes: straight runs, cut to fit a small grid, and if `is_rich` diagonals and squares."""
    for down, across in _STRAIGHT + _DIAGONAL * is_rich:
        room = min(grid.rows if down else length, grid.columns if across else length, length)
        if room > 1:
            yield tuple((down * n, across * n) for n in range(room))
    if is_rich and length >= len(_SQUARE):
        yield _SQUARE


def _of_grid(start: int, grid: Grid, length: int, *, is_rich: bool) -> Iterator[tuple[int, ...]]:
    planes = grid.planes or 1
    for shape, row, column in itertools.product(
        [*_shapes(grid, length, is_rich=is_rich)] or [((0, 0),)], range(grid.rows), range(grid.columns)
    ):
        cells = [(row + down, column + across) for down, across in shape]
        if all(0 <= r < grid.rows and 0 <= c < grid.columns for r, c in cells):
            yield tuple(start + (r * grid.columns + c) * planes + plane for r, c in cells for plane in range(planes))


def encoder_for(spec: Spec, digits: Sequence[Digit], length: int, units: int, most_weights: int) -> TupleEncoder:
    """Choose the longest tuples, of up to `length` cells, that fit into `most_weights` with at least half the `units`.

    If none fit, each sense is a tuple by itself.
    """
    grids = [(start, shape) for start, shape in spec.structures if isinstance(shape, Grid)]
    for cells, is_rich in itertools.product(range(length, 0, -1), (True, False)):
        tuples = [one for start, grid in grids for one in _of_grid(start, grid, cells, is_rich=is_rich)]
        tuples += [(sense,) for sense in sorted(set(range(len(digits))).difference(*tuples))]
        rows = TupleEncoder(tuple(digits), tuple(tuples), UNIT_STEP).rows
        fitting = min(most_weights // rows, units) // UNIT_STEP * UNIT_STEP
        if 2 * fitting >= units and fitting and len(tuples) <= _MOST_TUPLES:
            return TupleEncoder(tuple(digits), tuple(tuples), fitting)
    fitting = min(most_weights // sum(digit.kinds for digit in digits), units) // UNIT_STEP * UNIT_STEP
    return TupleEncoder(tuple(digits), tuple((sense,) for sense in range(len(digits))), max(fitting, UNIT_STEP))
