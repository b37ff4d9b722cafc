"""The network that suits a game: encoders for its grids and entities, and an output layer for its actions."""

from collections.abc import Sequence

from evoarena.brains.controls import spans
from evoarena.brains.encoders import Encoder, EntityEncoder, GridEncoder
from evoarena.brains.network import CellChoice, Dense, Layer, Network
from evoarena.games.senses import Grid
from evoarena.games.spec import Spec

_MOST_PER_CELL = 64  # options
_MOST_OTHERS = 2  # options that belong to no cell
_LEAST_CELLS = 9
_FILTERS = (8,)
_BOARD_FILTERS = (16, 16)
_ENTITY_UNITS = (24,)


def network_for(
    spec: Spec, hidden: Sequence[Layer], filters: Sequence[int] = (), entity_units: Sequence[int] = ()
) -> Network:
    """Build a game's network around the `hidden` layers. Empty `filters` or `entity_units` mean the usual sizes."""
    head = _cell_choice(spec)
    encoders: list[Encoder] = []
    for number, (start, shape) in enumerate(spec.structures):
        if isinstance(shape, Grid):
            is_chosen_from = head is not None and head.encoder == number
            own = tuple(filters or (_BOARD_FILTERS if is_chosen_from else _FILTERS))
            channels = shape.kinds or shape.planes or 1
            has_kinds = shape.kinds is not None
            encoders.append(GridEncoder(start, shape.rows, shape.columns, channels, has_kinds, own, is_chosen_from))
        else:
            encoders.append(
                EntityEncoder(start, shape.most, 1 + len(shape.fields), tuple(entity_units or _ENTITY_UNITS))
            )
    return Network(len(spec.senses), [*hidden, head or Dense(len(spec.outputs), spec.activations)], encoders)


def _cell_choice(spec: Spec) -> CellChoice | None:
    """Give an output layer that scores a grid's cells with shared weights, or None if no choice fits a grid.

    A choice fits if it has the same number of options for every cell, and at most two more, such as a pass. The first
    choice that fits is used.
    """
    for outputs, options in spans(spec.actions):
        for number, (_, shape) in enumerate(spec.structures):
            if (
                options is not None
                and isinstance(shape, Grid)
                and (cells := shape.rows * shape.columns) >= _LEAST_CELLS
            ):
                per_cell, others = divmod(options.stop - options.start, cells)
                if 1 <= per_cell <= _MOST_PER_CELL and others <= _MOST_OTHERS:
                    return CellChoice(len(spec.outputs), spec.activations, number, cells, outputs.start, per_cell)
    return None
