"""Turns a person's keys and clicks into a player's actions."""

import collections
import math
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Scaling
from evoarena.brains.controls import Choice, Control, spans
from evoarena.errors import InputError
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.viewer.game.keys import default_keys

_REPEAT_SECONDS = 0.25
_SLOW_DECISIONS = 15  # decisions a second; up to this rate, a tap that spans two steps acts only once


@dataclass
class _Action:
    control: Control
    output: int
    flags: slice | None
    rest: float | None
    last: float = 0.0
    held: float | None = None
    held_steps: int = 0
    taps: collections.deque[float] = field(default_factory=lambda: collections.deque(maxlen=2))

    @property
    def upcoming(self) -> float:
        return self.taps[0] if self.taps else self.last if self.rest is None else self.rest


def confirms(spec: Spec) -> bool:
    """Whether a move has several parts. A game that waits then takes the move only at `go`, or at its last click."""
    return len(spec.actions) > 1 and spec.options > 0


class Person:
    """One person's input. Even the shortest press acts for one step. `scaling` maps ±1 to the game's own range."""

    def __init__(self, spec: Spec, scaling: Scaling | None) -> None:
        layout = default_keys(spec.actions)
        self._scaling = scaling
        self._actions = [
            _Action(control, outputs.start, flags, keys.rest if flags else 0.0)
            for control, (outputs, flags), keys in zip(spec.actions, spans(spec.actions), layout, strict=True)
        ]
        rate = spec.decisions_per_second
        self._repeat_steps = _REPEAT_SECONDS * rate if rate <= _SLOW_DECISIONS else 0
        self._confirms = confirms(spec)
        self._goes = False

    def _action(self, index: int) -> _Action:
        if index >= len(self._actions):
            raise InputError(f"the game has no action {index}")
        return self._actions[index]

    def _option(self, action: _Action, value: float) -> str:
        if not isinstance(action.control, Choice) or value not in range(len(action.control.options)):
            raise InputError(f"that action has no option {value:g}")
        return f"{action.control.name} {action.control.options[int(value)]}"

    def press(self, index: int, value: float, allowed: NDArray[np.bool_], *, waits: bool) -> None:
        action = self._action(index)
        if action.flags:
            option = self._option(action, value)
            if waits and not allowed[action.flags][int(value)]:
                raise InputError(f"{option} is not allowed now")
        if waits:
            action.taps.clear()
        value = value if action.flags else min(value, 1)
        action.taps.append(value)
        action.held = None if waits and action.flags else value
        action.held_steps = 0

    def click(self, option: int, allowed: NDArray[np.bool_], *, waits: bool) -> None:
        """Choose an option, numbered across all choices. The click that leaves nothing to choose makes the move."""
        choices = {index: action.flags for index, action in enumerate(self._actions) if action.flags}
        index = next(index for index, flags in choices.items() if option < flags.stop)
        self.press(index, option - choices[index].start, allowed, waits=True)
        self._goes = waits and not self.unchosen(allowed)

    def unchosen(self, allowed: NDArray[np.bool_]) -> list[int]:
        """The actions that the next move still lacks. A choice with only one allowed option needs no choosing."""
        return [
            index
            for index, action in enumerate(self._actions)
            if not action.taps and (not action.flags or allowed[action.flags].sum() > 1)
        ]

    def hold(self, index: int, value: float, *, waits: bool) -> None:
        """Note a key that goes down between episodes. It acts only if it is still down when the next episode starts."""
        action = self._action(index)
        if action.flags:
            self._option(action, value)
        if not (waits and action.flags):
            action.held = value if action.flags else min(value, 1)

    def release(self, index: int) -> None:
        self._action(index).held = None

    def rest_on(self, index: int, option: int | None) -> None:
        self._option(action := self._action(index), option or 0)
        action.rest = option

    def go(self, *, waits: bool) -> None:
        """Move with what is chosen. In a game that waits, a lone choice without a `rest` option needs a key instead."""
        self._goes = not waits or self._confirms or self._actions[0].rest is not None

    def has_moved(self, *, waits: bool) -> bool:
        is_pressed = any(action.taps or action.held is not None for action in self._actions)
        return self._goes or (is_pressed and not (waits and self._confirms))

    def forget(self, *, keeps_held: bool = False) -> None:
        """Drop the moves that are pending. With `keeps_held`, a key that is still down acts at the next step."""
        self._goes = False
        for action in self._actions:
            action.taps.clear()
            action.last = 0.0
            action.held = action.held if keeps_held else None
            action.held_steps = math.ceil(self._repeat_steps)

    @property
    def rests(self) -> list[float | None]:
        return [action.rest for action in self._actions]

    @property
    def upcoming(self) -> list[float]:
        return [action.upcoming if action.held is None else action.held for action in self._actions]

    def decide(self, allowed: NDArray[np.bool_]) -> Floats:
        """The actions for this step. An illegal option falls back to the no-key option, then to the first legal one."""
        self._goes = False
        return np.array([self._decide(action, allowed) for action in self._actions], np.float32)

    def _decide(self, action: _Action, allowed: NDArray[np.bool_]) -> float:
        repeats = not action.flags or action.held_steps >= self._repeat_steps
        value = action.taps.popleft() if action.taps else action.held if repeats else None
        action.held_steps += 1
        idle = action.last if action.rest is None else action.rest
        value = idle if value is None else value
        if action.flags:
            flags = allowed[action.flags]
            action.last = next((option for option in (value, idle) if flags[int(option)]), float(flags.argmax()))
            return action.last
        if self._scaling:
            return self._scaling.centre[action.output] + self._scaling.spread[action.output] * value
        return value
