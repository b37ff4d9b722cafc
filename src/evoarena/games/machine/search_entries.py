"""The entries that a search calls, in a game of turns with one Choice. Each works on one state, at any address."""

from typing import Any

import numpy as np

from evoarena.games.machine.calls import array_at, pointer, record_at, stack_bytes
from evoarena.games.machine.entries import Entry, checked_winner, inlined_as
from evoarena.games.spec import Spec

OPTION = 4
_SENSES, _ALLOWED, _REWARDS, _DICE, _WORDS = 0, 1, 2, 3, 5
"""A header has the addresses of the four tables that entries write, and then the option that `act` is to take."""


def search_entry(kind: str, rule: Any, spec: Spec, layout: np.dtype[Any], name: str) -> Entry | None:
    """Make the entry for one rule. It takes the address of a header, the address of a state, and a seat.

    The entry `acting` gives the first seat that acts, or −1 if none does. The entry `act` also takes −1 for no seat.
    """
    players = spec.players
    senses = len(spec.senses)
    options = spec.options
    action_bytes = 4 * players
    rule = checked_winner(rule, spec, name) if kind == "winner" else rule

    def reset(header: Any, state: Any, seat: int) -> int:
        rule(state, array_at(pointer(header[_DICE]), 1, np.uint64))
        return 0

    def sense(header: Any, state: Any, seat: int) -> int:
        own = array_at(pointer(header[_SENSES]), senses, np.float32)
        for index in range(senses):
            own[index] = 0
        rule(state, seat, own)
        return 0

    def legal(header: Any, state: Any, seat: int) -> int:
        own = array_at(pointer(header[_ALLOWED]), options, np.bool_)
        for option in range(options):
            own[option] = True
        rule(state, seat, own)
        return 0

    def act(header: Any, state: Any, seat: int) -> int:
        actions = array_at(stack_bytes(action_bytes), (players, 1), np.float32)
        rewards = array_at(pointer(header[_REWARDS]), players, np.float64)
        for other in range(players):
            actions[other, 0] = header[OPTION] if other == seat else 0
            rewards[other] = 0
        return 1 if rule(state, actions, rewards, array_at(pointer(header[_DICE]), 1, np.uint64)) > 0 else 0

    def acting(header: Any, state: Any, seat: int) -> int:
        for other in range(players):
            if rule(state, other):
                return other
        return -1

    def winner(header: Any, state: Any, seat: int) -> int:
        return int(rule(state))

    def redeal(header: Any, state: Any, seat: int) -> int:
        rule(state, seat, array_at(pointer(header[_DICE]), 1, np.uint64))
        return 0

    bodies = {one.__name__: one for one in (reset, sense, legal, act, acting, winner, redeal)}
    if kind not in bodies:
        return None
    body = inlined_as(bodies[kind], name)

    def on_state(header: int, state: int, seat: int) -> int:
        result: int = body(array_at(pointer(header), _WORDS, np.int64), record_at(pointer(state), 0, layout), seat)
        return result

    return on_state
