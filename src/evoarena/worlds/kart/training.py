"""`kart.train`."""

import threading
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from evoarena.errors import Notify, log
from evoarena.files import StrPath
from evoarena.runs import training
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult
from evoarena.worlds.kart.game import KartGame
from evoarena.worlds.kart.track_files import TrackSource, load_tracks


def train(
    *,
    preset: str | None = None,
    tracks: TrackSource | Iterable[TrackSource] = (),
    scale: float = 1.0,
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
    given no limit has none. The other arguments are as for `evoarena.train`.
    """
    game = KartGame(load_tracks(tracks, scale=scale, notify=notify))
    return training.train(game, optimizer, training.RunOptions.among(locals()))
