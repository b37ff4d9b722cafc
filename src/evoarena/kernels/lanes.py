"""Eight float32 values that kernels treat as one number.

`Lanes` is an LLVM vector, so `x + v * dt` is one instruction for eight agents with AVX2 and two on Arm. Comparisons
give a `Mask`, and `where(mask, a, b)` stands in for `if`. Lanes never mix unless a kernel asks for `value[lane]`.
The classes here only tell type checkers what compiled code can do; Python has no such values.
"""

import contextlib
import operator
from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_builtin, lower_cast
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import models, register_model
from numpy.typing import NDArray

WIDTH = 8

Floats = NDArray[np.float32]


class Mask(Protocol):
    """One truth value for each lane."""

    def __and__(self, other: "Mask") -> "Mask": ...
    def __or__(self, other: "Mask") -> "Mask": ...
    def __invert__(self) -> "Mask": ...
    def __getitem__(self, lane: int) -> bool: ...


class Lanes(Protocol):
    """One float32 for each lane. In arithmetic with lanes, a plain number counts as that number in every lane."""

    def __add__(self, other: "Value") -> "Lanes": ...
    def __radd__(self, other: float) -> "Lanes": ...
    def __sub__(self, other: "Value") -> "Lanes": ...
    def __rsub__(self, other: float) -> "Lanes": ...
    def __mul__(self, other: "Value") -> "Lanes": ...
    def __rmul__(self, other: float) -> "Lanes": ...
    def __truediv__(self, other: "Value") -> "Lanes": ...
    def __rtruediv__(self, other: float) -> "Lanes": ...
    def __neg__(self) -> "Lanes": ...
    def __abs__(self) -> "Lanes": ...
    def __lt__(self, other: "Value") -> Mask: ...
    def __le__(self, other: "Value") -> Mask: ...
    def __gt__(self, other: "Value") -> Mask: ...
    def __ge__(self, other: "Value") -> Mask: ...
    def __eq__(self, other: "Value") -> Mask: ...  # type: ignore[override]
    def __getitem__(self, lane: int) -> float: ...


Value = Lanes | float


class _LanesType(types.Type):  # type: ignore[misc]
    def can_convert_from(self, context: Any, other: Any) -> Any:
        return Conversion.safe if isinstance(other, types.Float | types.Integer) else None


class _MaskType(types.Type):  # type: ignore[misc]
    pass


LANES, MASK = _LanesType("lanes"), _MaskType("mask")
VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_I32 = ir.IntType(32)
_INDICES = ir.VectorType(_I32, WIDTH)
_ARRAY = types.Array  # as a parameter: any float32 array, or array field of a record

register_model(_LanesType)(lambda manager, kind: models.PrimitiveModel(manager, kind, VECTOR))
register_model(_MaskType)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, ir.VectorType(ir.IntType(1), WIDTH))
)


def emit_spread(builder: Any, scalar: Any) -> Any:
    """Emit the code that repeats one float32 in every lane."""
    first = builder.insert_element(VECTOR(None), scalar, _I32(0))
    return builder.shuffle_vector(first, first, _INDICES([0] * WIDTH))


def emit_call(builder: Any, name: str, *arguments: Any) -> Any:
    """Emit a call of one of LLVM's own vector functions."""
    kind = ir.FunctionType(VECTOR, [VECTOR] * len(arguments))
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{WIDTH}f32"), arguments)


@contextlib.contextmanager
def rolled_loop(builder: Any, count: Any) -> Iterator[Any]:
    """Emit a loop that LLVM neither unrolls nor interleaves, and give its index."""
    with cgutils.for_range(builder, count) as loop:
        yield loop.index
        last = builder.block
        module = builder.module
    hints = [["llvm.loop.unroll.disable"], ["llvm.loop.interleave.count", _I32(1)]]
    node = ir.MDValue(module, [], name=str(len(module.metadata)))
    node.operands = (node, *map(module.add_metadata, hints))
    last.terminator.set_metadata("llvm.loop", node)


@lower_cast(types.Number, _LanesType)  # type: ignore[untyped-decorator]
def _number_to_lanes(context: Any, builder: Any, source: Any, _: Any, value: Any) -> Any:
    return emit_spread(builder, context.cast(builder, value, source, types.float32))


