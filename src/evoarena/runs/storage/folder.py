"""Finding and resuming a run's folder."""

import contextlib
import json
import time
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from evoarena.errors import InputError, Notify
from evoarena.files import StrPath, write_atomically, writing
from evoarena.runs.run_settings import RunSettings
from evoarena.runs.storage.checkpoints import Checkpoints, set_aside, unused
from evoarena.runs.storage.contents import (
    CHANGES_FILE,
    RUN_FILES,
    SETTINGS_FILE,
    SETTINGS_VERSION,
    check_is_ours,
    holds_run,
    read_settings,
)
from evoarena.runs.storage.locking import locked
from evoarena.runs.storage.metrics import Metrics

Chosen = TypeVar("Chosen", bound=RunSettings)


@dataclass(frozen=True)
class RunFolder(Generic[Chosen]):
    """A run's locked folder, its settings, and the checkpoint to resume from, if there is one."""

    world: str
    path: Path
    settings: Chosen
    checkpoint: dict[str, Any] | None
    changes: dict[str, tuple[Any, Any]]  # by setting: the old and the new value
    notify: Notify
    is_replacing: bool = False  # whether `begin` is to move an old run aside

    @property
    def epoch(self) -> int:
        return int(self.checkpoint["epoch"]) if self.checkpoint else 0

    @property
    def metrics(self) -> Metrics:
        return Metrics(self.path)

    def begin(self) -> None:
        """Write the settings and make run.csv ready. Call this only once the settings and checkpoint are accepted."""
        if self.is_replacing:
            self.notify(f"The run that was in {self.path} is moved to {_archive(self.path)}.")
        if not self.checkpoint and self.metrics.path.exists():
            kept = set_aside(self.metrics.path, "old")
            self.notify(f"No checkpoint goes with {self.metrics.path}. It is set aside as {kept.name}.")
        for key, (old, new) in self.changes.items():
            self.record_change(key, old, new)
        header = f'world = "{self.world}"\nversion = {SETTINGS_VERSION}\n'
        write_atomically(self.path / SETTINGS_FILE, header + self.settings.to_toml())
        self.metrics.rewind(self.epoch, self.notify)

    def record_change(self, key: str, old: object, new: object, notice: str = "") -> None:
        self.notify(notice or f"Changing {key} from {old} to {new}.")
        path = self.path / CHANGES_FILE
        with writing(path), path.open("a", encoding="utf-8") as file:
            file.write(json.dumps({"epoch": self.epoch, "setting": key, "from": old, "to": new}) + "\n")

    def save(self, epoch: int, content: Mapping[str, Any], *, zipped: bool = False) -> None:
        self.metrics.sync()
        head = {"world": self.world, "epoch": epoch, "settings": self.settings.plain()}
        Checkpoints(self.path).write(epoch, head | dict(content), keep=self.settings.keep_checkpoints, zipped=zipped)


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
    copied: Collection[str] = (),
) -> Iterator[RunFolder[Chosen]]:
    """Lock and yield the folder `run`, or else the newest run with the same preset, or else a new folder.

    The first of `presets` is the default. Overrides that would have no effect are refused, unless they were `copied`
    from another run.
    """
    preset = str(overrides.get("preset", next(iter(presets))))
    path = _path(world, preset, overrides, run, fresh)
    is_resumed = path is not None and not fresh and holds_run(path)
    if not is_resumed:
        new = model.parse({"preset": preset, **presets.get(preset, {})} | overrides)
        new.refuse_unused(overrides.keys() - copied)  # before anything is made
    path = path or new_run_path(_root(world, overrides))
    with locked(path, RUN_FILES):
        newest = None if fresh else Checkpoints(path).newest_good(notify)
        checkpoint = newest[1] if newest else None
        stored = {} if fresh else _stored_settings(path, world, checkpoint)
        if not checkpoint and stored.get("preset") != overrides.get("preset", stored.get("preset")):
            stored = {}
        preset = str(stored.get("preset", checkpoint["settings"].get("preset") if checkpoint else preset))
        defaults = {"preset": preset, **presets.get(preset, {})}
        if checkpoint:  # a setting added since the run began takes the model's neutral default, not the preset's
            defaults = {key: value for key, value in defaults.items() if key in checkpoint["settings"]}
        settings = model.parse(defaults | stored | overrides)
        changes = _changes(path, model.parse(checkpoint["settings"]), settings) if checkpoint else {}
        edited = [key for key, value in stored.items() if checkpoint and checkpoint["settings"].get(key) != value]
        settings.refuse_unused([*(overrides.keys() - copied), *edited])
        notify(f"Resuming {path} from {newest[0].name}." if newest else f"Starting {path}.")
        yield RunFolder(world, path, settings, checkpoint, changes, notify, fresh and holds_run(path))


def peek(
    world: str, preset: str, overrides: Mapping[str, Any], *, run: StrPath | None, fresh: bool
) -> tuple[Path, dict[str, Any]] | None:
    """Return the folder and settings of the run that `open_run` would resume, or None. This takes no lock."""
    path = _path(world, preset, overrides, run, fresh)
    if path is None or fresh or not holds_run(path):
        return None
    checkpoint = Checkpoints(path).newest_readable()
    stored = _stored_settings(path, world, checkpoint)
    if not checkpoint and stored.get("preset") != preset:
        return None
    return path, (checkpoint["settings"] if checkpoint else {}) | stored


def _root(world: str, overrides: Mapping[str, Any]) -> Path:
    return Path(str(overrides.get("checkpoint_dir", "runs"))) / world


def _path(world: str, preset: str, overrides: Mapping[str, Any], run: StrPath | None, fresh: bool) -> Path | None:
    path = Path(run) if run is not None else None if fresh else _newest(_root(world, overrides), world, preset)
    if path is not None:
        check_is_ours(path)
    return path


def new_run_path(root: Path, kind: str = "run", suffix: str = "") -> Path:
    return unused(root / time.strftime(f"{kind}-%Y%m%d-%H%M%S{suffix}"))


def _newest(root: Path, world: str, preset: str) -> Path | None:
    """Find the most recently saved run of that world and preset. Names break ties, as copies may have equal times."""
    times = {path: saved for path in root.glob("run-*") if (saved := Checkpoints(path).written_at()) is not None}
    for path in sorted(times, key=lambda path: (times[path], len(path.name), path.name), reverse=True):
        if checkpoint := Checkpoints(path).newest_readable():
            its_world, values = checkpoint["world"], checkpoint["settings"]
        else:
            try:
                its_world, values = read_settings(path)
            except InputError as error:
                raise InputError(
                    f"the newest run cannot be read: {error}. Name another with --run, or add --fresh"
                ) from None
        if (its_world, values.get("preset", preset)) == (world, preset):
            return path
    return None


def _archive(path: Path) -> Path:
    archive = unused(path / time.strftime("replaced-%Y%m%d-%H%M%S"))
    with writing(archive):
        archive.mkdir()
        for file in {file for pattern in RUN_FILES for file in path.glob(pattern)}:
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
    changes = {key: (old[key], new[key]) for key in new if old.get(key, new[key]) != new[key]}
    if fixed := [key for key in changes if key not in after.CHANGEABLE]:
        listed = ", ".join(f"{key} (is {old[key]}, asked {new[key]})" for key in fixed)
        raise InputError(f"{path}: a resumed run cannot change {listed}; add --fresh to start a new run")
    return changes
