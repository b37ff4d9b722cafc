"""A hosted game's rules for the compiled search.

To the search, a state is a record with the number of a slot in the host, and the observation of that slot's state. The
search reads senses and legal moves from the record, so only moves need the host. When the search expands a position,
one request tries all of its options.
"""

import ctypes
import functools
import hashlib
import itertools
import struct
import threading
import weakref
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.evaluators import breadcrumbs
from evoarena.games.batch import Batch, SearchRules, State
from evoarena.games.hosted.host import Host, Hosts, Messages
from evoarena.games.hosted.hosted_batch import HostedBatch
from evoarena.games.hosted.protocol import NO_SLOT, Command, Sizes
from evoarena.games.machine.calls import address_of, call_c
from evoarena.games.machine.entries import KINDS, Family, MachineCode, inlined_as
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import source_digest

_RESET, _FIRST_REDEAL = -1, -2  # in place of an option; a redeal for seat n is _FIRST_REDEAL − n
_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int32, *[ctypes.c_ssize_t] * 4)
_HEAD = struct.Struct("5q")  # the fields of a record between its callback and its observation
_SOURCE_DIGEST = source_digest(Path(__file__))
_compiling = threading.Lock()


def _layout(sizes: Sizes) -> np.dtype[Any]:
    """Give the dtype of a record.

    `serial` identifies the record. `home` is the address at which a move last wrote it, so a record at any other
    address is a copy. `is_expanded` says that the search has asked for its legal moves.
    """
    observation = sizes.observation
    head = [(name, np.int64) for name in ("callback", "serial", "slot", "steps", "home", "is_expanded")]
    return np.dtype([*head, *((name, observation[name]) for name in observation.names or ())], align=True)


@functools.cache
def _compiled(family: Family, sizes: Sizes, spec: Spec) -> tuple[MachineCode, list[int]]:
    key = hashlib.sha256(repr((_SOURCE_DIGEST, sizes, spec.team_count)).encode()).hexdigest()[:16]
    players, sense_count, _, options = sizes

    def ask_host(own: Any, option: int, dice: Any) -> None:
        if call_c(own.callback, address_of(own), option, int(np.int64(dice[0])), own.serial):
            raise ValueError
        own.home = address_of(own)
        dice[0] = own.dice

    ask = inlined_as(ask_host, key)

    def reset(own: Any, dice: Any) -> None:
        ask(own, _RESET, dice)

    def sense(own: Any, seat: int, senses: Any) -> None:
        for index in range(sense_count):
            senses[index] = own.senses[seat * sense_count + index]

    def legal(own: Any, seat: int, allowed: Any) -> None:
        own.is_expanded = 1
        for option in range(options):
            allowed[option] = own.allowed[seat * options + option] != 0

    def act(own: Any, actions: Any, rewards: Any, dice: Any) -> bool:
        option = 0
        for seat in range(players):
            option += int(actions[seat, 0])
        ask(own, option, dice)
        for seat in range(players):
            rewards[seat] = own.rewards[seat]
        return bool(own.is_over)

    def acting(own: Any, seat: int) -> bool:
        return bool(own.acting[seat])

    def winner(own: Any) -> int:
        return int(own.winner)

    def redeal(own: Any, seat: int, dice: Any) -> None:
        ask(own, _FIRST_REDEAL - seat, dice)

    code = MachineCode(family, spec, _layout(sizes), key, is_cached=True)
    rules = reset, sense, legal, act, acting, winner, redeal
    return code, [code.address(kind, inlined_as(rule, key)) for kind, rule in zip(KINDS, rules, strict=True)]


class _Children(NamedTuple):
    """The records that moves from one parent have led to, by (option, dice).

    `parent` is the parent's serial, and `slots` are the host's slots that hold the children's states.
    """

    parent: int
    records: dict[tuple[int, int], bytes]
    slots: list[int]


