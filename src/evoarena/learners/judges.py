"""How the champion is chosen in a user's game, whichever learner makes the candidates."""

import dataclasses
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.game import Game
from evoarena.games.rounds import Contestant, Played, Round, episode_seeds, teams_of
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats
from evoarena.learners.learner_settings import GameRunSettings
from evoarena.learners.pool import PastSelf
from evoarena.matches.diagnosis import diagnose
from evoarena.matches.playing import play
from evoarena.matches.ratings import rating_from
from evoarena.matches.runner import Runner
from evoarena.runs.learner import Judge, Validated
from evoarena.runs.storage.forms import Form, Number, validated

FAILED = -1e30  # the score of a validation that failed; JSON has no infinity
_PARTS = 4
_ANCHOR_SPACING = 1.6  # an anchor's epoch is at least this many times that of the anchor before
_RATABLE = 0.05  # a script gets a rating once the agent's mean points against it are this far from 0 and 1


def judge_for(game: Game, blank: Agent, settings: GameRunSettings) -> Judge:
    kind = ReturnJudge if len(settings.trained_teams) == 1 else RatingJudge if game.spec.is_contest else RolesJudge
    return kind(game, blank, settings.validation_episodes, is_for_wins=settings.objective == "wins")


class ReturnJudge(Judge):
    """Judges one trained team by its mean return, or by its points against stand-ins if the objective is wins.

    `blank` is the untrained agent.
    """

    def __init__(self, game: Game, blank: Agent, episodes: int, *, is_for_wins: bool) -> None:
        self._game = game
        self._blank = blank
        self._teams = teams_of(game.spec, blank)
        self._episodes = -(-episodes // len(self._teams)) * len(self._teams)
        self._is_for_wins = is_for_wins and game.spec.is_contest
        self.workload = f"{self._episodes:,} episodes of up to {game.spec.max_steps:,} steps"

    def _play(self, agent: Agent, part: Round) -> Played:
        """Play a round, with the agent's search cut to the `think` of `blank`."""
        return play(self._game, agent.thinking(self._blank.think), None, part)

    def _round(self, starts: np.typing.NDArray[np.int64], opponent: Contestant, noise: float = 0.0) -> Round:
        return Round.of(starts, [opponent] * (self._game.spec.team_count - 1), noise, self._teams)

    def validations(self) -> Sequence[Round]:
        count = -(-self._episodes // _PARTS)
        return [self._round(episode_seeds(0, "validation", count, part), self._blank) for part in range(_PARTS)]

    def validate(self, agent: Agent, part: Round) -> dict[str, float]:
        """Score the agent on one round.

        An episode that fails for the untrained agent too is the game's fault, and is left out.
        """
        played = self._play(agent, part)
        results = (played.points if self._is_for_wins else played.own)[0]
        if (failed := np.isnan(results)).any():
            untrained = play(self._game, self._blank, None, part[np.flatnonzero(failed)])
            if failed.all() or np.isfinite(untrained.own).any():
                return {"score": FAILED}
        return {"score": float(results[~failed].mean())}

    def diagnose(self, champion: Agent, evaluator: Evaluator) -> list[str]:
        return diagnose(
            Runner(self._game, evaluator), champion.thinking(self._blank.think), self._blank.genome, self._episodes
        )


class _Anchor(NamedTuple):
    epoch: int
    genome: Floats
    rating: float


class _StoredAnchors(Form):
    anchors: list[PastSelf]
    script_ratings: dict[str, Number]


class _AnchoredJudge(ReturnJudge):
    """Validates against opponents that never change: random play, the scripted players, and anchors.

    An anchor is a frozen copy of the run's own agent. Anchors are added ever more rarely as the run goes on.
    """

    def __init__(self, game: Game, blank: Agent, episodes: int, *, is_for_wins: bool, noise: float = 0.1) -> None:
        """`noise` is the anchors' share of random moves, so that a game without chance does not repeat itself."""
        super().__init__(game, blank, episodes, is_for_wins=is_for_wins)
        self._noise = noise
        self._named = RANDOM, *game.spec.scripted
        self._anchors: list[_Anchor] = []
        self._script_ratings: dict[str, float] = {}

    def validations(self) -> Sequence[Round]:
        anchors = [dataclasses.replace(self._blank, genome=anchor.genome) for anchor in self._anchors]
        opponents: list[Contestant] = [*self._named, *anchors]
        starts = episode_seeds(0, "validation", self._episodes)
        return [self._round(starts, opponent, self._noise) for opponent in opponents]

    def consider(self, epoch: int, candidate: Validated) -> bool:
        if candidate.results["score"] == FAILED or (
            self._anchors and epoch < _ANCHOR_SPACING * self._anchors[-1].epoch
        ):
            return False
        self._anchors.append(_Anchor(epoch, candidate.genome, candidate.results["score"]))
        return True

    def opponents_state(self) -> dict[str, Any]:
        return {"anchors": [anchor._asdict() for anchor in self._anchors], "script_ratings": self._script_ratings}

    def restore_opponents(self, state: Any) -> None:
        stored = validated(_StoredAnchors, state, "its opponents")
        genes = len(self._blank.genome)
        self._anchors = [_Anchor(one.epoch, one.checked_genome(genes), one.rating) for one in stored.anchors]
        self._script_ratings = {name: r for name, r in stored.script_ratings.items() if name in self._named}


class RatingJudge(_AnchoredJudge):
    """Judges a contest by an Elo rating. Random play is rated 0, and an anchor keeps the rating it was added with."""

    def validate(self, agent: Agent, part: Round) -> dict[str, float]:
        played = self._play(agent, part)
        results = {"wins": played.outcomes > 0, "draws": played.outcomes == 0, "return": played.returns}
        return {"points": self._points(played)} | {name: float(values.mean()) for name, values in results.items()}

    def _points(self, played: Played) -> float:
        """Give the mean points, from 0 to 1, counting a game once against each opposing team.

        Unless the objective is wins, a game is weighted by its stake. The stake is the difference in return, in units
        of the mean size of that difference in the games that were not level.
        """
        if self._is_for_wins:
            return float(((played.duels + 1) / 2).mean())
        stakes = played.own[..., None] - played.others
        return float(0.5 + stakes.mean() / (2 * np.abs(stakes[stakes != 0]).mean())) if stakes.any() else 0.5

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        named = dict(zip(self._named, parts, strict=False))
        rated = [
            (0.0, named[RANDOM]),
            *((rating, named[name]) for name, rating in self._script_ratings.items()),
            *zip([anchor.rating for anchor in self._anchors], parts[len(named) :], strict=True),
        ]
        rating = rating_from([(theirs, part["points"]) for theirs, part in rated], self._episodes)
        results = {"score": rating if np.isfinite([part["return"] for part in parts]).all() else FAILED}
        for name, part in named.items():
            results |= {f"wins_against_{name}": part["wins"], f"draws_against_{name}": part["draws"]}
        return results

    def consider(self, epoch: int, candidate: Validated) -> bool:
        if not super().consider(epoch, candidate):
            return False
        results = candidate.results
        for name in self._named[1:]:  # a script that wins or loses nearly all its games cannot be rated yet
            points = results[f"wins_against_{name}"] + results[f"draws_against_{name}"] / 2
            if name not in self._script_ratings and _RATABLE < points < 1 - _RATABLE:
                self._script_ratings[name] = rating_from([(results["score"], 1 - points)], self._episodes)
        return True


class RolesJudge(_AnchoredJudge):
    """Judges a game of roles without a winner, by the sum of each side's mean return against all opponents.

    A side is the teams that have the same roles. The champion takes each side's networks from whichever agent did
    better with them.
    """

    @property
    def _sides(self) -> dict[str, tuple[tuple[str, ...], list[int]]]:
        return {"_and_".join(roles): (roles, teams) for roles, teams in self._game.spec.sides(self._teams).items()}

    def validate(self, agent: Agent, part: Round) -> dict[str, float]:
        played = self._play(agent, part)
        return {name: float(played.of_teams(teams).own.mean()) for name, (_, teams) in self._sides.items()}

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        means = super().summarise(parts)
        results = {"score": sum(means.values()), **{f"{side}_return": mean for side, mean in means.items()}}
        for name, part in zip(self._named, parts, strict=False):
            results |= {f"{side}_against_{name}": mean for side, mean in part.items()}
        return results if np.isfinite(results["score"]) else dict.fromkeys(results, FAILED)

    def crossed(self, champion: Validated, rival: Validated) -> Floats | None:
        sides = self._sides.items()
        gained = {
            r
            for name, (roles, _) in sides
            if rival.results[key := f"{name}_return"] >= champion.results[key]
            for r in roles
        }
        is_rivals = np.repeat([role in gained for role in self._blank.roles], self._blank.network.genes)
        return np.where(is_rivals, rival.genome, champion.genome) if 0 < is_rivals.mean() < 1 else None
