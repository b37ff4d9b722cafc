"""A user's `World` as a game."""

import functools
import threading
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.errors import Notify
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.drawing import call_draw
from evoarena.games.compiled.files import import_world, source_of
from evoarena.games.compiled.references import Fingerprint
from evoarena.games.compiled.rules import CompiledRules, code_key
from evoarena.games.compiled.state import Layout
from evoarena.games.compiled.world import World, spec_of
from evoarena.games.machine.block import Rules
from evoarena.games.machine.game import MachineGame

_CODE: dict[object, CompiledRules] = {}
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

    def draw(self, state: NDArray[np.uint8], canvas: Canvas) -> bool:
        if draw := self._declared.draw:
            call_draw(getattr(draw, "py_func", draw), self._layout.view(state), canvas)
        return draw is not None
