"""What random play shows of a game: how its senses become digits, and what its rewards are like."""

import dataclasses
from typing import NamedTuple

import numpy as np

from evoarena.brains.operations import Digit
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Round, episode_seeds
from evoarena.games.senses import Grid
from evoarena.games.spec import RANDOM
from evoarena.kernels.dice import Dice
from evoarena.kernels.lanes import Floats
from evoarena.matches.playing import play_plainly
from evoarena.players.search import layout

_EPISODES = 128
_MOST_STEPS = 1000
_MOST_NUMBERS = 8_000_000
_MOST_STEPS_OF_A_SENSE = 128
_BINS = 32
_FINEST = 1024


class Survey(NamedTuple):
    """What random play showed. `obstacle` says why the value learner cannot take the game, and is "" if it can."""

    obstacle: str
    digits: tuple[Digit, ...] = ()
    has_scores: bool = False  # rewards before the last step, or last rewards of several sizes
    has_fixed_length: bool = False
    has_chance: bool = False  # whether dice are drawn after `reset`
    episode_steps: float = 1.0  # the mean


def _digit(values: Floats, growth: float = 1.0) -> Digit:
    """Choose how to round a sense: one kind for each value if its values lie on a few even steps, and else even bins.

    The digit covers 0 to 1, or −1 to 1 if any value is negative. If a value lies beyond ±1, the digit reaches to
    `growth` times that value.
    """
    distinct = np.unique(np.nan_to_num(values).clip(-_FINEST, _FINEST)).astype(float)
    low = growth * distinct[0] if distinct[0] < -1 else -1.0 if distinct[0] < 0 else 0.0
    high = growth * distinct[-1] if distinct[-1] > 1 else 1.0
    per_unit = round(1 / np.diff(distinct).min(initial=1.0).clip(min=1 / _FINEST))
    if (high - low) * per_unit > _MOST_STEPS_OF_A_SENSE:
        per_unit = max(int(_BINS / (high - low)), 1)
    least = round(low * per_unit)
    return Digit(per_unit, least, min(round(high * per_unit) - least + 1, 256))


def survey(game: Game) -> Survey:
    spec = game.spec
    if isinstance(reason := layout.obstacle(spec) or game.search_rules(), str):
        return Survey(reason)
    rows: list[Floats] = []
    found = dict.fromkeys(["crowds", "early_rewards", "chance"], False)
    dice: list[Dice] = []

    def watch(batch: Batch, _: Indices) -> None:
        found["crowds"] |= bool((batch.acting.sum(axis=1) > 1).any())
        found["early_rewards"] |= bool(batch.rewards[~batch.is_over].any())
        dice.append(batch.dice.copy())
        if len(rows) * batch.count * len(spec.senses) < _MOST_NUMBERS:
            rows.append(batch.senses()[batch.acting])

    episodes = Round.of(episode_seeds(0, "survey", _EPISODES), [RANDOM] * (spec.team_count - 1))
    played = play_plainly(game, RANDOM, None, dataclasses.replace(episodes, max_steps=_MOST_STEPS), watch)
    senses = np.concatenate(rows)
    if found["crowds"] or not len(senses):
        return Survey("it is not a game of turns, in which one seat acts at a time")
    in_grids = {n for one in spec.structures if isinstance(one.shape, Grid) for n in range(one.start, one.senses.stop)}
    digits = [Digit(1, 0, 1) if n in in_grids else _digit(column, growth=2.0) for n, column in enumerate(senses.T)]
    for structure in spec.structures:
        shape = structure.shape
        own = senses[:, structure.senses]
        if isinstance(shape, Grid) and shape.kinds:
            digits[structure.senses] = [Digit(1, 0, shape.kinds)] * shape.size
        elif isinstance(shape, Grid):
            planes = own.reshape(-1, shape.planes or 1).T
            digits[structure.senses] = [_digit(plane) for plane in planes] * (shape.rows * shape.columns)
    leads = np.abs(played.margins if spec.team_count > 1 else played.own)
    return Survey(
        obstacle="",
        digits=tuple(digits),
        has_scores=found["early_rewards"] or len(np.unique(leads[leads > 0])) > 1,
        has_fixed_length=bool(np.ptp(played.steps) == 0 and played.steps.max() < _MOST_STEPS),
        has_chance=bool((np.array(dice) != dice[0]).any()),
        episode_steps=float(played.steps.mean()),
    )
