"""`Trial`: the rounds that a report plays, and how their results become scores with intervals."""

from typing import NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.games.game import StepCost
from evoarena.games.rounds import Contestant, Numbers, Played, Round, episode_seeds, teams_of
from evoarena.games.spec import RANDOM
from evoarena.intervals import Estimate, clustered_share, mean_estimate
from evoarena.matches.calibration import POSITIONS_A_STEP
from evoarena.matches.runner import Runner

_WORK = {StepCost.LOW: 600_000, StepCost.MEDIUM: 60_000, StepCost.HIGH: 8_000}  # steps of one match
_LEAST_EPISODES, _MOST_EPISODES = 24, 200_000
NOISE = 0.05
"""The share of random moves by which an opponent varies a game without chance."""


class Scene(NamedTuple):
    """One episode that is worth a replay."""

    title: str
    who: Contestant
    episode: Round
    name: str  # of `who`


def estimate(samples: Numbers) -> Estimate:
    """Estimate the mean of the finite samples. A single sample is taken as exact, as in a game without chance."""
    values = samples[np.isfinite(samples)]
    return mean_estimate(values.tolist()) if len(values) > 1 else Estimate(*[float(values.sum())] * 3)


class Trial:
    """Plays and scores the rounds of one report.

    `sides` maps the names of roles to the teams that have those roles, which are judged together. `scenes` has an
    episode to replay for each subject of a possible finding.
    """

    def __init__(self, runner: Runner, agent: Agent, seed: int, episodes: int | None) -> None:
        self.runner = runner
        self.spec = spec = runner.game.spec
        self.agent = agent
        self.seed = seed
        self.teams = teams_of(spec, agent)
        self.can_meet = spec.is_contest and len(self.teams) == spec.team_count
        sides = {(): self.teams} if spec.is_contest else spec.sides(self.teams)
        self.sides = {" and ".join(roles) if len(sides) > 1 else "": teams for roles, teams in sides.items()}
        self.notes: list[str] = []
        self.scenes: dict[str, Scene] = {}
        self._episodes = episodes
        first = self.round("first look", 16, self.teams, agent)
        played = runner.play(agent, first)
        self._steps = max(float(played.steps.mean()), 1)
        self.has_chance = not runner.repeats(agent, first, played)
        random = runner.play(RANDOM, first)
        leads = np.abs(np.hstack([played.margins, random.margins])) if spec.is_contest else np.zeros(0)
        is_for_wins = spec.has_winner or agent.about.get("settings", {}).get("objective") == "wins"
        self._stake = 0.0 if is_for_wins or len(np.unique(leads[leads > 0])) < 2 else float(leads[leads > 0].mean())
        self.measure = "points" if spec.is_contest else "return"
        self.is_for_stakes = self._stake > 0

    def count(self, who: Contestant, share: float = 1.0) -> int:
        """Return the number of episodes for a match, or for a `share` of one. A searching agent gets fewer."""
        positions = who.positions if isinstance(who, Agent) else 0
        usual = _WORK[self.runner.game.step_cost] / self._steps / (1 + positions / POSITIONS_A_STEP) ** 0.8
        return (
            int(np.clip(share * usual, _LEAST_EPISODES, _MOST_EPISODES)) if self._episodes is None else self._episodes
        )

    def round(self, purpose: str, count: int, teams: list[int], opponent: Contestant, noise: float = 0.0) -> Round:
        starts = episode_seeds(self.seed, f"report {purpose}", max(count // len(teams), 2) * len(teams))
        return Round.of(starts, [opponent] * (self.spec.team_count - 1), noise, teams)

    def varied_round(self, purpose: str, count: int, teams: list[int], opponent: Contestant) -> Round:
        return self.round(purpose, count, teams, opponent, 0.0 if self.has_chance else NOISE)

    def scores(self, played: Played) -> Numbers:
        """Return the scores by [genome, episode]. A failed episode counts as the worst.

        In a contest, a score is the mean of the points against each opposing team. In a game for stakes, such as poker,
        the points grow with the stake.
        """
        scores = played.own
        if self.spec.is_contest and self._stake:
            scores = 0.5 + (played.own[..., None] - played.others).mean(axis=-1) / (2 * self._stake)
        elif self.spec.is_contest:
            scores = (played.duels.mean(axis=-1) + 1) / 2
        return np.asarray(np.nan_to_num(scores, nan=np.nanmin(scores) if np.isfinite(scores).any() else 0))

    def by_start(self, scores: Numbers, episodes: Round) -> Numbers:
        """Average the episodes of each start, since together they are a single observation."""
        per_start = len(np.unique(episodes.teams))
        return np.asarray(scores.reshape(*scores.shape[:-1], -1, per_start).mean(axis=-1))

    def mean_score(self, scores: Numbers, episodes: Round) -> Estimate:
        """Estimate the mean score. A share of games gets Wilson's interval, which stays accurate near 0 and 1."""
        starts = self.by_start(scores, episodes)
        if not self.spec.is_contest or self._stake:
            return estimate(starts)
        per_start = len(scores) // len(starts)
        return clustered_share((per_start * starts).tolist(), [per_start] * len(starts))

    def compared(self, scores: Numbers, others: Numbers, episodes: Round) -> tuple[Estimate, Estimate, Estimate]:
        """Two players' mean scores, and the first one's lead."""
        lead = estimate(self.by_start(scores - others, episodes))
        return self.mean_score(scores, episodes), self.mean_score(others, episodes), lead

    def keep(self, subject: str, title: str, who: Contestant, episodes: Round, column: int) -> None:
        self.scenes[subject] = Scene(
            title, who, episodes[column : column + 1], "agent" if who is self.agent else "counter-player"
        )
