"""Imitation: fitting an agent's networks to examples of play, by the likelihood that the gradient learner computes."""

import dataclasses
import math
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.controls import decode, option_counts
from evoarena.errors import InputError, suggestion
from evoarena.evaluators.evaluator import Evaluator
from evoarena.evaluators.threads import give_way
from evoarena.games.game import Game, StepCost
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.gradient.networks import POLICY, new_model, with_weights
from evoarena.learners.gradient.objective import TALLIES, Terms, adam_step, loss_gradient
from evoarena.learners.gradient.samples import ADVANTAGE, SENSES, sample_width
from evoarena.learners.starting.examples import labelled_play
from evoarena.players.recordings import Decisions, read_recording

_DECISIONS = {StepCost.LOW: 60_000, StepCost.MEDIUM: 30_000, StepCost.HIGH: 5_000}  # examples in the first round
_MOST_NUMBERS = 12_000_000  # the most sense values in a round of examples
_PUPIL_ROUNDS = 2
_WORK = 1.2e10  # the multiplications that one fit may spend on forward passes
_LEAST_SAMPLES, _MOST_SAMPLES = 100_000, 1_500_000  # in one fit
_MINIBATCH = 128
_RATE = 0.006
_CHECKS = 10
_MOST_PASSES = 300
_HELD_OUT = 0.1
_MOST_COMPARED = 4000
_LEAST_DECISIONS = 20
_EDGE = 0.96  # a bounded value's target is kept within ± this, since tanh cannot reach 1
_LEAST_LOG_DEVIATION = -2.0
CLOSE = 0.1
"""Two values agree if they differ by less than this share of their range."""


class Agreement(NamedTuple):
    """The `share` of held-out `decisions` in which the agent makes the same choices, and its values are CLOSE."""

    share: float
    decisions: int


