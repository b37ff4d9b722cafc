"""The memory of a search."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.value_function import ValueFunction, ValueWeights
from evoarena.errors import InputError
from evoarena.evaluators.breadcrumbs import FUNCTION
from evoarena.games.batch import SearchRules
from evoarena.games.machine.search_entries import search_entry
from evoarena.kernels.lanes import WIDTH
from evoarena.kernels.records import aligned_zeros, arrays_of, dtype_of
from evoarena.players.search import layout
from evoarena.players.search.tables import SLOTS, Search


class Workspace:
    """A `Search` with room for `positions` positions. Kernels take `record`, which has the addresses of `tables`."""

    def __init__(
        self, rules: SearchRules, value: ValueFunction, weights: ValueWeights, roles: Sequence[str], positions: int
    ) -> None:
        spec = rules.spec
        elements = arrays_of(Search)
        slot_size = -(-len(rules.first_state) // (4 * WIDTH)) * WIDTH
        nodes = 2 * positions + layout.spare_nodes(spec)
        sizes = layout.sizes_of(spec, value) | dict.fromkeys(layout.NODE_TABLES, nodes)
        sizes |= {"values": nodes * value.outputs, "table": weights.table.size, "head": weights.head.size}
        sizes |= {"states": SLOTS * slot_size, "dice": 2, "sums": spec.players * value.encoder.units}
        tables = {name: aligned_zeros((size + WIDTH,), elements[name])[:size] for name, size in sizes.items()}
        tables["first_slot"] = tables["states"].view(np.uint8)
        tables["allowed"][:] = True
        tables["table"][:] = weights.table.ravel()
        tables["head"][:] = weights.head.ravel()
        fields = layout.constants_of(spec, value, weights, roles) | tables
        fields["header"] = np.array(
            [*(tables[name].ctypes.data for name in ("senses", "allowed", "rewards", "dice")), 0]
        )
        fields |= {
            "entries": np.array(rules.addresses(search_entry)),
            "marker": rules.marker(),
            "slot_size": slot_size,
        }
        self._rules = rules
        self.tables: dict[str, NDArray[Any]] = {name: fields[name] for name in elements}
        self.record: Any = aligned_zeros((1,), dtype_of(Search))[0]
        for name, field in fields.items():
            assert name not in elements or (field.dtype == elements[name] and field.flags.c_contiguous)
            self.record[name] = field.ctypes.data if name in elements else field

    @contextlib.contextmanager
    def calling_rules(self) -> Iterator[None]:
        """Turn an error that the game raises during a search into an InputError that names the game's function."""
        marker = self.tables["marker"]
        try:
            yield
        except Exception as error:
            if (failure := self._rules.failure(marker, self.tables["steps"][0], error)) is error:
                raise
            raise InputError(f"in a search, which tries every allowed option: {failure}") from None
        finally:
            marker[FUNCTION] = 0
