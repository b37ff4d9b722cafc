"""The memory that holds a pilot's tables."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.kernels.records import aligned_zeros, arrays_of, dtype_of
from evoarena.worlds.pods.pilot.tables import Pilot, size_of


class PilotMemory:
    """A pilot's `tables`, and the `record` that kernels take: an array of one Pilot, with the tables' addresses."""

    def __init__(self, **fields: float) -> None:
        self.tables = {name: np.zeros(size_of(name), kind) for name, kind in arrays_of(Pilot).items()}
        self.record: NDArray[Any] = aligned_zeros((1,), dtype_of(Pilot))
        for name, value in fields.items():
            self.record[name] = value
        self._store_addresses()

    def _store_addresses(self) -> None:
        for name, table in self.tables.items():
            self.record[name] = table.ctypes.data

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A copy must hold the addresses of its own tables."""
        vars(self).update(state)
        self._store_addresses()
