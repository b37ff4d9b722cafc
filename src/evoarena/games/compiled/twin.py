"""The twin check: the same episodes in machine code and in the plain interpreter, compared after every call.

A `float` field has 32 bits in machine code and 64 in Python. The interpreter keeps its own value while that is close to
the compiled one. Otherwise it takes the compiled value, so that the two do not drift apart in a chaotic game.

When a call's results differ, the interpreter replays the call, rounding in several ways. If the compiled result lies
within the spread of those replays, the difference is put down to rounding.
"""

from collections.abc import Callable, Iterator, Sequence
from types import FrameType, FunctionType
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.controls import action_names
from evoarena.errors import InputError
from evoarena.games.compiled.closeness import SAME, gaps, is_near, is_spanned
from evoarena.games.compiled.places import Place, place_of, shown
from evoarena.games.compiled.plain import Call, Outputs, PlainGame, UsageError

_KEPT = 2e-6  # the gap, as `gaps` measures it, up to which the interpreter keeps its own value
_VISIBLE = 0.01  # a gap that is worth a notice
_MOST_LOST = 1e-3  # the most that a field may lose by rounding to 32 bits
_JITTERED_REPLAYS = 6
_JITTER = 3e-7  # the largest relative change to a float in a jittered replay
_WIDER = "Declare it np.float64."
_OTHER = (
    "Compiled integers wrap at 64 bits, an integer to a negative power is 0, and assigning to an array field copies. "
    "Look for one of these in the line below, or in what it uses."
)

Values = dict[str, Any]
"""A call's outputs by their names, and the fields as "state.NAME"."""


class MachineCalls(Protocol):
    """The machine code's side of an episode, which a call of `reset` begins."""

    @property
    def state(self) -> NDArray[np.uint8]: ...

    def dice(self, call: Call) -> int:
        """Give the dice that the call is about to be given."""

    def make(self, call: Call) -> Outputs:
        """Make the call, and give its outputs. Raises InputError if the game fails."""


class Findings(NamedTuple):
    fault: str | None
    notice: str | None


class _DifferenceError(Exception):
    """Ends the check at a difference, which its message describes."""


class _Start(NamedTuple):
    """A call, with the fields and the dice that the machine code had before it."""

    call: Call
    fields: dict[str, Any]
    dice: int


