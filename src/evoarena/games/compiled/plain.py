"""A user's game in the plain interpreter, which is the reference that its machine code is compared with."""

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping
from copy import deepcopy
from types import FrameType, FunctionType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.controls import decode, spans
from evoarena.games.compiled.copies import Copies
from evoarena.games.compiled.kinds import kind_of
from evoarena.games.compiled.places import Place
from evoarena.games.compiled.state import StateLayout
from evoarena.games.spec import Spec

_EPISODES = 200
_LONGEST = 1000  # steps of an episode
_MOST_WORK = 1_200_000  # work is counted in lines of Python; this many take about a second
_WORK_A_CALL = 100  # the overhead of a call: this much, plus some for each field and for the state's bytes
_WORK_A_FIELD = 10
_BYTES_A_LINE = 200

Outputs = dict[str, Any]
"""What a call wrote or returned, by the name of the parameter or the result."""


class Call(NamedTuple):
    function: str  # a kind, or "script NAME"
    seed: int
    step: int  # from 1
    player: int = 0
    actions: NDArray[Any] | None = None  # only for `act`: a row for each player


class OutOfWorkError(BaseException):
    """The interpreter has run for as long as a check may take. A game's own `except Exception` does not catch this."""


class _PlainCopies(Copies):
    """Copies for the interpreter. `constants` pairs each mutable global with the copy of it that the functions see."""

    def __init__(self) -> None:
        super().__init__()
        self.constants: dict[int, tuple[Any, Any]] = {}
        self.files: set[str] = set()

    def _constant(self, value: Any) -> Any:
        if not isinstance(value, np.ndarray | list | dict | set):
            return value
        if id(value) not in self.constants:
            self.constants[id(value)] = value, deepcopy(value)
        return self.constants[id(value)][1]

    def _wrapped(self, copy: FunctionType, original: Any) -> FunctionType:
        copy.__globals__["print"] = lambda *values, **options: None  # the machine code has printed already
        self.files.add(copy.__code__.co_filename)
        return copy


