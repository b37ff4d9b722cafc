"""A shared library as a game."""

import hashlib
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.controls import option_counts
from evoarena.errors import InputError, Notify
from evoarena.evaluators.base import Evaluator
from evoarena.files import MEGABYTE, reading
from evoarena.games.canvas import Canvas
from evoarena.games.machine.buffers import Rules
from evoarena.games.machine.game import MachineGame
from evoarena.games.native.library import loaded
from evoarena.games.spec import Spec

SIZE_LIMIT = 2048 * MEGABYTE


def _spec_of(path: str) -> Spec:
    return loaded(path).spec


class NativeGame(MachineGame):
    world = "native"
    needs_processes = True
    source: str

    def __init__(self, path: Path) -> None:
        self.source = str(path.resolve())
        with reading(path, limit=SIZE_LIMIT) as file:
            self.fingerprint = hashlib.file_digest(file, "sha256").hexdigest()[:16]  # type: ignore[call-overload]

    @classmethod
    def from_file(cls, source: str, notify: Notify) -> Self:
        if not Path(source).is_file():
            raise InputError(f"{source}: no such file")
        notify(f"Loading {source}.")
        return cls(Path(source))

    def load(self, evaluator: Evaluator) -> None:
        if not hasattr(self, "spec"):
            (self.spec,) = evaluator.map(_spec_of, [self.source])

    @property
    def rules(self) -> Rules:
        library, spec = loaded(self.source), self.spec
        options, state = np.array(option_counts(spec.actions)), np.zeros(-(-library.state_size // 8), np.uint64)
        return Rules(np.array(library.functions), True, spec.max_steps, len(spec.senses), options, state)

    def draw(self, state: NDArray[np.uint64], canvas: Canvas) -> bool:
        return loaded(self.source).draw(state.ctypes.data, canvas)
