"""A checksum shows that a file is as it was written, not who wrote it. This checks what it holds."""

from typing import Any

import numpy as np

from evoarena.errors import InputError

_LARGEST = 2**62


def check_form(value: Any, like: Any, name: str) -> None:
    """Raise InputError unless a value is of the same kind as an example, all the way down.

    A table has at least the example's keys, and a list its length. An array has its dtype and number of axes. Numbers
    are finite, and whole ones are not negative.
    """
    if isinstance(like, dict) and isinstance(value, dict):
        for key, part in like.items():
            check_form(value.get(key), part, f"{name}: {key}")
    elif isinstance(like, list) and isinstance(value, list) and len(value) == len(like):
        for item, part in zip(value, like, strict=True):
            check_form(item, part, name)
    elif not _fits(value, like):
        raise InputError(f"{name} is missing, or is not as evoarena writes it")


def _fits(value: Any, like: Any) -> bool:
    if isinstance(like, np.ndarray):
        is_alike = isinstance(value, np.ndarray) and (value.dtype, value.ndim) == (like.dtype, like.ndim)
        return is_alike and bool(np.isfinite(value).all())
    if isinstance(like, float):
        return type(value) in (int, float) and abs(value) < 1e300
    if isinstance(like, int):
        return type(value) is int and 0 <= value < _LARGEST
    return isinstance(like, str) and isinstance(value, str)
