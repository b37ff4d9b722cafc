"""`kart.train`."""

import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.runs import training
from evoarena.runs.contents import SETTINGS_FILE, holds_run, read_settings
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult
from evoarena.settings import read_toml
from evoarena.worlds.kart.kart_game import KartGame
from evoarena.worlds.kart.racer.racer_game import RacerGame
from evoarena.worlds.kart.racer.racer_settings import RACER, settings_for
from evoarena.worlds.kart.sim.car import CarSource, load_car
from evoarena.worlds.kart.tracks.track_files import TrackSource, load_tracks


def train(
    *,
    preset: str | None = None,
    tracks: TrackSource | Iterable[TrackSource] = (),
    scale: float = 1.0,
    car: CarSource | None = None,
    optimizer: OptimizerSource | None = None,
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

    `tracks` are files, folders, built-in names or Tracks, which `scale` resizes; without any, a new run generates its
    own and a resumed one keeps those that it had. `realtime` paces epochs to the wall clock, and then a run that is
    given no limit has none. With a `car` (a Car, its file or its values), the preset is "racer", and it trains for that
    car alone. The other arguments are as for `evoarena.train`.
    """
    chosen = preset or (settings or {}).get("preset") or _stored_preset(config, None if fresh else run)
    if car is not None:
        if chosen not in (None, RACER):
            raise InputError(f"only the preset '{RACER}' can be trained for another car, and this is '{chosen}'")
        chosen, settings = RACER, {**settings_for(load_car(car)), **(settings or {})}
    game = (RacerGame if chosen == RACER else KartGame)(load_tracks(tracks, scale=scale, notify=notify))
    return training.train(game, optimizer, training.RunOptions.among(locals()))


def _stored_preset(config: StrPath | None, run: StrPath | None) -> object:
    if config is not None and (preset := read_toml(Path(config)).get("preset")):
        return preset
    has_settings = run and holds_run(Path(run)) and (Path(run) / SETTINGS_FILE).is_file()
    return read_settings(Path(run))[1].get("preset") if run and has_settings else None
