"""The rules and helpers of portable code: a subset of Python that translation.py can translate to other languages.

- The code consists of classes. `__init__` annotates every field, and a name that begins with _ is private.
- A local is a float unless its first assignment is annotated. Never use `/` between two ints, or `%` or `//` on a
  negative int.
- The control flow is `if`, `while`, `break`, `continue`, `return`, and `for` over a `range` without a step. A string
  by itself is a comment.
- A parameter's default is None or a number. In C, a method with numbers for defaults is two functions: one without
  those parameters, and one with them whose name ends in _with.
- The code may call methods, the functions here, and abs, min, max, len, floor, sqrt, sin, cos, tanh, exp and log.
- C allocates nothing. So a variable or field that holds an array or an object is assigned once, and a method that gives
  an array ends by returning a field.
- A local array's size is a number. A field's size may also use variables that have a capacity (a greatest value).
- A local object is static in C, so only a self-test may make one.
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

    `source` is a class, which reads the `constants`. `test` is the agent's method `_check_senses`, which reads the
    `tables` and gives the largest error. `capacities` has the greatest value of each variable in an array's size, since
    C does not allocate.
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
    """Warn the game's developer, in the language's usual way."""
    warnings.warn(message, stacklevel=2)


def require(condition: bool, message: str) -> None:
    """Stop at a mistake in the calling program. JavaScript and C# throw, GDScript asserts, and C aborts."""
    if not condition:
        raise ValueError(message)
