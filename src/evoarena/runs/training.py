"""The one way in which a game is trained. Every public `train` is a front of this."""

import dataclasses
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol, Self

from evoarena.errors import Notify, log
from evoarena.evaluators.base import Evaluator
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.runs.folder import open_run
from evoarena.runs.loop import Evolution
from evoarena.runs.optimizing import OptimizerSource, new_optimizer, settings_for
from evoarena.runs.settings import EvolutionSettings
from evoarena.runs.stopping import Budget
from evoarena.runs.task import Progress, Task, TrainResult
from evoarena.settings import copied_keys, gather_overrides


class Trainable(Protocol):
    """What training needs of a game. games/base.py says what each of these is."""

    @property
    def world(self) -> str: ...
    @property
    def settings_model(self) -> type[EvolutionSettings]: ...
    @property
    def presets(self) -> Mapping[str, Mapping[str, Any]]: ...
    @property
    def needs_processes(self) -> bool: ...
    def load(self, evaluator: Evaluator) -> None: ...
    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None: ...
    def task(self, settings: Any, resumed: Path | None) -> Task: ...
    def conclude(self, result: TrainResult, evaluator: Evaluator) -> TrainResult: ...


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The arguments that `evoarena.train` documents."""

    preset: str | None = None
    epochs: int | None = None
    duration: str | float | None = None
    run: StrPath | None = None
    fresh: bool = False
    seed: int | None = None
    config: StrPath | None = None
    settings: Mapping[str, Any] | None = None
    workers: int | None = None
    cluster: str | None = None
    realtime: bool = False
    on_epoch: Callable[[Progress], None] | None = None
    notify: Notify = log
    stop: threading.Event | None = None

    @classmethod
    def among(cls, arguments: Mapping[str, Any]) -> Self:
        """From the `locals()` of a function that has some of them as its own."""
        return cls(**{f.name: arguments[f.name] for f in dataclasses.fields(cls) if f.name in arguments})


def train(game: Trainable, optimizer: OptimizerSource | None, options: RunOptions) -> TrainResult:
    endless = options.realtime and options.duration is None
    budget = Budget.of_run(options.epochs, float("inf") if endless else options.duration, options.stop)
    with open_evaluator(options.workers, options.cluster, in_processes=game.needs_processes) as evaluator:
        game.load(evaluator)
        model, notify = game.settings_model, options.notify
        named = {"preset": options.preset, "seed": options.seed}
        asked = settings_for(optimizer, gather_overrides(model, options.config, options.settings, notify, **named))
        copied = copied_keys(options.config) - set(options.settings or ())
        game.prepare(evaluator, asked, notify)  # before a folder is made
        if len(game.presets) == 1:  # a user's game, whose name this is
            asked["preset"] = next(iter(game.presets))
        with open_run(
            game.world, model, game.presets, asked, run=options.run, fresh=options.fresh, notify=notify, copied=copied
        ) as folder:
            task = game.task(folder.settings, None if folder.is_replacing else folder.path)
            evolution = Evolution(task, new_optimizer(optimizer, folder.settings, task.search), folder, evaluator)
            pace = task.simulated_seconds if options.realtime else 0.0
            result = evolution.run(budget, epoch_seconds=pace, on_epoch=options.on_epoch)
        return game.conclude(result, evaluator)
