"""PPO as a learner, with GAE, legal moves, roles and self-play.

A place is a position in the batch, which plays one episode after another. An epoch begins new episodes in all places,
and then alternates rollouts and updates until each place has finished an episode. No episode lasts from one epoch to
the next, so a checkpoint needs no state of the game.
"""

import dataclasses
import functools
import hashlib
import math
import secrets
import weakref
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent, Scaling
from evoarena.brains.network import Dense
from evoarena.errors import InputError, Notify, log
from evoarena.evaluators.evaluator import Evaluator
from evoarena.evaluators.threads import available_cores
from evoarena.files import MEGABYTE
from evoarena.games.game import Game
from evoarena.games.normalisation import Moments
from evoarena.games.rounds import Contestant
from evoarena.kernels.lanes import Floats
from evoarena.learners.gradient import objective, rollouts
from evoarena.learners.gradient.acting import EPISODES, RETURN
from evoarena.learners.gradient.gradient_settings import GradientSettings, gradient_preset, must_mix
from evoarena.learners.gradient.networks import Weights
from evoarena.learners.gradient.samples import SENSES, sample_width
from evoarena.learners.gradient.updating import Schedule, Updater
from evoarena.learners.judges import judge_for
from evoarena.learners.learner_settings import (
    annealed,
    announce_if_slow,
    restored_moments,
    settings_model,
    usual_objective,
)
from evoarena.learners.pool import Pool, handicapped
from evoarena.learners.starting.origin import settled, starting_agent
from evoarena.runs.learner import Learner, Lesson
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import Count, Form, arrays_like, validated
from evoarena.runs.training import RunOptions, RunPlan

_LEAST_ROLLOUTS = 4  # in an epoch
_MOST_STEPS = 16_384  # in an epoch
_POOL_OPPONENTS = 2
_CRITIC_WARM_UP = (
    4  # rollouts in which only the critic learns, so that it does not mislead a policy that starts out good
)
_LEAST_BONUS = 0.2  # the share of a bonus that always remains; with much less entropy, self-play goes in circles
_REMEDIES = "rewards for progress, more entropy, or a new run with --learner evolution, which can also have memory"
_SIZE_LIMIT = 2048 * MEGABYTE


class _Stored(Form):
    rollouts: Count
    roles: list[dict[str, Any]]


class _Epoch(NamedTuple):
    """The learner's state after an epoch, and what that epoch reports."""

    weights: list[Weights]
    moments: Moments | None
    rollouts: int
    lesson: Lesson
    remarks: dict[str, str]


