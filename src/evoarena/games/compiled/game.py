"""A user's `World` as a game."""

import functools
import threading
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.controls import option_counts
from evoarena.errors import Notify
from evoarena.games.canvas import Canvas
from evoarena.games.compiled.entries import MachineCode
from evoarena.games.compiled.files import import_world, source_of
from evoarena.games.compiled.references import Fingerprint
from evoarena.games.compiled.state import Layout
from evoarena.games.compiled.world import World, spec_of
from evoarena.games.machine.buffers import Rules
from evoarena.games.machine.game import MachineGame

_CODE: dict[object, tuple[MachineCode, list[int]]] = {}
_compiling = threading.Lock()


class CompiledGame(MachineGame):
    world = "custom"

    def __init__(self, declared: World, source: str | None = None) -> None:
        self._declared, self._layout = declared, Layout(declared.state)
        self.spec, self.source = spec_of(declared), source or source_of(declared)
        self.stale_state = self._layout.words(is_stale=True)
        spec = self.spec
        facts = repr((spec.senses, spec.actions, spec.max_steps, spec.players, spec.scripted))
        self._hash = Fingerprint([facts, self._layout.dtype, self._layout.words(), *self._functions().values()])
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
            if (key := self.fingerprint if self._hash.is_whole else (self.fingerprint, self._declared)) not in _CODE:
                code = MachineCode(self._declared, self._layout.dtype, self._hash)
                named = zip(self._functions().items(), self.function_names, strict=False)
                _CODE[key] = code, [code.address(kind, name, rule) if rule else 0 for (kind, rule), name in named]
        spec = self.spec
        options = np.array(option_counts(spec.actions))
        return Rules(np.array(_CODE[key][1]), False, spec.max_steps, len(spec.senses), options, self._layout.words())

    def draw(self, state: NDArray[np.uint64], canvas: Canvas) -> bool:
        if draw := self._declared.draw:
            getattr(draw, "py_func", draw)(self._layout.view(state), canvas)
        return draw is not None
