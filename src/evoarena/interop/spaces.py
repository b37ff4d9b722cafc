"""A game's actions as a Gymnasium space."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box, Dict, Discrete, MultiDiscrete, Space
from numpy.typing import NDArray

from evoarena.brains.controls import option_counts
from evoarena.errors import InputError
from evoarena.games.batch import Flags
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats


class ActionLayout:
    """Continuous actions make a Box, and choices a Discrete or MultiDiscrete.

    A game with both has a Dict of the two.
    """

    def __init__(self, spec: Spec) -> None:
        counts = np.array(option_counts(spec.actions))
        self._size = len(counts)
        self._options = counts[counts > 0]
        self._ranges = np.array(spec.ranges, np.float32)[counts == 0]
        self._columns = {
            part: np.flatnonzero(is_in)
            for part, is_in in (("choices", counts > 0), ("values", counts == 0))
            if is_in.any()
        }

    def space(self) -> Space[Any]:
        """A new action space, with its own random generator."""
        parts: dict[str, Space[Any]] = {}
        if len(options := self._options):
            parts["choices"] = Discrete(int(options[0])) if len(options) == 1 else MultiDiscrete(options)
        if len(self._ranges):
            parts["values"] = Box(self._ranges[:, 0], self._ranges[:, 1])
        return Dict(parts) if len(parts) > 1 else parts.popitem()[1]

    def rows(self, action: Any, front: tuple[int, ...] = ()) -> Floats:
        """Convert a member of the space, or a batch of shape `front`, to a number for each of the game's actions."""
        is_row = isinstance(action, np.ndarray) and action.dtype.kind == "f" and action.shape == (*front, self._size)
        if is_row and not len(self._options):  # the usual case, and quick
            return np.asarray(action, np.float32)
        is_dict = len(self._columns) > 1
        if is_dict and not (isinstance(action, dict) and action.keys() == self._columns.keys()):
            raise InputError(f"expected an action with the keys 'choices' and 'values', not {action!r:.60}")
        rows = np.empty((*front, self._size), np.float32)
        for part, columns in self._columns.items():
            given = action[part] if is_dict else action
            numbers = np.asarray(given) if isinstance(given, np.ndarray) else np.array(given, object)
            shape = front if part == "choices" and len(columns) == 1 else (*front, len(columns))
            if numbers.shape != shape:
                raise InputError(f"expected the action's {part} in the shape {shape}, not {given!r:.60}")
            try:
                rows[..., columns] = numbers.reshape(*front, -1)
            except (TypeError, ValueError):
                raise InputError(f"expected numbers as the action's {part}, not {given!r:.60}") from None
        return rows

    def mask(self, legal: Flags) -> Any:
        """One seat's flags in the form that the space's `sample` takes."""
        each: list[NDArray[np.int8]] = np.split(legal.astype(np.int8), self._options.cumsum()[:-1])
        choices = each[0] if len(each) == 1 else tuple(each)
        return {"choices": choices, "values": None} if len(self._columns) > 1 else choices
