"""A user's `World` as a game."""

import contextlib
import functools
import os
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import InputError, Notify
from evoarena.evaluators.base import Evaluator
from evoarena.files import write_atomically
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.chance import hidden_chance
from evoarena.games.compiled.checking import MachineSide
from evoarena.games.compiled.drawing import call_draw
from evoarena.games.compiled.files import import_world, source_of
from evoarena.games.compiled.places import place_of, restore_files, shown
from evoarena.games.compiled.plain import PlainGame
from evoarena.games.compiled.references import Fingerprint
from evoarena.games.compiled.rules import CompiledRules, code_key
from evoarena.games.compiled.state import Layout
from evoarena.games.compiled.twin import Findings, Twin
from evoarena.games.compiled.world import World, spec_of
from evoarena.games.machine.block import Rules
from evoarena.games.machine.game import MachineGame
from evoarena.kernels.compiler import cache_folder, source_digest

_CODE: dict[object, CompiledRules] = {}
_TWIN = source_digest(Path(__file__).with_name("twin.py"))
_compiling = threading.Lock()


class CompiledGame(MachineGame):
    world = "custom"

    def __init__(self, declared: World, source: str | None = None) -> None:
        self._declared, self._layout = declared, Layout(declared.state)
        self.spec, self.source = spec_of(declared), source or source_of(declared)
        self.stale_state = self._layout.first(is_stale=True)
        spec = self.spec
        facts = repr((spec.senses, spec.actions, spec.max_steps, spec.players, spec.scripted))
        self._hash = Fingerprint([facts, self._layout.dtype, self._layout.first(), *self._functions().values()])
        self.fingerprint, self.needs_processes = self._hash.digest, self._hash.can_crash
        self.is_repeatable = self._hash.is_whole
        restore_files(self._hash.functions)

    def __reduce__(self) -> tuple[Any, ...]:
        return CompiledGame, (self._declared, self.source)

    @classmethod
    def from_file(cls, source: str, notify: Notify) -> Self:
        return cls(*import_world(source, notify))

    def _functions(self) -> dict[str, Any]:
        world = self._declared
        scripts = {f"script {name}": function for name, function in world.scripted.items()}
        return {"reset": world.reset, "sense": world.sense, "legal": world.legal, "act": world.act, **scripts}

    @functools.cached_property
    def rules(self) -> Rules:
        with _compiling:
            if (key := (code_key(self._layout, self._hash), self._hash.is_whole or self._declared)) not in _CODE:
                _CODE[key] = CompiledRules(self._functions(), self.function_names, self.spec, self._layout, self._hash)
        return self.rules_of(_CODE[key].addresses, self._layout.first())

    def failure(self, marker: NDArray[np.int64], steps: int, error: Exception) -> Exception:
        failure = super().failure(marker, steps, error)
        return failure if failure is error else InputError(f"{failure}{shown(place_of(error, self._hash.functions))}")

    def findings(self) -> Findings:
        """Where the machine code does not mean what the game's Python says."""
        if fault := hidden_chance(self._hash.functions):
            return Findings(fault, None)
        names = dict(zip(self._functions(), self.function_names, strict=False))
        plain = PlainGame(self._functions(), self.spec, self._layout)
        return Twin(plain, MachineSide(self), names, self._hash.functions).findings()

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        """A game that differs from its Python can still be played, with a warning each time."""
        same = cache_folder() / "games" / f"{_TWIN}-{code_key(self._layout, self._hash)}.same"
        if not (self.is_repeatable and os.path.exists(same)):  # noqa: PTH110
            findings = evaluator.map(CompiledGame.findings, [self])[0]
            for message in filter(None, findings):
                notify(f"Warning: {message}")
            if not findings.fault:
                with contextlib.suppress(InputError):
                    write_atomically(same, "")
        super().prepare(evaluator, asked, notify)

    def check(self, evaluator: Evaluator, notify: Notify) -> None:
        findings = evaluator.map(CompiledGame.findings, [self])[0]
        if findings.fault:
            raise InputError(findings.fault)
        if findings.notice:
            notify(f"Warning: {findings.notice}")
        super().check(evaluator, notify)

    def draw(self, state: NDArray[np.uint8], canvas: Canvas) -> bool:
        if draw := self._declared.draw:
            call_draw(getattr(draw, "py_func", draw), self._layout.view(state), canvas)
        return draw is not None
