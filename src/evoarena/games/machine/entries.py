"""A game's rules, compiled into entries, and kept in the disk cache.

A rule is one of the game's functions, such as `act`. An entry is a compiled function that is called by its address. It
has one rule inlined and every size as a constant, so that most bounds checks cost nothing.

There are three families of entries: batch_entries.py serves a `Batch`, lane_entries.py serves evolution's driver, and
search_entries.py serves a search.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaWarning

from evoarena.games.machine.calls import SIGNATURE
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import cache_folder, keep_on_disk, source_digest

KINDS = "reset", "sense", "legal", "act", "acting", "winner", "redeal"
"""The kinds of rule, in the order of a game's entries. Its scripted players follow."""

RESET, SENSE, LEGAL, ACT, ACTING, WINNER, REDEAL, FIRST_SCRIPT = range(len(KINDS) + 1)

Entry = Callable[[int, int, int], int]
Family = Callable[[str, Any, Spec, np.dtype[Any], str], Entry | None]
"""A function that makes an entry from (kind, rule, spec, the state's dtype, name).

The rule is in the form for several players. Any kind that is not among KINDS is a scripted player. The function gives
None for a kind that the family has no use for.
"""


def inlined_as(function: Any, name: str) -> Any:
    """Compile a function for inlining, with `name` added to its name.

    Cached code is linked by name, so no two games' functions may have the same name.
    """
    function.__qualname__ = f"{function.__name__}_{name}"
    return numba.njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


def checked_winner(rule: Any, spec: Spec, name: str) -> Any:
    """Wrap the rule `winner`, so that it raises unless it gives a team or −1."""
    teams = spec.team_count
    complaint = f"it must return a team from 0 to {teams - 1}, or −1 for a draw"

    def winner(state: Any) -> int:
        team = rule(state)
        if not (-1 <= team < teams and team == int(team)):
            raise ValueError(complaint)
        return int(team)

    return inlined_as(winner, name)


class MachineCode:
    """Compiles entries of one family, and keeps them alive while their addresses are in use.

    `key` is a hash of all that the code depends on in the game. It is part of each entry's name, and with `is_cached`,
    also the key in the disk cache.
    """

    def __init__(self, family: Family, spec: Spec, layout: np.dtype[Any], key: str, *, is_cached: bool) -> None:
        self._family = family
        self._spec = spec
        self._layout = layout
        self._key = f"{source_digest(Path(family.__code__.co_filename))[:8]}{key}"
        self._is_cached = is_cached
        self._kept: list[Any] = []

    def address(self, kind: str, rule: Any) -> int:
        """Compile a rule's entry, and give its address, or 0 for a kind that the family has no use for."""
        name = f"{self._family.__name__}_{self._key}_{len(self._kept)}"
        if (entry := self._family(kind, rule, self._spec, self._layout, name)) is None:
            return 0
        entry.__qualname__ = name
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy")(entry)
        if self._is_cached:
            keep_on_disk(compiled, cache_folder() / "games" / self._key, key=name)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NumbaWarning)  # that a large constant keeps code out of the cache
            compiled.compile(SIGNATURE)
        self._kept.append(compiled)
        result = compiled.overloads[SIGNATURE.args]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))
