"""Support for the state's array fields in compiled code: bool arrays, and assignment to a whole array."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.core import analysis, cgutils, ir, ir_utils
from numba.core.datamodel import models
from numba.core.errors import TypingError
from numba.extending import intrinsic, lower_cast, overload, register_model

from evoarena.games.compiled.passes import assign_before, call_before, position, rewriting
from evoarena.games.compiled.state import StateLayout
from evoarena.games.machine.entries import inlined_as

_VIEWING = {"getattr", "getitem", "static_getitem", "call", "build_tuple", "exhaust_iter"}
"""The operations whose result may share memory with an operand."""


class _FlagArray(types.NestedArray):  # type: ignore[misc]
    """The type of a bool array in a record. Numba's NestedArray needs a width in bits, which its bool type lacks."""

    size = 1

    def __init__(self, shape: tuple[int, ...]) -> None:
        self._shape = shape
        types.Array.__init__(self, types.boolean, len(shape), "C", name=f"nestedarray(bool, {shape})")


register_model(_FlagArray)(models.NestedArrayModel)


@lower_cast(types.NestedArray, types.Array)  # type: ignore[untyped-decorator]
def _as_any_array(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    """Cast a field to an ordinary array, which Numba refuses.

    A variable needs this if it holds a field on one path and a new array on another.
    """
    return value


def with_flags(rule: Any, layout: StateLayout, name: str) -> Any:
    """Wrap `rule` so that it sees the state's bool arrays as bool, although they are stored as bytes."""
    if not layout.flags:
        return rule
    stored = numba.from_dtype(layout.dtype)
    kinds = dict(stored.members) | {field: _FlagArray(layout.dtype[field].shape) for field in layout.flags}
    fields = [(field, {"type": kind, "offset": stored.offset(field)}) for field, kind in kinds.items()]
    declared = types.Record(fields, stored.size, stored.aligned)
    as_declared = intrinsic(lambda _, state: (declared(state), lambda context, builder, signature, values: values[0]))

    def flagged(state: Any, *rest: Any) -> Any:
        return rule(as_declared(state), *rest)

    return inlined_as(flagged, name)


@intrinsic  # type: ignore[untyped-decorator]
def _require_same_shape(_: Any, is_same: Any) -> Any:
    """Raise unless `is_same`. As an intrinsic, it raises in the user's function, and so at the user's line."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        with cgutils.if_unlikely(builder, builder.not_(values[0])):
            message = "an array field keeps the shape of its default, and is given an array of another shape"
            context.call_conv.return_user_exc(builder, ValueError, (message,))
        return context.get_dummy_value()

    return types.none(types.boolean), emit


def _detached(value: Any, field: Any) -> Any:
    """Give `value`, or a copy of it if it is a view of the array `field`."""


@overload(_detached, strict=False)  # type: ignore[untyped-decorator]
def _compile_detached(value: Any, field: Any) -> Any:
    if not isinstance(value, types.Array) or value.dtype != field.dtype:
        return lambda value, field: value
    return lambda value, field: value.copy() if value.ctypes.data - field.ctypes.data < field.nbytes else value


def _copy_into(field: Any, value: Any) -> Any:
    """Copy `value` into the array `field`. Gives False, and copies nothing, if the shapes differ."""


@overload(_copy_into, strict=False)  # type: ignore[untyped-decorator]
def _compile_copy_into(field: Any, value: Any) -> Any:
    if isinstance(value, types.BaseTuple | types.List):
        return lambda field, value: _copy_into(field, np.array(value))
    if not isinstance(value, types.Array) or value.ndim != field.ndim:
        raise TypingError("an array field is given something of another shape")

    def copy(field: Any, value: Any) -> bool:
        if field.shape != value.shape:
            return False
        source = _detached(value, field)
        for index in np.ndindex(field.shape):
            field[index] = source[index]
        return True

    return copy


@rewriting
def copy_into_array_fields(state: Any) -> None:
    """Turn `state.a = value` into a copy of the values.

    In Python, a variable that held the old `state.a` keeps the old values, and a swap relies on that. So each such
    variable that is still in use gets its own copy first.
    """
    code = state.func_ir
    for block in code.blocks.values():
        for step in list(block.find_insts(ir.SetAttr)):
            if step.attr not in state.layout.arrays:
                continue
            if not _is_updated_in_place(code, step):
                views = _views_of(code, step.attr) & _used_after(code, block, step)
                field = assign_before(block, step, ir.Expr.getattr(step.target, step.attr, step.loc))
                for view in map(block.scope.get_exact, sorted(views)):
                    call_before(block, step, _detached, [view, field], view)
                is_same = call_before(block, step, _copy_into, [field, step.value])
                call_before(block, step, _require_same_shape, [is_same])
            del block.body[position(block, step)]


def _reads(expression: Any, field: str) -> bool:
    return getattr(expression, "op", "") == "getattr" and expression.attr == field


def _is_updated_in_place(code: Any, step: Any) -> bool:
    """Whether the step ends `state.a += value`, which has changed the array already."""
    update = ir_utils.guard(ir_utils.get_definition, code, step.value)
    if getattr(update, "op", "") != "inplace_binop" or not step.value.is_temp:
        return False
    return _reads(ir_utils.guard(ir_utils.get_definition, code, update.lhs), step.attr)


def _views_of(code: Any, field: str) -> set[str]:
    """Give the names of the variables that may share memory with a field."""
    steps = [step for block in code.blocks.values() for step in block.find_insts(ir.Assign)]
    found = {step.target.name for step in steps if _reads(step.value, field)}
    count = 0
    while count < len(found):
        count = len(found)
        for step in steps:
            is_viewing = isinstance(step.value, ir.Var) or getattr(step.value, "op", "") in _VIEWING
            if is_viewing and any(variable.name in found for variable in step.list_vars()):
                found.add(step.target.name)
    return found


def _used_after(code: Any, block: Any, step: Any) -> set[str]:
    uses = analysis.compute_use_defs(code.blocks)
    live = analysis.compute_live_map(analysis.compute_cfg_from_blocks(code.blocks), code.blocks, *uses)
    rest = ir.Block(block.scope, block.loc)
    rest.body = block.body[position(block, step) + 1 :]
    here = analysis.compute_use_defs({0: rest})
    later = {name for label in block.terminator.get_targets() for name in live[label]}
    return set(here.usemap[0] | (later - here.defmap[0]))