class PolicyGradient(Learner):
    def __init__(self, game: Game, settings: GradientSettings, evaluator: Evaluator) -> None:
        spec = game.spec
        rng = seeds.stream(settings.seed, "start", 0)
        size = 4 * settings.parallel_episodes * settings.rollout_steps * spec.players * sample_width(spec)
        if size > _SIZE_LIMIT:
            raise InputError(f"parallel_episodes × rollout_steps needs over {_SIZE_LIMIT // MEGABYTE:,} MB; lower one")
        if game.batch_size == 1 < settings.parallel_episodes:
            raise InputError(f"{game.name} can play only one episode at a time, so parallel_episodes must be 1")
        self._game = game
        self._settings = settings
        self._evaluator = evaluator
        blank = game.new_agent(
            [Dense(n, settings.activation) for n in settings.dense_layers], rng, settings.scripts_by_role
        )
        self._weights = [Weights.first(spec, blank.network, settings.deviation, rng) for _ in blank.roles or [None]]
        samples = settings.sampling == "always" and bool(spec.options)
        self._blank = dataclasses.replace(blank, genome=self.best, samples=samples)
        self._moments = game.moments
        self._epoch = self._rollouts = 0
        self._pool = Pool(settings.pool_every, settings.pool_size) if len(settings.trained_teams) > 1 else None
        self._updater = Updater(spec, blank.network, getattr(evaluator, "workers", available_cores()))
        self._sent = evaluator.broadcast(game)
        self._run = secrets.token_hex()
        self._notify: Notify = log
        self._said: set[str] = set()
        weakref.finalize(self, rollouts.release, self._run)
        self.judge = judge_for(game, self._blank, settings)
        self.takes_latest = bool(self._pool) and must_mix(spec)
        self.remedies = "" if self.takes_latest else _REMEDIES
        self.workload = f"{settings.parallel_episodes:,} episodes of up to {min(spec.max_steps, _MOST_STEPS):,} steps"

    @property
    def epoch(self) -> int:
        return self._epoch

    @property
    def best(self) -> Floats:
        return np.concatenate([weights.average for weights in self._weights])

    def start_from(self, agent: Agent | None) -> Self:
        """Take the weights of `agent`, if one is given. Its networks must have this learner's shape."""
        if agent:
            for weights, genome in zip(self._weights, agent.genome.reshape(len(self._weights), -1), strict=True):
                weights.values[: len(genome)] = weights.average[:] = weights.magnet[:] = genome
            self._blank = dataclasses.replace(self._blank, inputs=agent.inputs, about=agent.about)
            self._moments = settled(self._moments, agent)
        return self

    def _inputs(self, moments: Moments | None) -> Scaling | None:
        return moments.scaling if moments else self._blank.inputs

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        inputs = self._inputs(self._moments)
        return dataclasses.replace(self._blank, genome=genome, inputs=inputs, about=about | self._blank.about)

    def candidates(self, genome: Floats) -> list[Agent]:
        """Give the agents to validate: with `sampling` at "best", one that samples and one that does not."""
        agent = self.agent(genome, {})
        is_open = self._settings.sampling == "best" and self._game.spec.options
        return [dataclasses.replace(agent, samples=True), agent] if is_open else [agent]

    def begin(self, folder: RunFolder[Any]) -> None:
        self._notify = folder.notify
        episodes = _LEAST_ROLLOUTS * self._settings.parallel_episodes + 2 * self._settings.validation_episodes
        announce_if_slow(self._game, episodes, folder.notify)

    def _terms(self, rng: np.random.Generator) -> rollouts.EpochTerms:
        """Draw the epoch's terms. In self-play, some places face a script, or an agent of the pool's newer half."""
        settings, spec = self._settings, self._game.spec
        count = settings.parallel_episodes
        teams = settings.trained_teams
        opponents: list[Contestant] = []
        shares: list[float] = []
        if self._pool and (past := self._pool.genomes):
            own = [self.agent(past[n], {}) for n in rng.integers(len(past) // 2, len(past), _POOL_OPPONENTS)]
            if settings.pool_handicap:
                own = [weaker for agent in own for weaker in handicapped(agent, settings.pool_handicap, rng)]
            opponents += own
            shares += [settings.pool_share / len(own)] * len(own)
        if self._pool and spec.scripted:
            opponents += spec.scripted
            shares += [settings.scripted_share / len(spec.scripted)] * len(spec.scripted)
        rivals = np.searchsorted(np.cumsum(shares), (np.arange(count) + rng.random()) / count, "right")
        order = rng.permutation(count)
        return rollouts.EpochTerms(
            run=self._run,
            key=int(rng.integers(2**62)),
            blank=self._blank,
            opponents=tuple(opponents),
            rivals=np.where(rivals < len(opponents), rivals, -1)[order],
            teams=np.resize(teams, count)[order],
            steps=settings.rollout_steps,
            discount=settings.discount,
            gae_lambda=settings.gae_lambda,
            team_spirit=settings.team_spirit,
            is_for_wins=spec.is_contest and settings.objective == "wins",
        )

    def _schedule(self, rollouts_done: int) -> Schedule:
        """Give the next update's settings. The bonuses fall with the learning rate, down to _LEAST_BONUS."""
        settings = self._settings
        share = annealed(rollouts_done, settings.half_life)
        bonus = max(share, _LEAST_BONUS)
        return Schedule(
            passes=settings.passes,
            minibatch=settings.minibatch,
            learning_rate=share * settings.learning_rate,
            clip=settings.clip,
            entropy=bonus * settings.entropy,
            magnet=settings.magnet,
            deviation_bonus=bonus * settings.deviation_bonus,
            keeps_policy=settings.has_origin and rollouts_done < _CRITIC_WARM_UP,
        )

    def play(self) -> _Epoch:
        settings = self._settings
        rng = seeds.stream(self._settings.seed, "gradient", self._epoch)
        weights = [one.copy() for one in self._weights]
        moments = self._moments
        done = self._rollouts
        terms = self._terms(rng)
        steps = 0
        decisions = 0
        shares = self._evaluator.even_shares(settings.parallel_episodes)
        tallies = np.zeros((len(weights), objective.TALLIES))
        while True:
            inputs = self._inputs(moments)
            sent = [(one.values, one.magnet[: None if settings.magnet else 0], one.value_scale) for one in weights]
            orders = [rollouts.Order(self._run, places, None if steps else terms, sent, inputs) for places in shares]
            parts = self._evaluator.map_pinned(functools.partial(rollouts.roll_out, self._sent), orders)
            schedule = self._schedule(done)
            steps += settings.rollout_steps
            done += 1
            for role, own in enumerate(weights):
                samples = (
                    np.concatenate([part.samples[role] for part in parts]) if parts[1:] else parts[0].samples[role]
                )
                if len(samples) > 1:
                    tallies[role] = self._update(own, samples, inputs, schedule, done, rng)
                    moments = moments and moments.including(samples[:, SENSES : SENSES + len(moments.mean)])
                    decisions += len(samples)
            has_ended = all(part.ended.all() for part in parts)
            if steps >= _MOST_STEPS or (has_ended and steps >= _LEAST_ROLLOUTS * settings.rollout_steps):
                break
        remarks = {topic: remark for part in parts for topic, remark in part.remarks.items()}
        if not has_ended:
            remarks["long"] = f"The gradient learner plays only the first {steps:,} steps of a longer episode."
        row = {**self._returns(parts), "decisions": decisions, **self._figures(weights, tallies.mean(axis=0), schedule)}
        return _Epoch(weights, moments, done, Lesson(steps * settings.parallel_episodes, row), remarks)

    def _update(
        self,
        own: Weights,
        samples: Floats,
        inputs: Scaling | None,
        schedule: Schedule,
        done: int,
        rng: np.random.Generator,
    ) -> NDArray[np.float64]:
        """Update one role's weights, its magnet, and its mean over about the last `averaging_share` of the run."""
        tallies = self._updater.update(own, samples, inputs, schedule, rng)
        if not np.isfinite(own.values).all():
            is_games = not np.isfinite(samples).all()
            cause = "the game gave a sense or a reward that is not finite" if is_games else "lower learning_rate"
            raise InputError(f"the weights are no longer finite in epoch {self._epoch + 1}: {cause}")
        genome = own.values[: len(own.average)]
        own.average += (genome - own.average) / max(self._settings.averaging_share * done, 1)
        own.magnet += (genome - own.magnet) / self._settings.magnet_rollouts
        return tallies

    def _returns(self, parts: list[rollouts.Rollout]) -> dict[str, float]:
        """Give each role's mean return in the epoch's episodes."""
        roles, results = (np.concatenate([getattr(part, name) for part in parts]) for name in ("roles", "results"))
        names = [f"{role}_return_mean" for role in self._blank.roles] if self._blank.roles[1:] else ["return_mean"]
        totals = [results[roles == role].sum(axis=0) for role in range(len(names))]
        means = [float(total[RETURN] / total[EPISODES]) if total[EPISODES] else math.nan for total in totals]
        return dict(zip(names, means, strict=True))

    def _figures(self, weights: list[Weights], tallies: NDArray[np.float64], schedule: Schedule) -> dict[str, float]:
        spec = self._game.spec
        genes = self._blank.network.genes
        figures = {"entropy": tallies[objective.ENTROPY]} if spec.options else {}
        if values := [genes + n for n, action in enumerate(spec.actions) if isinstance(action, str)]:
            figures["deviation"] = np.exp([one.values[values] for one in weights]).mean()
        figures |= {"divergence": tallies[objective.DIVERGENCE], "value_loss": tallies[objective.VALUE_LOSS]}
        return {name: float(value) for name, value in figures.items()} | {"learning_rate": schedule.learning_rate}

    def learn(self, experience: _Epoch) -> Lesson:
        self._weights, self._moments, self._rollouts, lesson, remarks = experience
        self._epoch += 1
        if self._pool:
            self._pool.offer(self._epoch, self.best)
        for topic in remarks.keys() - self._said:
            self._said.add(topic)
            self._notify(f"Epoch {self._epoch}: {remarks[topic]}")
        return lesson

    def state(self) -> dict[str, Any]:
        task = (self._pool.state() if self._pool else {}) | (self._moments.state() if self._moments else {})
        return {"gradient": {"rollouts": self._rollouts, "roles": [one.state() for one in self._weights]}, "task": task}

    def restore(self, checkpoint: dict[str, Any]) -> None:
        stored = validated(_Stored, checkpoint.get("gradient"), "its weights")
        if len(stored.roles) != len(self._weights):
            raise InputError(f"has the weights of {len(stored.roles)} roles, not {len(self._weights)}")
        for role in stored.roles:
            validated(arrays_like(self._weights[0].state()), role, "its weights")
        self._weights = [
            Weights(**{name: role[name] for name in vars(self._weights[0])}).copy() for role in stored.roles
        ]
        self._epoch = checkpoint["epoch"]
        self._rollouts = stored.rollouts
        if self._pool:
            self._pool.restore(checkpoint.get("task"), len(self._blank.genome))
        if self._moments:
            self._moments = restored_moments(checkpoint.get("task"), self._moments)

    def digest(self) -> str:
        arrays = (array for one in self._weights for array in (one.values, one.average, one.magnet, one.moments))
        return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def plan_gradient(game: Game, options: RunOptions, evaluator: Evaluator) -> RunPlan:
    if options.optimizer is not None:
        raise InputError("an optimizer is evolution's, and the learner is 'gradient'")
    model = settings_model(GradientSettings, game)
    preset = gradient_preset(game, evaluator) | {"objective": usual_objective(game, evaluator)}

    def new_learner(folder: RunFolder[Any], evaluator: Evaluator) -> PolicyGradient:
        learner = PolicyGradient(game, folder.settings, evaluator)
        return learner.start_from(starting_agent(game, learner.agent(learner.best, {}), folder, evaluator))

    return RunPlan(
        world=game.world,
        settings_model=model,
        presets={game.name: {**preset, **game.tuned_defaults.get("gradient", {})}},
        asked=options.asked(model) | {"learner": "gradient"},
        new_learner=new_learner,
        fingerprint=game.fingerprint,
    )
