"""What a game is asked to play, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent

Numbers = NDArray[np.float64]
Opponent = Agent | str
"""An agent, a scripted player's name, or "random"."""


def episode_seeds(seed: int, purpose: str, count: int, *position: int) -> NDArray[np.int64]:
    return seeds.stream(seed, purpose, *position).integers(2**31, size=count)


@dataclass(frozen=True, eq=False)
class Round:
    """Some episodes against the same opponents. Each array has an entry for each episode.

    `seats` says which player the tested one is; the opponents take the seats after it, in turn. An agent among them
    moves at random in a share `noise` of its steps, so that a game without chance does not repeat itself.
    """

    seeds: NDArray[np.int64]
    seats: NDArray[np.int64]
    noise: Numbers
    opponents: tuple[Opponent, ...]

    @classmethod
    def of(cls, starts: NDArray[np.int64], opponents: Sequence[Opponent] = (), noise: ArrayLike = 0.0) -> Self:
        """As many episodes as `starts`, with one seed played from every seat before the next is taken."""
        numbers, players = np.arange(len(starts)), len(opponents) + 1
        noises = np.broadcast_to(np.asarray(noise, float), len(starts))[numbers // players]
        return cls(starts[numbers // players], numbers % players, noises, tuple(opponents))

    def __len__(self) -> int:
        return len(self.seeds)

    def __getitem__(self, part: slice) -> "Round":
        return Round(self.seeds[part], self.seats[part], self.noise[part], self.opponents)


class Played(NamedTuple):
    """Each array has a row for each of those tested, and a column for each episode.

    `returns` has a third axis: the tested one, and then its opponents. They are NaN if the episode failed, and `notice`
    says why. `more` has any other named results.
    """

    returns: Numbers
    steps: NDArray[np.int64]
    more: dict[str, Numbers] = {}  # noqa: RUF012
    notice: str = ""

    @property
    def own(self) -> Numbers:
        return self.returns[..., 0]

    @property
    def margins(self) -> Numbers:
        """Its return less that of its best opponent."""
        return np.asarray(self.own - self.returns[..., 1:].max(axis=-1))

    @property
    def points(self) -> Numbers:
        """1 for a win, ½ for a draw and 0 for a loss."""
        return np.asarray((np.sign(self.margins) + 1) / 2)

    @classmethod
    def joined(cls, parts: Sequence["Played"], axis: int = 1) -> "Played":
        return cls(
            np.concatenate([part.returns for part in parts], axis),
            np.concatenate([part.steps for part in parts], axis),
            {name: np.concatenate([part.more[name] for part in parts], axis) for name in parts[0].more},
            next((part.notice for part in parts if part.notice), ""),
        )
