"""Evolving an agent for a game of several players, against its own past.

Members meet a pool of past champions, which changes. Progress is rated against anchors, which never do: the random
player, the scripted ones, and agents from ever rarer epochs, each with the rating that it had when it joined.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple

import numpy as np
import pydantic

from evoarena import seeds
from evoarena.games.episodic import FAILED, EpisodicTask
from evoarena.games.ratings import rating_from
from evoarena.games.rounds import Opponent, Played, Round, episode_seeds
from evoarena.games.settings import SelfPlaySettings
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats
from evoarena.optimizers.ranking import z_scores
from evoarena.runs.checkpoints import most_redundant
from evoarena.runs.forms import Count, Form, Genome, Number, validated
from evoarena.runs.task import Measures, Scores

if TYPE_CHECKING:
    from evoarena.games.stepped import SteppedGame

_ANCHOR_SPACING = 1.6  # each anchor is from this many times as late as the last
_RATABLE = 0.05


class _Anchor(NamedTuple):
    epoch: int
    genome: Floats
    rating: float


class _Past(Form):
    epoch: Annotated[Count, pydantic.Field(gt=0)]
    genome: Genome
    rating: Number = 0.0


class _State(Form):
    pool: list[_Past]
    anchors: list[_Past]
    script_ratings: dict[str, Number]


class SelfPlayTask(EpisodicTask):
    settings: SelfPlaySettings
    anchor_noise = 0.1  # so that a game without chance does not repeat itself

    def __init__(self, game: "SteppedGame", settings: SelfPlaySettings) -> None:
        super().__init__(game, settings)
        self._players, self._scripted = game.spec.players, game.spec.scripted
        self._validation_episodes = self._whole_turns(settings.validation_episodes)
        self._pool: dict[int, Floats] = {}  # by epoch
        self._anchors: list[_Anchor] = []
        self._script_ratings: dict[str, float] = {}

    def conditions(self, epoch: int, best: Floats) -> Any:
        """The first round is against the optimizer's best guess itself, and the others against draws from the pool.

        A last one is against random play, which leads to positions that good players never reach.
        """
        settings, rng = self.settings, seeds.stream(self.settings.seed, "opponents", epoch)
        past = list(self._pool.values()) or [best]

        def draw(is_first: bool) -> Opponent:
            if self._scripted and rng.random() < settings.scripted_share:
                return self._scripted[rng.integers(len(self._scripted))]
            return self.agent(best if is_first else past[rng.integers(len(past))], {})

        at_random = self._whole_turns(round(settings.episodes * settings.random_share))
        count = self._whole_turns(max(-(-(settings.episodes - at_random) // settings.opponents), 1))
        rounds = [
            Round.of(
                episode_seeds(settings.seed, "episodes", count, epoch, number),
                [draw(number == 0) for _ in range(self._players - 1)],
                settings.opponent_noise * rng.random(count) ** 2,
            )
            for number in range(settings.opponents)
        ]
        starts = episode_seeds(settings.seed, "episodes against random", at_random, epoch)
        return rounds + ([Round.of(starts, [RANDOM] * (self._players - 1))] if at_random else [])

    def _whole_turns(self, episodes: int) -> int:
        """So that every seed is played from every seat."""
        return -(-episodes // self._players) * self._players

    def measure(self, genomes: Floats, conditions: Any) -> Measures:
        rounds = [self.game.play(self.blank, genomes, episodes) for episodes in conditions]
        whole, rivals = Played.joined(rounds), Played.joined(rounds[: self.settings.opponents])
        tables = whole.own, rivals.points, rivals.margins, *(p.points for p in rounds[self.settings.opponents :])
        return Measures(np.array([whole.steps.sum(axis=1), *(table.mean(axis=1) for table in tables)]), whole.notice)

    def score(self, measures: Measures, epoch: int) -> Scores:
        """Wins are the aim, and the margin leads there while they are out of reach, or all won.

        Those against random play are scaled by themselves, so that the last few losses still count.
        """
        (steps, returns, points, margins, *against_random), notice = measures
        fitness = z_scores(points) + z_scores(margins) + sum(2 * z_scores(wins) for wins in against_random)
        return Scores(fitness[None], {"wins": points, "return": returns}, int(steps.sum()), {}, notice)

    def _against(self, opponent: Opponent) -> Round:
        starts = episode_seeds(0, "validation", self._validation_episodes)
        return Round.of(starts, [opponent] * (self._players - 1), self.anchor_noise)

    def validations(self) -> Sequence[Round]:
        opponents: list[Opponent] = [RANDOM, *self._scripted, *(self.agent(a.genome, {}) for a in self._anchors)]
        return [*map(self._against, opponents)]

    def validate(self, genome: Floats, part: Round) -> dict[str, float]:
        played = self.game.play(self.blank, genome[None], part)
        results = {
            "points": (np.sign(played.returns[..., :1] - played.returns[..., 1:]) + 1) / 2,  # against each by itself
            "wins": played.margins > 0,
            "draws": played.margins == 0,
            "return": played.returns,
        }
        return {name: float(values.mean()) for name, values in results.items()}

    def summarise(self, parts: list[dict[str, float]]) -> dict[str, float]:
        """The score is an Elo rating, on which the random player has 0."""
        named = dict(zip((RANDOM, *self._scripted), parts, strict=False))
        rated = [
            (0.0, named[RANDOM]),
            *((rating, named[name]) for name, rating in self._script_ratings.items()),
            *zip([anchor.rating for anchor in self._anchors], parts[len(named) :], strict=True),
        ]
        rating = rating_from([(theirs, part["points"]) for theirs, part in rated], self._validation_episodes)
        is_sound = np.isfinite([part["return"] for part in parts]).all()
        results = {"score": rating if is_sound else FAILED}
        for name, part in named.items():
            results |= {f"wins_against_{name}": part["wins"], f"draws_against_{name}": part["draws"]}
        return results

    def advance(self, epoch: int, best: Floats, results: dict[str, float] | None) -> bool:
        if epoch % self.settings.pool_every == 0:
            self._pool[epoch] = best
            while len(self._pool) > self.settings.pool_size:
                del self._pool[most_redundant(list(self._pool))]
        if not results or results["score"] == FAILED:
            return False
        if self._anchors and epoch < _ANCHOR_SPACING * self._anchors[-1].epoch:
            return False
        self._anchors.append(_Anchor(epoch, best, results["score"]))
        for name in self._scripted:  # one that wins or loses nearly all its games cannot be rated yet
            points = results[f"wins_against_{name}"] + results[f"draws_against_{name}"] / 2
            if name not in self._script_ratings and _RATABLE < points < 1 - _RATABLE:
                self._script_ratings[name] = rating_from([(results["score"], 1 - points)], self._validation_episodes)
        return True

    def state(self) -> dict[str, Any]:
        return {
            "pool": [{"epoch": epoch, "genome": genome} for epoch, genome in self._pool.items()],
            "anchors": [anchor._asdict() for anchor in self._anchors],
            "script_ratings": self._script_ratings,
        }

    def restore(self, state: Any) -> None:
        stored = validated(_State, state, "its opponents")
        for one in (*stored.pool, *stored.anchors):
            self.network.matrices(one.genome)  # raises if the length is wrong
        self._pool = {one.epoch: one.genome for one in stored.pool}
        self._anchors = [_Anchor(one.epoch, one.genome, one.rating) for one in stored.anchors]
        self._script_ratings = {name: r for name, r in stored.script_ratings.items() if name in self._scripted}