class Twin:
    """Runs the twin check.

    `names` has the name that messages use for each of the game's functions. `functions` has those functions and their
    helpers, for finding an error's line.
    """

    def __init__(
        self, plain: PlainGame, machine: MachineCalls, names: dict[str, str], functions: Sequence[FunctionType]
    ) -> None:
        self._plain = plain
        self._machine = machine
        self._names = names
        self._functions = functions
        self._layout = plain.layout
        self._notice: str | None = None
        self._narrow_floats = [
            name for name in plain.layout.dtype.names or () if plain.layout.dtype[name].base.char in "efF"
        ]
        self._state = plain.first_state()

    def findings(self) -> Findings:
        try:
            self._plain.play(self._compare)
        except _DifferenceError as difference:
            return Findings(str(difference), self._notice)
        return Findings(None, self._notice)

    def _compare(self, call: Call) -> Outputs:
        if call.function == "reset":
            self._state = self._plain.first_state()
        before = self._layout.first() if call.function == "reset" else self._machine.state
        start = _Start(call, self._layout.values(before), self._machine.dice(call))
        outputs = self._in_machine(start)
        compiled = outputs | _as_values(fields := self._layout.values(self._machine.state))
        earlier = {name: np.array(vars(self._state)[name]) for name in self._narrow_floats}
        try:
            plain = self._in_python(start, self._state)
        except Exception as error:
            self._judge_error(start, compiled, error)
            self._state = self._plain.new_state(fields)
            return outputs
        drifted = [key for key, value in compiled.items() if not is_near(plain[key], value, _KEPT)]
        if differing := [key for key in drifted if not is_near(plain[key], compiled[key], SAME)]:
            self._judge(start, plain, compiled, differing, earlier)
        self._judge_changes(start, plain, compiled, earlier)
        for key in drifted:
            if key.startswith("state."):
                vars(self._state)[key.removeprefix("state.")] = compiled[key]
        return outputs

    def _in_machine(self, start: _Start) -> Outputs:
        """Make the call in machine code.

        If it fails without a line, as inside Numba, the interpreter finds the line.
        """
        try:
            return self._machine.make(start.call)
        except InputError as failure:
            if "\n" not in str(failure):
                try:
                    self._in_python(start, self._state)
                except UsageError as error:
                    raise InputError(f"{failure}, since {error}{shown(self._trace(start, 'is_over')[0])}") from None
                except Exception as error:
                    raise InputError(f"{failure}{shown(place_of(error, self._functions))}") from None
            raise

    def _in_python(self, start: _Start, state: Any) -> Values:
        arguments = self._plain.arguments(start.call, start.dice)
        return self._plain.run(start.call, state, arguments) | _as_values(vars(state))

    def _at(self, call: Call) -> str:
        return f"{self._names[call.function]} differs from plain Python at step {call.step} of an episode"

    def _judge_error(self, start: _Start, compiled: Values, error: Exception) -> None:
        if any(is_spanned([replay], compiled) for replay in self._replays(start, jitters=0)):
            return
        cure = "Compiled code goes on with a wrong value, such as inf, NaN or a number that has wrapped around."
        text = f"Python raises {type(error).__name__}: {str(error).rstrip('.')}. {cure}"
        raise _DifferenceError(f"{self._at(start.call)}: {text}{shown(place_of(error, self._functions))}")

    def _judge(self, start: _Start, plain: Values, compiled: Values, keys: list[str], earlier: dict[str, Any]) -> None:
        """Raises unless rounding explains the differences."""
        keys = sorted(keys, key=lambda key: not key.startswith("state."))
        stores = dict(self._plain.stores)
        for key in keys:
            if cause := self._misfit(key, plain[key]):
                raise self._difference(start, key, plain, compiled, cause, stores.get(key.removeprefix("state.")))
        if shared := self._shared_field(keys):
            cause = (
                f"In Python, '{shared}' is the very array that it was assigned, so a change to either changes both. "
                "Compiled code copies. Assign a .copy()."
            )
            raise self._difference(start, keys[0], plain, compiled, cause, stores.get(shared))
        replays: list[Values] = []
        for replay in self._replays(start, _JITTERED_REPLAYS):
            replays.append(replay)
            if is_spanned(replays, compiled):
                self._judge_rounding(start, plain, compiled, keys, earlier)
                return
        key = next((key for key in keys if not is_spanned(replays, {key: compiled[key]})), keys[0])
        place, overflow = self._trace(start, key)
        cause = (
            "NumPy keeps the type of an array's element, and overflows. Take int(...) of it." if overflow else _OTHER
        )
        raise self._difference(start, key, plain, compiled, cause, overflow or place)

    def _misfit(self, key: str, value: Any) -> str | None:
        """Give an explanation if a field's type cannot hold the value that Python gave it, and otherwise None."""
        if not key.startswith("state."):
            return None
        kind = self._layout.declared_dtype[key.removeprefix("state.")].base
        given = np.asarray(value)
        if kind.kind in "fc":
            return "The field holds real numbers." if given.dtype.kind == "c" != kind.kind else None
        if kind.kind == "b":
            return None if np.isin(given, (0, 1)).all() else "The field holds only True and False. Declare it int."
        if given.dtype.kind in "fc" and (given != np.round(given)).any():
            return "The field holds whole numbers, so the fraction is cut off. Declare it float, or write int(...)."
        limits = np.iinfo(kind)
        if ((given < limits.min) | (given > limits.max)).any():
            cure = "Use a wider type." if limits.bits < 64 else "Keep it smaller, or declare it np.float64."
            return f"The field is {kind}, from {limits.min:,} to {limits.max:,}, and wraps around. {cure}"
        return None

    def _shared_field(self, keys: list[str]) -> str | None:
        """Find an array field that, in Python, shares memory with a field that differs or a global that changed."""
        fields = {name: vars(self._state)[name] for name in self._layout.arrays}
        suspects = [array for name, array in fields.items() if f"state.{name}" in keys]
        owners = [[name for name, array in fields.items() if np.shares_memory(array, one)] for one in suspects]
        shared = [name for names in owners if len(names) > 1 for name in names]
        for original, copy in self._plain.constants:
            if isinstance(copy, np.ndarray) and copy.tobytes() != original.tobytes():
                shared += [name for name, array in fields.items() if np.shares_memory(array, copy)]
        return next((name for name in shared if name in self._plain.stores), None)

    def _judge_rounding(
        self, start: _Start, plain: Values, compiled: Values, keys: list[str], earlier: dict[str, Any]
    ) -> None:
        jumps = [key for key in keys if not is_near(plain[key], compiled[key], _VISIBLE)]
        for name in self._narrow_floats if jumps else ():
            lost = max(self._lost(name, value).max() for value in (earlier[name], plain[f"state.{name}"]))
            if lost > _MOST_LOST and self._matters(name, start, compiled, jumps[0], earlier[name]):
                cause = f"The field '{name}' is a float of 32 bits, which has about 7 digits. {_WIDER}"
                raise self._difference(start, jumps[0], plain, compiled, cause, self._trace(start, f"state.{name}")[0])
        if jumps and not self._notice:
            place = self._trace(start, jumps[0])[0]
            inexact = [name for name in self._narrow_floats if self._lost(name, plain[f"state.{name}"]).any()]
            tipping = [name for name in inexact if self._matters(name, start, compiled, jumps[0], earlier[name])]
            fields = f" ({', '.join(map(repr, tipping))})" if tipping else ""
            cause = f"Rounding a float field{fields} to 32 bits tips a comparison. If that matters, use np.float64."
            self._notice = str(self._difference(start, jumps[0], plain, compiled, cause, place))

    def _judge_changes(self, start: _Start, plain: Values, compiled: Values, earlier: dict[str, Any]) -> None:
        """Raises if a field is so large that rounding swallows much of a change to it."""
        for name in self._narrow_floats:
            value = plain[key := f"state.{name}"]
            if np.abs(value).max() < 2**14 if name in self._layout.arrays else abs(value) < 2**14:
                continue  # below that, 32 bits lose less than the limit
            with np.errstate(invalid="ignore"):
                lost = self._lost(name, value)
                change = np.abs(value - earlier[name])
            if ((lost > _MOST_LOST) & (change > 0) & (lost > 0.1 * change)).any():
                cause = f"The field is a float of 32 bits, which has about 7 digits. {_WIDER}"
                raise self._difference(start, key, plain, compiled, cause, self._plain.stores.get(name))

    def _lost(self, name: str, value: Any) -> Any:
        exact = np.asarray(value)
        with np.errstate(all="ignore"):
            return np.nan_to_num(np.abs(exact - exact.astype(self._layout.dtype[name].base)))

    def _matters(self, name: str, start: _Start, compiled: Values, key: str, exact: Any) -> bool:
        """Whether the value `key` still differs from the compiled one when every field but `name` is rounded."""

        def stored(field: str, value: Any) -> Any:
            return self._plain.as_declared(field, value) if field == name else self._rounded(field, value)

        replay = self._replay(start._replace(fields=start.fields | {name: exact}), stored)
        return replay is None or not is_near(replay[key], compiled[key], _VISIBLE)

    def _replays(self, start: _Start, jitters: int) -> Iterator[Values]:
        """Replay the call from the machine code's state in several ways.

        One replay rounds each assignment to a field, one computes in float32, and `jitters` more add noise to floats.
        """
        rng = seeds.stream(0, "check")

        def jittered(name: str, value: Any) -> Any:
            """Add noise to a float field, except to round numbers such as 3 or 0.25, which are always exact."""
            value = self._plain.as_declared(name, value)
            if name not in self._narrow_floats:
                return value
            factors = 1 + _JITTER * rng.uniform(-1, 1, np.shape(value)) * (np.real(value) * 256 % 1 != 0)
            return self._plain.as_declared(name, value * factors)

        ways = [(self._rounded, np.float64), (self._single, np.float32), *[(jittered, np.float64)] * jitters]
        return filter(None, (self._replay(start, *way) for way in ways))

    def _replay(
        self, start: _Start, stored: Callable[[str, Any], Any], action_type: type = np.float64
    ) -> Values | None:
        """Replay the call, or give None if the game raises. `stored(name, value)` gives what a field keeps."""
        arguments = self._plain.arguments(start.call, start.dice)
        if "actions" in arguments:
            arguments["actions"] = arguments["actions"].astype(action_type)
        try:
            with np.errstate(all="ignore"):
                state = self._plain.new_state(_copied(start.fields), stored)
            return self._plain.run(start.call, state, arguments) | _as_values(vars(state))
        except Exception:
            return None

    def _rounded(self, name: str, value: Any) -> Any:
        return self._plain.as_declared(name, self._single(name, value))

    def _single(self, name: str, value: Any) -> Any:
        if name in self._narrow_floats:
            return np.asarray(value, self._layout.dtype[name].base)[()]
        return self._plain.as_declared(name, value)

    def _trace(self, start: _Start, key: str) -> tuple[Place | None, Place | None]:
        """Find the last line of a call that sets the value `key`, and the first line at which NumPy overflows."""
        state = self._plain.new_state(_copied(start.fields))
        arguments = self._plain.arguments(start.call, start.dice)

        def current() -> bytes:
            return np.asarray((arguments | _as_values(vars(state))).get(key, 0)).tobytes()

        line = changed = overflow = None
        seen = current()
        returns = list[tuple[Place, Any]]()

        def watch(frame: FrameType, event: str, value: Any) -> None:
            nonlocal line, changed, seen
            if seen != (seen := current()):
                changed = line
            at = frame.f_back if event == "return" and frame.f_back else frame
            line = Place(at.f_code.co_filename, at.f_lineno)
            if event == "return":
                returns.append((Place(frame.f_code.co_filename, frame.f_lineno), value))

        def on_overflow(*_: object) -> None:
            nonlocal overflow
            overflow = overflow or line

        try:
            self._plain.run(start.call, state, arguments, watch, on_overflow)
        except UsageError:
            return returns[-1][0], overflow
        except Exception as error:
            return place_of(error, self._functions), overflow
        if key in arguments or key.startswith("state."):
            return changed or self._plain.stores.get(key.removeprefix("state.")), overflow
        place, result = returns[-1]
        handed_on = result[key == "is_over"] if isinstance(result, tuple) else result
        return next((at for at, value in returns if value is handed_on and key != "is_over"), place), overflow

    def _difference(
        self, start: _Start, key: str, plain: Values, compiled: Values, cause: str, place: Place | None
    ) -> _DifferenceError:
        in_python, in_machine = np.asarray(plain[key]), np.asarray(compiled[key])
        index: tuple[Any, ...] = ()
        if in_python.shape == in_machine.shape:
            index = np.unravel_index(np.argmax(gaps(in_python, in_machine)), in_python.shape)
            in_python, in_machine = in_python[index], in_machine[index]
        values = f"is {_written(in_machine)} when compiled and {_written(in_python)} in Python"
        what = "the dice are thrown another number of times" if key == "dice" else f"{self._label(key, index)} {values}"
        return _DifferenceError(f"{self._at(start.call)}: {what}. {cause}{shown(place)}")

    def _label(self, key: str, index: tuple[Any, ...]) -> str:
        spec = self._plain.spec
        where = f"[{', '.join(map(str, index))}]" if index else ""
        if key.startswith("state."):
            return f"the field '{key.removeprefix('state.')}'{f' at {where}' if where else ''}"
        if key == "senses":
            return f"the sense '{spec.senses[index[0]]}'"
        if key == "actions":
            return f"the action '{action_names(spec.actions)[index[0]]}'"
        return "the reward" if key == "rewards" and spec.players == 1 else key + where


def _written(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float | np.floating) else f"{value!s:.40}"


def _as_values(fields: dict[str, Any]) -> Values:
    return {f"state.{name}": value for name, value in fields.items()}


def _copied(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: value.copy() if isinstance(value, np.ndarray) else value for name, value in fields.items()}
