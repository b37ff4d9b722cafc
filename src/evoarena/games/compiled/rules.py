"""From a world's Python functions to the addresses of its entries."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numba.core.errors import NumbaError

from evoarena.errors import InputError
from evoarena.games.compiled.fields import with_flags
from evoarena.games.compiled.references import Fingerprint, helper_of
from evoarena.games.compiled.safety import GuardedCopies, guarding
from evoarena.games.compiled.state import Layout
from evoarena.games.machine.entries import MachineCode, inlined_as
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import source_digest

_OURS = source_digest(Path(__file__))


def code_key(layout: Layout, fingerprint: Fingerprint) -> str:
    """All that a game's machine code depends on. A fingerprint does not tell arrays of flags from arrays of bytes."""
    return hashlib.sha256(repr((_OURS, layout.flags)).encode()).hexdigest()[:8] + fingerprint.digest


class CompiledRules:
    """`addresses` has one for each of the `functions`, which are given by kind. Raises InputError with its name."""

    def __init__(
        self, functions: dict[str, Any], names: list[str], spec: Spec, layout: Layout, fingerprint: Fingerprint
    ) -> None:
        self._spec, self._layout, self._key = spec, layout, code_key(layout, fingerprint)
        self._code = MachineCode(spec, layout.dtype, self._key, is_cached=fingerprint.is_whole)
        copies = GuardedCopies(self._key, layout, fingerprint, list(functions.values()))
        self.addresses: list[int] = []
        for (kind, function), name in zip(functions.items(), names, strict=False):
            try:
                with guarding():
                    rule = function and copies.of(function)
                    self.addresses.append(self._address(kind, rule) if rule else 0)
            except (NumbaError, KeyError, TypeError) as error:
                raise InputError(f"{name} cannot be compiled: {self._reason(error, kind, function)}") from None

    def _address(self, kind: str, rule: Any) -> int:
        errors: list[Exception] = []
        for form in self._forms(kind, rule):
            try:
                return self._code.address(kind, with_flags(form, self._layout, f"{self._key}_{len(self.addresses)}"))
            except NumbaError as error:
                errors.append(error)
        raise errors[0]

    def _forms(self, kind: str, rule: Any) -> Iterator[Any]:
        """The ways in which a rule may be written, each as an entry calls it."""
        players, count = self._spec.players, len(self._spec.actions)

        def fill_alone(state: Any, player: int, out: Any) -> None:
            rule(state, out)

        def act_alone(state: Any, actions: Any, rewards: Any, dice: Any) -> bool:
            rewards[0], is_over = rule(state, actions[0], dice)
            return bool(is_over)

        def script_by_table(state: Any, player: int, own: Any, dice: Any) -> None:
            """For one that writes `actions[player, k]`, as `act` reads them."""
            table = np.full((players, count), -0.0, np.float32)
            rule(state, player, table, dice)
            own[:] = table[player]

        name = f"{self._key}_{len(self.addresses)}"
        alone = {"sense": fill_alone, "legal": fill_alone, "act": act_alone}
        yield inlined_as(alone[kind], name) if players == 1 and kind in alone else rule
        if kind not in (*alone, "reset"):
            yield inlined_as(script_by_table, name)

    def _reason(self, error: Exception, kind: str, function: Any) -> str:
        """Numba's innermost complaint and where it arose, out of its pages."""
        if isinstance(error, KeyError):  # its word for a field that the state lacks
            return f"the state has no field {error}"
        text = re.split(r"Failed in nopython mode pipeline.*\n", re.sub(r"\x1b\[[\d;]*m", "", str(error)))[-1]
        place = re.search(r'File "([^"]*)", line (\d+):\n(?:.*\n)*?(.*)\n\s*\^', text)
        if not place or Path(place[1]).resolve().is_relative_to(Path(__file__).resolve().parents[1]):
            return f"it must be a Python function {getattr(helper_of(function), '__name__', kind)}{self._usage(kind)}"
        lines = [line.strip() for line in text.splitlines() if line.strip()]
        complaint = " ".join(lines[:2] if lines[0].endswith(":") else lines[:1])
        complaint = re.sub(r"Record\(.*?;\d+;(True|False)\)", "State", complaint)
        hint = " An index is a whole number: use int(...)." if re.search(r"[gs]etitem.*, float\d+", complaint) else ""
        return f"{complaint:.400}{hint}\n  {place[1]}, line {place[2]}: {place[3].strip()}"

    def _usage(self, kind: str) -> str:
        is_alone = self._spec.players == 1
        player, act = "" if is_alone else "player, ", "dice)" if is_alone else "rewards, dice)"
        rest = {"reset": "dice)", "sense": f"{player}senses)", "legal": f"{player}allowed)", "act": f"actions, {act}"}
        returns = f" that returns {'reward, ' * is_alone}is_over" if kind == "act" else ""
        return f"(state, {rest.get(kind, 'player, actions, dice)')}{returns}"
