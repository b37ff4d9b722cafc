"""What a contestant senses and does in an episode, decision by decision."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Round, lineup
from evoarena.kernels.lanes import Floats
from evoarena.matches.playing import play_plainly

_STEPS = 300


class Trace(NamedTuple):
    """One seat's episode, with a row for each of its decisions."""

    seat: int
    senses: Floats
    actions: Floats


def traces(game: Game, who: Contestant, episodes: Round) -> list[Trace]:
    """Trace the first few hundred steps of each tested seat in each episode. A failed episode has no trace."""
    steps: list[Sequence[np.typing.NDArray[np.generic]]] = []

    def watch(batch: Batch, jobs: Indices) -> None:
        steps.append([table.copy() for table in (jobs, batch.acting, batch.senses(), batch.actions)])

    played = play_plainly(game, who, None, dataclasses.replace(episodes, max_steps=episodes.max_steps or _STEPS), watch)
    if not steps:
        return []
    jobs, acting, senses, actions = map(np.concatenate, zip(*steps, strict=True))
    found = []
    for column in np.flatnonzero(np.isfinite(played.own[0])).tolist():
        for seat, one in enumerate(lineup(game.spec, who, episodes.opponents, episodes.teams[column])):
            if one.is_tested and (rows := (jobs == column) & acting[:, seat]).any():
                found.append(Trace(seat, senses[rows, seat], actions[rows, seat]))
    return found
