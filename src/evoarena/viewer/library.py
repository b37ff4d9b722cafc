"""All that the server may read: its runs folder, and the paths that it was started with.

The page names things by the ids given here. It never sends a path.
"""

import contextlib
import itertools
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.games.hosted.launching import hosted_file
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.contents import SETTINGS_FILE, read_settings
from evoarena.runs.storage.metrics import Metrics

MAX_RUNS = 200
MAX_REPLAYS = 1000

_GAME_SUFFIXES = {".py", ".so", ".dylib", ".dll", ".c", ".cc", ".cpp"}


class Library:
    """What the server was started with, and what it finds on disk.

    `start` is what the page opens on. `game`, `agent`, `tracks`, `scale`, `car` and `think` are passed on to the views.
    """

    def __init__(
        self,
        root: Path,
        target: StrPath | None,
        tracks: Any,
        seed: int,
        *,
        scale: float = 1.0,
        game: StrPath | None = None,
        car: StrPath | None = None,
        think: int | None = None,
        think_ms: float | None = None,
        notify: Notify = log,
    ) -> None:
        self.root = root.resolve()
        self.seed = seed
        self.tracks = tracks
        self.scale = scale
        self.notify = notify
        self.game = None if game is None else os.fspath(game)
        self.car = car
        self.think, self.think_ms = think, think_ms
        self.agent: Agent | None = None
        self.opened_run: Path | None = None
        self._given: dict[str, Path] = {}
        self._given_replays: dict[str, dict[str, Path]] = {}  # by view
        self.opens_game = False
        """Whether `game` is the target, rather than the game of a run or an agent."""
        self.start = self._open(os.fspath(target)) if target is not None else {"world": "game"} if game else None
        if self.start and self.game and self.start["world"] != "game":
            raise InputError(f"{target}: opens in the {self.start['world']} view, which takes no --game")

    def _open(self, target: str) -> dict[str, Any]:
        path = Path(target)
        if (path / SETTINGS_FILE).is_file():
            self.opened_run = path = path.resolve()
            run = next((run for run, folder in self.runs().items() if folder == path), f"opened/{path.name}")
            self._given[run] = path
            return {"world": view_of(read_settings(path)[0]), "run": run}
        for view in registry.REPLAYS:
            if replays := {f"opened/{file.name}": file for file in _replays_at(path, view)}:
                self._given_replays[view] = replays
                return {"world": view, "replay": next(iter(replays))}
        if target in registry.AGENTS:
            return {"world": registry.AGENT_VIEWS[target], "agent": target}
        is_game = hosted_file(target) or (path.is_file() and path.suffix.lower() in _GAME_SUFFIXES)
        if path.exists() and not is_game:
            self.agent = Agent.load(path)
            if has_own_view(self.agent.world):
                return {"world": self.agent.world, "agent": f"file {path.resolve().name}"}
            return {"world": "game"}
        if target in registry.VIEWS:
            return {"world": target}
        if self.game or path.suffix == ".json":
            raise InputError(f"{target}: no such agent; expected a run folder or an agent file")
        self.game = target
        self.opens_game = True
        return {"world": "game"}

    @contextlib.contextmanager
    def explaining_target(self) -> Iterator[None]:
        """Wrap the opening of `game`. If the target may be a mistyped run, any error then says so too."""
        try:
            yield
        except InputError as error:
            if self.opens_game and not Path(str(self.game)).suffix:
                raise InputError(f"{self.game}: no such agent or run, and as a game: {error}") from None
            raise

    def runs(self) -> dict[str, Path]:
        """The runs by id, the most recently written first. Links that lead out of the runs folder are left out."""
        files = (*self.root.glob(f"*/{SETTINGS_FILE}"), *self.root.glob(f"*/*/{SETTINGS_FILE}"))
        folders = [file.parent for file in files if not file.parent.name.startswith("replaced-")]
        newest = sorted(folders, key=_written_at, reverse=True)[:MAX_RUNS]
        return self._given | {path.relative_to(self.root).as_posix(): path for path in newest if self._encloses(path)}

    def runs_of(self, world: str) -> list[str]:
        found = []
        for run, path in self.runs().items():
            with contextlib.suppress(InputError):
                found += [run] if read_settings(path)[0] == world else []
        return found

    def _encloses(self, folder: Path) -> bool:
        with contextlib.suppress(OSError, RuntimeError):
            links = [path for path in folder.iterdir() if path.is_symlink()]
            return all(path.resolve().is_relative_to(self.root) for path in (folder, *links))
        return False

    def replays(self, view: str) -> dict[str, Path]:
        """A view's saved games by id, the newest match first."""
        matches = filter(self._encloses, sorted(self.root.glob(f"{view}/*/"), reverse=True)[:MAX_RUNS])
        files = itertools.islice((file for folder in matches for file in _replays_at(folder, view)), MAX_REPLAYS)
        return self._given_replays.get(view, {}) | {file.relative_to(self.root).as_posix(): file for file in files}

    def path(self, run: str) -> Path:
        if (path := self.runs().get(run)) is None:
            raise InputError(f"there is no run '{run[:200]}'")
        return path

    def id_of(self, run: Path) -> str:
        """The run's id. A run inside the runs folder need not exist yet."""
        given = (name for name, path in self._given.items() if path == run)
        return next(given, None) or run.relative_to(self.root).as_posix()

    def describe(self, run: str, path: Path) -> dict[str, Any]:
        """The facts about a run that the page's lists show."""
        try:
            world, settings = read_settings(path)
        except InputError as error:
            return {"id": run, "problem": str(error)}
        return {
            "id": run,
            "world": world,
            "view": view_of(world),
            "preset": str(settings.get("preset")),
            "epochs": list(Checkpoints(path).paths()),
            "written": _written_at(path),
            "latest": Metrics(path).last_row(),
        }

    def catalogue(self) -> list[dict[str, Any]]:
        return [self.describe(run, path) for run, path in self.runs().items()]


def has_own_view(world: str) -> bool:
    """Whether the world is a game whose agents open in a view of the same name."""
    return world in registry.GAMES and world in registry.VIEWS


def view_of(world: str) -> str:
    """The view that shows a world. A game without a view of its own is shown in the view "game"."""
    return "game" if world in registry.GAMES and world not in registry.VIEWS else world


def _replays_at(path: Path, view: str) -> list[Path]:
    files = sorted(path.glob("*")) if path.is_dir() else [path] if path.exists() else []
    return [file.resolve() for file in files if file.name.endswith(registry.REPLAYS[view])][:MAX_REPLAYS]


def _written_at(run: Path) -> float:
    with contextlib.suppress(OSError):
        return Metrics(run).path.stat().st_mtime
    return 0.0
