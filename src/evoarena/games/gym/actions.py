"""Converting a row of numbers to a Gymnasium action, and an action mask to flags for the allowed options."""

import operator
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from evoarena.brains.agent import Scaling
from evoarena.brains.controls import MAX_OUTPUTS, Choice, Control, decode, option_counts, output_names
from evoarena.errors import InputError
from evoarena.games.gym.observations import Leaf, leaves, numbered
from evoarena.games.rounds import Numbers
from evoarena.kernels.lanes import Floats

MASK = "action_mask"
_KINDS = (spaces.Box, spaces.Discrete, spaces.MultiDiscrete, spaces.MultiBinary)
_UNBOUNDED = 1e30


class Actions:
    """A Gymnasium action space as a flat list of controls, each a value or a choice.

    `controls`, `counts` (of options), `starts`, `low`, `high` and `ranges` have an entry for each control. `names` and
    `scaling` describe a network's outputs.
    """

    def __init__(self, space: Any) -> None:
        self.space = space
        self._leaves = list(leaves(space, "action"))
        for leaf in self._leaves:
            if not isinstance(leaf.space, _KINDS):
                raise InputError(
                    "actions must be Box, Discrete, MultiDiscrete or MultiBinary, or a Dict or Tuple of them, "
                    f"and '{leaf.name}' is {leaf.space!s:.200}"
                )
        if not 0 < (count := spaces.flatdim(space)) <= MAX_OUTPUTS:
            raise InputError(f"actions must have 1 to {MAX_OUTPUTS} numbers or options, not {count:,}")
        self.controls = tuple(control for leaf in self._leaves for control in _controls(leaf))
        self.names = output_names(self.controls)
        if isinstance(space, spaces.Box | spaces.Discrete):
            self.names = numbered("action", count)
            self.controls = self.names if isinstance(space, spaces.Box) else (Choice("action", self.names),)
        self.counts = np.array(option_counts(self.controls))
        self.starts = tuple(start for leaf in self._leaves for start in _starts(leaf))
        self.low, self.high = np.hstack([_bounds(leaf.space) for leaf in self._leaves])
        low, high = np.repeat([self.low, self.high], np.maximum(self.counts, 1), axis=1)
        is_bounded = (np.abs(low) < _UNBOUNDED) & (np.abs(high) < _UNBOUNDED)
        low, high = np.where(is_bounded, low, -1), np.where(is_bounded, high, 1)
        bounds = np.array([self.low, self.high])
        bounds = np.where(np.abs(bounds) < _UNBOUNDED, bounds, np.copysign(np.inf, bounds))
        self.ranges = tuple((least, greatest) for least, greatest in bounds.T.tolist())
        self._is_bounded = is_bounded
        self.scaling = None if self.counts.all() else Scaling(((low + high) / 2).tolist(), ((high - low) / 2).tolist())

    def builder(self, rows: Numbers) -> Callable[[], Any]:
        """Make a function that converts the current content of `rows` to Gymnasium actions, one for each row."""
        sizes = [int(np.prod(leaf.space.shape)) for leaf in self._leaves]
        return _builder(self.space, iter(np.split(rows, np.cumsum(sizes)[:-1], axis=1)))

    def random(self, allowed: NDArray[np.bool_], rng: np.random.Generator) -> Floats:
        """Give a random row: an allowed option for each choice, and a number in its range for each value."""
        count = len(self._is_bounded)
        centre, spread = self.scaling or (0, 1)
        draws = np.where(self._is_bounded, rng.uniform(-1, 1, count), rng.standard_normal(count))
        return decode(self.controls, np.add(centre, np.multiply(spread, draws)), allowed)

    def row(self, action: Any) -> Numbers:
        """Convert a Gymnasium action to a row of numbers."""
        values = (np.ravel(_at(action, leaf) - getattr(leaf.space, "start", 0)) for leaf in self._leaves)
        return np.concatenate(list(values), dtype=float)

    def mask_writer(self, env: Any, allowed: NDArray[np.bool_]) -> Callable[[Any, Any], None]:
        """Make a function of (observation, info) that finds the environment's mask, and fills `allowed` from it."""
        seen = env.observation_space
        is_observed = isinstance(seen, spaces.Dict) and MASK in seen.spaces
        ask = env.get_wrapper_attr("action_masks") if env.has_wrapper_attr("action_masks") else None

        def write(observation: Any, info: Any) -> None:
            mask = info.get(MASK) if info else None
            if mask is None:
                mask = observation[MASK] if is_observed else ask() if callable(ask) else ask
            allowed[:] = True if mask is None else self.flags(mask, len(allowed))

        return write

    def flags(self, mask: Any, count: int) -> NDArray[Any]:
        """Convert a mask to `count` flags. The mask may be such flags already, or in the form of `Space.sample`."""
        if isinstance(mask, np.ndarray) and mask.shape == (count,):
            return mask
        if isinstance(mask, Mapping) or (isinstance(self.space, spaces.Tuple) and not np.isscalar(mask[0])):
            flags = np.concatenate([_leaf_flags(leaf.space, _at(mask, leaf)) for leaf in self._leaves])
        else:
            flags = _leaf_flags(self.space, mask)
        if len(flags) != count:
            raise ValueError(f"its {MASK} has {len(flags)} flags for {count} options; to ignore it, set {MASK}=false")
        return flags


