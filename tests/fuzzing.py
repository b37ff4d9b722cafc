"""Seeded damage to sound input: to its text, or to its structure."""

import copy
import re

import numpy as np

_WORDS = [
    *(b"", b"0", b"-1", b"1e308", b"1e-320", b"nan", b"-inf", b"9" * 30, b"9" * 5000, b"null", b"true", b"[]", b"{}"),
    *(b"\0", b"\xff\xfe", b"\r", b"\n", b'"', b",", b";", b"#", b"@", b"*", b"|", b"\\", b"[" * 5000, "²٣é".encode()),
]
_VALUES = [
    *(None, True, 0, 1, -1, 2, 255, 2**31, -(2**63), 10**400, 0.5, 1e38, -1e308, float("nan"), float("inf")),
    *("", "x", "\0", "\ud800", "9" * 400, [], [[]], [0], [1, 2], ["x", None], {}, {"x": 1}),
]


def garbled(content, rng):
    """Bytes with a few words or bytes replaced, repeated or cut."""
    for _ in range(rng.choice([1, 1, 2, 5])):
        start, end = rng.choice([word.span() for word in re.finditer(rb"[\w.]+|\W|$", content[:20_000])])
        piece = content[start : end + rng.choice([0, 0, 9, 200])]
        middle = rng.choice([rng.choice(_WORDS), rng.choice(_WORDS), piece * rng.choice([2, 70]), rng.randbytes(1)])
        content = content[:start] + middle + (content[end:] if rng.random() < 0.95 else b"")
    return content


def mutated(value, rng):
    """Plain data and arrays with one part replaced, dropped or repeated."""
    if isinstance(value, np.ndarray) and value.size and rng.random() < 0.9:
        return _mutated_array(value, rng)
    if not isinstance(value, dict | list) or not value or rng.random() < 0.04:
        is_near = type(value) in (int, float) and rng.random() < 0.4
        return value + rng.choice([-1, 1, 100]) if is_near else rng.choice(_VALUES)
    value, chance = copy.copy(value), rng.random()
    keys = list(value) if isinstance(value, dict) else range(len(value))
    (key,) = rng.choices(keys, [min(_parts(value[key]), 30) for key in keys])
    if chance < 0.05:
        del value[key]
    elif chance < 0.1 and isinstance(value, list):
        value.append(value[key])
    else:
        value[key] = mutated(value[key], rng)
    return value


def _parts(value):
    return 1 + sum(map(_parts, value.values())) if isinstance(value, dict) else 1 + 3 * isinstance(value, np.ndarray)


def _mutated_array(array, rng):
    if rng.random() < 0.2:
        return rng.choice([array.ravel()[:-1], array[None], array.astype(bool)])
    array, is_float = array.copy(), array.dtype.kind == "f"
    odd = [0, -1, 1e30, -1e30, np.nan] if is_float else [0, -1, -2, 1, 4, 127, 250, 10**6, 2**31 - 1]
    array.flat[rng.randrange(array.size) if rng.random() < 0.8 else slice(None)] = np.array(rng.choice(odd)).astype(
        array.dtype
    )
    return array
