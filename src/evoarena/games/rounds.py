"""A round of episodes to play, who sits where in them, and their results. Only `Played` says who did better."""

import dataclasses
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.games.spec import MAX_PLAYERS, Spec
from evoarena.kernels.lanes import Floats

Numbers = NDArray[np.float64]
Contestant = Agent | str
"""An agent, a scripted player's name, or "random"."""


def episode_seeds(seed: int, purpose: str, count: int, *position: int) -> NDArray[np.int64]:
    return seeds.stream(seed, purpose, *position).integers(2**31, size=count)


def redrawn_seed(seed: int, *position: int) -> int:
    """Give a seed to replace one whose episode could not be played."""
    return int(seeds.stream(seed, "redrawn", *position).integers(2**31))


def teams_of(spec: Spec, who: Contestant) -> list[int]:
    """Give the teams in which a contestant plays: all, except those that an agent leaves wholly to stand-ins."""
    return spec.teams_without(who.stand_ins if isinstance(who, Agent) else ())


@dataclass(frozen=True, eq=False)
class Round:
    """Some episodes against the same opponents. Each array has an entry for each episode.

    The tested contestant takes every seat of the team `teams[episode]`. The opponents take the following teams in
    order, wrapping around. An opposing agent moves at random with the probability `noise[episode]`, so that episodes of
    a game without chance differ. `max_steps` can cut episodes off earlier than the game does.
    """

    seeds: NDArray[np.int64]
    teams: NDArray[np.int64]
    noise: Numbers
    opponents: tuple[Contestant, ...]
    max_steps: int | None = None

    @classmethod
    def of(
        cls,
        starts: NDArray[np.int64],
        opponents: Sequence[Contestant] = (),
        noise: ArrayLike = 0.0,
        teams: Sequence[int] | None = None,
    ) -> Self:
        """Make a round of `len(starts)` episodes, in which the tested contestant rotates through `teams`.

        `teams` is by default all teams. Each seed is played once in every team before the next seed, so with several
        teams only the first seeds of `starts`, and the first values of `noise`, are used.
        """
        rotation = np.array(teams or range(len(opponents) + 1), np.int64)
        start, turn = np.divmod(np.arange(len(starts)), len(rotation))
        noises = np.broadcast_to(np.asarray(noise, float), len(starts))
        return cls(starts[start], rotation[turn], noises[start], tuple(opponents))

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, part: slice | NDArray[np.int64]) -> Self:
        return dataclasses.replace(self, seeds=self.seeds[part], teams=self.teams[part], noise=self.noise[part])


class Seated(NamedTuple):
    """The player of one seat. `network` is the index of the seat's role among an agent's roles."""

    who: Contestant
    network: int
    is_tested: bool


def seated(spec: Spec, who: Contestant, seat: int, *, is_tested: bool = False) -> Seated:
    """Give the player of a seat. An agent with roles uses that role's network, or leaves the seat to its stand-in."""
    if isinstance(who, str) or not who.roles:
        return Seated(who, 0, is_tested)
    if (role := spec.roles[seat]) in who.stand_ins:
        return Seated(who.stand_ins[role], 0, False)
    return Seated(who, who.roles.index(role), is_tested)


def lineup(spec: Spec, tested: Contestant, opponents: Sequence[Contestant], team: int) -> list[Seated]:
    """Give the player of each seat, when the tested contestant has `team`."""
    order = [tested, *opponents]
    return [
        seated(spec, order[(its_team - team) % len(order)], seat, is_tested=its_team == team)
        for seat, its_team in enumerate(spec.teams)
    ]


def dice_numbers(players: int, first: int) -> list[int]:
    """Give a number for each seat, from which, with the episode's seed, its player's dice are derived.

    `first` is the tested contestant's first seat.
    """
    return [first + MAX_PLAYERS * ((seat - first - 1) % players) for seat in range(players)]


