"""The entries that a `MachineBatch` calls. Each loops over a range of episodes, whose tables a header points to."""

from typing import Any

import numba
import numpy as np

from evoarena.games.machine.calls import array_at, pointer, record_at, stack_bytes
from evoarena.games.machine.entries import Entry, checked_winner, inlined_as
from evoarena.games.spec import Spec

TABLES = ["steps", "is_over", "is_cut", "winners", "rewards", "returns", "acting", "actions", "senses", "legal"]
TABLES += ["states", "dice", "first_state", "unwritten", "chosen", "asked_seats", "asked_dice", "asked_actions"]

HEADER = np.dtype([*((name, np.int64) for name in (*TABLES, "max_steps", "current"))])
"""The header holds the address of each table, the step limit, and the episode that an entry is working on.

`unwritten` has the values of a seat's senses before `sense`. `chosen` lists the episodes to reset. The `asked_` tables
are the arguments of a scripted player or of `redeal`.
"""

_HEADER_BYTES = HEADER.itemsize
_HEADER_WORDS = _HEADER_BYTES // 8


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _row(table: int, episode: int, shape: Any, dtype: Any, size: int) -> Any:
    """View one episode's part of a table, which has `size` bytes for each episode."""
    return array_at(pointer(table + episode * size), shape, dtype)


def batch_entry(kind: str, rule: Any, spec: Spec, layout: np.dtype[Any], name: str) -> Entry:
    """Make the entry for one rule. It takes the header's address, and a range of episodes as `first` and `end`.

    For `reset`, the range indexes `chosen`.
    """
    players = spec.players
    count = len(spec.actions)
    senses = len(spec.senses)
    options = spec.options
    sense_bytes = 4 * senses
    action_bytes = 4 * players * count
    seat_bytes = 8 * players
    stride = layout.itemsize
    is_reset = kind == "reset"
    rule = checked_winner(rule, spec, name) if kind == "winner" else rule

    def reset(at: Any, state: Any, episode: int) -> None:
        own = _row(at.states, episode, stride, np.uint8, stride)
        first = _row(at.first_state, 0, stride, np.uint8, stride)
        for byte in range(stride):  # a slice would take seconds to compile
            own[byte] = first[byte]
        rule(state, _row(at.dice, episode, 1, np.uint64, 8))

    def acting(at: Any, state: Any, episode: int) -> None:
        if not _row(at.is_over, episode, 1, np.bool_, 1)[0]:
            acts = _row(at.acting, episode, players, np.bool_, players)
            for seat in range(players):
                acts[seat] = bool(rule(state, seat))

    def sense(at: Any, state: Any, episode: int) -> None:
        for seat in range(players):
            own = array_at(stack_bytes(sense_bytes), senses, np.float32)
            acts = _row(at.acting, episode, players, np.bool_, players)[seat]
            for index in range(senses):
                own[index] = _row(at.unwritten, 0, senses, np.float32, 0)[index] if acts else 0
            if acts:
                rule(state, seat, own)
            row = _row(at.senses, episode * players + seat, senses, np.float32, sense_bytes)
            for index in range(senses):
                row[index] = own[index]

    def legal(at: Any, state: Any, episode: int) -> None:
        for seat in range(players):
            own = _row(at.legal, episode * players + seat, options, np.bool_, options)
            for option in range(options):
                own[option] = True
            if _row(at.acting, episode, players, np.bool_, players)[seat]:
                rule(state, seat, own)

    def act(at: Any, state: Any, episode: int) -> None:
        is_over = _row(at.is_over, episode, 1, np.bool_, 1)
        acts = _row(at.acting, episode, players, np.bool_, players)
        given = _row(at.actions, episode, (players, count), np.float32, action_bytes)
        actions = array_at(stack_bytes(action_bytes), (players, count), np.float32)
        rewards = array_at(stack_bytes(seat_bytes), players, np.float64)
        for seat in range(players):
            rewards[seat] = 0
            for action in range(count):
                actions[seat, action] = given[seat, action] = given[seat, action] if acts[seat] else np.float32(0)
        if not is_over[0]:
            has_ended = rule(state, actions, rewards, _row(at.dice, episode, 1, np.uint64, 8)) > 0
            steps = _row(at.steps, episode, 1, np.int64, 8)
            steps[0] += 1
            if has_ended or steps[0] >= at.max_steps:
                is_over[0] = True
                _row(at.is_cut, episode, 1, np.bool_, 1)[0] = not has_ended
                for seat in range(players):
                    acts[seat] = False
        for seat in range(players):
            _row(at.rewards, episode, players, np.float64, seat_bytes)[seat] = rewards[seat]
            _row(at.returns, episode, players, np.float64, seat_bytes)[seat] += rewards[seat]

    def winner(at: Any, state: Any, episode: int) -> None:
        if _row(at.is_over, episode, 1, np.bool_, 1)[0] and _row(at.steps, episode, 1, np.int64, 8)[0]:
            _row(at.winners, episode, 1, np.int64, 8)[0] = rule(state)

    def redeal(at: Any, state: Any, episode: int) -> None:
        for seat in range(players):
            if _row(at.asked_seats, episode, players, np.bool_, players)[seat]:
                rule(state, seat, _row(at.asked_dice, episode * players + seat, 1, np.uint64, 8))

    def script(at: Any, state: Any, episode: int) -> None:
        """An action that the script leaves alone is −0."""
        for seat in range(players):
            if _row(at.asked_seats, episode, players, np.bool_, players)[seat]:
                own = _row(at.asked_actions, episode * players + seat, count, np.float32, 4 * count)
                own[:] = -0.0
                rule(state, seat, own, _row(at.asked_dice, episode * players + seat, 1, np.uint64, 8))

    bodies = {"reset": reset, "acting": acting, "sense": sense, "legal": legal, "act": act}
    body = inlined_as({**bodies, "winner": winner, "redeal": redeal}.get(kind, script), name)

    def over_episodes(address: int, first: int, end: int) -> int:
        header = record_at(pointer(address), 0, HEADER)
        copied = stack_bytes(_HEADER_BYTES)  # no table can overlap this copy, so it stays in registers
        for word in range(_HEADER_WORDS):
            array_at(copied, _HEADER_WORDS, np.int64)[word] = _row(address, word, 1, np.int64, 8)[0]
        at = record_at(copied, 0, HEADER)
        for number in range(first, end):
            header.current = episode = _row(at.chosen, number, 1, np.int64, 8)[0] if is_reset else number
            body(at, record_at(pointer(at.states), episode * stride, layout), episode)
        return 0

    return over_episodes
