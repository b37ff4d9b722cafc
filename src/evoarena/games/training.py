"""`train` and `check`, for any game."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from evoarena.errors import Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.games.loading import GameSource, load_game
from evoarena.games.spec import Spec
from evoarena.runs import training
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult


def train(
    game: GameSource,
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
    """Evolve an agent: for its return if it plays alone, and by self-play if the game has several players.

    `game` is a `custom.World`, "game.py" (its WORLD), "game.py:NAME", a shared library, a Gymnasium id, or "kart".
    `optimizer` is "es", "ga" or "cma"; or any `Optimizer` class, which is given `start`, `seed`, `population_size`,
    `sigma` and `scale`; or a new `Optimizer` with as many genes as the network.

    It resumes the folder `run`, or else the game's newest run unless `fresh`. It stops when the run has `epochs` in
    total, after `duration` (seconds, or text such as "5m"), or when `stop` is set; given no limit, after a minute.
    `settings` override `EVOARENA_*` variables, which override the TOML file `config`. `workers` is by default one a
    core, and `cluster` is a Dask scheduler's address or "local". `on_epoch` is given each epoch's `Progress`, and
    `notify` is told of resuming, damage, changes and hints. Raises InputError for anything that cannot be used.
    """
    return training.train(load_game(game, notify), optimizer, training.RunOptions.among(locals()))


def checked_spec(source: GameSource, notify: Notify) -> Spec:
    game = load_game(source, notify)
    with open_evaluator(1, None, in_processes=game.needs_processes) as evaluator:
        game.check(evaluator, notify)
    return game.spec


def check(game: GameSource, *, notify: Notify = log) -> None:
    """Play some episodes of a game, as `train` takes it. Raises InputError, naming the fault, if it has one."""
    checked_spec(game, notify)
