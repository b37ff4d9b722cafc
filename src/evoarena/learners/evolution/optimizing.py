"""Making a run's optimizer from the name, class or object that the user gave."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.learners.evolution.evolution_settings import BUILT_IN_OPTIMIZERS, OWN_OPTIMIZER, EvolutionSettings
from evoarena.learners.evolution.task import Search
from evoarena.optimizers import Optimizer
from evoarena.runs.training import OptimizerSource


def settings_for(source: OptimizerSource | None, asked: Mapping[str, Any]) -> dict[str, Any]:
    """Give the settings that were asked for, together with those that record which optimizer the run uses."""
    if source is None:
        return dict(asked)
    own: dict[str, Any]
    if isinstance(source, Optimizer):
        if source.epoch:
            raise InputError("the optimizer has been used; pass a new one, and a resumed run will restore its state")
        if "sigma" in asked:
            raise InputError("setting 'sigma' does not apply to an optimizer that is already made")
        own = {"optimizer": OWN_OPTIMIZER + type(source).__name__, "population_size": source.population_size}
    elif isinstance(source, str):
        own = {"optimizer": source}
    elif callable(source):
        built_in = (name for name, kind in BUILT_IN_OPTIMIZERS.items() if kind is source)
        own = {"optimizer": next(built_in, OWN_OPTIMIZER + getattr(source, "__name__", type(source).__name__))}
    else:
        raise InputError(f"expected an optimizer's name, an Optimizer or its class, and got {source!r:.60}")
    for key, value in own.items():
        if asked.get(key, value) != value:
            raise InputError(f"setting '{key}' is {asked[key]}, but the optimizer that was passed has {value}")
    return dict(asked) | own


def new_optimizer(source: OptimizerSource | None, settings: EvolutionSettings, search: Search) -> Optimizer:
    common = settings.model_dump(include={"seed", "population_size", "sigma"}) | {"scale": search.scale}
    if kind := BUILT_IN_OPTIMIZERS.get(settings.optimizer):
        own = settings.model_dump(include=set(kind._SETTINGS.model_fields))
        credit = {"credit": search.credit} if kind._TAKES_CREDIT else {}
        made: Optimizer = kind(search.start, **common, **own, **credit)
        return made
    if source is None or isinstance(source, str):
        name = settings.optimizer.removeprefix(OWN_OPTIMIZER)
        raise InputError(f"the run uses {name}, an optimizer of your own; pass that to evoarena.train again")
    optimizer = source if isinstance(source, Optimizer) else source(search.start, **common)
    if not isinstance(optimizer, Optimizer):
        raise InputError(f"{source!r:.60} did not make an Optimizer; for another library's, use evoarena.Fitness")
    if len(optimizer.best) != (genes := np.size(search.start(seeds.stream(0, "start")))):
        raise InputError(
            f"the optimizer has {len(optimizer.best)} genes, and the network has {genes}; "
            "pass the optimizer's class, or start it from evoarena.Fitness(game).start"
        )
    return optimizer
