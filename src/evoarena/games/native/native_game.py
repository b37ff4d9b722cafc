"""A shared library as a game."""

import hashlib
from pathlib import Path
from typing import Self

from evoarena.errors import InputError, Notify
from evoarena.evaluators.evaluator import Evaluator
from evoarena.files import MEGABYTE, reading
from evoarena.games.machine.machine_game import MachineGame
from evoarena.games.native.native_rules import NativeRules, native_rules
from evoarena.games.native.shared_library import loaded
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

    def load(self, evaluator: Evaluator, notify: Notify) -> None:
        if not hasattr(self, "spec"):
            (self.spec,) = evaluator.map(_spec_of, [self.source])

    @property
    def rules(self) -> NativeRules:
        return native_rules(self.source)
