"""Finding and hashing all that a user's function uses: its helpers, theirs in turn, and the constants they read."""

import builtins
import dis
import enum
import hashlib
import sys
from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numba
import numpy as np
from numba.core.typing.templates import builtin_registry

_LIBRARIES = {"evoarena", "numba", "numpy", "scipy", *sys.stdlib_module_names} - {"__main__"}
_UNCHECKED = {"flat", "ctypes", "carray", "farray", "as_strided", "nditer"}  # which bounds checks do not cover


class Missing(NamedTuple):
    """A name that `module` lacks, or if `module` is None, a global name that is not defined."""

    name: str
    module: ModuleType | None


def helper_of(value: object) -> FunctionType | None:
    """Give the user's Python function behind a value, with or without Numba's decorator; None for any other value."""
    function = getattr(value, "py_func", value) if isinstance(value, numba.core.dispatcher.Dispatcher) else value
    if not isinstance(function, FunctionType) or _is_from_library(function):
        return None
    return None if any(known is function for known, _ in builtin_registry.globals) else function


def _is_from_library(value: object) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None) or ""
    return name.partition(".")[0] in _LIBRARIES and name in sys.modules


def is_users_module(value: object) -> bool:
    return isinstance(value, ModuleType) and not _is_from_library(value)


def _codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes(constant)


def instructions_of(function: FunctionType) -> list[dis.Instruction]:
    """Give a function's bytecode instructions, including those of the functions and comprehensions inside it."""
    return [step for code in _codes(function.__code__) for step in dis.get_instructions(code)]


def scope_of(function: FunctionType) -> dict[str, Any]:
    """Give the builtins, globals and closure variables that a function can see."""
    cells = zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)
    return vars(builtins) | function.__globals__ | {name: cell.cell_contents for name, cell in cells}


def values_loaded(function: FunctionType) -> Iterator[object]:
    """Yield, for each instruction of a function, the global or module attribute that it loads, `Missing`, or None."""
    scope = scope_of(function)
    value = None
    for step in instructions_of(function):
        if step.opname == "LOAD_GLOBAL":
            value = scope.get(step.argval, Missing(step.argval, None))
        elif step.opname == "LOAD_DEREF" and step.argval in function.__code__.co_freevars:
            value = scope[step.argval]
        elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and isinstance(value, ModuleType):
            value = getattr(value, step.argval, Missing(step.argval, value))
        elif step.opname != "EXTENDED_ARG":
            value = None
        yield value


def names_in(function: FunctionType) -> list[str]:
    return sorted({name for code in _codes(function.__code__) for name in code.co_names})


def globals_of(function: FunctionType) -> dict[str, Any]:
    names = sorted({step.argval for step in instructions_of(function) if step.opname == "LOAD_GLOBAL"})
    return {name: function.__globals__[name] for name in names if name in function.__globals__}


class Fingerprint:
    """A hash of functions and values. Comments, line numbers and the file's path do not change it.

    `is_complete` is false if something could not be hashed, so that different code may have the same hash. `can_crash`
    is true if a function is recursive, or reaches memory in a way that bounds checks do not cover. `functions` lists
    the user's functions and their helpers. Equal hashes have them in the same order.
    """

    def __init__(self, values: Iterable[object]) -> None:
        self.is_complete = True
        self.can_crash = False
        self._hash = hashlib.sha256()
        self._seen = list[object]()
        self._callers = list[FunctionType]()
        for value in values:
            self._add(value)
        self.digest = self._hash.hexdigest()[:16]
        self.functions = [seen for seen in self._seen if isinstance(seen, FunctionType)]

    def _note(self, *parts: object) -> None:
        self._hash.update(repr(parts).encode())

    def _add(self, value: Any) -> None:
        if function := helper_of(value):
            self._note(getattr(value, "targetoptions", {}).get("fastmath"), explicit_signatures(value))
            self._add_function(function)
        elif is_users_module(value):
            if (value, self._callers[-1]) not in self._seen:
                self._seen.append((value, self._callers[-1]))
                self._add(tuple(vars(value).get(name) for name in names_in(self._callers[-1])))
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_names, value.co_argcount, value.co_exceptiontable)
            self._add(value.co_consts)
        elif isinstance(value, np.ndarray | np.void):
            self._note(value.dtype, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, tuple | list):
            self._note(type(value).__name__, len(value), getattr(value, "_fields", None))
            for item in value:
                self._add(item)
        elif isinstance(value, enum.EnumType):
            self._note(*value)
        elif isinstance(value, set | frozenset):
            self._note(*sorted(map(repr, value)))
        elif value is None or isinstance(
            value, int | float | complex | str | bytes | enum.Enum | np.generic | np.dtype
        ):
            self._note(value)
        elif isinstance(value, np.ufunc | ModuleType) or (hasattr(value, "__name__") and _is_plain_library(value)):
            self._note(getattr(value, "__module__", None), value.__name__)
        elif isinstance(value, numba.types.Type):
            self._note(str(value))
        else:
            self._note(type(value).__name__, getattr(value, "_fields", None))
            self.is_complete = self.is_complete and hasattr(value, "_fields")

    def _add_function(self, function: FunctionType) -> None:
        self.can_crash |= function in self._callers or bool(_UNCHECKED.intersection(names_in(function)))
        if function in self._seen:
            self._note(self._seen.index(function))
            return
        self._seen.append(function)
        self._callers.append(function)
        code = function.__code__
        cells = [cell.cell_contents for cell in function.__closure__ or ()]
        if isinstance(doc := function.__doc__, str) and code.co_consts[:1] == (doc,):
            code = code.replace(co_consts=("", *code.co_consts[1:]))
        self._add((code, function.__defaults__, cells, list(globals_of(function).items())))
        self._callers.pop()


def _is_plain_library(value: object) -> bool:
    """Whether a value is a library's own, and not a user's function in a Numba wrapper such as `vectorize`."""
    return _is_from_library(value) and not hasattr(value, "_dispatcher")


def explicit_signatures(value: object) -> list[Any]:
    """Give the signatures that a helper's Numba decorator restricts it to, or [] if it has no such restriction."""
    return [] if getattr(value, "_can_compile", True) else list(getattr(value, "nopython_signatures", ()))
