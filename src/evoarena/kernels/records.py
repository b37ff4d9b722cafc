"""State with named fields: declared once as an annotated class, used from NumPy and from kernels.

A field is `bool`, `int`, `float` (32 bits), `Double`, `Int32`, `Byte`, `Lanes`, or another such class. It may also be
`Annotated[Floats, rows]`, which is a table with a column for each lane, or an `NDArray`, which holds the address of a
flat array elsewhere.

NumPy sees a `Lanes` field as eight floats; a kernel sees it as one value after `lanewise(record)`.
"""

import functools
import math
import typing
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic, models, register_model
from numpy.typing import DTypeLike, NDArray

from evoarena.kernels.lanes import LANES, WIDTH, Lanes

Double = Annotated[float, np.float64]
Int32 = Annotated[int, np.int32]
Byte = Annotated[int, np.uint8]

CACHE_LINE = 64
_Record = TypeVar("_Record")


@functools.cache
def dtype_of(declaration: type) -> np.dtype[np.void]:
    """Give the NumPy layout of a declared record, padded so that vectors in and after it stay aligned."""
    names = []
    formats = []
    offsets = []
    size = 0
    for name, hint in typing.get_type_hints(declaration, include_extras=True).items():
        field = _field_dtype(hint)
        offset = _round_up(size, min(field.itemsize, 4 * WIDTH))
        names.append(name)
        formats.append(field)
        offsets.append(offset)
        size = offset + field.itemsize
    step = min(1 << (size - 1).bit_length(), 4 * WIDTH)
    return np.dtype({"names": names, "formats": formats, "offsets": offsets, "itemsize": _round_up(size, step)})


def _field_dtype(hint: Any) -> np.dtype[Any]:
    if hint is Lanes:
        return np.dtype((np.float32, (WIDTH,)))
    if typing.get_origin(hint) is Annotated and hint.__origin__ in (int, float):
        scalar: type[np.generic] = hint.__metadata__[0]
        return np.dtype(scalar)
    if typing.get_origin(hint) is Annotated:
        return np.dtype((np.float32, (hint.__metadata__[0], WIDTH)))
    if hint in (bool, int, float):
        return np.dtype({bool: np.bool_, int: np.int64, float: np.float32}[hint])
    return np.dtype(np.intp) if typing.get_args(hint) else dtype_of(hint)


@functools.cache
def arrays_of(declaration: type) -> dict[str, np.dtype[Any]]:
    """Give the element type of each field that is an `NDArray`."""
    hints = typing.get_type_hints(declaration, include_extras=True)
    arrays = {name: hint for name, hint in hints.items() if typing.get_origin(hint) not in (None, Annotated)}
    return {name: np.dtype(typing.get_args(typing.get_args(hint)[1])[0]) for name, hint in arrays.items()}


def _round_up(size: int, step: int) -> int:
    return -(-size // step) * step


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike = np.float32) -> NDArray[Any]:
    """Make zeros on cache lines of their own, so that no vector load straddles two lines and no threads share one."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 2 * CACHE_LINE, np.uint8)
    start = -memory.ctypes.data % CACHE_LINE
    return memory[start : start + size].view(dtype).reshape(shape)


def columns(records: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """Split records into a plain array for each field. Files store them so, and thus survive a change of layout."""
    return {name: records[name].copy() for name in records.dtype.names or ()}


class _KernelRecord(types.Record):  # type: ignore[misc]
    @property
    def dtype(self) -> np.dtype[np.void]:
        """Opaque, since NumPy has no type for lanes or pointers."""
        return np.dtype((np.void, self.size))


register_model(_KernelRecord)(models.RecordModel)


def _with_lanes(kind: Any) -> Any:
    if isinstance(kind, types.Record):
        fields = [
            (name, {"type": _with_lanes(field.type), "offset": field.offset}) for name, field in kind.fields.items()
        ]
        return _KernelRecord(fields, kind.size, kind.aligned)
    return LANES if isinstance(kind, types.NestedArray) and kind.shape == (WIDTH,) else kind


def with_pointers(declaration: type[_Record]) -> Callable[[Any], _Record]:
    """Make a function with which a kernel views a record so that its address fields can be indexed like arrays.

    Such arrays have no length and no bounds checks. Kernels that share many arrays can then pass one pointer, and
    compile quickly.
    """
    declared: type = declaration
    stored = numba.from_dtype(dtype_of(declared))
    kinds = dict(stored.members) | {
        name: types.CPointer(types.uint8 if element == np.bool_ else numba.from_dtype(element))
        for name, element in arrays_of(declared).items()
    }
    fields = [(name, {"type": kind, "offset": stored.offset(name)}) for name, kind in kinds.items()]
    pointing = _KernelRecord(fields, stored.size, stored.aligned)
    converter: Callable[[Any], _Record] = intrinsic(
        lambda _, record: (pointing(record), lambda context, builder, signature, values: values[0])
    )
    return converter


def _lanewise(_: Any, record: Any) -> Any:
    return _with_lanes(record)(record), lambda context, builder, signature, values: values[0]


lanewise: Callable[[_Record], _Record] = intrinsic(_lanewise)
"""The same record in memory, with its `Lanes` fields read and written as single values."""
