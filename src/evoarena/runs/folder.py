"""Finding and resuming a run's folder."""

import contextlib
import json
import time
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from evoarena.errors import InputError, Notify
from evoarena.files import StrPath, check_version, write_atomically, writing
from evoarena.runs.checkpoints import Checkpoints, unused
from evoarena.runs.locking import locked
from evoarena.runs.metrics import Metrics
from evoarena.runs.settings import RunSettings
from evoarena.settings import read_toml, without_header

SETTINGS_FILE = "settings.toml"
CHANGES_FILE = "changes.jsonl"
SETTINGS_VERSION = 1
_RUN_FILES = (SETTINGS_FILE, CHANGES_FILE, "run.csv", "champion.json*", "tracks.json", "epoch_*.chk*")

Chosen = TypeVar("Chosen", bound=RunSettings)


@dataclass(frozen=True)
class RunFolder(Generic[Chosen]):
    """A locked folder, the settings to go on with, and the checkpoint to go on from, if there is one."""

    world: str
    path: Path
    settings: Chosen
    checkpoint: dict[str, Any] | None
    changes: dict[str, tuple[Any, Any]]  # setting: (was, is)
    notify: Notify

    @property
    def epoch(self) -> int:
        return int(self.checkpoint["epoch"]) if self.checkpoint else 0

    @property
    def metrics(self) -> Metrics:
        return Metrics(self.path)

    def begin(self) -> None:
        """Record the settings, once everything about the run has been accepted."""
        for key, (old, new) in self.changes.items():
            self.record_change(key, old, new)
        header = f'world = "{self.world}"\nversion = {SETTINGS_VERSION}\n'
        write_atomically(self.path / SETTINGS_FILE, header + self.settings.to_toml())
        self.metrics.rewind(self.epoch)

    def record_change(self, key: str, old: object, new: object) -> None:
        self.notify(f"Changing {key} from {old} to {new}.")
        path = self.path / CHANGES_FILE
        with writing(path), path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"epoch": self.epoch, "setting": key, "from": old, "to": new}) + "\n")

    def save(self, epoch: int, content: Mapping[str, Any], *, zipped: bool = False) -> None:
        self.metrics.sync()
        head = {"world": self.world, "epoch": epoch, "settings": self.settings.plain()}
        Checkpoints(self.path).write(epoch, head | dict(content), keep=self.settings.keep_checkpoints, zipped=zipped)


def read_settings(folder: Path) -> tuple[str, dict[str, Any]]:
    """A run's world and settings."""
    values = read_toml(folder / SETTINGS_FILE)
    check_version(folder / SETTINGS_FILE, values, SETTINGS_VERSION)
    return str(values.get("world")), without_header(values)


@contextlib.contextmanager
def open_run(
    world: str,
    model: type[Chosen],
    presets: Mapping[str, Mapping[str, Any]],
    overrides: dict[str, Any],
    *,
    run: StrPath | None,
    fresh: bool,
    notify: Notify,
) -> Iterator[RunFolder[Chosen]]:
    """Hold the named folder, else the newest with the same preset, else a new one. The default preset comes first."""
    preset = str(overrides.get("preset", next(iter(presets))))
    defaults = {"preset": preset, **presets.get(preset, {})}
    root = Path(str(overrides.get("checkpoint_dir", "runs"))) / world
    path = Path(run) if run is not None else None if fresh else _newest(root, world, preset)
    if path is None or fresh or not _holds_run(path):
        model.parse(defaults | overrides)  # before anything is made or moved
    path = path or new_run_path(root)
    with locked(path):
        if fresh and _holds_run(path):
            notify(f"The run that was in {path} is moved to {_archive(path)}.")
        newest = Checkpoints(path).newest_good(notify)
        checkpoint = newest[1] if newest else None
        stored = _stored_settings(path, world, checkpoint)
        settings = model.parse((stored or defaults) | overrides)
        before = model.parse(checkpoint["settings"] if checkpoint else stored) if stored else settings
        folder = RunFolder(world, path, settings, checkpoint, _changes(path, before, settings), notify)
        notify(f"Resuming {path} from {newest[0].name}." if newest else f"Starting {path}.")
        yield folder


def new_run_path(root: Path, kind: str = "run", suffix: str = "") -> Path:
    return unused(root / time.strftime(f"{kind}-%Y%m%d-%H%M%S{suffix}"))


def _holds_run(path: Path) -> bool:
    return path.is_dir() and ((path / SETTINGS_FILE).exists() or bool(Checkpoints(path).paths()))


def _newest(root: Path, world: str, preset: str) -> Path | None:
    def age(path: Path) -> list[tuple[int, str]]:
        return [(len(part), part) for part in path.name.split("-")]

    for path in sorted(root.glob("run-*"), key=age, reverse=True):
        with contextlib.suppress(InputError):
            its_world, values = read_settings(path)
            if (its_world, values.get("preset")) == (world, preset):
                return path
    return None


def _archive(path: Path) -> Path:
    archive = unused(path / time.strftime("replaced-%Y%m%d-%H%M%S"))
    with writing(archive):
        archive.mkdir()
        for file in [file for pattern in _RUN_FILES for file in path.glob(pattern)]:
            file.rename(archive / file.name)
    return archive


def _stored_settings(path: Path, world: str, checkpoint: dict[str, Any] | None) -> dict[str, Any]:
    if (path / SETTINGS_FILE).exists():
        its_world, values = read_settings(path)
    else:
        its_world, values = (checkpoint["world"], checkpoint["settings"]) if checkpoint else (world, {})
    if its_world != world:
        raise InputError(f"{path}: holds a run of {its_world}, not of {world}")
    return values


def _changes(path: Path, before: RunSettings, after: RunSettings) -> dict[str, tuple[Any, Any]]:
    old, new = before.plain(), after.plain()
    changes = {key: (old[key], new[key]) for key in new if old[key] != new[key]}
    if fixed := [key for key in changes if key not in after.CHANGEABLE]:
        listed = ", ".join(f"{key} (is {old[key]}, asked {new[key]})" for key in fixed)
        raise InputError(f"{path}: a resumed run cannot change {listed}; add --fresh to start a new run")
    return changes
