"""A game that runs in its own runtime."""

import functools
import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, Notify, naming
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import EXPORT_MARK, FileGame, StepCost
from evoarena.games.hosted.description import Spelling
from evoarena.games.hosted.host import Hosts
from evoarena.games.hosted.hosted_batch import HostedBatch
from evoarena.games.hosted.hosted_checks import findings
from evoarena.games.hosted.hosted_rules import HostedRules
from evoarena.games.hosted.launching import Runtime, hosted_file
from evoarena.games.hosted.pipe import Launch
from evoarena.kernels.compiler import source_digest

_PHYSICS_BATCH_SIZE = 32  # scenes


class _Launcher:
    """Finds the runtime and builds the game once in each process that needs a host."""

    def __init__(self, runtime: Runtime, file: Path, name: str) -> None:
        self._arguments = runtime, file, name

    def __reduce__(self) -> tuple[Any, ...]:
        return _Launcher, self._arguments

    @functools.cached_property
    def _launch(self) -> Launch:
        runtime, file, name = self._arguments
        return runtime.launch(runtime.program(), file, name)

    def __call__(self) -> Launch:
        return self._launch


class HostedGame(FileGame):
    world = "hosted"
    step_cost = StepCost.MEDIUM
    must_repeat = False
    audit_episodes = 240

    def __init__(self, source: str | None, launch: Callable[[], Launch], spelling: Spelling) -> None:
        self.source = source
        self.hosts = Hosts(launch)
        self._spelling = spelling

    @classmethod
    def from_file(cls, source: str, notify: Notify) -> "HostedGame":
        found = hosted_file(source)
        assert found is not None
        runtime, given, name = found
        if not (file := given.resolve()).is_file():
            raise InputError(f"{given}: no such file")
        notify(f"Running {given}.")
        return HostedGame(f"{file}:{name}" if name else str(file), _Launcher(runtime, file, name), runtime.spelling)

    def load(self, evaluator: Evaluator, notify: Notify) -> None:
        if hasattr(self, "spec"):
            return
        with naming(Path(self.source or "the game").name):
            self._description = description = self.hosts.lend(None).description
            self.spec = description.spec(self._spelling)
        for notice in (*description.notices, *description.misspellings(self._spelling)):
            notify(notice)
        sources = [path.read_bytes() for path in map(Path, description.files) if path.is_file()]
        rules = sorted(text.replace(b"\r\n", b"\n") for text in sources if EXPORT_MARK not in text[:2000])
        facts = json.dumps(description.facts, sort_keys=True).encode()
        self.fingerprint = hashlib.sha256(b"\0".join([facts, *rules])).hexdigest()[:16]
        self.is_repeatable = bool(rules) and self.source is not None
        if description.has_physics:
            self.step_cost = StepCost.HIGH
            self.batch_size = _PHYSICS_BATCH_SIZE
            self.audit_episodes = 48

    @property
    def check_key(self) -> str:
        return f"{source_digest(Path(__file__))}-{self.fingerprint}"

    def has(self, function: str) -> bool:
        return self._description.has(function, self._spelling)

    @property
    def copy_obstacle(self) -> str:
        if self._description.has_physics:
            return "it is a scene with physics"
        return "" if self.has("copy") else f"it has no function `{self._spelling('copy', True)}`"

    def search_rules(self) -> HostedRules | str:
        return self.copy_obstacle or HostedRules(self.spec, self.hosts)

    def batch(self, count: int, *, is_drawn: bool = False) -> HostedBatch:
        return HostedBatch(self, count)

    def self_check(self) -> tuple[str | None, str | None]:
        return findings(self.batch, can_copy=not self.copy_obstacle)
