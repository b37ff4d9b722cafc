"""A `custom.World` in the plain interpreter, with the functions that every runtime's adapter has.

Exports to Python hold a copy of the class, so it uses nothing of evoarena.
"""

import copy
import inspect
from typing import Any


class Adapter:
    """Calls a World's functions in the form for several players. `dice` is an array of one 64-bit number."""

    def __init__(self, world: Any) -> None:
        self.world = world
        self.copy = copy.deepcopy
        self.acting = world.acting
        self.winner = world.winner
        self.redeal = world.redeal
        self.sense = self._for_any_seat(world.sense)
        self.legal = world.legal and self._for_any_seat(world.legal)

    def _for_any_seat(self, function: Any) -> Any:
        return function if self.world.players > 1 else lambda state, player, values: function(state, values)

    def reset(self, dice: Any) -> Any:
        """Make and reset a state. It gets its own copy of each default of its class, and 0 for a number without one."""
        state = self.world.state()
        for ancestor in type(state).__mro__:
            for name, kind in inspect.get_annotations(ancestor).items():
                if not hasattr(state, name) and kind in (int, float, bool, "int", "float", "bool"):
                    setattr(state, name, 0)
                elif name in vars(ancestor) and getattr(state, name) is vars(ancestor)[name]:
                    setattr(state, name, copy.deepcopy(getattr(state, name)))
        self.world.reset(state, dice)
        return state

    def act(self, state: Any, actions: Any, rewards: Any, dice: Any) -> Any:
        if self.world.players > 1:
            return self.world.act(state, actions, rewards, dice)
        rewards[0], is_over = self.world.act(state, actions[0], dice)
        return is_over
