"""Addresses in compiled code: calling them, and seeing them as records and arrays."""

from collections.abc import Callable
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from evoarena.evaluators.breadcrumbs import CALLS, FUNCTION
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import rolled_loop

SIGNATURE = types.intp(types.intp, types.intp, types.intp)
"""The signature of every entry: the address of a block or a header, and two numbers."""


def _call(_: Any, address: Any, block: Any, a: Any, b: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention = context.call_conv
        returned = SIGNATURE.return_type
        taken = SIGNATURE.args
        function = builder.inttoptr(values[0], convention.get_function_type(returned, taken).as_pointer())
        status, result = convention.call_function(builder, function, returned, taken, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.intp(types.intp, *SIGNATURE.args), emit


def _call_c(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(cgutils.int32_t, [cgutils.intp_t] * 4)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int32(*[types.intp] * 5), emit


def _pointer(_: Any, address: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.inttoptr(values[0], cgutils.voidptr_t)

    return types.voidptr(types.intp), emit


def _record_at(_: Any, pointer: Any, offset: Any, dtype: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = builder.gep(values[0], [values[1]], inbounds=True)
        return builder.bitcast(place, context.get_value_type(signature.return_type))

    return dtype.dtype(types.voidptr, types.intp, dtype), emit


def _address_of(_: Any, record: Any) -> Any:
    return types.intp(record), lambda context, builder, signature, values: builder.ptrtoint(values[0], cgutils.intp_t)


def _stack_bytes(_: Any, size: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = cgutils.alloca_once(builder, ir.ArrayType(ir.IntType(64), size.literal_value // 8 + 1))
        return builder.bitcast(words, cgutils.voidptr_t)

    return (types.voidptr(size), emit) if isinstance(size, types.IntegerLiteral) else None


def _any_of_lanes(typing: Any, body: Any, base: Any, lanes: Any, slot: Any) -> Any:
    inner = typing.resolve_function_type(body, (base, types.intp, types.intp), {})

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        found = cgutils.alloca_once_value(builder, cgutils.false_bit)
        run = context.get_function(body, inner)
        with rolled_loop(builder, values[2]) as index:  # unrolling would leave too few lanes to vectorise
            builder.store(builder.or_(builder.load(found), run(builder, [values[1], index, values[3]])), found)
        return builder.load(found)

    return types.boolean(body, base, types.intp, types.intp), emit


def _promise_no_aliases(_: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        for argument in context.call_conv.get_arguments(builder.function):
            if isinstance(argument.type, ir.PointerType):
                argument.add_attribute("noalias")
        return context.get_dummy_value()

    return types.none(), emit


promise_no_aliases: Callable[[], None] = intrinsic(_promise_no_aliases)
"""Tells LLVM that no memory is reached through more than one of the calling function's pointers."""

any_of_lanes: Callable[[Any, Any, int, int], bool] = intrinsic(_any_of_lanes)
"""Calls `body(base, lane, slot)` for every lane below `lanes`, and gives whether any call gave true."""

call: Callable[[int, int, int, int], int] = intrinsic(_call)
"""Calls the entry at an address. It uses Numba's own calling convention, so that an exception reaches Python."""

call_c: Callable[[int, int, int, int, int], int] = intrinsic(_call_c)
"""Calls a C function of up to four pointers or integers. A function that takes fewer ignores the rest."""

pointer: Callable[[int], Any] = intrinsic(_pointer)
record_at: Callable[[Any, int, Any], Any] = intrinsic(_record_at)
address_of: Callable[[Any], int] = intrinsic(_address_of)

stack_bytes: Callable[[int], Any] = intrinsic(_stack_bytes)
"""Gives a pointer to a constant number of bytes on the stack. LLVM can often keep an array there in registers."""

array_at: Callable[[Any, Any, Any], Any] = numba.carray


@entry_point
def call_marked(marker: NDArray[np.int64], function: int, address: int, header: int, count: int) -> int:
    """Call a batch entry for the first `count` episodes. Meanwhile `marker` names the function; see breadcrumbs.py."""
    marker[FUNCTION] = function + 1
    marker[CALLS] += 1
    result = call(address, header, 0, count)
    marker[FUNCTION] = 0
    return result
