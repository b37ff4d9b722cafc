"""`train` and `check`, for any game."""

import contextlib

from evoarena import registry
from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.game import Game
from evoarena.games.loading import GameSource, load_game
from evoarena.games.spec import Spec
from evoarena.learners.evolution.evolving import plan_evolution, recipe_of
from evoarena.matches.checking import check_thoroughly
from evoarena.matches.runner import prepare
from evoarena.runs.results import TrainResult
from evoarena.runs.run_settings import RunSettings
from evoarena.runs.storage.folder import peek
from evoarena.runs.training import RunOptions, carry_out, taking_run_options


@taking_run_options
def train(options: RunOptions, game: GameSource) -> TrainResult:
    """Evolve an agent: for its return if it plays alone or in one team, and by self-play if it has opponents.

    `game` is a `custom.World`, "game.py" (its WORLD), "game.py:NAME", a shared library, a Gymnasium id, or "kart".
    `optimizer` is "es", "ga" or "cma"; or any `Optimizer` class, which is given `start`, `seed`, `population_size`,
    `sigma` and `scale`; or a new `Optimizer` with as many genes as the network.

    It resumes the folder `run`, or else the game's newest run unless `fresh`. It stops when the run has `epochs` in
    total, after `duration` (seconds, or text such as "5m"), or when `stop` is set; given no limit, after a minute.
    `settings` override `EVOARENA_*` variables, which override the TOML file `config`. `workers` is by default one a
    core, and `cluster` is a Dask scheduler's address or "local". `on_epoch` is given each epoch's `Progress`, and
    `notify` is told of resuming, damage, changes and hints. Raises InputError for anything that cannot be used.
    """
    return train_game(load_game(game, options.notify), options)


def train_game(game: Game, options: RunOptions, *, is_paced: bool = False) -> TrainResult:
    if game.settings_model.model_fields:
        _configure(game, options)
    with open_evaluator(options.workers, options.cluster, in_processes=game.needs_processes) as evaluator:
        prepare(game, evaluator, options.notify)
        plan = plan_evolution(game.world, recipe_of(game, evaluator), options, game.fingerprint)
        result = carry_out(plan, options, evaluator, is_paced=is_paced)
        if game.world in registry.CONCLUSIONS:
            result = registry.load(registry.CONCLUSIONS[game.world])(game, result, evaluator, options.notify)
        return result


def _configure(game: Game, options: RunOptions) -> None:
    """Give the game its own settings: those that are asked for, over those of the run that will be resumed."""
    asked = options.asked(RunSettings, lambda _: None) | options.asked(game.settings_model, lambda _: None)
    path, stored = peek(game.world, game.name, asked, run=options.run, fresh=options.fresh) or (None, game.preset)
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
    """Play some episodes of a game, as `train` takes it. Raises InputError, naming the fault, if it has one."""
    checked_spec(game, notify)
