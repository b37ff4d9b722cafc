"""Recorded episodes for an exported search's self-test, which replays them through the user's own rules."""

import collections
import dataclasses
from typing import Any

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.games.game import Game
from evoarena.kernels.dice import dice_at
from evoarena.players.search.searcher import Searcher
from evoarena.players.search.tables import NOBODY

TEST_THINK = 60
DICE_APART = 1000
"""Step n (from 1) seeds its dice with n × DICE_APART. A `reset` before step n uses (n − ½) × DICE_APART."""

_EPISODES = 4
_MOST_STEPS = 400
_MOST_NUMBERS = 30_000
_RANDOM_SHARE = 0.25


def _dice(start: int) -> np.typing.NDArray[np.uint64]:
    with np.errstate(over="ignore"):
        return np.array([vars(dice_at)["py_func"](start)])


def replays(game: Game, agent: Agent, seed: int) -> dict[str, Any]:
    """The self-test's tables, with a row for each step. Some moves are random, so that more of the rules are tested.

    Only the first decisions are stored in SENSES, ALLOWED and CHOICES. DETAILS gives a step's row in those tables, or
    −1.
    """
    spec = game.spec
    batch = game.batch(1)
    rng = np.random.default_rng(seed)
    searcher = Searcher(batch, dataclasses.replace(agent.thinking(TEST_THINK), strength=1))
    most = max(_MOST_NUMBERS // (len(spec.senses) + spec.options), 8)
    tables = collections.defaultdict[str, list[Any]](list)
    for _ in range(_EPISODES):
        batch.reset(np.zeros(1, np.int64), _dice(DICE_APART * len(tables["STEPS"]) + DICE_APART // 2).view(np.int64))
        while not batch.is_over[0] and batch.steps[0] < _MOST_STEPS:
            seat = int(batch.acting[0].argmax()) if batch.acting[0].any() else NOBODY
            allowed = batch.legal()[0, seat].astype(np.int64)
            move = searcher.decide(batch, np.array([seat]))[0]
            row = {"STEPS": batch.steps[0], "SEATS": seat, "DETAILS": -1}
            if seat != NOBODY and len(tables["CHOICES"]) < most:
                row["DETAILS"] = len(tables["CHOICES"])
                row |= {"CHOICES": move, "SENSES": batch.senses()[0, seat].copy(), "ALLOWED": allowed}
            if rng.random() < _RANDOM_SHARE and allowed.any():
                move = rng.choice(np.flatnonzero(allowed))
            batch.actions[0] = row["MOVES"] = move
            batch.dice[:] = _dice(DICE_APART * (len(tables["STEPS"]) + 1))
            batch.step()
            row |= {"REWARDS": batch.rewards[0].copy(), "ENDS": int(batch.is_over[0] and not batch.is_cut[0])}
            for name, entry in (row | {"WINNERS": batch.winners[0]}).items():
                tables[name].append(entry)
    return {f"_TEST_{name}": np.array(entries) for name, entries in tables.items()}
