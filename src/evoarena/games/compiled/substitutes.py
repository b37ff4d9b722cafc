"""Substitutes for constants and functions that Numba cannot compile, or compiles to slow code."""

from numbers import Number
from typing import Any

import numpy as np
from numba import types
from numba.core import ir, ir_utils
from numba.extending import overload

from evoarena.games.compiled.passes import constant_before, rewriting
from evoarena.games.compiled.sines import SINES


def frozen(value: Any) -> Any:
    """Convert a global for Numba.

    Lists of numbers of one type become arrays, and other lists and sets become tuples.
    """
    if isinstance(value, list) and len(kinds := _kinds(value)) == 1 and issubclass(kind := kinds.pop(), Number):
        return _arrays(value, kind)
    return _like(value, map(frozen, value)) if isinstance(value, list | tuple | set | frozenset) else value


def _kinds(value: Any) -> set[type]:
    return {kind for item in value for kind in _kinds(item)} if isinstance(value, list) else {type(value)}


def _arrays(rows: Any, kind: type) -> Any:
    try:
        return np.array(rows, kind)
    except ValueError:  # the rows are uneven
        return tuple(_arrays(row, kind) if isinstance(row, list) else row for row in rows)


def _like(model: Any, items: Any) -> Any:
    """Make a tuple of `items`, of the same NamedTuple class as `model` if that is one."""
    return getattr(model, "_make", tuple)(items)


def _of_one_type(items: tuple[Any, ...]) -> tuple[Any, ...]:
    """Convert a tuple's numbers to their common type. A tuple of rows is converted column by column."""
    if all(isinstance(item, Number) for item in items):
        return tuple(np.array(items).tolist()) if len(set(map(type, items))) > 1 else items
    if all(isinstance(item, tuple) and item and len(item) == len(items[0]) for item in items):
        columns = [_of_one_type(column) for column in zip(*items, strict=True)]
        return tuple(_like(items[0], row) for row in zip(*columns, strict=True))
    return items


@rewriting
def unify_tables(state: Any) -> None:
    """Give the items of a constant tuple such as (0, 0.5) one type, so that Numba can loop over it or index it."""
    for block in state.func_ir.blocks.values():
        for step in list(block.find_insts(ir.Assign)):
            if getattr(step.value, "op", "") in ("getitem", "getiter"):
                table = _constant(state.func_ir, step.value.value)
                if isinstance(table, tuple) and table:
                    step.value.value = constant_before(block, step, _of_one_type(table))


def _constant(code: Any, variable: Any) -> Any:
    """Give the value of a variable if it is known when compiling, and otherwise None."""
    source = ir_utils.guard(ir_utils.get_definition, code, variable)
    if isinstance(source, ir.Global | ir.FreeVar | ir.Const):
        return source.value
    if getattr(source, "op", "") == "getattr":
        return getattr(_constant(code, source.value), source.attr, None)
    if getattr(source, "op", "") == "build_tuple":
        items = tuple(_constant(code, item) for item in source.items)
        return None if any(item is None for item in items) else items
    return None


def clip(a: Any, a_min: Any, a_max: Any) -> Any:
    return np.clip(a, a_min, a_max)


@overload(clip, strict=False, jit_options={"forceinline": True})  # type: ignore[untyped-decorator]
def _compile_clip(a: Any, a_min: Any, a_max: Any) -> Any:
    """Compile `np.clip` for numbers too, since Numba clips only arrays."""
    if any(isinstance(operand, types.Array) for operand in (a, a_min, a_max)):
        return lambda a, a_min, a_max: np.clip(a, a_min, a_max)

    def clip_number(a: Any, a_min: Any, a_max: Any) -> Any:
        raised = a if a_min is None else (a_min if a < a_min else a)
        return raised if a_max is None else (a_max if raised > a_max else raised)

    return clip_number


_FUNCTIONS = SINES | {("numpy", "clip"): clip}
"""All substitute functions, by the (module, name) of the function that each replaces."""


@rewriting
def call_substitutes(state: Any) -> None:
    for block in state.func_ir.blocks.values():
        for step in list(block.find_insts(ir.Assign)):
            if getattr(call := step.value, "op", "") == "call":
                name, module = ir_utils.guard(ir_utils.find_callname, state.func_ir, call) or ("", "")
                substitute = _FUNCTIONS.get((module, name)) if isinstance(module, str) else None
                if substitute and len(call.args) + len(call.kws) == substitute.__code__.co_argcount:
                    call.func = constant_before(block, step, substitute)
