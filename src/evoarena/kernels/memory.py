"""Two instructions that Numba does not offer."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

BLOCK = 32


def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        data = context.make_array(array)(context, builder, values[0]).data
        address = builder.bitcast(builder.gep(data, [values[1]]), cgutils.voidptr_t)
        whole = cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, whole, whole, whole])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), [address, *map(whole, (0, 3, 1))]
        )
        return context.get_dummy_value()

    return types.none(array, types.intp), emit


prefetch: Callable[[NDArray[Any], int], None] = intrinsic(_prefetch)
"""Start fetching `array.flat[index]` from memory. It is only a hint, so any index is safe."""


def _copy_block(_: Any, array: Any, target: Any, source: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        parts = context.make_array(array)(context, builder, values[0])
        block = ir.VectorType(ir.IntType(8), BLOCK)
        for start in values[1:] if context.enable_boundscheck else ():
            cgutils.get_item_pointer(
                context, builder, array, parts, [builder.add(start, start.type(BLOCK - 1))], boundscheck=True
            )
        to, origin = (builder.bitcast(builder.gep(parts.data, [start]), block.as_pointer()) for start in values[1:])
        builder.store(builder.load(origin, align=1), to, align=1)
        return context.get_dummy_value()

    return types.none(array, types.intp, types.intp), emit


copy_block: Callable[[NDArray[np.uint8], int, int], None] = intrinsic(_copy_block)
"""`array[target : target + BLOCK] = array[source : source + BLOCK]`, in one move."""
