"""A library's functions as rules that entries can call, with guards against writing next to a buffer."""

import functools
import hashlib
import threading
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.games.batch import State
from evoarena.games.canvas import Canvas
from evoarena.games.machine import entries
from evoarena.games.machine.calls import address_of, call_c
from evoarena.games.machine.entries import ACT, ACTING, FIRST_SCRIPT, LEGAL, REDEAL, RESET, SENSE, WINNER, inlined_as
from evoarena.games.machine.machine_batch import MachineRules
from evoarena.games.native.shared_library import loaded
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import source_digest

_GUARD = np.uint64(0xA5A5A5A5A5A5A5A5)
_GUARD_WORDS = 16
_SWEEP_STEPS = 64
_BUFFERS = "state", "senses", "allowed", "actions", "rewards"
_SOURCE_DIGEST = source_digest(Path(__file__))


def _layout(spec: Spec, state_size: int) -> np.dtype[Any]:
    """Give the dtype of an episode's record: the C functions' addresses, and the buffers that C is given.

    Guard words follow right after each buffer's last byte, to catch a write beyond it.
    """
    sizes = {
        "functions": (np.int64, FIRST_SCRIPT + len(spec.scripted)),
        "steps": (np.int64, 1),
        "dice": (np.uint64, 1),
        "state": (np.uint8, state_size),
        "senses": (np.float32, len(spec.senses)),
        "allowed": (np.uint8, max(spec.options, 1)),
        "actions": (np.float32, spec.players * len(spec.actions)),
        "rewards": (np.float64, spec.players),
    }
    fields = {}
    end = 0
    for name, form in sizes.items():
        fields[name] = (np.dtype(form), start := -(-end // 32) * 32)
        end = start + np.dtype(form).itemsize
        if name in _BUFFERS:
            fields[f"after_{name}"] = (np.dtype((np.uint64, _GUARD_WORDS)), end)
            end = end + 8 * _GUARD_WORDS
    formats, offsets = zip(*fields.values(), strict=True)
    return np.dtype({"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": -(-end // 32) * 32})


def _rules(spec: Spec, layout: Any, key: str) -> list[Any]:
    """Wrap the C functions as rules, in the order of the entries.

    A rule that lets C write then checks the first word of each guard, and now and then all the words.
    """
    state, dice, senses, allowed, actions, rewards = (
        layout.fields[name][1] for name in ("state", "dice", *_BUFFERS[1:])
    )
    count = len(spec.actions)

    def check_guards(own: Any, words: int) -> None:
        for word in range(words):
            if own.after_state[word] != _GUARD:
                raise IndexError("something was written beyond the end of the state; is state_size right?")
            if own.after_senses[word] != _GUARD or own.after_allowed[word] != _GUARD:
                raise IndexError("something was written beyond the end of the senses or of allowed")
            if own.after_actions[word] != _GUARD or own.after_rewards[word] != _GUARD:
                raise IndexError("something was written beyond the end of the actions or the rewards")

    check = inlined_as(check_guards, key)

    def reset(own: Any, chance: Any) -> None:
        own.dice[0] = chance[0]
        at = address_of(own)
        call_c(own.functions[RESET], at + state, at + dice, 0, 0)
        chance[0] = own.dice[0]
        check(own, _GUARD_WORDS)

    def sense(own: Any, player: int, out: Any) -> None:
        for index in range(len(out)):
            own.senses[index] = out[index]
        call_c(own.functions[SENSE], address_of(own) + state, player, address_of(own) + senses, 0)
        for index in range(len(out)):
            out[index] = own.senses[index]
        check(own, 1 if own.steps[0] % _SWEEP_STEPS else _GUARD_WORDS)

    def legal(own: Any, player: int, out: Any) -> None:
        own.allowed[:] = 1
        call_c(own.functions[LEGAL], address_of(own) + state, player, address_of(own) + allowed, 0)
        for option in range(len(out)):
            out[option] = own.allowed[option] != 0
        check(own, 1)

    def act(own: Any, taken: Any, earned: Any, chance: Any) -> bool:
        own.dice[0] = chance[0]
        own.steps[0] = own.steps[0] + 1
        at = address_of(own)
        for player in range(len(earned)):
            own.rewards[player] = 0
            for action in range(count):
                own.actions[player * count + action] = taken[player, action]
        is_over = call_c(own.functions[ACT], at + state, at + actions, at + rewards, at + dice) != 0
        chance[0] = own.dice[0]
        for player in range(len(earned)):
            earned[player] = own.rewards[player]
        check(own, _GUARD_WORDS if is_over else 1)
        return is_over

    def acting(own: Any, player: int) -> bool:
        return call_c(own.functions[ACTING], address_of(own) + state, player, 0, 0) != 0

    def winner(own: Any) -> int:
        return call_c(own.functions[WINNER], address_of(own) + state, 0, 0, 0)

    def redeal(own: Any, player: int, chance: Any) -> None:
        own.dice[0] = chance[0]
        at = address_of(own)
        call_c(own.functions[REDEAL], at + state, player, at + dice, 0)
        chance[0] = own.dice[0]
        check(own, _GUARD_WORDS)

    def script_number(number: int) -> Any:
        def script(own: Any, player: int, out: Any, chance: Any) -> None:
            own.dice[0] = chance[0]
            at = address_of(own)
            last = len(own.actions) - count
            for action in range(count):
                own.actions[last + action] = out[action]
            call_c(own.functions[FIRST_SCRIPT + number], at + state, player, at + actions + 4 * last, at + dice)
            for action in range(count):
                out[action] = own.actions[last + action]
            chance[0] = own.dice[0]
            check(own, 1)

        return inlined_as(script, f"{key}_{number}")

    return [
        *(inlined_as(rule, key) for rule in (reset, sense, legal, act, acting, winner, redeal)),
        *map(script_number, range(len(spec.scripted))),
    ]


class NativeRules(MachineRules):
    """A library's rules. The entries depend only on the game's sizes, so rebuilding a library compiles no new ones."""

    def __init__(self, path: str) -> None:
        self._library = library = loaded(path)
        self.spec = spec = library.spec
        self._layout = _layout(spec, library.state_size)
        facts = _SOURCE_DIGEST, self._layout, spec.options, spec.team_count, [*map(bool, library.functions)]
        self._key = hashlib.sha256(repr(facts).encode()).hexdigest()[:16]
        self._compiled: dict[entries.Family, tuple[entries.MachineCode, list[int]]] = {}
        self._compiling = threading.Lock()
        record = np.zeros(1, self._layout)
        record["functions"] = library.functions
        for name in _BUFFERS:
            record[f"after_{name}"] = _GUARD
        self.first_state = record.view(np.uint8)
        self._state_offset = int(record["state"].ctypes.data - record.ctypes.data)

    def addresses(self, family: entries.Family) -> list[int]:
        with self._compiling:
            if family not in self._compiled:
                code = entries.MachineCode(family, self.spec, self._layout, self._key, is_cached=True)
                kinds = [*entries.KINDS, *["script"] * len(self.spec.scripted)]
                rules = zip(kinds, _rules(self.spec, self._layout, self._key), self._library.functions, strict=True)
                self._compiled[family] = code, [address and code.address(kind, rule) for kind, rule, address in rules]
        return self._compiled[family][1]

    def draw(self, state: State, canvas: Canvas) -> bool:
        return self._library.draw(state.ctypes.data + self._state_offset, canvas)

    def click(self, state: State, x: float, y: float) -> int:
        return self._library.click(state.ctypes.data + self._state_offset, x, y)


native_rules = functools.cache(NativeRules)
