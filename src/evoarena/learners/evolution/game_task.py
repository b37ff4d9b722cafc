"""Evolving an agent in any game: alone, as a team, against stand-ins, or by self-play against its own past."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.brains import variants
from evoarena.brains.agent import Agent, Scaling
from evoarena.evaluators.evaluator import Evaluator
from evoarena.games.batch import Batch, Indices
from evoarena.games.game import Game, StepCost
from evoarena.games.normalisation import tally
from evoarena.games.rounds import Contestant, Numbers, Played, Round, episode_seeds, redrawn_seed
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats
from evoarena.learners.evolution.game_settings import GameEvolutionSettings, preset_for
from evoarena.learners.evolution.task import Measures, Recipe, Scores, Search, Task
from evoarena.learners.judges import judge_for
from evoarena.learners.learner_settings import announce_if_slow, restored_moments, settings_model, usual_objective
from evoarena.learners.pool import Pool
from evoarena.learners.starting.origin import settled, starting_agent
from evoarena.matches.playing import play, play_plainly
from evoarena.optimizers.ranking import z_scores
from evoarena.runs.storage.folder import RunFolder

_MEASURES = "return", "rival_return", "rival_points", "rival_margin", "random_return", "random_points"


class Conditions(NamedTuple):
    """An epoch's rounds against rivals, any round against random play, and the normalisation of the senses."""

    rounds: list[Round]
    against_random: Round | None
    inputs: Scaling | None