@dataclass(frozen=True, eq=False)
class Played:
    """The results of a round. The arrays are indexed by [tested genome, episode].

    `returns` has a third axis, by seat. A failed episode has returns of NaN, and `notice` says why it failed. `winners`
    holds a team or DRAW, and is None for a game without `winner`. `more` has any other results by name. `remarks` has
    notices to show the user once, by topic. `seat_teams` has the team of each seat, and `teams` has the tested team of
    each episode.
    """

    seat_teams: tuple[int, ...]
    teams: NDArray[np.int64]
    returns: Numbers
    steps: NDArray[np.int64]
    winners: NDArray[np.int64] | None = None
    more: dict[str, Numbers] = field(default_factory=dict)
    notice: str = ""
    remarks: dict[str, str] = field(default_factory=dict)

    @classmethod
    def blank(cls, spec: Spec, genomes: Floats | None, episodes: Round) -> Self:
        """Make results that are all 0, to be filled in."""
        shape = 1 if genomes is None else len(genomes), len(episodes)
        winners = np.zeros(shape, np.int64) if spec.has_winner else None
        return cls(spec.teams, episodes.teams, np.zeros((*shape, spec.players)), np.zeros(shape, np.int64), winners)

    @functools.cached_property
    def _team_returns(self) -> Numbers:
        """The mean return of each team's seats, by [team, genome, episode], with the tested team first."""
        seats = [np.flatnonzero(np.equal(self.seat_teams, team)) for team in range(max(self.seat_teams) + 1)]
        return self._in_turn([sum(self.returns[..., seat] for seat in own) / len(own) for own in seats])

    def _in_turn(self, by_team: Sequence[ArrayLike]) -> Numbers:
        """Reorder the teams' tables, so that in every episode the tested team is first and its opponents follow."""
        tables = np.array(by_team, float)
        ordered = tables.copy()
        for team in range(1, len(tables)):
            np.copyto(ordered, np.roll(tables, -team, axis=0), where=self.teams == team)
        return ordered

    @property
    def own(self) -> Numbers:
        """The tested team's return."""
        return np.asarray(self._team_returns[0])

    @property
    def others(self) -> Numbers:
        """The return of each opposing team, along a third axis."""
        return np.moveaxis(self._team_returns[1:], 0, -1)

    @property
    def margins(self) -> Numbers:
        """The tested team's return less that of its best opponent."""
        return np.asarray(self.own - self._team_returns[1:].max(axis=0))

    @property
    def duels(self) -> Numbers:
        """The outcome against each opposing team, along a third axis: 1 for a win, 0 for a draw and −1 for a loss.

        The team that the game's `winner` gives beats every other. In a game without `winner`, the higher return wins.
        """
        standing = self._team_returns
        if self.winners is not None:
            standing = (
                self._in_turn([self.winners == team for team in range(len(standing))]) + 0 * standing
            )  # keeps NaN
        return np.asarray(np.moveaxis(np.sign(standing[0] - standing[1:]), 0, -1))

    @property
    def outcomes(self) -> Numbers:
        """1 if the tested team beat all others, −1 if any beat it, and else 0."""
        return np.asarray(np.moveaxis(self.duels, -1, 0).min(axis=0))

    @property
    def points(self) -> Numbers:
        """1 for a win, ½ for a draw and 0 for a loss."""
        return np.asarray((self.outcomes + 1) / 2)

    @property
    def leads(self) -> Numbers:
        """How far ahead the tested team was: its outcome if the game has `winner`, and otherwise its margin."""
        return self.margins if self.winners is None else self.outcomes

    def seen_by(self, team: int) -> "Played":
        """Give the same results, as if `team` had been the tested team in every episode."""
        return dataclasses.replace(self, teams=np.full_like(self.teams, team))

    def with_notice(self, notice: str) -> "Played":
        return dataclasses.replace(self, notice=notice)

    def columns(self, chosen: NDArray[np.bool_]) -> "Played":
        """Give the results of the `chosen` episodes only."""
        return dataclasses.replace(
            self,
            teams=self.teams[chosen],
            returns=self.returns.compress(chosen, axis=1),
            steps=self.steps.compress(chosen, axis=1),
            winners=None if self.winners is None else self.winners.compress(chosen, axis=1),
            more={name: table.compress(chosen, axis=1) for name, table in self.more.items()},
        )

    def of_teams(self, teams: Sequence[int]) -> "Played":
        """Give the results of only those episodes in which the tested team was one of `teams`."""
        return self if len(teams) > max(self.seat_teams) else self.columns(np.isin(self.teams, teams))

    @classmethod
    def joined(cls, parts: Sequence["Played"], axis: int = 1) -> "Played":
        """Join results: along axis 1, several rounds of the same genomes; along axis 0, more genomes of one round."""
        if len(parts) == 1:
            return parts[0]
        first = parts[0]
        winners = [part.winners for part in parts if part.winners is not None]
        return cls(
            first.seat_teams,
            np.concatenate([part.teams for part in parts]) if axis else first.teams,
            np.concatenate([part.returns for part in parts], axis),
            np.concatenate([part.steps for part in parts], axis),
            np.concatenate(winners, axis) if winners else None,
            {name: np.concatenate([part.more[name] for part in parts], axis) for name in first.more},
            next((part.notice for part in parts if part.notice), ""),
            {topic: remark for part in reversed(parts) for topic, remark in part.remarks.items()},
        )
