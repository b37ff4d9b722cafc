"""What portable code is written with: Python so plain that translation.py can say it in other languages.

- It is classes. `__init__` annotates every field, and a name that begins with _ is private.
- A local is a float unless its first assignment is annotated. `/` is never between two ints, nor `%` and `//` on a
  negative one.
- It has `if`, `while`, `break`, `return`, and `for` over a `range`. A string by itself is a comment.
- It calls its own methods, the functions here, and abs, min, max, len, floor, sqrt, sin, cos and tanh.
"""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Doubles = NDArray[np.float64]
Ints = NDArray[np.int64]
Flags = NDArray[np.bool_]

Constant = float | Sequence[str] | NDArray[Any]


class Sensor(NamedTuple):
    """Portable code that computes an agent's senses in a user's game. An entry of `registry.SENSORS` makes one.

    `source` is a class. `test` is a method `_check_senses` for the agent, which reads the `tables` and gives its
    largest error. C does not allocate, so it needs the `capacities` of the arrays whose sizes are variables.
    """

    source: str
    test: str
    tables: Mapping[str, Constant]
    capacities: Mapping[str, int]


def floats(size: int) -> Floats:
    return np.zeros(size, np.float32)


def doubles(size: int) -> Doubles:
    return np.zeros(size)


def ints(size: int) -> Ints:
    return np.zeros(size, np.int64)


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)
