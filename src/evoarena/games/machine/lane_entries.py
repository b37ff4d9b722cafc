"""The entries that the driver calls. Each loops over lanes, so a rule without branches becomes vector code."""

from typing import Any

import numba
import numpy as np

from evoarena.games.machine.block import block_dtype
from evoarena.games.machine.calls import any_of_lanes, array_at, pointer, promise_no_aliases, record_at, stack_bytes
from evoarena.games.machine.entries import Entry, checked_winner, inlined_as
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH

_Views = tuple[Any, Any, Any, Any]
"""The block's address four times. Each is used for different tables, so LLVM can see that lanes are independent."""


def lane_entry(kind: str, rule: Any, spec: Spec, layout: np.dtype[Any], name: str) -> Entry | None:
    """Make the entry for one rule, or give None for `redeal`.

    `wide` and `narrow` are the same block. Tables of 64-bit numbers are reached through `wide`, and the others through
    `narrow`.
    """
    if kind == "redeal":
        return None
    players = spec.players
    count = len(spec.actions)
    senses = len(spec.senses)
    options = spec.options
    sense_bytes = 4 * senses
    action_bytes = 4 * players * count
    reward_bytes = 8 * players
    tables = block_dtype(spec)
    states = tables.itemsize
    stride = layout.itemsize
    has_acting = spec.has_acting
    rule = checked_winner(rule, spec, name) if kind == "winner" else rule

    def reset(wide: Any, narrow: Any, state: Any, lane: int, slot: int) -> bool:
        dice = array_at(stack_bytes(8), 1, np.uint64)
        dice[0] = wide.dice[lane]
        rule(state, dice)
        wide.dice[lane] = dice[0]
        return False

    def acting(wide: Any, narrow: Any, state: Any, lane: int, slot: int) -> bool:
        acts = narrow.waits[lane] == 0 and bool(rule(state, _seat(wide, lane, slot, players)))
        narrow.acting[slot, lane] = acts
        return acts

    def sense(wide: Any, narrow: Any, state: Any, lane: int, slot: int) -> bool:
        if has_acting and not narrow.acting[slot, lane]:
            return False
        own = array_at(stack_bytes(sense_bytes), senses, np.float32)
        for index in range(senses):
            own[index] = 0
        rule(state, _seat(wide, lane, slot, players), own)
        for index in range(senses):
            narrow.senses[index, lane] = own[index]
        return False

    def legal(wide: Any, narrow: Any, state: Any, lane: int, slot: int) -> bool:
        if has_acting and not narrow.acting[slot, lane]:
            return False
        own = array_at(stack_bytes(options), options, np.bool_)
        for option in range(options):
            own[option] = True
        rule(state, _seat(wide, lane, slot, players), own)
        for option in range(options):
            narrow.allowed[option, lane] = own[option]
        return False

    def act(wide: Any, narrow: Any, state: Any, lane: int, _: int) -> bool:
        if has_acting and narrow.waits[lane]:
            narrow.waits[lane] -= 1
            return False
        dice = array_at(stack_bytes(8), 1, np.uint64)
        actions = array_at(stack_bytes(action_bytes), (players, count), np.float32)
        rewards = array_at(stack_bytes(reward_bytes), players, np.float64)
        dice[0] = wide.dice[lane]
        for slot in range(players):
            rewards[slot] = 0
            is_idle = has_acting and not narrow.acting[slot, lane]
            for action in range(count):
                taken = np.float32(0) if is_idle else narrow.actions[slot * count + action, lane]
                actions[_seat(wide, lane, slot, players), action] = taken
        is_over: bool = rule(state, actions, rewards, dice) > 0
        for slot in range(players):
            wide.returns[slot, lane] += rewards[_seat(wide, lane, slot, players)]
        narrow.is_over[lane] = is_over
        wide.dice[lane] = dice[0]
        return is_over

    def winner(wide: Any, narrow: Any, state: Any, lane: int, _: int) -> int:
        return int(rule(state))

    def script(wide: Any, narrow: Any, state: Any, lane: int, slot: int) -> bool:
        """An action that the script leaves alone is −0."""
        dice = array_at(stack_bytes(8), 1, np.uint64)
        own = array_at(stack_bytes(action_bytes), count, np.float32)
        dice[0] = wide.players_dice[slot, lane]
        own[:] = -0.0
        rule(state, _seat(wide, lane, slot, players), own, dice)
        wide.players_dice[slot, lane] = dice[0]
        for action in range(count):
            narrow.actions[slot * count + action, lane] = own[action]
        return False

    bodies = {"reset": reset, "acting": acting, "sense": sense, "legal": legal, "act": act, "winner": winner}
    body = inlined_as(bodies.get(kind, script), name)

    def in_lane(views: _Views, lane: int, slot: int) -> Any:
        record_at(views[0], 0, tables).current[0] = lane
        wide, narrow = record_at(views[1], 0, tables), record_at(views[2], 0, tables)
        return body(wide, narrow, record_at(views[3], states + lane * stride, layout), lane, slot)

    one = inlined_as(in_lane, name)

    def in_one_lane(address: int, lane: int, slot: int) -> int:
        base = pointer(address)
        return int(one((base, base, base, base), lane, slot))

    def lanes_loop(a: Any, b: Any, c: Any, d: Any, lanes: int, slot: int) -> bool:
        promise_no_aliases()
        if lanes == WIDTH:  # only a loop of known length becomes vector instructions
            return any_of_lanes(one, (a, b, c, d), WIDTH, slot)
        return any_of_lanes(one, (a, b, c, d), min(lanes, WIDTH), slot)

    loop = inlined_as(lanes_loop, name)

    def in_the_first_lanes(address: int, lanes: int, slot: int) -> int:
        """For `act`, gives whether any episode is over. For `acting`, gives whether the slot acts in any lane."""
        base = pointer(address)
        return int(loop(base, base, base, base, lanes, slot))

    return in_the_first_lanes if kind in ("acting", "sense", "legal", "act") else in_one_lane


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _seat(block: Any, lane: int, slot: int, players: int) -> int:
    return int(np.int64(np.uint64(block.seats[lane] + slot) % np.uint64(players)))
