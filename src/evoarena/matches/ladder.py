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

_ROUNDS, _BLENDS = 3, 5  # of filling the widest gaps, and the gaps filled in each
LEAST_WINS = 0.7
_CLEAR_WINS = 0.78  # so that fresh games are likely to show the least
NOISE = 0.1
_CLEAR_GAP = 1.2  # times as far apart as their intervals reach


class Candidate(NamedTuple):
    """An agent that may become a level. `epoch` lies between two where the genome is a blend of theirs."""

    epoch: float
    genome: Floats


def start_returns(played: Played, turn: int) -> Numbers:
    """A row for each genome, with the mean of each start's `turn` episodes. An episode that fails counts as the worst.

    Against stand-ins in a game that gives no rewards, points take the place of returns.
    """
    own = played.points if played.winners is not None and not played.returns.any() else played.own
    own = np.nan_to_num(own, nan=np.nanmin(own) if np.isfinite(own).any() else 0)
    return np.asarray(own.reshape(len(own), -1, turn).mean(axis=2))


class Ladder:
    """`candidates` begins with the untrained agent and then the champion. `blank` is any of them as an agent."""

    def __init__(self, runner: Runner, blank: Agent, candidates: Sequence[Candidate], episodes: int, seed: int) -> None:
        self._runner, self._blank, self._episodes, self._seed = runner, blank, episodes, seed
        self.turn = len(teams_of(runner.game.spec, blank))
        """The number of episodes that are played from one start."""
        self.is_contest = runner.game.spec.is_contest and self.turn > 1
        self.candidates: list[Candidate] = []
        self._returns, self._wins = np.zeros((0, episodes // self.turn)), np.zeros((0, 0))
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
            self._returns = np.vstack([self._returns, start_returns(self.play(candidates, None, "ladder"), self.turn)])
            return
        self._wins = np.pad(self._wins, (0, len(candidates)))
        for other in range(len(self.candidates) - 1):
            first = max(known, other + 1)
            duels = self.play(candidates[first - known :], other, "ladder").duels
            self._wins[first:, other] = (duels > 0).mean(axis=(1, 2))
            self._wins[other, first:] = (duels < 0).mean(axis=(1, 2))

    def round(self, opponent: int | None, purpose: str) -> Round:
        """Episodes against a candidate. Without one, against stand-ins, or the champion's other roles with noise."""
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
        """Halfway between neighbours in training, where their strengths are furthest apart."""
        order = np.argsort([candidate.epoch for candidate in self.candidates], kind="stable")
        widest = np.argsort(-np.abs(np.diff(self.strengths[order])), kind="stable")[:_BLENDS]
        pairs = ((self.candidates[order[gap]], self.candidates[order[gap + 1]]) for gap in widest)
        return [Candidate((a.epoch + b.epoch) / 2, (a.genome + b.genome) / 2) for a, b in pairs]

    def _orders(self) -> list[NDArray[np.bool]]:
        """Which candidate is better than which, by ever laxer standards: where luck is great, none wins most games."""
        if self.is_contest:
            reach = _CLEAR_GAP * Z_95 * np.sqrt((self._wins + self._wins.T) / self._episodes)
            return [self._wins >= _CLEAR_WINS, self._wins >= LEAST_WINS, self._wins - self._wins.T > reach]
        reach = _CLEAR_GAP * Z_95 * self._returns.std(axis=1, ddof=1) / np.sqrt(self._returns.shape[1])
        return [(self.strengths - reach)[:, None] > self.strengths + reach]

    def climb(self, levels: int) -> list[int]:
        """Candidates up to the champion, each better than the last, spread most evenly. Empty if there are none."""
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