class _Array:
    """A float32 array while code is emitted. Its addresses are checked when NUMBA_BOUNDSCHECK is set."""

    def __init__(self, context: Any, builder: Any, kind: Any, value: Any) -> None:
        self._parts = context, builder, kind, context.make_array(kind)(context, builder, value)

    def address(self, *index: Any) -> Any:
        context, builder, kind, array = self._parts
        return cgutils.get_item_pointer(context, builder, kind, array, index, boundscheck=context.enable_boundscheck)

    def span_address(self, row: Any, start: Any) -> Any:
        builder = self._parts[1]
        self.address(row, builder.add(start, start.type(WIDTH - 1)))  # only for the bounds check
        return builder.bitcast(self.address(row, start), VECTOR.as_pointer())

    def row_address(self, row: Any) -> Any:
        """Give the address of a row. The table must be exactly one vector wide, so that the stride is a constant."""
        _, builder, _, array = self._parts
        self.span_address(row, row.type(0))  # only for the bounds check
        return builder.gep(builder.bitcast(array.data, VECTOR.as_pointer()), [row])


def _define(result: Any, parameters: tuple[Any, ...], emit: Callable[..., Any], key: Any = None) -> Any:
    """Teach Numba an operation: a new function, or with `key`, that operator for operands that are lanes or masks."""
    is_operator = key is not None

    def only_in_kernels(*_: object) -> None:
        raise TypeError("operations on lanes exist only inside kernels")

    key = key or only_in_kernels

    class Template(AbstractTemplate):  # type: ignore[misc]
        def generic(self, given: Any, _: Any) -> Any:
            if len(given) != len(parameters) or (is_operator and not {LANES, MASK} & set(given)):
                return None
            pairs = list(zip(given, parameters, strict=True))
            if any(wanted is _ARRAY and getattr(kind, "dtype", None) != types.float32 for kind, wanted in pairs):
                return None
            return result(*(kind if wanted is _ARRAY else wanted for kind, wanted in pairs))

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        arguments = [
            _Array(context, builder, kind, value) if isinstance(kind, _ARRAY) else value
            for kind, value in zip(signature.args, values, strict=True)
        ]
        value = emit(builder, *arguments)
        return context.get_dummy_value() if result is types.none else value

    Template.key = key
    infer_global(key, types.Function(Template))
    lower_builtin(key, *parameters)(lower)
    return key


def _define_operators() -> None:
    # Nothing may be fused or reordered, so a kernel gives the same bits wherever it is inlined.
    def arithmetic(instruction: str) -> Callable[..., Any]:
        return lambda builder, a, b: getattr(builder, instruction)(a, b)

    def comparison(symbol: str) -> Callable[..., Any]:
        return lambda builder, a, b: builder.fcmp_ordered(symbol, a, b)

    for name, instruction in {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}.items():
        for key in (getattr(operator, name), getattr(operator, f"i{name}")):
            _define(LANES, (LANES, LANES), arithmetic(instruction), key)
    for name, symbol in {"lt": "<", "le": "<=", "gt": ">", "ge": ">=", "eq": "=="}.items():
        _define(MASK, (LANES, LANES), comparison(symbol), getattr(operator, name))
    _define(LANES, (LANES,), lambda builder, a: builder.fneg(a), operator.neg)
    _define(LANES, (LANES,), lambda builder, a: emit_call(builder, "fabs", a), abs)
    _define(MASK, (MASK, MASK), lambda builder, a, b: builder.and_(a, b), operator.and_)
    _define(MASK, (MASK, MASK), lambda builder, a, b: builder.or_(a, b), operator.or_)
    _define(MASK, (MASK,), lambda builder, a: builder.not_(a), operator.invert)
    for result, kind in ((types.float32, LANES), (types.boolean, MASK)):
        _define(result, (kind, types.intp), lambda builder, a, lane: builder.extract_element(a, lane), operator.getitem)


_define_operators()


def _emit_bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), cgutils.intp_t)


def _emit_gather(builder: Any, table: _Array, row: Any, columns: Any) -> Any:
    indices = builder.fptosi(columns, _INDICES)
    result = VECTOR(None)
    for lane in range(WIDTH):
        column = builder.zext(builder.extract_element(indices, _I32(lane)), cgutils.intp_t)
        result = builder.insert_element(result, builder.load(table.address(row, column)), _I32(lane))
    return result


def _emit_exact_dot(builder: Any, a: Any, b: Any) -> Any:
    wide = ir.VectorType(ir.DoubleType(), WIDTH)
    sums = builder.fmul(builder.fpext(a, wide), builder.fpext(b, wide))
    for half in (4, 2, 1):
        parts = (ir.VectorType(_I32, half)(list(range(start, start + half))) for start in (0, half))
        sums = builder.fadd(*(builder.shuffle_vector(sums, sums, part) for part in parts))
    return builder.extract_element(sums, _I32(0))


