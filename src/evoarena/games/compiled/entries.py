"""A world's functions as machine code with the interface that the driver calls, kept in the disk cache."""

import re
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba import types
from numba.core.errors import NumbaError, NumbaWarning
from numba.extending import intrinsic

from evoarena.errors import InputError
from evoarena.games.compiled.references import Fingerprint, helper_of
from evoarena.games.compiled.safety import GuardedCopies, checking_bounds
from evoarena.games.compiled.world import World, spec_of
from evoarena.games.machine.calls import SIGNATURE
from evoarena.kernels.compiler import cache_folder, keep_on_disk, source_digest

Entry = Callable[[int, int, int, int], int]


@intrinsic  # type: ignore[untyped-decorator]
def _record(_: Any, address: Any, dtype: Any) -> Any:
    return dtype.dtype(types.intp, dtype), lambda c, b, s, values: b.inttoptr(
        values[0], c.get_value_type(s.return_type)
    )


@intrinsic  # type: ignore[untyped-decorator]
def _pointer(_: Any, address: Any) -> Any:
    return types.voidptr(types.intp), lambda c, b, s, values: b.inttoptr(values[0], c.get_value_type(types.voidptr))


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _array(address: int, shape: Any, dtype: Any) -> Any:
    return numba.carray(_pointer(address), shape, dtype)


def _entries(world: World, kind: str, rule: Any, layout: np.dtype[Any]) -> list[Entry]:
    """The ways in which a rule may be called. The sizes are constants, so most bounds checks cost nothing."""
    spec = spec_of(world)
    players, senses, count, options = spec.players, len(spec.senses), len(spec.actions), spec.options
    size, dtype = (senses, np.float32) if kind == "sense" else (options, np.bool_)

    def reset(state: int, dice: int, _: int, __: int) -> int:
        rule(_record(state, layout), _array(dice, 1, np.uint64))
        return 0

    def fill_alone(state: int, player: int, out: int, _: int) -> int:
        rule(_record(state, layout), _array(out, size, dtype))
        return 0

    def fill(state: int, player: int, out: int, _: int) -> int:
        rule(_record(state, layout), player, _array(out, size, dtype))
        return 0

    def act_alone(state: int, actions: int, rewards: int, dice: int) -> int:
        reward, is_over = rule(_record(state, layout), _array(actions, count, np.float32), _array(dice, 1, np.uint64))
        _array(rewards, 1, np.float64)[0] = reward
        return 1 if is_over else 0

    def act(state: int, actions: int, rewards: int, dice: int) -> int:
        table, earned = _array(actions, (players, count), np.float32), _array(rewards, players, np.float64)
        return 1 if rule(_record(state, layout), table, earned, _array(dice, 1, np.uint64)) != 0 else 0

    def script(state: int, player: int, own: int, dice: int) -> int:
        rule(_record(state, layout), player, _array(own, count, np.float32), _array(dice, 1, np.uint64))
        return 0

    def script_by_table(state: int, player: int, own: int, dice: int) -> int:
        """For one that writes `actions[player, k]`, as `act` reads them. The others' rows are not the real ones."""
        table = np.zeros((players, count), np.float32)
        rule(_record(state, layout), player, table, _array(dice, 1, np.uint64))
        _array(own, count, np.float32)[:] = table[player]
        return 0

    if kind in ("sense", "legal"):
        return [fill_alone if players == 1 else fill]
    if kind == "act":
        return [act_alone if players == 1 else act]
    return [reset] if kind == "reset" else [script, script_by_table]


def usage(world: World, kind: str) -> str:
    player = "player, " * (world.players > 1)
    act = (
        "actions, dice) and returns reward, is_over"
        if world.players == 1
        else "actions, rewards, dice) and returns is_over"
    )
    rest = {"reset": "dice)", "sense": f"{player}senses)", "legal": f"{player}allowed)", "act": act}
    return f"(state, {rest.get(kind, 'player, actions, dice)')}"


class MachineCode:
    """Holds the code for as long as its addresses are in use."""

    def __init__(self, world: World, layout: np.dtype[Any], fingerprint: Fingerprint) -> None:
        self._world, self._layout, self._fingerprint = world, layout, fingerprint
        self._copies, self._kept = GuardedCopies(fingerprint.digest), list[Any]()

    def address(self, kind: str, name: str, rule: Callable[..., Any]) -> int:
        """Raises InputError, saying `name`, if the rule cannot be compiled."""
        errors: list[Exception] = []
        with checking_bounds(), warnings.catch_warnings():
            warnings.simplefilter("ignore", NumbaWarning)  # that a large constant keeps code out of the cache
            guarded = self._copies.of(rule, is_inlined=not self._fingerprint.can_crash)
            for entry in _entries(self._world, kind, guarded, self._layout):
                try:
                    return self._compiled(entry)
                except (NumbaError, KeyError, TypeError) as error:
                    errors.append(error)
        raise InputError(f"{name} cannot be compiled: {self._reason(errors[0], kind, rule)}") from None

    def _compiled(self, entry: Entry) -> int:
        entry.__qualname__ = f"entry_{self._fingerprint.digest}_{len(self._kept)}"
        compiled = numba.njit(nogil=True, no_cfunc_wrapper=True)(entry)
        if self._fingerprint.is_whole:
            keep_on_disk(compiled, folder_of(self._fingerprint), key=entry.__qualname__)
        compiled.compile(SIGNATURE)
        self._kept.append(compiled)
        result = compiled.overloads[SIGNATURE.args]
        return int(result.library.get_pointer_to_function(result.fndesc.llvm_func_name))

    def _reason(self, error: Exception, kind: str, rule: Any) -> str:
        """Numba's first complaint and where it arose, out of its pages."""
        if isinstance(error, KeyError):  # its word for a field that the state lacks
            return f"the state has no field {error}"
        text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
        place = re.search(r'File "([^"]*)", line (\d+):\n(?:.*\n)*?(.*)\n\s*\^', text)
        if not place or Path(place[1]).resolve() == Path(__file__).resolve():
            its_name = getattr(helper_of(rule), "__name__", kind)
            return f"it must be a Python function of the form {its_name}{usage(self._world, kind)}"
        lines = [line.strip() for line in text.splitlines() if line.strip() and not line.startswith("Failed in")]
        complaint = " ".join(lines[:2] if lines[0].endswith(":") else lines[:1])
        complaint = re.sub(r"Record\(.*?;\d+;(True|False)\)", "State", complaint)
        hint = (
            " An index must be a whole number: use int(...)." if re.search(r"[gs]etitem.*, float\d+", complaint) else ""
        )
        return f"{complaint:.400}{hint}\n  {place[1]}, line {place[2]}: {place[3].strip()}"


def folder_of(fingerprint: Fingerprint) -> Path:
    return cache_folder() / "games" / f"{_OURS}-{fingerprint.digest}"


_OURS = source_digest(Path(__file__))
