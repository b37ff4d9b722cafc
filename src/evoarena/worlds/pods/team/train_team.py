"""`pods.train`."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from evoarena.errors import Notify, log
from evoarena.files import StrPath
from evoarena.runs import training
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult
from evoarena.worlds.pods.team.team_game import TeamGame


def train(
    *,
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
    on_epoch: Callable[[Progress], None] | None = None,
    notify: Notify = log,
    stop: threading.Event | None = None,
) -> TrainResult:
    """Evolve a team of pods by self-play; its run folder is then a bot. The arguments are as for `evoarena.train`."""
    return training.train(TeamGame(), optimizer, training.RunOptions.among(locals()))