def imitating(game: Game, agent: Agent, teacher: str, seed: int, evaluator: Evaluator) -> tuple[Agent, Agreement]:
    """Fit the agent to `teacher`, which is a scripted player, a recording's file, or a folder of recordings."""
    spec = game.spec
    rng = seeds.stream(seed, "imitation")
    if agent.network.program.memory:
        raise InputError("a network with memory cannot imitate; leave lstm_layers at 0")
    if teacher not in spec.scripted:
        training, validation, held_out = _split(
            _of_trained_seats(spec, agent, _recordings(teacher, spec), teacher), rng
        )
        agent = _fitted(spec, agent, training, validation, rng)
        return agent, agreement(spec, agent, held_out)
    wanted = min(_DECISIONS[game.step_cost], _MOST_NUMBERS // len(spec.senses))

    def examples(who: Agent | str, purpose: str, count: int) -> Decisions:
        (found,) = evaluator.map(labelled_play, [(game, teacher, who, seed, purpose, count)])
        return _of_trained_seats(spec, agent, found, teacher)

    parts = [examples(teacher, "examples", wanted)]
    for number in range(_PUPIL_ROUNDS):
        agent = _fitted(spec, agent, Decisions.joined(parts), None, rng, effort=1 / 3)
        parts.append(examples(agent, f"pupil {number}", wanted // 2))
    agent = _fitted(spec, agent, Decisions.joined(parts), None, rng)
    return agent, agreement(spec, agent, examples(teacher, "held out", min(wanted, _MOST_COMPARED)))


def _recordings(teacher: str, spec: Spec) -> Decisions:
    path = Path(teacher)
    if not (files := sorted(path.glob("*.jsonl")) if path.is_dir() else [path] * path.exists()):
        lack = (
            "has no .jsonl file"
            if path.is_dir()
            else f"is no scripted player and no file{suggestion(teacher, spec.scripted)}"
        )
        raise InputError(f"cannot imitate '{teacher}', which {lack}")
    parts = [read_recording(file, spec) for file in files]
    return Decisions.joined(part._replace(episodes=part.episodes * len(parts) + n) for n, part in enumerate(parts))


def _networks_of(spec: Spec, agent: Agent) -> np.typing.NDArray[np.int64]:
    """Give each seat's network, as an index into the agent's roles, or −1 for a stand-in's seat."""
    if not agent.roles:
        return np.zeros(spec.players, np.int64)
    return np.array([agent.roles.index(role) if role in agent.roles else -1 for role in spec.roles])


def _of_trained_seats(spec: Spec, agent: Agent, decisions: Decisions, teacher: str) -> Decisions:
    own = decisions.rows(_networks_of(spec, agent)[decisions.seats] >= 0)
    if len(own.seats) < _LEAST_DECISIONS:
        raise InputError(
            f"{teacher}: has {len(own.seats)} decisions of trained seats, and needs at least {_LEAST_DECISIONS}"
        )
    return own


def _split(decisions: Decisions, rng: np.random.Generator) -> tuple[Decisions, Decisions, Decisions]:
    """Split the decisions into a training set, a validation set that says when to stop, and a held-out set.

    Neighbouring decisions are alike, so the split is by whole episodes. With few episodes, the last two sets are the
    last stretches of play.
    """
    episodes = np.unique(decisions.episodes)
    places = np.arange(len(decisions.seats)) / len(decisions.seats)
    if len(episodes) >= 1 / _HELD_OUT:
        places = rng.permutation(len(episodes))[np.searchsorted(episodes, decisions.episodes)] / len(episodes)
    parts = np.digitize(places + 1e-9, [1 - 2 * _HELD_OUT, 1 - _HELD_OUT])
    return decisions.rows(parts == 0), decisions.rows(parts == 1), decisions.rows(parts == 2)


def _by_network(spec: Spec, agent: Agent, decisions: Decisions) -> Iterator[tuple[int, Decisions]]:
    networks = _networks_of(spec, agent)[decisions.seats]
    return ((network, decisions.rows(networks == network)) for network in np.unique(networks).tolist())


def agreement(spec: Spec, agent: Agent, decisions: Decisions) -> Agreement:
    decisions = decisions.rows(slice(None, None, -(-len(decisions.seats) // _MOST_COMPARED)))
    widths = np.nan_to_num(np.ptp(spec.ranges, axis=1), posinf=2)
    reach = np.where(option_counts(spec.actions), 0.5, CLOSE * widths)
    agreed = 0
    for network, own in _by_network(spec, agent, decisions):
        brain = (agent.role(agent.roles[network]) if agent.roles else agent).brain()
        taken = [
            decode(spec.actions, brain.step(senses), allowed)
            for senses, allowed in zip(own.senses, own.allowed, strict=True)
        ]
        agreed += int((np.abs(taken - own.actions) < reach).all(axis=1).sum())
    return Agreement(agreed / len(decisions.seats), len(decisions.seats))


def _samples(spec: Spec, decisions: Decisions) -> Floats:
    """Turn decisions into the gradient learner's samples, which hold a bounded value as it is before its tanh."""
    drawn = decisions.actions.copy()
    for action, (count, (low, high)) in enumerate(zip(option_counts(spec.actions), spec.ranges, strict=True)):
        if not count and math.isfinite(high - low):
            drawn[:, action] = np.arctanh(np.clip((2 * drawn[:, action] - low - high) / (high - low), -_EDGE, _EDGE))
    samples = np.zeros((len(drawn), sample_width(spec)), np.float32)
    samples[:, ADVANTAGE] = 1
    samples[:, SENSES:] = np.hstack([decisions.senses, np.zeros((len(drawn), 1)), drawn, decisions.allowed])
    return samples


def _fitted(
    spec: Spec,
    agent: Agent,
    training: Decisions,
    validation: Decisions | None,
    rng: np.random.Generator,
    effort: float = 1,
) -> Agent:
    """Fit each network to `training`. With `validation`, keep each as it was when it agreed best with that set."""
    products = agent.network.program.multiplications
    budget = effort * np.clip(_WORK / products, _LEAST_SAMPLES, _MOST_SAMPLES) / max(len(agent.roles), 1)
    genomes = agent.genome.reshape(-1, agent.network.genes).copy()
    for network, own in _by_network(spec, agent, training):
        own_validation = dict(_by_network(spec, agent, validation)).get(network) if validation else None
        best = -1.0
        trial = genomes.copy()
        steps = int(min(budget, max(_MOST_PASSES * len(own.seats), _LEAST_SAMPLES))) // _MINIBATCH
        for genome in _descent(spec, agent, genomes[network], _samples(spec, own), steps, rng):
            trial[network] = genome
            score = (
                agreement(spec, dataclasses.replace(agent, genome=trial.ravel()), own_validation).share
                if own_validation
                else 0
            )
            if score >= best:
                best, genomes[network] = score, trial[network]
    return dataclasses.replace(agent, genome=genomes.ravel())


def _descent(
    spec: Spec, agent: Agent, genome: Floats, samples: Floats, steps: int, rng: np.random.Generator
) -> Iterator[Floats]:
    """Run Adam with a learning rate that falls to 0, and yield the genome now and then, and at the end."""
    weights = np.concatenate([genome, np.zeros(len(spec.actions))], dtype=np.float32)
    model = with_weights(new_model(spec, agent.network, POLICY), weights, agent.inputs)
    first, second = np.zeros((2, len(weights)), np.float32)
    sums = aligned_zeros((len(weights) + TALLIES, WIDTH))
    totals = aligned_zeros((1, len(weights) + TALLIES))
    terms = Terms(1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, imitates=True)
    gains = np.ones_like(weights)
    for step in range(1, steps + 1):
        loss_gradient(model, terms, samples, rng.integers(len(samples), size=_MINIBATCH), sums, totals[0])
        adam_step(weights, gains, first, second, totals, _MINIBATCH, _RATE * (1 - (step - 1) / steps), step)
        weights[len(genome) :].clip(min=_LEAST_LOG_DEVIATION, out=weights[len(genome) :])
        if (steps - step) % (steps // _CHECKS + 1) == 0:
            give_way()
            yield weights[: len(genome)].copy()
