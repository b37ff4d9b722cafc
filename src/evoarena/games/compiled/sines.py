"""Sine and cosine without a call or a branch, so that a rule with them can still become vector instructions.

The angle is reduced to within π/4 of a multiple of π/2, where Taylor's series is exact to the last place or two.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

_ROUNDER = 1.5 * 2**52  # adding this rounds a float to a whole number, which the sum's lowest bits then hold
_HALF_PI_REST = 6.123233995736766e-17  # the true π/2 less the float math.pi / 2


@intrinsic  # type: ignore[untyped-decorator]
def _multiply_add(_: Any, a: Any, b: Any, c: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        kind = values[0].type
        name = f"llvm.fmuladd.f{signature.return_type.bitwidth}"
        function = cgutils.get_or_insert_function(builder.module, ir.FunctionType(kind, [kind] * 3), name)
        return builder.call(function, values)

    return a(a, a, a), emit


def _shifted_sine(real: Any, terms: int, quarters: int) -> Callable[[float], float]:
    """Make a function that gives sin(x + quarters × π/2), in the float type `real`."""
    odd, even = (tuple(real((-1) ** n / math.factorial(2 * n + k)) for n in range(terms, 0, -1)) for k in (1, 0))

    def sine(x: float) -> Any:
        shifted = _multiply_add(np.float64(x), 2 / math.pi, _ROUNDER)
        turns = shifted - _ROUNDER
        rest = real(_multiply_add(turns, -_HALF_PI_REST, _multiply_add(turns, -math.pi / 2, np.float64(x))))
        rest = rest if abs(rest) < 1 else rest * real(0)  # an angle so large that it has no digits left
        square = rest * rest
        odd_sum = odd[0]
        even_sum = even[0]
        for term in range(1, terms):
            odd_sum, even_sum = _multiply_add(odd_sum, square, odd[term]), _multiply_add(even_sum, square, even[term])
        values = _multiply_add(odd_sum * square, rest, rest), _multiply_add(even_sum, square, real(1))
        quarter = np.int32(np.float64(shifted).view(np.int64) + quarters)
        value = values[1] if quarter & 1 else values[0]
        return -value if quarter & 2 else value

    return sine


def _substitute(original: Any, quarters: int) -> Any:
    def function(x: Any) -> Any:
        return original(x)

    def choose(x: Any) -> Any:
        if isinstance(x, types.Float | types.Integer):
            return (
                _shifted_sine(np.float32, 4, quarters) if x == types.float32 else _shifted_sine(np.float64, 8, quarters)
            )
        return lambda x: original(x)

    overload(function, strict=False, jit_options={"forceinline": True, "error_model": "numpy"})(choose)
    return function


SINES = {
    (library.__name__, name): _substitute(getattr(library, name), quarters)
    for library in (math, np)
    for name, quarters in {"sin": 0, "cos": 1}.items()
}
"""The substitutes for sin and cos, by (module, name)."""