def _vector_at(builder: Any, base: Any, start: Any) -> Any:
    return builder.bitcast(builder.gep(base, [start]), VECTOR.as_pointer())


def _emit_load(builder: Any, table: _Array, row: Any) -> Any:
    return builder.load(table.row_address(row), align=4)


def _emit_load_span(builder: Any, table: _Array, row: Any, start: Any) -> Any:
    return builder.load(table.span_address(row, start), align=4)


def _emit_store(builder: Any, table: _Array, row: Any, value: Any) -> None:
    builder.store(value, table.row_address(row), align=4)


spread: Callable[[float], Lanes] = _define(LANES, (LANES,), lambda builder, value: value)
"""The number in every lane."""

lane_numbers: Callable[[], Lanes] = _define(LANES, (), lambda builder: VECTOR([float(n) for n in range(WIDTH)]))
"""0, 1, ..., 7."""

where: Callable[[Mask, Value, Value], Lanes] = _define(
    LANES, (MASK, LANES, LANES), lambda builder, mask, a, b: builder.select(mask, a, b)
)
"""The first value in the lanes where the mask holds, the second elsewhere."""

minimum: Callable[[Value, Value], Lanes] = _define(
    LANES, (LANES, LANES), lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b)
)
"""The smaller value; the second if the first is NaN."""

maximum: Callable[[Value, Value], Lanes] = _define(
    LANES, (LANES, LANES), lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b)
)
"""The larger value; the second if the first is NaN."""

multiply_add: Callable[[Value, Value, Value], Lanes] = _define(
    LANES, (LANES, LANES, LANES), lambda builder, a, b, c: emit_call(builder, "fmuladd", a, b, c)
)
"""`a * b + c` in one instruction, for the hottest loops."""

sqrt: Callable[[Lanes], Lanes] = _define(LANES, (LANES,), lambda builder, a: emit_call(builder, "sqrt", a))
floor: Callable[[Lanes], Lanes] = _define(LANES, (LANES,), lambda builder, a: emit_call(builder, "floor", a))

exact_dot: Callable[[Lanes, Lanes], float] = _define(types.float64, (LANES, LANES), _emit_exact_dot)
"""The sum of the lanes' products, in doubles."""

any_lane: Callable[[Mask], bool] = _define(
    types.boolean, (MASK,), lambda builder, mask: cgutils.is_true(builder, _emit_bits(builder, mask))
)
"""Whether the mask holds anywhere."""

bits: Callable[[Mask], int] = _define(types.intp, (MASK,), _emit_bits)
"""The mask as a number: lane 0 is its lowest bit."""

lowest_bit: Callable[[int], int] = _define(
    types.intp, (types.intp,), lambda builder, number: builder.cttz(number, cgutils.false_bit)
)
"""The position of the lowest bit that is set; 64 if none is."""

count_bits: Callable[[int], int] = _define(types.intp, (types.intp,), lambda builder, number: builder.ctpop(number))
"""How many bits are set."""

load: Callable[[Floats, int], Lanes] = _define(LANES, (_ARRAY, types.intp), _emit_load)
"""`table[row]`, where the table has one column for each lane."""

load_span: Callable[[Floats, int, int], Lanes] = _define(LANES, (_ARRAY, types.intp, types.intp), _emit_load_span)
"""`table[row, start : start + 8]`."""

store: Callable[[Floats, int, Value], None] = _define(types.none, (_ARRAY, types.intp, LANES), _emit_store)
"""`table[row] = value`."""

_POINTER = types.CPointer(types.float32)

load_at: Callable[[Floats, int], Lanes] = _define(
    LANES, (_POINTER, types.intp), lambda builder, base, start: builder.load(_vector_at(builder, base, start), align=4)
)
"""`numbers[start : start + 8]`, of a record's field as `with_pointers` gives it."""

store_at: Callable[[Floats, int, Value], None] = _define(
    types.none,
    (_POINTER, types.intp, LANES),
    lambda builder, base, start, value: builder.store(value, _vector_at(builder, base, start), align=4),
)

gather: Callable[[Floats, int, Lanes], Lanes] = _define(LANES, (_ARRAY, types.intp, LANES), _emit_gather)
"""`table[row, columns]`, with each lane's column as a whole number."""