class PlainGame:
    """Runs a game's functions in the interpreter. `stores` has the line of the latest assignment to each field."""

    def __init__(self, functions: Mapping[str, Any], spec: Spec, layout: StateLayout) -> None:
        self.spec = spec
        self.layout = layout
        self.stores: dict[str, Place] = {}
        self._copies = _PlainCopies()
        self._work = 0
        self._functions = {name: self._copies.of(function) for name, function in functions.items() if function}
        fields = len(layout.dtype.names or ())
        self._work_a_call = _WORK_A_CALL + _WORK_A_FIELD * fields + layout.dtype.itemsize // _BYTES_A_LINE

    @property
    def constants(self) -> list[tuple[Any, Any]]:
        """A pair for each global array or collection: the original, and the copy that the game may have changed."""
        return list(self._copies.constants.values())

    def first_state(self) -> Any:
        return self.new_state(self.layout.values(self.layout.first()) | deepcopy(self.layout.defaults))

    def new_state(self, values: Mapping[str, Any], stored: Callable[[str, Any], Any] | None = None) -> Any:
        """Make an object like the user's State, which refuses new fields.

        `stored(name, value)` gives what a field keeps of a value that is assigned to it.
        """
        layout = self.layout
        stores = self.stores
        keep = stored or self.as_declared

        def set_field(state: Any, name: str, value: Any) -> None:
            if name not in vars(state):
                raise AttributeError(f"the state has no field '{name}'", name=name, obj=state)
            caller = sys._getframe(1)
            vars(state)[name] = keep(name, value)
            stores[name] = Place(caller.f_code.co_filename, caller.f_lineno)

        members = {
            name: member
            for ancestor in reversed(layout.declaration.__mro__)
            for name, member in vars(ancestor).items()
            if not name.startswith("__") and name not in values
        }
        state = type(layout.declaration.__name__, (), members | {"__setattr__": set_field})()
        vars(state).update({name: keep(name, value) for name, value in values.items()})
        return state

    def as_declared(self, name: str, value: Any) -> Any:
        """Convert a value to the Python type of its field, unless the conversion would change the value."""
        if name in self.layout.arrays:
            return np.asarray(value)
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            if (converted := {"b": bool, "f": float}.get(self.layout.dtype[name].kind, int)(value)) == value:
                return converted
        return value

    def arguments(self, call: Call, dice: int) -> Outputs:
        """Make the arguments of a call that follow the state, by name."""
        spec = self.spec
        actions = np.full(len(spec.actions), -0.0) if call.actions is None else call.actions.astype(np.float64)
        every = {
            "player": call.player,
            "dice": np.array([dice], np.uint64),
            "senses": np.zeros(len(spec.senses), np.float32),
            "allowed": np.ones(spec.options, bool),
            "rewards": np.zeros(spec.players),
            "actions": actions[0] if call.actions is not None and spec.players == 1 else actions,
        }
        return {name: every[name] for name in kind_of(call.function, spec).parameters}

    def run(
        self,
        call: Call,
        state: Any,
        arguments: Outputs,
        watch: Callable[..., None] | None = None,
        on_overflow: Callable[..., None] | None = None,
    ) -> Outputs:
        """Make one call, and give its outputs. Raises whatever the game raises.

        `watch` is given the events of `sys.settrace`, and `on_overflow` is called when NumPy overflows.
        """
        function = self._functions[call.function]
        results = kind_of(call.function, self.spec).results
        given = dict(arguments)
        if call.function.startswith("script"):
            given["actions"] = arguments["actions"].view(_OwnActions)
        errors = np.errstate(all="ignore", over="call", call=on_overflow) if on_overflow else np.errstate(all="ignore")
        with errors, self._counting(watch):
            returned = function(state, *given.values())
        try:
            numbers = map(float, returned if len(results) > 1 else [returned][: len(results)])
            found: Outputs = dict(zip(results, numbers, strict=True))
        except (TypeError, ValueError, OverflowError):
            raise UsageError(f"it returns {returned!r:.60}") from None
        if "reward" in found:
            found["rewards"] = np.array([found.pop("reward")])
        if "acts" in found:
            found["acts"] = bool(found["acts"])
        if "is_over" in found:
            found["is_over"] = bool(found["is_over"] if self.spec.players == 1 else found["is_over"] > 0)
        return arguments | found

    @contextlib.contextmanager
    def _counting(self, watch: Callable[..., None] | None) -> Iterator[None]:
        files = self._copies.files

        def count(frame: FrameType, event: str, value: Any) -> Any:
            self._work += 1
            if frame.f_code.co_filename not in files:
                return None
            if self._work > _MOST_WORK:
                raise OutOfWorkError
            if watch:
                watch(frame, event, value)
            return count

        self._work += self._work_a_call
        theirs = sys.gettrace()
        sys.settrace(count)
        try:
            yield
        except RecursionError:  # machine code has a deeper stack
            raise OutOfWorkError from None
        finally:
            sys.settrace(theirs)

    def play(self, make: Callable[[Call], Outputs]) -> None:
        """Play episodes until the budget of work is spent. `make` carries out each call of a game's function."""
        with contextlib.suppress(OutOfWorkError):
            for seed in range(_EPISODES):
                self._play_episode(make, seed)

    def _play_episode(self, make: Callable[[Call], Outputs], seed: int) -> None:
        """Play one episode.

        The seed decides whether a player acts at random, holds its actions, or follows a script.
        """
        spec = self.spec
        rng = seeds.stream(0, "check", seed)
        styles = ["random", "steady", *(name for name in self._functions if name.startswith("script"))]
        wishes = rng.uniform(-1, 1, (spec.players, len(spec.outputs)))
        make(Call("reset", seed, 1))
        for step in range(1, min(spec.max_steps, _LONGEST) + 1):
            if "redeal" in self._functions and step == 1 + seed % 4:
                make(Call("redeal", seed, step, seed % spec.players))
            actions = []
            for player in range(spec.players):
                style = styles[(seed + player) % len(styles)]
                about = (seed, step, player)
                if "acting" in self._functions and not make(Call("acting", *about))["acts"]:
                    actions.append(np.zeros(len(spec.actions), np.float32))
                    continue
                make(Call("sense", *about))
                allowed = make(Call("legal", *about))["allowed"] if "legal" in self._functions else None
                if style in self._functions:
                    wishes[player] = _as_outputs(spec, make(Call(style, *about))["actions"])
                elif style == "random" or rng.random() < 0.05:
                    wishes[player] = rng.uniform(-1, 1, len(spec.outputs))
                actions.append(decode(spec.actions, wishes[player], allowed))
            if make(Call("act", seed, step, actions=np.array(actions, np.float32)))["is_over"]:
                break
        if "winner" in self._functions:
            make(Call("winner", seed, step))

    def first_error(self) -> tuple[Call, BaseException] | None:
        """Play without the machine code, and give the first call that raises, with its error."""
        state = None
        dice = 0
        latest = Call("reset", 0, 1)

        def make(call: Call) -> Outputs:
            nonlocal state, dice, latest
            latest = call
            if call.function == "reset":
                state, dice = self.first_state(), call.seed
            outputs = self.run(call, state, self.arguments(call, dice))
            dice = outputs.get("dice", [dice])[0]
            return outputs

        try:
            self.play(make)
        except (Exception, SystemExit) as error:
            return latest, error
        return None


class UsageError(Exception):
    """A game's function returned the wrong kind of result."""


class _OwnActions(np.ndarray[Any, Any]):
    """An array of one player's actions that also takes `actions[player, k]` for `actions[k]`."""

    def __getitem__(self, index: Any) -> Any:
        return np.asarray(self)[index[-1] if isinstance(index, tuple) else index]

    def __setitem__(self, index: Any, value: Any) -> None:
        np.asarray(self)[index[-1] if isinstance(index, tuple) else index] = value


def _as_outputs(spec: Spec, actions: NDArray[Any]) -> NDArray[np.float64]:
    """Give the network outputs that would be decoded as these actions."""
    outputs = np.zeros(len(spec.outputs))
    for action, (own, options) in zip(np.nan_to_num(actions), spans(spec.actions), strict=True):
        outputs[own] = np.clip(action, -1, 1) if options is None else np.arange(outputs[own].size) == int(action)
    return outputs
