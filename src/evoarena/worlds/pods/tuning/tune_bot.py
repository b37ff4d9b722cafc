"""`pods.tune`: a run that evolves the constants of a user's bot, and a match that checks the result."""

import functools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.display import displayed
from evoarena.errors import InputError, Notify
from evoarena.evaluators.choosing import open_evaluator
from evoarena.evaluators.evaluator import Evaluator
from evoarena.learners.evolution.evolving import plan_evolution
from evoarena.learners.evolution.task import Recipe
from evoarena.runs.results import TrainResult
from evoarena.runs.training import RunOptions, carry_out, taking_run_options
from evoarena.worlds.pods.arena.launching import split_command
from evoarena.worlds.pods.arena.pod_match import MAX_GAMES, MatchResult, match
from evoarena.worlds.pods.arena.single_game import PlayedGame, prepare
from evoarena.worlds.pods.bots.built_in import is_built_in
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.tuning.constants import Constant, parse_constants, values_at, with_values
from evoarena.worlds.pods.tuning.tuning_task import WORLD, Trial, TuningSettings, TuningTask


@displayed
@dataclass(frozen=True)
class TuningResult:
    """`bot` is the command with the best `values` set in front of it, and `start` is the bot before tuning.

    `check` is a match of `bot` against `start` on fresh maps, or None if the run was interrupted.
    """

    values: dict[str, float]
    bot: str
    start: str
    check: MatchResult | None
    training: TrainResult


def _probe(settings: TuningSettings, bot: str) -> PlayedGame:
    return Trial(bot, "heuristic", 0, 0).play(settings)[0]


def _check_command(bot: str, constants: Sequence[Constant]) -> None:
    if is_built_in(bot):
        raise InputError(f"'{bot}' reads no environment variables; name the command of a bot of your own")
    prepare([bot])
    for constant in constants:
        if constant.name in getattr(split_command(bot), "variables", ()):
            raise InputError(f"the command sets {constant.name} itself, so it cannot be tuned")


def _tried_start(
    bot: str, constants: list[Constant], asked: Mapping[str, Any], evaluator: Evaluator, notify: Notify
) -> str:
    """Check the bot in trial games, and give the command that stands for it before tuning.

    The bot plays as it is, then with every constant near the middle of its range, and then with each constant moved in
    turn, to see whether the bot reads that constant.
    """
    start = bot
    settings = TuningSettings.parse({**asked, "preset": bot})
    count = len(constants)
    prepare([settings.against] if settings.against else [])
    points = [np.full(count, 0.0123), *(0.0123 + 0.7 * np.eye(count))]
    middle, *moved = (with_values(bot, values_at(constants, point)) for point in points)
    bare, usual, *others = evaluator.map(functools.partial(_probe, settings), [bot, middle, *moved])
    if usual.fault:
        hint = "" if bare.fault else ". If a constant must be a whole number, end its range in :int"
        raise InputError(f"the bot forfeits a trial game. {usual.fault.reason}{hint}")
    if bare.fault:
        start = with_values(bot, values_at(constants, np.zeros(count)))
        notify(f"The bot forfeits without the variables, so its start is taken to be: {start}")
    moves = [[turn["moves"] for turn in game.trace["turns"]] for game in (usual, *others)]
    for constant, its_moves in zip(constants, moves[1:], strict=True):
        if its_moves == moves[0]:
            notify(f"Warning: {constant.name} changed no move of a trial game. Check that the bot reads it.")

    return start


@taking_run_options
def tune(
    options: RunOptions,
    bot: str,
    params: Sequence[str],
    *,
    against: str | None = None,
    league: str | None = None,
    check_games: int = 100,
) -> TuningResult:
    """Evolve the constants that a bot's command reads from the environment, each "NAME=LOW:HIGH" or "…:HIGH:int".

    Candidates play the bot `against`, by default the untuned bot. The best candidate then plays `check_games` against
    the untuned bot. The other arguments are as for `evoarena.train`.
    """
    if not 2 <= check_games <= MAX_GAMES:
        raise InputError(f"the check has 2 to {MAX_GAMES:,} games, not {check_games}")
    constants = parse_constants(params)
    notify = options.notify
    _check_command(bot, constants)
    options = options.with_settings(params=params, against=against, league=league)
    with open_evaluator(options.workers, options.cluster) as evaluator:
        start = _tried_start(bot, constants, options.asked(TuningSettings, lambda _: None), evaluator, notify)
        recipe = Recipe(
            TuningSettings, lambda _: {bot: {}}, lambda chosen, _: TuningTask(chosen, chosen.against or start)
        )
        result = carry_out(plan_evolution(WORLD, recipe, options), options, evaluator)
    values = result.champion.about["values"]
    check = None
    chosen = TuningSettings.parse(result.champion.about["settings"])
    if not result.interrupted:
        notify(f"Checking the best values in {check_games} fresh games.")
        check = match(
            [with_values(bot, values), start],
            games=check_games,
            league=chosen.league,
            effort=Effort(simulations=chosen.simulations),
            limit_ms=chosen.limit_ms,
            seed=int(seeds.stream(chosen.seed, "check", result.epoch).integers(2**62)),
            workers=options.workers,
            cluster=options.cluster,
            notify=notify,
            stop=options.stop,
        )
    return TuningResult(values, with_values(bot, values), start, check, result)