class _Mover:
    """Makes a search's moves in a host. For each address of a record, it caches the children of the latest parent."""

    def __init__(self, spec: Spec, hosts: Hosts) -> None:
        self.layout = _layout(Sizes.of(spec))
        self.host: Host | None = None
        self.error: BaseException | None = None
        self.serials = itertools.count(1)
        self._spec = spec
        self._hosts = hosts
        self._messages = Messages(Sizes.of(spec), spec.options)
        self._children: dict[tuple[int, bool], _Children] = {}
        self._home = self.layout.names.index("home") * 8  # type: ignore[union-attr]

    def move_to(self, host: Host | None) -> None:
        if self.host and host is not self.host:
            self.host.return_slots([slot for children in self._children.values() for slot in children.slots])
            self.host.users.discard(id(self))
            self._children.clear()
        self.host = host

    def move(self, address: int, option: int, dice: int, serial: int) -> int:
        """Replace the record at `address` by the record after `option`. Gives 0, or 1 after an error."""
        try:
            is_in_place = option == _RESET or ctypes.c_int64.from_address(address + self._home).value == address
            known = self._children.get((address, is_in_place))
            if not known or known.parent != serial or option == _RESET or (option, dice) not in known.records:
                known = self._ask(address, is_in_place, option, dice)
            ctypes.memmove(address, known.records[option, dice], self.layout.itemsize)
        except BaseException as error:  # an exception cannot pass through machine code, so it is kept
            self.error = error
            return 1
        return 0

    def _ask(self, address: int, is_in_place: bool, option: int, dice: int) -> _Children:
        host = self.host = self.host or self._hosts.lend(id(self))
        stored = ctypes.string_at(address, self.layout.itemsize)
        parent = np.frombuffer(stored, self.layout)[0]
        seat = int(parent["acting"].argmax())
        count = self._spec.options
        options = [option]
        if option >= 0 and parent["is_expanded"] and not is_in_place:
            options = list({option, *np.flatnonzero(parent["allowed"][seat * count : (seat + 1) * count]).tolist()})
        slots = host.take_slots(len(options))
        steps = 0 if option == _RESET else int(parent["steps"]) + (option >= 0)
        source = NO_SLOT if option == _RESET else parent["slot"]
        rows = self._messages.rows[: len(options)]
        rows[:] = dice % 2**64, 0, source, _FIRST_REDEAL - option, steps >= self._spec.max_steps, 0
        rows["slot"] = slots
        rows["actions"][:, seat] = options
        command = Command.ACT if option >= 0 else Command.RESET if option == _RESET else Command.REDEAL
        host.ask(command, self._messages, len(rows))

        known = self._children.get((address, is_in_place))
        if not known or known.parent != parent["serial"] or option == _RESET:
            host.return_slots(known.slots if known else ())
            known = self._children[address, is_in_place] = _Children(int(parent["serial"]), {}, [])
        known.slots.extend(slots)
        observed = self._messages.observations[: len(rows)].tobytes()
        size = self._messages.observations.itemsize
        for row, (its_option, slot) in enumerate(zip(options, slots, strict=True)):
            head = stored[:8] + _HEAD.pack(next(self.serials), slot, steps, 0, 0)
            known.records[its_option, dice] = head + observed[row * size : (row + 1) * size]
        return known


class HostedRules(SearchRules):
    """The search rules of a hosted game. Only one search at a time may use an instance."""

    def __init__(self, spec: Spec, hosts: Hosts) -> None:
        self.spec = spec
        self._mover = mover = _Mover(spec, hosts)
        self._callback = _CALLBACK(mover.move)
        self._first = np.zeros(1, mover.layout)
        self._first["callback"] = ctypes.cast(self._callback, ctypes.c_void_p).value
        self.first_state = self._first.view(np.uint8)
        weakref.finalize(self, mover.move_to, None)

    def addresses(self, family: Family) -> list[int]:
        with _compiling:
            return _compiled(family, Sizes.of(self.spec), self.spec)[1]

    def states_of(self, batch: Batch) -> State:
        assert isinstance(batch, HostedBatch)
        self._mover.move_to(batch.host)
        records = np.repeat(self._first, batch.count)
        records["serial"] = list(itertools.islice(self._mover.serials, batch.count))
        records["slot"] = batch.slots
        records["steps"] = batch.steps
        records["acting"] = batch.acting
        records["senses"] = batch.senses().reshape(batch.count, -1)
        records["allowed"] = batch.legal().reshape(batch.count, -1)
        return records.view(np.uint8).reshape(batch.count, -1)

    def marker(self) -> NDArray[np.int64]:
        return np.zeros(1 + max(breadcrumbs.CALLS, breadcrumbs.FUNCTION), np.int64)

    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        cause, self._mover.error = self._mover.error, None
        if cause is None or isinstance(cause, InputError):
            return cause or error
        raise cause
