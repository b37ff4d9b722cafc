"""What portable code is written with: Python so plain that translation.py can say it in other languages.

- It is classes. `__init__` annotates every field, and a name that begins with _ is private.
- A local is a float unless its first assignment is annotated. `/` is never between two ints, nor `%` and `//` on a
  negative one.
- It has `if`, `while`, `break`, `continue`, `return`, and `for` over a `range` without a step. A string by itself is a
  comment.
- A parameter's default is None or a number. In C, a method with numbers for defaults is two functions: one without
  those parameters, and one with them whose name ends in _with.
- It calls methods, the functions here, and abs, min, max, len, floor, sqrt, sin, cos, tanh, exp and log.
- C allocates nothing. So a variable or field that holds an array or an object is assigned once, and a method that gives
  an array ends by returning a field. The size of a field's array is made of numbers and of variables that have a
  capacity; that of a local array is a number. A local object is static in C, so only a self-test makes one.
"""

import secrets
import warnings
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Constant = float | Sequence[str] | NDArray[Any]


class Sensor(NamedTuple):
    """Portable code that computes an agent's senses in a user's game. An entry of `registry.SENSORS` makes one.

    `source` is a class, which reads the `constants`. `test` is a method `_check_senses` for the agent, which reads the
    `tables` and gives its largest error. C does not allocate, so it needs
    the `capacities` of the arrays whose sizes are variables.
    """

    source: str
    constants: Mapping[str, Constant]
    test: str
    tables: Mapping[str, Constant]
    capacities: Mapping[str, int]


def floats(size: int) -> Floats:
    return np.zeros(size, np.float32)


def doubles(size: int) -> Doubles:
    return np.zeros(size)


def ints(size: int) -> Ints:
    return np.zeros(size, np.int64)


def flags(size: int) -> Flags:
    return np.zeros(size, np.bool_)


def is_finite(value: float) -> bool:
    """Whether the value is a number that a 32-bit float can hold."""
    return abs(value) <= float(np.finfo(np.float32).max)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def fresh_seed() -> float:
    """A whole number below 2^32 that differs from call to call, and from one run of the program to the next."""
    return float(secrets.randbits(32))


def refuse(message: str) -> NoReturn:
    """End a public method that gives an array, with an error from which its caller can recover.

    JavaScript and C# throw. C and GDScript return null from this method alone, with the message in the field `error`.
    """
    raise ValueError(message)


def warn(message: str) -> None:
    """Tell the game's developer something, wherever the language puts warnings."""
    warnings.warn(message, stacklevel=2)


def require(condition: bool, message: str) -> None:
    """Stop at a mistake in the calling program. JavaScript and C# throw, GDScript asserts, and C aborts."""
    if not condition:
        raise ValueError(message)
