"""Converting a Gymnasium observation to a row of senses, by a plan that is made once from the observation space."""

import contextlib
import functools
import math
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from evoarena.errors import InputError
from evoarena.games.gym.structures import Mapped, structure_of
from evoarena.games.senses import MAX_SENSES, Structure
from evoarena.kernels.lanes import Floats

Keys = tuple[Any, ...]
_NUMBERS = (spaces.Box, spaces.MultiBinary)


class Leaf(NamedTuple):
    """A space that holds no others, and the keys that lead to it."""

    name: str
    keys: Keys
    space: Any

    def element_names(self) -> list[str]:
        """Name each element: `key` for a single number, and otherwise as in `key[2]` or `key[2,0]`."""
        if math.prod(self.space.shape) == 1:
            return [self.name]
        return [f"{self.name}[{','.join(map(str, index))}]" for index in np.ndindex(self.space.shape)]

    def options(self) -> list[range]:
        """The values that each element of a discrete space can have."""
        if isinstance(self.space, spaces.MultiBinary):
            return [range(2)] * math.prod(self.space.shape)
        counts = self.space.n if isinstance(self.space, spaces.Discrete) else self.space.nvec
        starts = np.ravel(self.space.start).tolist()
        return [range(start, start + count) for start, count in zip(starts, np.ravel(counts).tolist(), strict=True)]


def leaves(space: Any, name: str, keys: Keys = ()) -> Iterator[Leaf]:
    """Yield the leaves of a space, in the order of `gymnasium.spaces.flatten`."""
    if isinstance(space, spaces.Dict):
        for key, part in space.spaces.items():
            yield from leaves(part, f"{name}.{key}" if keys else str(key), (*keys, key))
    elif isinstance(space, spaces.Tuple):
        for index, part in enumerate(space.spaces):
            yield from leaves(part, f"{name}[{index}]", (*keys, index))
    else:
        yield Leaf(name, keys, space)


def numbered(kind: str, count: int) -> tuple[str, ...]:
    return tuple(f"{kind}_{n}" for n in range(count))


class Observations:
    """A Gymnasium observation space as a flat list of senses.

    `names`, `half_ranges` and `fixed_spreads` have an entry for each sense. `notices` are for the user.

    If `most_entities` is above 0, an image becomes a grid and a sequence becomes entities, which `structures` lists.
    Their senses are divided by `fixed_spreads`, which is 0 for any other sense.
    """

    def __init__(self, space: Any, *, is_named: bool, most_entities: int = 0) -> None:
        self._parts: list[tuple[Leaf, slice, Mapped | None]] = []
        self.notices: list[str] = []
        count = 0
        left_out = []
        for leaf in leaves(space, "observation"):
            mapped = structure_of(leaf.name, leaf.space, most_entities) if most_entities else None
            size = mapped.shape.size if mapped else _size(leaf.space, takes_text=not is_named)
            if size is None:
                left_out.append(leaf.name)
            elif size:
                self._parts.append((leaf, slice(count, count := count + size), mapped))
        if not 0 < count <= MAX_SENSES:
            raise InputError(f"observations must be 1 to {MAX_SENSES} numbers, and {space!s:.200} has {count:,}")
        if left_out:
            self.notices.append(f"Left out of the senses, since they are not numbers: {', '.join(left_out)}.")
        self.structures = tuple(Structure(span.start, mapped.shape) for _, span, mapped in self._parts if mapped)
        self.names = numbered("observation", count)
        if self.structures or (is_named and not isinstance(space, spaces.Box)):
            parts = (mapped.shape.sense_names() if mapped else _names(leaf) for leaf, _, mapped in self._parts)
            self.names = tuple(name for names in parts for name in names)
        self.half_ranges = np.full(count, 0.5)
        self.fixed_spreads = np.zeros(count)
        for leaf, span, mapped in self._parts:
            if mapped:
                self.fixed_spreads[span] = np.resize(mapped.spreads, mapped.shape.size)
                self.notices.append(mapped.notice)
            elif isinstance(leaf.space, spaces.Box):
                self.half_ranges[span] = np.ravel(leaf.space.high.astype(float) / 2 - leaf.space.low / 2)

    def writer(self, row: Floats) -> Callable[[Any], None]:
        """Make a function that flattens an observation into `row`."""
        parts = [
            (leaf.keys, functools.partial(mapped.write, row[span]) if mapped else _leaf_writer(leaf.space, row[span]))
            for leaf, span, mapped in self._parts
        ]
        if not parts[0][0]:
            return parts[0][1]

        def write(observation: Any) -> None:
            for keys, write_leaf in parts:
                value = observation
                for key in keys:
                    value = value[key]
                write_leaf(value)

        return write


def _size(space: Any, *, takes_text: bool) -> int | None:
    with contextlib.suppress(NotImplementedError, ValueError):
        if space.is_np_flattenable and (takes_text or not isinstance(space, spaces.Text)):
            return int(spaces.flatdim(space))
    return None


def _names(leaf: Leaf) -> list[str]:
    """Name a leaf's senses. A discrete element is one-hot: the sense `key=2` is 1 while `key` is 2, and otherwise 0."""
    if isinstance(leaf.space, _NUMBERS):
        return leaf.element_names()
    if isinstance(leaf.space, spaces.Discrete | spaces.MultiDiscrete):
        elements = zip(leaf.element_names(), leaf.options(), strict=True)
        return [f"{name}={option}" for name, options in elements for option in options]
    return [f"{leaf.name}[{n}]" for n in range(spaces.flatdim(leaf.space))]


def _leaf_writer(space: Any, senses: Floats) -> Callable[[Any], None]:
    size = len(senses)
    dtype = space.dtype
    start = getattr(space, "start", 0)

    def numbers(value: Any) -> None:
        senses[:] = np.asarray(value, dtype).reshape(size)

    def one_hot(value: Any) -> None:
        if not 0 <= (index := value - start) < size:
            raise ValueError(f"the observation {value} is not in {space}")
        senses.fill(0)
        senses[index] = 1

    def other(value: Any) -> None:
        senses[:] = np.asarray(spaces.flatten(space, value))

    return numbers if isinstance(space, _NUMBERS) else one_hot if isinstance(space, spaces.Discrete) else other
