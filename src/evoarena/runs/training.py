"""The options that every `train` takes, and the one way from them to a finished run."""

import dataclasses
import functools
import inspect
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from evoarena.errors import Notify, log
from evoarena.evaluators.evaluator import Evaluator
from evoarena.files import StrPath
from evoarena.optimizers import Optimizer
from evoarena.runs.learner import Learner
from evoarena.runs.loop import RunLoop
from evoarena.runs.results import Progress, TrainResult
from evoarena.runs.run_settings import RunSettings
from evoarena.runs.stopping import Budget
from evoarena.runs.storage.folder import RunFolder, open_run
from evoarena.settings import Settings, copied_keys, gather_overrides

Result = TypeVar("Result")
OptimizerSource = str | Optimizer | Callable[..., Optimizer]


@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """The arguments that `evoarena.train` documents."""

    optimizer: OptimizerSource | None = None
    epochs: int | None = None
    duration: str | float | None = None
    run: StrPath | None = None
    fresh: bool = False
    seed: int | None = None
    config: StrPath | None = None
    settings: Mapping[str, Any] | None = None
    workers: int | None = None
    cluster: str | None = None
    on_epoch: Callable[[Progress], None] | None = None
    notify: Notify = log
    stop: threading.Event | None = None

    def __post_init__(self) -> None:
        self.budget(least=0 if self.epochs == 0 else 1)  # raises for a bad limit, before any long work

    def with_settings(self, **named: Any) -> "RunOptions":
        """Return a copy in which the named settings override any others. A value of None is ignored."""
        given = {key: value for key, value in named.items() if value is not None}
        return dataclasses.replace(self, settings={**(self.settings or {}), **given})

    def budget(self, least: int = 1) -> Budget:
        return Budget.of_run(self.epochs, self.duration, self.stop, least=least)

    def asked(self, model: type[Settings], notify: Notify | None = None) -> dict[str, Any]:
        """Gather the settings that the user gave. An environment variable counts only if `model` has its setting."""
        return gather_overrides(model, self.config, self.settings, notify or self.notify, seed=self.seed)


def taking_run_options(function: Callable[..., Result]) -> Callable[..., Result]:
    """Wrap a function whose first parameter is `RunOptions`, so that it takes each option as a keyword instead."""
    options = inspect.signature(RunOptions).parameters
    signature = inspect.signature(function)
    _, *own = signature.parameters.values()

    @functools.wraps(function)
    def front(*arguments: Any, **named: Any) -> Result:
        given = {name: named.pop(name) for name in options if name in named}
        return function(RunOptions(**given), *arguments, **named)

    front.__signature__ = signature.replace(parameters=[*own, *options.values()])  # type: ignore[attr-defined]
    return front


@dataclass(frozen=True, kw_only=True)
class RunPlan:
    """What is needed to start or resume one kind of run.

    The first of the `presets` is the default. A user's game has one preset, named after the game, so that training
    resumes that game's newest run. `asked` has the user's settings, and `fingerprint` is a hash of the game's rules.
    """

    world: str
    settings_model: type[RunSettings]
    presets: Mapping[str, Mapping[str, Any]]
    asked: dict[str, Any]
    new_learner: Callable[[RunFolder[Any], Evaluator], Learner]
    fingerprint: str | None = None


def carry_out(plan: RunPlan, options: RunOptions, evaluator: Evaluator, *, is_paced: bool = False) -> TrainResult:
    """Start or resume the run, and learn until the options say stop. `is_paced` slows epochs down to real time."""
    asked = plan.asked | ({"preset": next(iter(plan.presets))} if len(plan.presets) == 1 else {})
    # --from and --imitate make an agent before the first epoch, so with them --epochs may be 0.
    least = 0 if asked.get("from_agent") or asked.get("imitate") else 1
    options.budget(least)
    with open_run(
        plan.world,
        plan.settings_model,
        plan.presets,
        asked,
        run=options.run,
        fresh=options.fresh,
        notify=options.notify,
        copied=copied_keys(options.config) - set(options.settings or ()),
    ) as folder:
        learner = plan.new_learner(folder, evaluator)
        run = RunLoop(learner, folder, evaluator, plan.fingerprint)
        return run.run(
            options.budget(least), epoch_seconds=learner.simulated_seconds * is_paced, on_epoch=options.on_epoch
        )
