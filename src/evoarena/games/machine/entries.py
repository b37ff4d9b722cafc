"""A game's rules, compiled into entries that the driver calls, and kept in the disk cache.

An entry loops over the lanes with its rule inlined and every size a constant. So most bounds checks cost nothing, and
LLVM turns a rule without branches into vector instructions.
"""

import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.core.errors import NumbaWarning

from evoarena.games.machine.block import block_dtype
from evoarena.games.machine.calls import (
    SIGNATURE,
    any_of_lanes,
    array_at,
    pointer,
    promise_no_aliases,
    record_at,
    stack_bytes,
)
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import cache_folder, keep_on_disk, source_digest
from evoarena.kernels.lanes import WIDTH

Entry = Callable[[int, int, int], int]
_Views = tuple[Any, Any, Any, Any]
"""The block's address four times, each for other parts of it, which lets LLVM see that lanes are independent."""


def _entry(kind: str, rule: Any, spec: Spec, layout: np.dtype[Any], name: str) -> Entry:
    """`rule` has the form for several players. Any kind but the four of every game is a scripted player.

    `wide` and `narrow` are both the block: for its tables of 64-bit numbers, and for the others.
    """
    players, count, senses, options = spec.players, len(spec.actions), len(spec.senses), spec.options
    tables, stride = block_dtype(spec), layout.itemsize
    states, sense_bytes, action_bytes, reward_bytes = tables.itemsize, 4 * senses, 4 * players * count, 8 * players

    def reset(wide: Any, narrow: Any, state: Any, lane: int, role: int) -> bool:
        dice = array_at(stack_bytes(8), 1, np.uint64)
        dice[0] = wide.dice[lane]
        rule(state, dice)
        wide.dice[lane] = dice[0]
        return False

    def sense(wide: Any, narrow: Any, state: Any, lane: int, role: int) -> bool:
        """A role below 0 is role 0, with NaN for a sense that is left unwritten."""
        own = array_at(stack_bytes(sense_bytes), senses, np.float32)
        for index in range(senses):
            own[index] = np.nan if role < 0 else 0
        rule(state, _seat(wide, lane, max(role, 0), players), own)
        for index in range(senses):
            narrow.senses[index, lane] = own[index]
        return False

    def legal(wide: Any, narrow: Any, state: Any, lane: int, role: int) -> bool:
        own = array_at(stack_bytes(options), options, np.bool_)
        for option in range(options):
            own[option] = True
        rule(state, _seat(wide, lane, role, players), own)
        for option in range(options):
            narrow.allowed[option, lane] = own[option]
        return False

    def act(wide: Any, narrow: Any, state: Any, lane: int, _: int) -> bool:
        dice = array_at(stack_bytes(8), 1, np.uint64)
        actions = array_at(stack_bytes(action_bytes), (players, count), np.float32)
        rewards = array_at(stack_bytes(reward_bytes), players, np.float64)
        dice[0] = wide.dice[lane]
        for role in range(players):
            rewards[role] = 0
            for action in range(count):
                actions[_seat(wide, lane, role, players), action] = narrow.actions[role * count + action, lane]
        is_over: bool = rule(state, actions, rewards, dice) > 0
        for role in range(players):
            wide.returns[role, lane] += rewards[_seat(wide, lane, role, players)]
        narrow.is_over[lane], wide.dice[lane] = is_over, dice[0]
        return is_over

    def script(wide: Any, narrow: Any, state: Any, lane: int, role: int) -> bool:
        """An action that it leaves alone is −0."""
        dice = array_at(stack_bytes(8), 1, np.uint64)
        own = array_at(stack_bytes(action_bytes), count, np.float32)
        dice[0] = wide.players_dice[lane]
        own[:] = -0.0
        rule(state, _seat(wide, lane, role, players), own, dice)
        wide.players_dice[lane] = dice[0]
        for action in range(count):
            narrow.actions[role * count + action, lane] = own[action]
        return False

    body = inlined_as({"reset": reset, "sense": sense, "legal": legal, "act": act}.get(kind, script), name)

    def in_lane(views: _Views, lane: int, role: int) -> bool:
        record_at(views[0], 0, tables).current[0] = lane
        wide, narrow = record_at(views[1], 0, tables), record_at(views[2], 0, tables)
        return bool(body(wide, narrow, record_at(views[3], states + lane * stride, layout), lane, role))

    one = inlined_as(in_lane, name)

    def in_one_lane(address: int, lane: int, role: int) -> int:
        base = pointer(address)
        return int(one((base, base, base, base), lane, role))

    def lanes_loop(a: Any, b: Any, c: Any, d: Any, lanes: int, role: int) -> bool:
        promise_no_aliases()
        if lanes == WIDTH:  # only a loop of known length becomes vector instructions
            return any_of_lanes(one, (a, b, c, d), WIDTH, role)
        return any_of_lanes(one, (a, b, c, d), min(lanes, WIDTH), role)

    loop = inlined_as(lanes_loop, name)

    def in_the_first_lanes(address: int, lanes: int, role: int) -> int:
        """Gives whether any episode is over."""
        base = pointer(address)
        return int(loop(base, base, base, base, lanes, role))

    return in_the_first_lanes if kind in ("sense", "legal", "act") else in_one_lane


def inlined_as(function: Any, name: str) -> Any:
    """Code from the disk cache is linked by name, so no two games' may share one."""
    function.__qualname__ = f"{function.__name__}_{name}"
    return numba.njit(forceinline=True, error_model="numpy", no_cpython_wrapper=True, no_cfunc_wrapper=True)(function)


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _seat(block: Any, lane: int, role: int, players: int) -> int:
    return int(np.int64(np.uint64(block.seats[lane] + role) % np.uint64(players)))


class MachineCode:
    """Compiles entries, and holds them for as long as their addresses are in use.

    `key` stands for all that the code depends on; unless `is_cached`, it only keeps names apart.
    """

    def __init__(self, spec: Spec, layout: np.dtype[Any], key: str, *, is_cached: bool) -> None:
        self._spec, self._layout = spec, layout
        self._key, self._is_cached, self._kept = key, is_cached, list[Any]()

    def address(self, kind: str, rule: Any) -> int:
        entry = _entry(kind, rule, self._spec, self._layout, name := f"{self._key}_{len(self._kept)}")
        entry.__qualname__ = f"entry_{name}"
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True, error_model="numpy")(entry)
        if self._is_cached:
            keep_on_disk(compiled, cache_folder() / "games" / f"{_OURS}-{self._key}", key=entry.__qualname__)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", NumbaWarning)  # that a large constant keeps code out of the cache
            compiled.compile(SIGNATURE)
        self._kept.append(compiled)
        result = compiled.overloads[SIGNATURE.args]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))


_OURS = source_digest(Path(__file__))