def game_recipe(game: Game, evaluator: Evaluator) -> Recipe:
    def presets(asked: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
        return {game.name: preset_for(game, asked) | {"objective": usual_objective(game, evaluator)}}

    return Recipe(settings_model(GameEvolutionSettings, game), presets, lambda settings, _: GameTask(game, settings))


def _given(genome: Floats, _: np.random.Generator) -> Floats:
    return genome


class GameTask(Task):
    """Evolves an agent in a game. Every member of an epoch plays the same episodes.

    A side is the teams that have the same roles. Fitness has a part for each side, which moves only that side's
    networks.

    A member's measures are, in order: its steps, _MEASURES for each side, whether it failed in each episode of the
    first round, and the sums that `tally` makes of its senses.
    """

    remedies = "a new run with --learner gradient, larger dense_layers, or lstm_layers=1 if the game needs memory"

    def __init__(self, game: Game, settings: GameEvolutionSettings) -> None:
        self.game = game
        self.settings = settings
        hidden = settings.hidden_layers(settings.activation)
        rng = seeds.stream(settings.seed, "start", 0)
        self.blank = game.new_agent(hidden, rng, settings.scripts_by_role)
        self.network = self.blank.network
        settings.check_size(self.network)
        self._teams = settings.trained_teams
        self._sides = game.spec.sides(self._teams)
        credit = [[role in side for role in self.blank.roles] for side in self._sides]
        self.search = Search(
            functools.partial(variants.random_genome, self.blank),
            credit=np.repeat(credit, self.network.genes, axis=1) if len(self._sides) > 1 else None,
        )
        self.judge = judge_for(game, self.blank, settings)
        self.workload = (
            f"{settings.population_size * settings.episodes:,} episodes of up to {game.spec.max_steps:,} steps"
        )
        self._pool = Pool(settings.pool_every, settings.pool_size) if len(self._teams) > 1 else None
        self._moments = self._next_moments = game.moments
        self._is_run = False  # for `Fitness`, the normalisation stays, so that a genome means the same in every call

    def choose_start(self, folder: RunFolder[Any], evaluator: Evaluator) -> None:
        if agent := starting_agent(self.game, self.blank, folder, evaluator):
            self.search = dataclasses.replace(self.search, start=functools.partial(_given, agent.genome))
            self.blank = dataclasses.replace(self.blank, inputs=agent.inputs, about=agent.about)
            self._moments = self._next_moments = settled(self._moments, agent)

    def begin(self, folder: RunFolder[Any]) -> None:
        self._is_run = True
        episodes = self.settings.population_size * self.settings.episodes + 2 * self.settings.validation_episodes
        announce_if_slow(self.game, episodes, folder.notify)

    def groups(self, members: int, workers: int | None) -> list[slice] | None:
        """In a game with small batches, group enough members to fill a batch, unless that would leave a worker idle."""
        if workers in (None, 1) or self.game.step_cost == StepCost.LOW or self.game.batch_size == 1:
            return None
        size = min(-(-self.game.batch_size // self.settings.episodes), -(-members // (workers or 1)))
        return [slice(start, min(start + size, members)) for start in range(0, members, size)]

    def conditions(self, epoch: int, best: Floats) -> Conditions:
        """Draw the epoch's episodes and opponents.

        In self-play, the first round is against the optimizer's best guess, and the others are against the pool. One
        more round is against random play, which leads to positions that good players never reach.
        """
        settings, spec = self.settings, self.game.spec
        others = spec.team_count - 1
        inputs = self._inputs
        if not self._pool:
            starts = episode_seeds(settings.seed, "episodes", settings.episodes, epoch)
            return Conditions([Round.of(starts, [self.blank] * others, teams=self._teams)], None, inputs)
        rng = seeds.stream(settings.seed, "opponents", epoch)
        past = self._pool.genomes or [best]

        def draw(is_first: bool) -> Contestant:
            if spec.scripted and rng.random() < settings.scripted_share:
                return spec.scripted[rng.integers(len(spec.scripted))]
            return self.agent(best if is_first else past[rng.integers(len(past))], {})

        at_random = self._whole_turns(round(settings.episodes * settings.random_share))
        count = self._whole_turns(max(-(-(settings.episodes - at_random) // settings.opponents), 1))
        rounds = [
            Round.of(
                episode_seeds(settings.seed, "episodes", count, epoch, number),
                [draw(number == 0) for _ in range(others)],
                settings.opponent_noise * rng.random(count) ** 2,
                self._teams,
            )
            for number in range(settings.opponents)
        ]
        starts = episode_seeds(settings.seed, "episodes against random", at_random, epoch)
        return Conditions(rounds, Round.of(starts, [RANDOM] * others, teams=self._teams) if at_random else None, inputs)

    def _whole_turns(self, episodes: int) -> int:
        """Round up to a multiple of the trained teams, so that every seed is played in every team."""
        return -(-episodes // len(self._teams)) * len(self._teams)

    @property
    def _inputs(self) -> Scaling | None:
        return self._moments.scaling if self._moments else self.blank.inputs

    def measure(self, genomes: Floats, conditions: Conditions) -> Measures:
        agent = dataclasses.replace(self.blank, inputs=conditions.inputs) if self._moments else self.blank
        first, sums = self._play_first(agent, genomes, conditions.rounds[0])
        rivals = Played.joined([first, *(play(self.game, agent, genomes, one) for one in conditions.rounds[1:])])
        random = conditions.against_random and play(self.game, agent, genomes, conditions.against_random)
        parts = [rivals, random] if random else [rivals]
        rows: list[Any] = [sum(part.steps.sum(axis=1) for part in parts)]
        for teams in self._sides.values():
            returns = np.hstack([part.of_teams(teams).own for part in parts])
            rows += [returns.mean(axis=1), *self._means(rivals.of_teams(teams))]
            rows += self._means(random.of_teams(teams))[:2] if random else np.zeros((2, len(genomes))).tolist()
        values = np.vstack([*rows, np.isnan(first.returns[..., 0]).T, sums.T])
        return Measures(values, rivals.notice or parts[-1].notice, rivals.remarks)

    def _means(self, played: Played) -> list[Numbers]:
        """Give each member's mean return, points and margin. Outside a contest, all three are the return."""
        tables = (played.own, played.points, played.margins) if self.game.spec.is_contest else (played.own,) * 3
        return [table.mean(axis=1) for table in tables]

    def _play_first(self, agent: Agent, genomes: Floats, episodes: Round) -> tuple[Played, Numbers]:
        """Play the first round. If the normalisation is a running one, tally each member's first episode for it."""
        if not (self._moments and agent.inputs):
            return play(self.game, agent, genomes, episodes), np.zeros((len(genomes), 0))
        centre = np.array(agent.inputs.centre)
        sums = np.zeros((len(genomes), 1 + 2 * len(agent.senses)))

        def watch(batch: Batch, jobs: Indices) -> None:
            tally(batch.senses(), batch.acting, jobs, len(episodes), centre, sums)

        played = play_plainly(self.game, agent, genomes, episodes, watch)
        sums[np.isnan(played.own[:, 0])] = 0
        return played, sums

    def redrawn(self, conditions: Conditions, measures: Measures) -> Conditions | None:
        """Draw new seeds for first-round episodes that failed for every member, since those are the game's fault."""
        first, *others = conditions.rounds
        is_unfit = measures.values[1 + len(_MEASURES) * len(self._sides) :][: len(first)].all(axis=1)
        if not is_unfit.any():
            return None
        starts = np.where(is_unfit, [redrawn_seed(seed) for seed in first.seeds.tolist()], first.seeds)
        return conditions._replace(rounds=[dataclasses.replace(first, seeds=starts), *others])

    def score(self, measures: Measures, epoch: int) -> Scores:
        steps, *rows = measures.values
        count = len(_MEASURES)
        sides = [dict(zip(_MEASURES, rows[count * n :], strict=False)) for n in range(len(self._sides))]
        skills = (
            {"wins": np.mean([side["rival_points"] for side in sides], axis=0)} if self.game.spec.is_contest else {}
        )
        for roles, side in zip(self._sides, sides, strict=True):
            skills[f"{'_and_'.join(roles)}_return" if len(sides) > 1 else "return"] = side["return"]
        if self._moments and self._is_run:
            decisions, *sums = measures.values[-1 - 2 * self.network.inputs :].sum(axis=1)
            self._next_moments = self._moments.updated(float(decisions), *np.reshape(sums, (2, -1)))
        return Scores(np.array([*map(self._fitness, sides)]), skills, int(steps.sum()), {}, measures.notice)

    def _fitness(self, side: dict[str, Numbers]) -> Numbers:
        """Give one side's fitness, by the formulas in docs/evolution.md.

        Results against random play have a z-score of their own, so that the last few losses to it still count. The
        margin tells members apart while they all lose, or all win.
        """
        if self.game.spec.is_contest and self.settings.objective == "wins":
            return z_scores(side["rival_points"]) + z_scores(side["rival_margin"]) + 2 * z_scores(side["random_points"])
        return z_scores(side["rival_return"]) + z_scores(side["random_return"]) if self._pool else side["return"]

    def advance(self, epoch: int, best: Floats) -> None:
        self._moments = self._next_moments
        if self._pool:
            self._pool.offer(epoch, best)

    def state(self) -> dict[str, Any]:
        return (self._pool.state() if self._pool else {}) | (self._moments.state() if self._moments else {})

    def restore(self, state: Any) -> None:
        if self._pool:
            self._pool.restore(state, len(self.blank.genome))
        if self._moments:
            self._moments = self._next_moments = restored_moments(state, self._moments)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        return dataclasses.replace(self.blank, genome=genome, inputs=self._inputs, about=about | self.blank.about)
