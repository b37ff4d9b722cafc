"""All that the server may read: its runs folder, and the paths that it was started with.

The page names things by the ids given here. It never sends a path.
"""

import contextlib
import dataclasses
import itertools
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from evoarena.errors import InputError
from evoarena.files import StrPath
from evoarena.runs.checkpoints import Checkpoints
from evoarena.runs.folder import SETTINGS_FILE, read_settings
from evoarena.runs.metrics import Metrics
from evoarena.viewer.stream import Json
from evoarena.worlds.kart.drivers import CHAMPION, TEACHER, Driver
from evoarena.worlds.kart.generator import BUILT_IN
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.track_files import TrackSource, load_tracks

MAX_RUNS, MAX_REPLAYS = 200, 1000


class Library:
    def __init__(
        self, root: Path, target: StrPath | None, tracks: TrackSource | Iterable[TrackSource], seed: int
    ) -> None:
        self.root, self.seed = root.resolve(), seed
        self.tracks = named_apart([*load_tracks(tracks), *load_tracks(BUILT_IN)], {})
        self.agents = {name: Driver.of(name) for name in (CHAMPION, TEACHER)}
        self._given: dict[str, Path] = {}
        self._given_replays: dict[str, Path] = {}
        self.start: Json | None = None
        if target is not None and (Path(target) / SETTINGS_FILE).is_file():
            path = Path(target).resolve()
            run = next((run for run, folder in self.runs().items() if folder == path), f"opened/{path.name}")
            self._given[run] = path
            self.start = {"world": read_settings(path)[0], "run": run}
        elif target is not None and (replays := _replays_at(Path(target))):
            self._given_replays = {f"opened/{path.name}": path for path in replays}
            self.start = {"world": "pods", "replay": next(iter(self._given_replays))}
        elif target is not None:
            name = str(target) if target in self.agents else f"file {Path(target).resolve().name}"
            self.agents[name] = Driver.of(target)
            self.start = {"world": "kart", "agent": name}

    def runs(self) -> dict[str, Path]:
        """By id, the most recently written first. Links that lead out of the runs folder are left out."""
        files = (*self.root.glob(f"*/{SETTINGS_FILE}"), *self.root.glob(f"*/*/{SETTINGS_FILE}"))
        folders = [file.parent for file in files if not file.parent.name.startswith("replaced-")]
        newest = sorted(folders, key=_written_at, reverse=True)[:MAX_RUNS]
        return self._given | {path.relative_to(self.root).as_posix(): path for path in newest if self._encloses(path)}

    def _encloses(self, folder: Path) -> bool:
        with contextlib.suppress(OSError, RuntimeError):
            links = [path for path in folder.iterdir() if path.is_symlink()]
            return all(path.resolve().is_relative_to(self.root) for path in (folder, *links))
        return False

    def replays(self) -> dict[str, Path]:
        """Saved pod games by id, the newest match first."""
        matches = [
            folder for folder in sorted(self.root.glob("pods/*/"), reverse=True)[:MAX_RUNS] if self._encloses(folder)
        ]
        files = itertools.islice((file for folder in matches for file in _replays_at(folder)), MAX_REPLAYS)
        return self._given_replays | {file.relative_to(self.root).as_posix(): file for file in files}

    def path(self, run: str) -> Path:
        if (path := self.runs().get(run)) is None:
            raise InputError(f"there is no run '{run[:200]}'")
        return path

    def id_of(self, run: Path) -> str:
        """Also of a run in the runs folder that has yet to be written."""
        given = (name for name, path in self._given.items() if path == run)
        return next(given, None) or run.relative_to(self.root).as_posix()

    def describe(self, run: str, path: Path) -> Json:
        """What a list of runs shows."""
        try:
            world, settings = read_settings(path)
        except InputError as error:
            return {"id": run, "problem": str(error)}
        return {
            "id": run,
            "world": world,
            "preset": str(settings.get("preset")),
            "epochs": list(Checkpoints(path).paths()),
            "written": _written_at(path),
            "latest": Metrics(path).last_row(),
        }

    def catalogue(self) -> list[Json]:
        return [self.describe(run, path) for run, path in self.runs().items()]


def named_apart(tracks: Iterable[Track], known: dict[str, Track]) -> dict[str, Track]:
    """The tracks and then the known ones, by name. A track whose name another has taken gets a number after it."""
    named: dict[str, Track] = {}
    for track in tracks:
        for name in itertools.chain([track.name], (f"{track.name} ({number})" for number in itertools.count(2))):
            other = named.get(name) or known.get(name) or track
            if all(np.array_equal(getattr(track, part), getattr(other, part)) for part in ("centre", "left", "right")):
                named[name] = track if name == track.name else dataclasses.replace(track, name=name)
                break
    return named | known


def _replays_at(path: Path) -> list[Path]:
    files = sorted(path.glob("*.jsonl*")) if path.is_dir() else [path] if path.exists() else []
    return [file.resolve() for file in files if file.name.endswith((".jsonl", ".jsonl.gz"))][:MAX_REPLAYS]


def _written_at(run: Path) -> float:
    with contextlib.suppress(OSError):
        return Metrics(run).path.stat().st_mtime
    return 0.0
