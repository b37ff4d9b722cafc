"""`kart.train`."""

import dataclasses
import math
from collections.abc import Iterable
from pathlib import Path

from evoarena.errors import InputError
from evoarena.files import StrPath
from evoarena.learners.game_training import train_game
from evoarena.runs.results import TrainResult
from evoarena.runs.storage.contents import SETTINGS_FILE, holds_run, read_settings
from evoarena.runs.training import RunOptions, taking_run_options
from evoarena.settings import read_toml
from evoarena.worlds.kart.kart_game import KartGame
from evoarena.worlds.kart.racer.racer_game import RacerGame
from evoarena.worlds.kart.racer.racer_settings import RACER, settings_for
from evoarena.worlds.kart.sim.car import CarSource, load_car
from evoarena.worlds.kart.tracks.track_files import TrackSource, load_tracks


@taking_run_options
def train(
    options: RunOptions,
    *,
    preset: str | None = None,
    tracks: TrackSource | Iterable[TrackSource] = (),
    scale: float = 1.0,
    car: CarSource | None = None,
    realtime: bool = False,
) -> TrainResult:
    """Evolve a kart, resuming the `run` folder, or else the newest run of the `preset` unless `fresh`.

    `tracks` are files, folders, built-in names or Tracks, which `scale` resizes; without any, a new run generates its
    own and a resumed one keeps those that it had. `realtime` paces epochs to the wall clock, and then a run that is
    given no limit has none. With a `car` (a Car, its file or its values), the preset is "racer", and it trains for that
    car alone. The other arguments are as for `evoarena.train`.
    """
    resumed = None if options.fresh else options.run
    chosen = preset or (options.settings or {}).get("preset") or _stored_preset(options.config, resumed)
    if car is not None:
        if chosen not in (None, RACER):
            raise InputError(f"only the preset '{RACER}' can be trained for another car, and this is '{chosen}'")
        chosen = RACER
        options = dataclasses.replace(options, settings={**settings_for(load_car(car)), **(options.settings or {})})
    if realtime and options.duration is None:
        options = dataclasses.replace(options, duration=math.inf)
    game = (RacerGame if chosen == RACER else KartGame)(load_tracks(tracks, scale=scale, notify=options.notify))
    return train_game(game, options.with_settings(preset=preset), is_paced=realtime)


def _stored_preset(config: StrPath | None, run: StrPath | None) -> object:
    if config is not None and (preset := read_toml(Path(config)).get("preset")):
        return preset
    has_settings = run and holds_run(Path(run)) and (Path(run) / SETTINGS_FILE).is_file()
    return read_settings(Path(run))[1].get("preset") if run and has_settings else None
