"""Agents from untrained to the champion, how strong each is, and which are clearly stronger than which."""

import dataclasses
import functools
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.games.rounds import Numbers, Played, Round, teams_of
from evoarena.intervals import Z_95
from evoarena.kernels.lanes import Floats
from evoarena.matches.ratings import fit_ratings
from evoarena.matches.runner import Runner

_ROUNDS = 3  # of filling the widest gaps in strength with blends
_BLENDS = 5  # the gaps filled in each round
LEAST_WINS = 0.7
_CLEAR_WINS = 0.78  # with this share of wins, fresh games are likely to show at least LEAST_WINS
NOISE = 0.1
_CLEAR_GAP = 1.2  # two candidates clearly differ if their 95% intervals, widened by this factor, do not overlap


class Candidate(NamedTuple):
    """An agent that may become a level. For a blend of two genomes, `epoch` is halfway between their epochs."""

    epoch: float
    genome: Floats


def start_returns(played: Played, per_start: int) -> Numbers:
    """Return a table [genome, start] with the mean return of each start's `per_start` episodes.

    A failed episode counts as the worst result. Against stand-ins in a game without rewards, points replace returns.
    """
    own = played.points if played.winners is not None and not played.returns.any() else played.own
    own = np.nan_to_num(own, nan=np.nanmin(own) if np.isfinite(own).any() else 0)
    return np.asarray(own.reshape(len(own), -1, per_start).mean(axis=2))


class Ladder:
    """Ranks candidates by strength, and adds blends of them to fill the gaps.

    `candidates` must begin with the untrained agent and then the champion. `blank` is an agent into which any of their
    genomes can be put.
    """

    def __init__(self, runner: Runner, blank: Agent, candidates: Sequence[Candidate], episodes: int, seed: int) -> None:
        self._runner = runner
        self._blank = blank
        self._episodes = episodes
        self._seed = seed
        self.per_start = len(teams_of(runner.game.spec, blank))
        """The number of episodes that are played from one start."""
        self.is_contest = runner.game.spec.is_contest and self.per_start > 1
        self.candidates: list[Candidate] = []
        self._returns = np.zeros((0, episodes // self.per_start))
        self._wins = np.zeros((0, 0))
        self._add(candidates)
        for _ in range(_ROUNDS):
            self._add(self._blends())

    def agent(self, candidate: int) -> Agent:
        return self._agent_of(self.candidates[candidate])

    def _agent_of(self, candidate: Candidate) -> Agent:
        return dataclasses.replace(self._blank, genome=candidate.genome)

    def _add(self, candidates: Sequence[Candidate]) -> None:
        known = len(self.candidates)
        self.candidates += candidates
        if not self.is_contest:
            self._returns = np.vstack(
                [self._returns, start_returns(self.play(candidates, None, "ladder"), self.per_start)]
            )
            return
        self._wins = np.pad(self._wins, (0, len(candidates)))
        for other in range(len(self.candidates) - 1):
            first = max(known, other + 1)
            duels = self.play(candidates[first - known :], other, "ladder").duels
            self._wins[first:, other] = (duels > 0).mean(axis=(1, 2))
            self._wins[other, first:] = (duels < 0).mean(axis=(1, 2))

    def round(self, opponent: int | None, purpose: str) -> Round:
        """Make episodes against a candidate, or for None, against stand-ins or a noisy champion's other roles."""
        rival, noise = (self.agent(1), NOISE) if opponent is None else (self.agent(opponent), 0.0)
        return self._runner.fresh_round(self._blank, self._seed, purpose, self._episodes, rival, noise)

    def play(self, candidates: Sequence[Candidate], opponent: int | None, purpose: str) -> Played:
        genomes = np.array([candidate.genome for candidate in candidates])
        return self._runner.play(self._blank, self.round(opponent, purpose), genomes)

    @property
    def strengths(self) -> Numbers:
        """Mean returns, or Elo ratings on which the untrained agent has 0."""
        if not self.is_contest:
            return np.asarray(self._returns.mean(axis=1))
        points = (1 - np.eye(len(self._wins)) + self._wins - self._wins.T) / 2
        ratings = np.array(fit_ratings(points * self._episodes))[:, 0]
        return np.asarray(ratings - ratings[0])

    def _blends(self) -> list[Candidate]:
        """Blend the pairs of candidates that are next to each other in epoch and furthest apart in strength."""
        order = np.argsort([candidate.epoch for candidate in self.candidates], kind="stable")
        widest = np.argsort(-np.abs(np.diff(self.strengths[order])), kind="stable")[:_BLENDS]
        pairs = ((self.candidates[order[gap]], self.candidates[order[gap + 1]]) for gap in widest)
        return [Candidate((a.epoch + b.epoch) / 2, (a.genome + b.genome) / 2) for a, b in pairs]

    def _orders(self) -> list[NDArray[np.bool]]:
        """Return tables of whether candidate i is better than j, from the strictest standard to the laxest.

        The laxer standards are for games with so much luck that no candidate wins most games.
        """
        if self.is_contest:
            reach = _CLEAR_GAP * Z_95 * np.sqrt((self._wins + self._wins.T) / self._episodes)
            return [self._wins >= _CLEAR_WINS, self._wins >= LEAST_WINS, self._wins - self._wins.T > reach]
        reach = _CLEAR_GAP * Z_95 * self._returns.std(axis=1, ddof=1) / np.sqrt(self._returns.shape[1])
        return [(self.strengths - reach)[:, None] > self.strengths + reach]

    def climb(self, levels: int) -> list[int]:
        """Pick `levels` evenly spread candidates, each better than the last, ending with the champion; else []."""
        return next(filter(None, (self._climb(levels, order) for order in self._orders())), [])

    def _climb(self, levels: int, is_better: NDArray[np.bool]) -> list[int]:
        strengths = self.strengths
        targets = np.linspace(strengths[0], strengths[1], levels + 1)[1:]

        @functools.cache
        def best(top: int, level: int) -> tuple[float, list[int]]:
            weaker = np.flatnonzero(is_better[top] & (strengths < strengths[top])).tolist()
            error, below = (
                min((best(candidate, level - 1) for candidate in weaker), default=(np.inf, [])) if level else (0.0, [])
            )
            return error + (strengths[top] - targets[level]) ** 2, [*below, top]

        error, candidates = best(1, levels - 1)
        return candidates if np.isfinite(error) else []
