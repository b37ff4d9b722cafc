"""A game's actions, and how a network's outputs become them."""

import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.errors import InputError

MAX_OUTPUTS = 8192


@dataclass(frozen=True, init=False)
class Choice:
    """An action that is one of some `options`, given by name or as a count. The game gets the option's index."""

    name: str
    options: Sequence[str]

    def __init__(self, name: str, options: Iterable[object] | int) -> None:
        given = range(options) if isinstance(options, int | np.integer) else options
        names = () if isinstance(given, str) or not np.iterable(given) else itertools.islice(given, MAX_OUTPUTS + 1)
        object.__setattr__(self, "name", str(name))
        object.__setattr__(self, "options", tuple(map(str, names)))
        if not self.options:
            raise InputError(f"the choice '{name}' needs a list of options, such as ['left', 'right'], or their number")
        if len(self.options) > MAX_OUTPUTS:
            raise InputError(f"the choice '{name}' has over {MAX_OUTPUTS:,} options, which is the limit")


Control = str | Choice
"""A name stands for a continuous action, which has one output. A choice has an output for each option."""


def action_names(controls: Sequence[Control]) -> list[str]:
    return [control if isinstance(control, str) else control.name for control in controls]


def output_names(controls: Sequence[Control]) -> tuple[str, ...]:
    return tuple(
        name
        for control in controls
        for name in ([control] if isinstance(control, str) else [f"{control.name}={o}" for o in control.options])
    )


def option_counts(controls: Sequence[Control]) -> list[int]:
    """Give each action's number of options, which is 0 for a continuous action."""
    return [0 if isinstance(control, str) else len(control.options) for control in controls]


def spans(controls: Sequence[Control]) -> Iterator[tuple[slice, slice | None]]:
    """Yield each action's slice of the outputs, and its slice of `allowed`, which is None for a continuous action."""
    output = flag = 0
    for count in option_counts(controls):
        yield slice(output, output + max(count, 1)), slice(flag, flag + count) if count else None
        output += max(count, 1)
        flag += count


def decode(controls: Sequence[Control], outputs: ArrayLike, allowed: ArrayLike | None = None) -> NDArray[np.float32]:
    """Give one number for each action. A choice takes the allowed option with the highest output, or else 0."""
    scores = np.asarray(outputs, np.float32)
    flags = None if allowed is None else np.asarray(allowed, bool)
    counts = option_counts(controls)
    actions = np.zeros(len(controls), np.float32)
    if scores.shape != (sum(counts) + counts.count(0),) or (flags is not None and flags.shape != (sum(counts),)):
        raise InputError(
            f"expected {sum(counts) + counts.count(0)} outputs, and a flag for each of {sum(counts)} options"
        )
    for action, (own, options) in enumerate(spans(controls)):
        if options is None:
            actions[action] = scores[own.start]
        else:
            finite = np.fmax(scores[own], -3e38)
            actions[action] = (finite if flags is None else np.where(flags[options], finite, -np.inf)).argmax()
    return actions


def chances(
    controls: Sequence[Control], outputs: ArrayLike, allowed: ArrayLike, *, samples: bool
) -> NDArray[np.float64]:
    """Give each option's chance: the softmax over allowed options if `samples`, else 1 for the one `decode` takes."""
    scores = np.asarray(outputs, float)
    flags = np.asarray(allowed, bool)
    found = np.zeros(len(flags))
    for action, (own, options) in zip(decode(controls, scores, flags).tolist(), spans(controls), strict=True):
        if options is not None:
            found[options.start + int(action)] = 1
            if samples and flags[options].any():
                weights = np.exp(np.where(flags[options], scores[own] - scores[own][int(action)], -np.inf))
                found[options] = weights / weights.sum()
    return found
