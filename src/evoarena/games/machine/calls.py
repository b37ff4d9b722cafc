"""Calling a game's function by its address, from a kernel. Each takes up to four addresses or whole numbers."""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import LANES, VECTOR, WIDTH, Lanes

SIGNATURE = types.int32(types.intp, types.intp, types.intp, types.intp)
"""Of a compiled Python game's entries. A C function that takes fewer arguments ignores the rest of the registers."""


def _call_c(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = ir.FunctionType(cgutils.int32_t, [cgutils.intp_t] * 4)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return types.int32(types.intp, *SIGNATURE.args), emit


def _call_numba(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any) -> Any:
    """By Numba's own convention, so that an exception goes on to Python."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        convention, returned, taken = context.call_conv, SIGNATURE.return_type, SIGNATURE.args
        function = builder.inttoptr(values[0], convention.get_function_type(returned, taken).as_pointer())
        status, result = convention.call_function(builder, function, returned, taken, values[1:])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    return types.int32(types.intp, *SIGNATURE.args), emit


def _row_address(_: Any, array: Any, row: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = context.make_array(array)(context, builder, values[0])
        offset = builder.mul(values[1], builder.extract_value(parts.strides, 0))
        return builder.add(builder.ptrtoint(parts.data, cgutils.intp_t), offset)

    return types.intp(array, types.intp), emit


def _column(_: Any, array: Any, column: Any) -> Any:
    """Eight plain loads. Left to itself, LLVM makes gathers and scatters, which take many times as long."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts, result = context.make_array(array)(context, builder, values[0]), VECTOR(None)
        for lane in range(WIDTH):
            address = cgutils.get_item_pointer(context, builder, array, parts, [values[1].type(lane), values[1]])
            value = context.cast(builder, builder.load(address), array.dtype, types.float32)
            result = builder.insert_element(result, value, cgutils.int32_t(lane))
        return result

    return LANES(array, types.intp), emit


column: Callable[[NDArray[Any], int], Lanes] = intrinsic(_column)
"""`array[:, column]` of an array with a row a lane."""

_c, _numba = intrinsic(_call_c), intrinsic(_call_numba)

row_address: Callable[[NDArray[Any], int], int] = intrinsic(_row_address)
"""Where `array[row]` begins."""


@inlined
def call(address: int, is_native: bool, a: int, b: int, c: int, d: int) -> int:
    return int(_c(address, a, b, c, d) if is_native else _numba(address, a, b, c, d))


@entry_point
def call_once(address: int, is_native: bool, a: int, b: int, c: int, d: int) -> int:
    return call(address, is_native, a, b, c, d)
