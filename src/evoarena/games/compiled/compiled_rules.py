"""Compiling a World's Python functions into entries (see machine/entries.py), or explaining why that fails."""

import contextlib
import hashlib
import inspect
import re
from collections.abc import Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numpy as np

from evoarena.errors import InputError
from evoarena.games.compiled.complaints import numba_error, python_error
from evoarena.games.compiled.fields import with_flags
from evoarena.games.compiled.kinds import kind_of
from evoarena.games.compiled.places import Place, shown
from evoarena.games.compiled.plain import PlainGame, UsageError
from evoarena.games.compiled.references import Fingerprint, helper_of
from evoarena.games.compiled.safety import GuardedCopies, guarding
from evoarena.games.compiled.state import NotCompilableError, StateLayout, has_other_member
from evoarena.games.machine.entries import KINDS, Family, MachineCode, inlined_as
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import source_digest

_SOURCE_DIGEST = source_digest(Path(__file__))
_BY_TABLE = re.compile(r"[gs]etitem\(array\(float32, 1d, C\), \w*Tuple")
"""Matches Numba's complaint about a scripted player that writes `actions[player, k]`."""


def code_key(layout: StateLayout, fingerprint: Fingerprint) -> str:
    """Give the cache key of a game's machine code.

    It adds the names of the bool arrays to the fingerprint, which does not tell bool arrays from byte arrays.
    """
    return hashlib.sha256(repr((_SOURCE_DIGEST, layout.flags)).encode()).hexdigest()[:8] + fingerprint.digest


class CompiledRules:
    """Compiles a game's functions, once for each family of entries.

    `functions` are keyed by kind, and `names` are what messages call them. Raises InputError with the name of a
    function that cannot be compiled.
    """

    def __init__(
        self, functions: dict[str, Any], names: list[str], spec: Spec, layout: StateLayout, fingerprint: Fingerprint
    ) -> None:
        self._spec = spec
        self._layout = layout
        self._key = code_key(layout, fingerprint)
        self._is_cached = fingerprint.is_complete
        self._functions = functions
        self._used = fingerprint.functions
        self._names = dict(zip(functions, names, strict=False))
        self._copies = GuardedCopies(self._key, layout, fingerprint, list(functions.values()))
        self._compiled: dict[Family, tuple[MachineCode, list[int]]] = {}
        for kind, function in functions.items():
            if function and not _takes(function, 1 + len(kind_of(kind, spec).parameters)):
                raise self._misdeclared(kind)

    def addresses(self, family: Family) -> list[int]:
        """Give the address of each function's entry, or 0 for a function that the game lacks."""
        with guarding():  # which also keeps other threads out
            if family not in self._compiled:
                code = MachineCode(family, self._spec, self._layout.dtype, self._key, is_cached=self._is_cached)
                found = [self._address(code, kind) if function else 0 for kind, function in self._functions.items()]
                self._compiled[family] = code, found
        return self._compiled[family][1]

    def _name(self, kind: str) -> str:
        return f"{self._key}_{list(self._functions).index(kind)}"

    def _address(self, code: MachineCode, kind: str) -> int:
        name = self._name(kind)
        attempts = list[dict[FunctionType, Exception]]()
        with contextlib.suppress(Exception):  # a helper with a signature is compiled as it is copied
            for form in self._forms(kind, self._copies.of(self._functions[kind])):
                attempts.append(failures := {})
                self._copies.failures.clear()
                try:
                    return code.address(kind, with_flags(form, self._layout, name))
                except Exception:  # Numba raises all kinds
                    failures.update(self._copies.failures)
        is_table = len(attempts) > 1 and any(_BY_TABLE.search(str(error)) for error in attempts[0].values())
        raise self._refusal(kind, attempts[is_table] if attempts else self._copies.failures)

    def _refusal(self, kind: str, failures: dict[FunctionType, Exception]) -> InputError:
        """Give the error that explains why a function cannot be compiled.

        An error in the plain interpreter is preferred, since Numba's complaint may only be a consequence of it.
        """
        if found := PlainGame(self._functions, self._spec, self._layout).first_error():
            call, error = found
            if isinstance(error, UsageError):
                return self._misdeclared(call.function, f", and {error}")
            reason = python_error(error, self._used, self._layout)
            if isinstance(error, AttributeError) and has_other_member(self._layout.declaration, str(error.name)):
                return NotCompilableError(f"{self._names[call.function]} cannot be compiled: {reason}")
            if call.function == kind:
                return InputError(f"{self._names[kind]} cannot be compiled: {reason}")
            return InputError(f"{self._names[call.function]} fails at step {call.step} of an episode: {reason}")
        for function, failure in failures.items():
            reason = numba_error(failure, function, self._layout)
            is_slip = reason.startswith(("AttributeError", "NameError", "the state has no field"))
            return (InputError if is_slip else NotCompilableError)(f"{self._names[kind]} cannot be compiled: {reason}")
        return NotCompilableError(
            f"{self._names[kind]} cannot be compiled, and Numba gives no reason{self._place(kind)}"
        )

    def _place(self, kind: str) -> str:
        function = helper_of(self._functions[kind])
        return shown(Place(function.__code__.co_filename, function.__code__.co_firstlineno) if function else None)

    def _misdeclared(self, kind: str, remark: str = "") -> InputError:
        function = helper_of(self._functions[kind])
        usage = f"a Python function {function.__name__ if function else kind}{kind_of(kind, self._spec).usage}"
        return InputError(f"{self._names[kind]} cannot be compiled: it must be {usage}{remark}{self._place(kind)}")

    def _forms(self, kind: str, rule: Any) -> Iterator[Any]:
        """Yield `rule` adapted to an entry's arguments, once for each way in which the user may have written it."""
        players = self._spec.players
        count = len(self._spec.actions)

        def fill_alone(state: Any, player: int, out: Any) -> None:
            rule(state, out)

        def act_alone(state: Any, actions: Any, rewards: Any, dice: Any) -> bool:
            rewards[0], is_over = rule(state, actions[0], dice)
            return bool(is_over)

        def script_by_table(state: Any, player: int, own: Any, dice: Any) -> None:
            """Adapt a scripted player that writes `actions[player, k]` in place of `actions[k]`."""
            table = np.full((players, count), -0.0, np.float32)
            rule(state, player, table, dice)
            own[:] = table[player]

        name = self._name(kind)
        alone = {"sense": fill_alone, "legal": fill_alone, "act": act_alone}
        yield inlined_as(alone[kind], name) if players == 1 and kind in alone else rule
        if kind not in KINDS:
            yield inlined_as(script_by_table, name)


def _takes(function: Any, arguments: int) -> bool:
    try:
        inspect.signature(getattr(function, "py_func", function)).bind(*range(arguments))
    except (TypeError, ValueError):
        return False
    return True
