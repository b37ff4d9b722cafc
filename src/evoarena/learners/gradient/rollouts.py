"""Rollouts on a worker, which plays a share of an epoch's episodes and keeps them from one rollout to the next."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent, Scaling
from evoarena.evaluators.threads import give_way
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, lineup
from evoarena.kernels.dice import keys_of
from evoarena.kernels.lanes import Floats
from evoarena.learners.gradient import acting
from evoarena.learners.gradient.networks import CRITIC, POLICY, new_model, parts_of, with_weights
from evoarena.learners.gradient.samples import sample_width
from evoarena.players.seats import NOBODY, Seats, seats_for

_actors: dict[tuple[str, int], "_Actor"] = {}
"""This process's actors, by their run and the first of their places."""


class EpochTerms(NamedTuple):
    """What stays the same throughout an epoch. Each place of the batch plays one episode after another.

    `rivals[place]` is an index into `opponents`, or −1 where the learner plays itself. Against an opponent, the learner
    has the team `teams[place]`. All dice are derived from `key`.
    """

    run: str
    key: int
    blank: Agent
    opponents: tuple[Contestant, ...]
    rivals: NDArray[np.int64]
    teams: NDArray[np.int64]
    steps: int
    discount: float
    gae_lambda: float
    team_spirit: float
    is_for_wins: bool


class Order(NamedTuple):
    """A request for one rollout in some places.

    Only an epoch's first order has `terms`. `weights` has each role's weights, magnet and value scale.
    """

    run: str
    places: slice
    terms: EpochTerms | None
    weights: list[tuple[Floats, Floats, Any]]
    inputs: Scaling | None


class Rollout(NamedTuple):
    """The result of a rollout. `samples` is by role.

    `roles` and `results` are those of `Tracks`, and `ended` counts each place's finished episodes. Both `results` and
    `ended` cover the whole epoch so far.
    """

    samples: list[Floats]
    roles: NDArray[np.int64]
    results: NDArray[np.float64]
    ended: NDArray[np.int64]
    remarks: dict[str, str]


class _Actor:
    def __init__(self, game: Game, terms: EpochTerms, places: slice) -> None:
        spec = game.spec
        numbers = np.arange(len(terms.rivals))[places]
        count = len(numbers)
        every = np.arange(len(numbers))
        self._terms = terms
        self._batch = batch = game.batch(count)
        self._policy, self._critic = (new_model(spec, terms.blank.network, which) for which in (POLICY, CRITIC))
        self._parts = parts_of(spec, terms.blank.network)
        self._seat_teams = np.array(spec.teams)
        self._ended = np.zeros(count, np.int64)
        self._next_seeds = np.zeros(count, np.int64)
        keys = keys_of(terms.key, numbers)
        starts = (keys >> np.uint64(33)).astype(np.int64)
        dice_numbers = 1 + np.arange(spec.players)

        roles = np.full((count, spec.players), NOBODY)
        tables: dict[Contestant, NDArray[np.int64]] = {}
        for place, (rival, team) in enumerate(zip(terms.rivals[places], terms.teams[places], strict=True)):
            opponent = terms.blank if rival < 0 else terms.opponents[rival]
            for seat, one in enumerate(lineup(spec, terms.blank, [opponent] * (spec.team_count - 1), team)):
                table = roles if one.who is terms.blank else tables.setdefault(one.who, np.full_like(roles, NOBODY))
                table[place, seat] = one.network
        self._others: list[Seats] = [seats_for(spec, count, who) for who in tables]
        for seats, table in zip(self._others, tables.values(), strict=True):
            seats.take(every, table, starts, dice_numbers)

        room = terms.steps + 1
        tracks = roles.size
        self._tracks = acting.Tracks(
            roles=roles.ravel(),
            samples=np.empty((tracks * room, sample_width(spec)), np.float32),
            lengths=np.zeros(tracks, np.int64),
            dice=keys_of(keys[:, None], dice_numbers).ravel(),
            chosen=np.zeros(tracks * room, np.int64),
            results=np.zeros((tracks, 2)),
            seeds=keys,
        )
        batch.reset(every, starts)

    def roll_out(self, order: Order) -> Rollout:
        batch, terms, tracks = self._batch, self._terms, self._tracks
        policies = [
            (with_weights(self._policy, values[self._parts[POLICY]], order.inputs), magnet)
            for values, magnet, _ in order.weights
        ]
        horizon = float(min(batch.max_steps, 1 / max(1 - terms.discount, 1e-9)))
        with batch.watched():
            for _ in range(terms.steps):
                give_way()
                tables = batch.acting, batch.senses(), batch.legal(), batch.steps, batch.actions
                for role, (policy, magnet) in enumerate(policies):
                    acting.decide(policy, magnet, role, tracks, acting.BatchView(*tables, batch.max_steps, horizon))
                for seats in self._others:
                    seats.decide(batch, batch.acting, batch.actions)
                batch.step()
                self._credit()
        samples = []
        for role, (values, _, scale) in enumerate(order.weights):
            critic = with_weights(self._critic, values[self._parts[CRITIC]], order.inputs)
            count = acting.estimate(critic, scale, role, tracks, terms.discount, terms.gae_lambda)
            samples.append(tracks.samples.take(tracks.chosen[:count], axis=0))
        acting.carry_over(tracks)
        return Rollout(samples, tracks.roles, tracks.results, self._ended, batch.remarks)

    def _credit(self) -> None:
        """Credit the step's rewards, and begin new episodes in place of those that are over."""
        batch, tracks = self._batch, self._tracks
        rewards = self._outcomes() if self._terms.is_for_wins else batch.rewards
        tables = rewards, batch.returns, batch.is_over, self._next_seeds
        if count := acting.credit(tracks, self._seat_teams, self._terms.team_spirit, *tables):
            for cause in batch.faults.values():
                batch.remarks.setdefault("failed", f"An episode that fails is treated as ending at that step: {cause}.")
            batch.faults.clear()
            self._ended[tracks.chosen[:count]] += 1
            batch.reset(tracks.chosen[:count], self._next_seeds[:count])

    def _outcomes(self) -> NDArray[np.float64]:
        """Give the rewards for the objective "wins": 1 for a win and −1 for a loss when an episode ends, else 0."""
        batch = self._batch
        rewards = np.zeros_like(batch.rewards)
        if len(over := np.flatnonzero(batch.is_over)):
            rewards[over] = np.nan_to_num(batch.outcomes(over))[:, self._seat_teams]
        return rewards


def roll_out(game: Callable[[], Game], order: Order) -> Rollout:
    """Carry out an order. Throughout an epoch, orders for the same places must go to the same process."""
    key = order.run, order.places.start
    if order.terms:
        _actors.pop(key, None)  # first, since the new batch may need what the old one holds
        _actors[key] = _Actor(game(), order.terms, order.places)
    return _actors[key].roll_out(order)


def release(run: str) -> None:
    """Free a run's batches in this process."""
    for key in [key for key in _actors if key[0] == run]:
        del _actors[key]
