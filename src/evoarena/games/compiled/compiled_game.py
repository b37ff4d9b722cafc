"""A user's `World` as a game."""

import functools
import sys
import threading
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError, Notify
from evoarena.games.batch import State
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.chance import hidden_chance
from evoarena.games.compiled.compiled_rules import CompiledRules, code_key
from evoarena.games.compiled.drawing import call_plainly
from evoarena.games.compiled.importing import import_file, source_of, split_source, world_in
from evoarena.games.compiled.machine_side import MachineSide
from evoarena.games.compiled.places import place_of, restore_files, shown
from evoarena.games.compiled.plain import PlainGame
from evoarena.games.compiled.references import Fingerprint
from evoarena.games.compiled.state import NotCompilableError, StateLayout
from evoarena.games.compiled.twin import Findings, Twin
from evoarena.games.compiled.world import World, spec_of
from evoarena.games.game import Game
from evoarena.games.hosted.python_games import PlainPythonGame, ZooGame, zoo_name_in
from evoarena.games.machine.batch_entries import batch_entry
from evoarena.games.machine.entries import KINDS, Family
from evoarena.games.machine.machine_batch import MachineRules, function_names
from evoarena.games.machine.machine_game import MachineGame
from evoarena.kernels.compiler import source_digest

_CODE: dict[object, CompiledRules] = {}
_TWIN = source_digest(Path(__file__).with_name("twin.py"))
_UNCOMPILED = (
    "So the game runs in plain Python, where a step takes about a hundred times as long. Give the World compiled=False "
    "if that is what you want."
)
_compiling = threading.Lock()


class CompiledGame(MachineGame):
    world = "custom"

    def __init__(self, declared: World, source: str | None = None) -> None:
        self._declared = declared
        self._layout = StateLayout(declared.state)
        self.spec = spec_of(declared)
        self.source = source or source_of(declared)
        self.first_state = self._layout.first()
        self.stale_state = self._layout.first(is_stale=True)
        self._hash = self._fingerprint(with_scripts=True)
        self.fingerprint = self._hash.digest
        self.needs_processes = self._hash.can_crash
        self.is_repeatable = self._hash.is_complete
        restore_files([*self._hash.functions, declared.draw, declared.click])

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledGame, (self._declared, self.source)

    @classmethod
    def from_file(cls, source: str, notify: Notify) -> Game:
        file, name = split_source(source)
        names = vars(import_file(str(file), notify))
        if zoo_name := zoo_name_in(names, name):
            return ZooGame(f"{file.resolve()}:{zoo_name}")
        return cls.of_world(world_in(names, source), notify, f"{file.resolve()}:{name}")

    @classmethod
    def of_world(cls, declared: World, notify: Notify, source: str | None = None) -> Game:
        """Make a compiled game if possible, and otherwise a plain Python one.

        `source` is where it was imported from.
        """
        if declared.compiled:
            try:
                game = cls(declared, source)
                game.rules.addresses(batch_entry)
            except NotCompilableError as error:
                notify(f"{error}\n{_UNCOMPILED}")
            else:
                return game
        return PlainPythonGame(declared, source or source_of(declared), is_imported=source is not None)

    def _functions(self) -> dict[str, Any]:
        world = self._declared
        scripts = {f"script {name}": function for name, function in world.scripted.items()}
        return {kind: getattr(world, kind) for kind in KINDS} | scripts

    def _fingerprint(self, *, with_scripts: bool) -> Fingerprint:
        """Hash the rules. Undeclared options are left out, so that games of earlier releases keep their hashes."""
        world = self._declared
        spec = self.spec
        scripts = dict(world.scripted) if with_scripts else {}
        facts = repr((spec.senses, spec.actions, spec.max_steps, spec.players, tuple(scripts)))
        functions = world.reset, world.sense, world.legal, world.act, *scripts.values()
        optional = [(name, getattr(world, name)) for name in ("acting", "winner", "redeal", "teams", "roles")]
        optional.append(("structures", spec.structures and repr(spec.structures)))
        declared = [pair for pair in optional if pair[1]]
        return Fingerprint([facts, self._layout.dtype, self.first_state, *functions, *declared])

    @functools.cached_property
    def rules_digest(self) -> str:
        """A hash of the rules without the scripted players. Its prefix is Python's version, as bytecode is hashed."""
        return f"{sys.implementation.cache_tag}:{self._fingerprint(with_scripts=False).digest}"

    @property
    def check_key(self) -> str:
        return f"{_TWIN}-{code_key(self._layout, self._hash)}"

    def self_check(self) -> Findings:
        """Look for hidden randomness, and for differences between the machine code and the game's Python."""
        if fault := hidden_chance(self._hash.functions):
            return Findings(fault, None)
        names = dict(zip(self._functions(), function_names(self.spec), strict=False))
        plain = PlainGame(self._functions(), self.spec, self._layout)
        return Twin(plain, MachineSide(self.batch(1)), names, self._hash.functions).findings()

    @functools.cached_property
    def _compiled(self) -> CompiledRules:
        with _compiling:
            if (key := (self.check_key, self._hash.is_complete or self._declared)) not in _CODE:
                names = function_names(self.spec)
                _CODE[key] = CompiledRules(self._functions(), names, self.spec, self._layout, self._hash)
        return _CODE[key]

    @property
    def rules(self) -> "_PythonRules":
        return _PythonRules(self)


class _PythonRules(MachineRules):
    def __init__(self, game: CompiledGame) -> None:
        self._game = game
        self.spec = game.spec
        self.first_state = game.first_state
        self.stale_state = game.stale_state

    def addresses(self, family: Family) -> list[int]:
        return self._game._compiled.addresses(family)

    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        failure = super().failure(marker, steps, error)
        place = place_of(error, self._game._hash.functions)
        return failure if failure is error else InputError(f"{failure}{shown(place)}")

    def draw(self, state: State, canvas: Canvas) -> bool:
        if draw := self._game._declared.draw:
            call_plainly(draw, self._game._layout.view(state), canvas)
        return draw is not None

    def click(self, state: State, x: float, y: float) -> Any:
        click: Any = self._game._declared.click
        return call_plainly(click, self._game._layout.view(state), x, y)
