"""Training karts, from the user's wishes to a finished sitting."""

import math
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.errors import Notify, log, naming
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.runs.folder import RunFolder, open_run
from evoarena.runs.forms import check_form
from evoarena.runs.loop import Evolution
from evoarena.runs.sealed import read_sealed, write_sealed
from evoarena.runs.stopping import Budget
from evoarena.runs.task import Progress, TrainResult
from evoarena.settings import gather_overrides
from evoarena.worlds.kart.settings import PRESETS, KartSettings
from evoarena.worlds.kart.task import KartTask
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.track_files import MAX_TRACKS, TrackSource, load_tracks

_TRACKS_FILE, _TRACKS_VERSION = "tracks.json", 1
_TRACK_FORM = {"name": "", "centre": np.zeros((0, 2)), "left": np.zeros(0), "right": np.zeros(0)}


def train(
    *,
    preset: str | None = None,
    tracks: TrackSource | Iterable[TrackSource] = (),
    scale: float = 1.0,
    epochs: int | None = None,
    duration: str | float | None = None,
    run: StrPath | None = None,
    fresh: bool = False,
    seed: int | None = None,
    config: StrPath | None = None,
    settings: Mapping[str, Any] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    realtime: bool = False,
    on_epoch: Callable[[Progress], None] | None = None,
    notify: Notify = log,
    stop: threading.Event | None = None,
) -> TrainResult:
    """Evolve a kart, resuming the `run` folder, or else the newest run of the `preset` unless `fresh`.

    It stops when the run has `epochs` in total, after `duration` (seconds, or text such as "5m"), or when `stop` is
    set; given no limit, after a minute, or never if `realtime` paces it to the wall clock. `tracks` are files, folders,
    built-in names or Tracks; without any, a new run generates its own and a resumed one keeps those that it had.
    `settings` override `EVOARENA_*` variables, which override the TOML file `config`. `notify` is told of resuming,
    damage and changed settings. `cluster` is a Dask scheduler's address or "local".
    `scale` resizes the `tracks`, as in `load_tracks`. Raises InputError for anything that cannot be used.
    """
    budget = Budget.of_run(epochs, math.inf if realtime and duration is None else duration, stop)
    overrides = gather_overrides(KartSettings, config, settings, notify, preset=preset, seed=seed)
    given_tracks = load_tracks(tracks, scale=scale, notify=notify)
    with (
        open_evaluator(workers, cluster) as evaluator,
        open_run("kart", KartSettings, PRESETS, overrides, run=run, fresh=fresh, notify=notify) as folder,
    ):
        stored = [] if folder.is_replacing else tracks_of_run(folder.path)
        task = KartTask(folder.settings, given_tracks or stored)
        evolution = Evolution(task, folder, evaluator, lambda: _keep_tracks(folder, stored, given_tracks))
        epoch_seconds = folder.settings.epoch_seconds if realtime else 0.0
        return evolution.run(budget, epoch_seconds=epoch_seconds, on_epoch=on_epoch)


def tracks_of_run(run: Path) -> list[Track]:
    """The tracks that a run was given; none if it generates its own."""
    if not (path := run / _TRACKS_FILE).exists():
        return []
    stored = read_sealed(path, kind="tracks", version=_TRACKS_VERSION).get("tracks")
    count = min(len(stored), MAX_TRACKS) if isinstance(stored, list) else 0
    with naming(path):
        check_form(stored, [_TRACK_FORM] * count, "a track")
        return [Track(*(fields[key] for key in _TRACK_FORM)) for fields in stored or ()]


def _keep_tracks(folder: RunFolder[KartSettings], stored: list[Track], given: list[Track]) -> None:
    """Keep the tracks in the run, so that it resumes the same wherever their files have gone."""
    if not given or (len(given) == len(stored) and all(map(_same, given, stored))):
        return
    content = [{key: getattr(track, key) for key in _TRACK_FORM} for track in given]
    write_sealed(folder.path / _TRACKS_FILE, {"tracks": content}, kind="tracks", version=_TRACKS_VERSION)
    if folder.checkpoint:
        folder.record_change("tracks", _names(stored), _names(given))


def _same(a: Track, b: Track) -> bool:
    return all(np.array_equal(getattr(a, part), getattr(b, part)) for part in ("centre", "left", "right"))


def _names(tracks: list[Track]) -> str:
    return ", ".join(track.name for track in tracks) or "generated"
