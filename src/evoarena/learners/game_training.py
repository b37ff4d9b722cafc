"""`train` and `check`, for any game."""

import contextlib
import dataclasses
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.files import StrPath
from evoarena.games.game import Game
from evoarena.games.loading import GameSource, load_game
from evoarena.games.spec import Spec
from evoarena.learners.choosing import MODELS, chosen_learner
from evoarena.learners.starting import origin
from evoarena.matches.checking import check_thoroughly
from evoarena.matches.runner import prepare
from evoarena.runs.results import TrainResult
from evoarena.runs.storage.folder import peek
from evoarena.runs.training import RunOptions, carry_out, taking_run_options
from evoarena.settings import Settings


@taking_run_options
def train(
    options: RunOptions,
    game: GameSource,
    *,
    learner: str | None = None,
    from_agent: StrPath | None = None,
    imitate: StrPath | None = None,
) -> TrainResult:
    """Train an agent: for its return if it plays alone or in one team, and by self-play if it has opponents.

    `game` is a `custom.World`, "game.py" (its WORLD), "game.py:NAME", an adapter in JavaScript, GDScript or C#, a
    shared library, a Gymnasium id, a PettingZoo module, or "kart".

    `learner` is "evolution", "gradient", "value", or by default "auto", which chooses by the game and says why.
    Evolution's `optimizer` is "es", "ga" or "cma"; or any `Optimizer` class, which is given `start`, `seed`,
    `population_size`, `sigma` and `scale`; or a new `Optimizer` with as many genes as the network.

    A new run starts from the weights of `from_agent`, which is an agent's file or run. The run then learns to copy
    `imitate`, which is a scripted player or a recording's file. With `epochs=0` it stops after copying.

    Training resumes the folder `run`, or else the game's newest run unless `fresh`. It stops when the run has `epochs`
    in total, after `duration` (seconds, or text such as "5m"), or when `stop` is set. Given no limit, it stops after a
    minute.

    `settings` override `EVOARENA_*` variables, which override the TOML file `config`. `workers` is by default the
    number of cores, and `cluster` is a Dask scheduler's address or "local". `on_epoch` is given each epoch's
    `Progress`, and `notify` gets messages about resuming, damaged files, changes to the game, and hints. Raises
    InputError for anything that cannot be used.
    """
    starts = {"from_agent": from_agent and os.fspath(from_agent), "imitate": imitate and os.fspath(imitate)}
    return train_game(load_game(game, options.notify), options.with_settings(learner=learner, **starts))


def train_game(game: Game, options: RunOptions, *, is_paced: bool = False) -> TrainResult:
    asked = _asked(options, game.settings_model, *MODELS.values())
    if game.settings_model.model_fields:
        _configure(game, asked, _fresh_if_started_elsewhere(game, asked, options))
    with open_evaluator(options.workers, options.cluster, in_processes=game.needs_processes) as evaluator:
        prepare(game, evaluator, options.notify)
        options = _fresh_if_started_elsewhere(game, asked, options)
        resumed = None if game.world in registry.RECIPES else _resumed(game, asked, options)
        inherited = {} if resumed else origin.inherited_settings(asked)
        learner, reason = chosen_learner(game, asked, resumed and resumed[1], evaluator, inherited.pop("learner", None))
        kept = {
            key: value for key, value in inherited.items() if key in MODELS[learner].model_fields.keys() - asked.keys()
        }
        options = options.with_settings(**kept)
        if reason:
            options.notify(f"The learner is '{learner}': {reason}.")
        plan = registry.load(registry.LEARNERS[learner])(game, options, evaluator)
        result = carry_out(plan, options, evaluator, is_paced=is_paced)
        if game.world in registry.CONCLUSIONS:
            result = registry.load(registry.CONCLUSIONS[game.world])(game, result, evaluator, options.notify)
        return result


def _asked(options: RunOptions, *models: type[Settings]) -> dict[str, Any]:
    """Give the settings that the user asked for, from all the models. A passed optimizer counts as a setting."""
    asked = {key: value for model in models for key, value in options.asked(model, lambda _: None).items()}
    return asked | ({} if options.optimizer is None else {"optimizer": options.optimizer})


def _fresh_if_started_elsewhere(game: Game, asked: Mapping[str, Any], options: RunOptions) -> RunOptions:
    """Start a fresh run if `from_agent` or `imitate` is given, and the game's newest run began from something else."""
    if options.run or not any(asked.get(key) for key in origin.KEYS):
        return options
    _, stored = _resumed(game, asked, options) or (None, {})
    is_same = all(stored.get(key, "") == asked.get(key, "") for key in origin.KEYS)
    return options if is_same else dataclasses.replace(options, fresh=True)


def _resumed(game: Game, asked: Mapping[str, Any], options: RunOptions) -> tuple[Path, dict[str, Any]] | None:
    return peek(game.world, game.name, asked, run=options.run, fresh=options.fresh)


def _configure(game: Game, asked: Mapping[str, Any], options: RunOptions) -> None:
    """Give the game its own settings. Those that the user asked for override those of the run that will be resumed."""
    path, stored = _resumed(game, asked, options) or (None, game.preset)
    earlier = None
    with contextlib.suppress(InputError):
        earlier = Agent.load(path) if path else None
    game.configure({**stored, **asked}, earlier)


def checked_spec(source: GameSource, notify: Notify) -> Spec:
    game = load_game(source, notify)
    with open_evaluator(1, None, in_processes=game.needs_processes) as evaluator:
        check_thoroughly(game, evaluator, notify)
    return game.spec


def check(game: GameSource, *, notify: Notify = log) -> None:
    """Play some episodes of a game to find faults, and raise InputError naming any. `game` is as for `train`."""
    checked_spec(game, notify)