def _at(value: Any, leaf: Leaf) -> Any:
    """Give the part of a nested value that belongs to `leaf`, or None if that part is missing."""
    for key in leaf.keys:
        value = value.get(key) if isinstance(value, Mapping) else value and value[key]
    return value


def _leaf_flags(space: Any, mask: Any) -> NDArray[Any]:
    if isinstance(space, spaces.Box):
        return np.zeros(0, bool)
    if mask is None:
        return np.ones(spaces.flatdim(space) * (1 + isinstance(space, spaces.MultiBinary)), bool)
    flags = _flat(mask)
    if isinstance(space, spaces.MultiBinary) and len(flags) == spaces.flatdim(space):  # 0 or 1 is forced, and 2 is free
        return np.column_stack([flags != 1, flags != 0]).ravel()
    return flags


def _flat(mask: Any) -> NDArray[Any]:
    is_nested = isinstance(mask, tuple | list) and not np.isscalar(mask[0])
    return np.concatenate(list(map(_flat, mask))) if is_nested else np.ravel(mask)


def _controls(leaf: Leaf) -> list[Control]:
    if isinstance(leaf.space, spaces.Box):
        return list(leaf.element_names())
    elements = zip(leaf.element_names(), leaf.options(), strict=True)
    return [Choice(name, list(map(str, options))) for name, options in elements]


def _starts(leaf: Leaf) -> list[int]:
    if isinstance(leaf.space, spaces.Box):
        return [0] * int(np.prod(leaf.space.shape))
    return [options.start for options in leaf.options()]


def _bounds(space: Any) -> Numbers:
    if isinstance(space, spaces.Box):
        return np.array([space.low.ravel(), space.high.ravel()], float)
    return np.tile([[-np.inf], [np.inf]], int(np.prod(space.shape)))


def _builder(space: Any, columns: Iterator[Numbers]) -> Callable[[], Any]:
    if isinstance(space, spaces.Dict):
        keys = list(space.spaces)
        parts = [_builder(part, columns) for part in space.spaces.values()]
        return lambda: [dict(zip(keys, row, strict=True)) for row in zip(*map(operator.call, parts), strict=True)]
    if isinstance(space, spaces.Tuple):
        parts = [_builder(part, columns) for part in space.spaces]
        return lambda: list(zip(*map(operator.call, parts), strict=True))
    own = next(columns)
    dtype = space.dtype
    start = getattr(space, "start", 0)
    shape = (len(own), *space.shape)
    if isinstance(space, spaces.Discrete):
        first = int(start)
        column = own[:, 0]
        return lambda: [first + index for index in column.astype(int).tolist()]
    if dtype.kind == "f":
        return lambda: own.astype(dtype).reshape(shape)
    return lambda: (own.round().reshape(shape) + start).astype(dtype)
