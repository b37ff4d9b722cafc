"""`pods.tune`: a run that evolves the constants of a user's bot, and a match that checks the result."""

import functools
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.display import displayed
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.base import Evaluator
from evoarena.files import StrPath
from evoarena.runs import training
from evoarena.runs.optimizing import OptimizerSource
from evoarena.runs.task import Progress, TrainResult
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
    """`bot` is the command with the best `values` before it, and `start` is the bot before tuning.

    `check` is a match of those two, in that order, on fresh maps; None if the run was interrupted.
    """

    values: dict[str, float]
    bot: str
    start: str
    check: MatchResult | None
    training: TrainResult


def _probe(settings: TuningSettings, bot: str) -> PlayedGame:
    return Trial(bot, "heuristic", 0, 0).play(settings)[0]


class _Tuning:
    """What `training.train` needs of a game."""

    world, settings_model, needs_processes = WORLD, TuningSettings, False
    settings: TuningSettings

    def __init__(self, bot: str, constants: list[Constant]) -> None:
        self._bot, self._constants, self.start = bot, constants, bot
        self.presets: Mapping[str, Mapping[str, Any]] = {bot: {}}

    def load(self, evaluator: Evaluator) -> None:
        if is_built_in(self._bot):
            raise InputError(f"'{self._bot}' reads no environment variables; name the command of a bot of your own")
        prepare([self._bot])
        for constant in self._constants:
            if constant.name in getattr(split_command(self._bot), "variables", ()):
                raise InputError(f"the command sets {constant.name} itself, so it cannot be tuned")

    def prepare(self, evaluator: Evaluator, asked: Mapping[str, Any], notify: Notify) -> None:
        """Trial games: as it is, with every constant near its middle, and with each in turn moved."""
        settings, count = TuningSettings.parse({**asked, "preset": self._bot}), len(self._constants)
        prepare([settings.against] if settings.against else [])
        points = [np.full(count, 0.0123), *(0.0123 + 0.7 * np.eye(count))]
        middle, *moved = (with_values(self._bot, values_at(self._constants, point)) for point in points)
        bare, usual, *others = evaluator.map(functools.partial(_probe, settings), [self._bot, middle, *moved])
        if usual.fault:
            hint = "" if bare.fault else ". If a constant must be a whole number, end its range in :int"
            raise InputError(f"the bot forfeits a trial game. {usual.fault.reason}{hint}")
        if bare.fault:
            self.start = with_values(self._bot, values_at(self._constants, np.zeros(count)))
            notify(f"The bot forfeits without the variables, so its start is taken to be: {self.start}")
        moves = [[turn["moves"] for turn in game.trace["turns"]] for game in (usual, *others)]
        for constant, its_moves in zip(self._constants, moves[1:], strict=True):
            if its_moves == moves[0]:
                notify(f"Warning: {constant.name} changed no move of a trial game. Check that the bot reads it.")

    def task(self, settings: TuningSettings, resumed: Path | None) -> TuningTask:
        self.settings = settings
        return TuningTask(settings, settings.against or self.start)

    def conclude(self, result: TrainResult, evaluator: Evaluator) -> TrainResult:
        return result


def tune(
    bot: str,
    params: Sequence[str],
    *,
    against: str | None = None,
    league: str | None = None,
    check_games: int = 100,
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
) -> TuningResult:
    """Evolve the constants that a bot's command reads from the environment, each "NAME=LOW:HIGH" or "…:HIGH:int".

    Candidates play `against` a bot, by default this one as it is. The best then plays `check_games` against its start.
    The other arguments are as for `evoarena.train`.
    """
    if not 2 <= check_games <= MAX_GAMES:
        raise InputError(f"the check has 2 to {MAX_GAMES:,} games, not {check_games}")
    tuning, named = _Tuning(bot, parse_constants(params)), {"params": params, "against": against, "league": league}
    settings = {**(settings or {}), **{key: value for key, value in named.items() if value is not None}}
    result = training.train(tuning, optimizer, training.RunOptions.among(locals()))
    values, check, chosen = result.champion.about["values"], None, tuning.settings
    if not result.interrupted:
        notify(f"Checking the best values in {check_games} fresh games.")
        check = match(
            [with_values(bot, values), tuning.start],
            games=check_games,
            league=chosen.league,
            effort=Effort(simulations=chosen.simulations),
            limit_ms=chosen.limit_ms,
            seed=int(seeds.stream(chosen.seed, "check", result.epoch).integers(2**62)),
            workers=workers,
            cluster=cluster,
            notify=notify,
            stop=stop,
        )
    return TuningResult(values, with_values(bot, values), tuning.start, check, result)
