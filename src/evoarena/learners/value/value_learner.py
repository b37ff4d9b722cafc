"""TD(λ) as a learner. A round is self-play by the value function, and then one shuffled pass over its positions."""

import dataclasses
import functools
import hashlib
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.agent import Agent
from evoarena.brains.network import MAX_GENES, Dense, Network
from evoarena.brains.tuple_encoder import STEPS_IN_ONE, TupleEncoder
from evoarena.brains.value_function import ValueFunction, ValueWeights
from evoarena.errors import InputError
from evoarena.evaluators.evaluator import Evaluator
from evoarena.evaluators.threads import Threads, available_cores
from evoarena.games.game import Game, StepCost
from evoarena.kernels.lanes import Floats
from evoarena.learners.judges import judge_for
from evoarena.learners.learner_settings import annealed, settings_model
from evoarena.learners.starting.origin import starting_agent
from evoarena.learners.value import rollouts, self_play
from evoarena.learners.value.descent import Rates, learn_policy, learn_values
from evoarena.learners.value.self_play import Samples
from evoarena.learners.value.survey import Survey, survey
from evoarena.learners.value.tuples import encoder_for
from evoarena.learners.value.value_settings import ValueSettings, value_preset
from evoarena.learners.value.weights import Shape, Weights
from evoarena.players.search.layout import value_width
from evoarena.runs.learner import Learner, Lesson
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import arrays_like, validated
from evoarena.runs.training import RunOptions, RunPlan

_ROUNDS = 8  # of an epoch
_DECISIONS = 2048  # in one share of a round
_MOST_NUMBERS = 1_000_000  # in one share: decisions × options, or decisions × positions searched
_VALUE_WEIGHTS = 1_150_000
_HEAD_RATE = 0.01  # the head's learning rate, as a share of the table's
_SHARPNESS = 3.0  # a lead of one `ValueWeights.error` in worth is a lead of this much in the policy's target logits
_COLDEST = 0.2  # the share of `random_share` that applies at the start of the warm-up
_MEMORY = 0.9  # the share of the values' old scale that a round keeps


class _Epoch(NamedTuple):
    weights: Weights
    lesson: Lesson


def network_for(game: Game, settings: ValueSettings, found: Survey) -> Network:
    spec = game.spec
    cells = settings.tuple_cells
    encoder = encoder_for(spec, found.digits, cells, settings.value_units, _VALUE_WEIGHTS)
    is_for_wins = spec.is_contest and settings.objective == "wins"
    value = ValueFunction(encoder, value_width(spec), is_for_wins, settings.discount)
    units = min(settings.policy_units, max(400_000 // spec.options, 16))
    room = MAX_GENES - value.genes - (units + 1) * (spec.options + 1)
    policy = encoder_for(spec, found.digits, cells, units, min(room, _VALUE_WEIGHTS))
    return Network(len(spec.senses), [Dense(spec.options, "linear")], [policy], value)


class ValueLearner(Learner):
    takes_latest = True  # the noise of a validation is larger than what an epoch gains

    def __init__(self, game: Game, folder: RunFolder[ValueSettings], evaluator: Evaluator, found: Survey) -> None:
        spec = game.spec
        settings = folder.settings
        if settings.stand_ins:
            raise InputError("a search plays every role by its own value function, so it cannot have stand-ins")
        if spec.is_contest and settings.objective == "wins" and found.has_scores and not spec.has_winner:
            raise InputError("a search can aim for wins in a game with scores only if the game declares `winner`")
        network = network_for(game, settings, found)
        rng = seeds.stream(settings.seed, "start", 0)
        (policy,) = network.encoders
        assert network.value and isinstance(policy, TupleEncoder)
        self._game = game
        self._settings = settings
        self._evaluator = evaluator
        self._value = network.value
        self._blank = game.new_agent(network, rng, {})
        self._shapes = Shape(network.value.encoder, network.value.outputs), Shape(policy, spec.options)
        roles = len(self._blank.roles) or 1
        tables = [np.zeros((roles, shape.size), np.float32) for shape in self._shapes]
        for shape, table in zip(self._shapes, tables, strict=True):
            for row in table:
                shape.randomise(row, rng)
        self._weights = Weights(tables[0], tables[1], tables[0], tables[1], np.array([0.0, 1.0, 0.0])).copy()
        self._seat_roles = np.array([self._blank.roles.index(role) for role in spec.roles] or [0] * spec.players)
        self._epoch = 0
        self._threads = Threads(min(getattr(evaluator, "workers", available_cores()), 2 * roles))
        self._sent = evaluator.broadcast(game)
        self.judge = judge_for(game, dataclasses.replace(self._blank, genome=self.best, think=1), settings)
        if settings.imitate:
            raise InputError(
                "the learner 'value' cannot imitate, since it learns values and not moves; use --learner gradient"
            )
        if start := starting_agent(game, self._blank, folder, evaluator):
            self._start_from(start)
        self.workload = f"{_ROUNDS * rollouts.SHARES * self._quota:,} moves of self-play"

    def _start_from(self, agent: Agent) -> None:
        """Take the agent's weights, as the reverse of `best`.

        Unless the values are for wins, their scale is chosen so that the head's weights have their usual size.
        """
        genomes = agent.genome.reshape(-1, agent.network.genes)
        value_shape, policy_shape = self._shapes
        stored = self._value.weights(genomes)
        centre, spread = 0.0, 1.0
        if not self._value.is_for_wins:
            centre = float(stored.biases.mean())
            spread = max(float(stored.head.std()) * STEPS_IN_ONE / math.sqrt(2 / value_shape.encoder.units), 1e-6)
        weights = self._weights
        for role, genome in enumerate(genomes):
            table, last = agent.network.matrices(genome)
            policy_shape.take_rounded(weights.policies[role], table, last[:-1].T, last[-1])
            head = stored.head[role] / spread
            biases = (stored.biases[role] - centre) / spread
            value_shape.take_rounded(weights.values[role], stored.table[role], head, biases)
        weights.mean_values[:], weights.mean_policies[:] = weights.values, weights.policies
        weights.scale[:] = centre, spread, stored.error

    @property
    def _quota(self) -> int:
        """The decisions in one share of a round. A longer search or a slower game gets fewer, to keep a round short."""
        most = _DECISIONS if self._game.step_cost == StepCost.LOW else _DECISIONS // 8
        return max(min(most, _MOST_NUMBERS // max(self._game.spec.options, self._settings.training_think)), 1)

    @property
    def epoch(self) -> int:
        return self._epoch

    def _value_weights(self, values: Floats, scale: NDArray[np.float64], *, is_rounded: bool) -> ValueWeights:
        """Give the value function's weights as a search takes them, with the scale folded into the head."""
        shape = self._shapes[0]
        centre, spread, error = scale
        parts = [shape.rounded(row) if is_rounded else shape.parts(row) for row in values]
        table, head, biases = (np.array(part) if len(part) > 1 else part[0][None] for part in zip(*parts, strict=True))
        return ValueWeights(table, head * np.float32(spread), centre + spread * biases.astype(float), float(error))

    @property
    def best(self) -> Floats:
        weights = self._weights
        value = self._value_weights(weights.mean_values, weights.scale, is_rounded=True)
        parts = []
        for role, policy in enumerate(weights.mean_policies):
            table, head, biases = self._shapes[1].rounded(policy)
            parts += [table, head.T, biases, value.table[role], value.head[role], value.biases[role], value.error]
        return np.concatenate([np.ravel(part) for part in parts], dtype=np.float32)

    def agent(self, genome: Floats, about: dict[str, Any]) -> Agent:
        think = self._settings.think
        return dataclasses.replace(self._blank, genome=genome, think=think, about=about | self._blank.about)

    def _terms(self) -> self_play.Terms:
        """Give the terms of this epoch's self-play. During the warm-up, random moves are fewer and λ is higher.

        Untrained values say nothing, so at first a game's result must reach its early moves directly. Random moves and
        a low λ would both prevent that.
        """
        settings = self._settings
        is_cold = settings.warm_up_epochs and not settings.from_agent
        warmth = max(min((self._epoch / settings.warm_up_epochs) ** 2, 1), _COLDEST) if is_cold else 1
        td_lambda = settings.td_lambda + (1 - settings.td_lambda) * (1 - warmth ** (2 / 3))
        return self_play.Terms(settings.training_think, settings.random_share * warmth, td_lambda, self._quota)

    def play(self) -> _Epoch:
        settings = self._settings
        rng = seeds.stream(self._settings.seed, "value", self._epoch)
        weights = self._weights.copy()
        tallies = np.zeros(self_play.TALLIES)
        results = np.zeros((2, 2))
        terms = self._terms()
        share = annealed(self._epoch, settings.half_life)
        for number in range(_ROUNDS):
            sent = self._value_weights(weights.values, weights.scale, is_rounded=False)
            key = int(rng.integers(2**62))
            orders = [
                rollouts.Order(shares, key, self._value, sent, self._blank.roles, terms, settings.training_breadth)
                for shares in self._evaluator.even_shares(rollouts.SHARES)
            ]
            jobs = self._evaluator.map(functools.partial(rollouts.roll_out, self._sent), orders)
            parts, counted = zip(*(part for job in jobs for part in job), strict=True)
            samples = Samples._make(np.concatenate(tables) for tables in zip(*parts, strict=True))
            tallies += (own := np.sum(counted, axis=0))
            if not np.isfinite(own).all():
                raise InputError("act gave a reward that is not finite, or learning_rate is too high")
            self._rescale(weights, samples, own, is_first=self._epoch == number == 0 and not settings.from_agent)
            results += self._descend(weights, samples, share, rng)
        for mean, latest in ((weights.mean_values, weights.values), (weights.mean_policies, weights.policies)):
            mean += (latest - mean) / max(settings.averaging_share * (self._epoch + 1), 1)
        value_loss, agreement = results[:, 0] / results[:, 1].clip(min=1)
        row = {"return_mean": tallies[self_play.RETURN] / tallies[self_play.EPISODES]} if self._is_alone else {}
        row |= {"episode_steps": tallies[self_play.STEPS] / tallies[self_play.EPISODES], "value_loss": value_loss}
        row |= {"policy_agreement": agreement, "learning_rate": share * settings.learning_rate}
        return _Epoch(weights, Lesson(int(tallies[self_play.STEPS]), {name: float(x) for name, x in row.items()}))

    @property
    def _is_alone(self) -> bool:
        return self._game.spec.team_count == 1

    def _rescale(self, weights: Weights, samples: Samples, tallies: NDArray[np.float64], *, is_first: bool) -> None:
        """Move the scale towards the targets, and adjust the heads so that no value changes (PopArt).

        Values for wins have no centre or spread to move, so only their `error` is updated.
        """
        share = 1.0 if is_first else 1 - _MEMORY
        centre, spread, error = weights.scale
        error += share * (math.sqrt(tallies[self_play.SQUARED_ERROR] / max(tallies[self_play.DECISIONS], 1)) - error)
        targets = samples.targets[np.isfinite(samples.targets)]
        if self._value.is_for_wins or not len(targets):
            weights.scale[2] = error
            return
        new_centre = centre + share * (targets.mean(dtype=float) - centre)
        variance = (1 - share) * spread**2 + share * np.square(targets - new_centre).mean()
        new_spread = max(math.sqrt(variance), 1e-6)
        for row in () if is_first else (*weights.values, *weights.mean_values):
            _, head, biases = self._shapes[0].parts(row)
            head *= spread / new_spread
            biases[:] = (biases * spread + centre - new_centre) / new_spread
        weights.scale[:] = new_centre, new_spread, error

    def _descend(self, weights: Weights, samples: Samples, share: float, rng: np.random.Generator) -> NDArray[Any]:
        """Train each network on a thread of its own. Gives [[summed loss, count], [summed agreement, count]]."""
        settings = self._settings
        centre, spread, error = weights.scale
        order = rng.permutation(len(samples.seats))
        jobs: list[tuple[Callable[[], float], int]] = []
        for role, (values, policy) in enumerate(zip(weights.values, weights.policies, strict=True)):
            own = order[self._seat_roles[samples.seats[order]] == role]
            rows = own[np.isfinite(samples.targets[own, 0])]
            rates = _rates(share * settings.learning_rate)
            arguments = self._shapes[0].model(values), samples, rows, rates, self._value.is_for_wins, centre, spread
            jobs.append((functools.partial(learn_values, *arguments), len(rows)))
            rates = _rates(share * settings.policy_learning_rate)
            learning = self._shapes[1].model(policy), samples, own, rates, _SHARPNESS / max(error, 1e-9)
            jobs.append((functools.partial(learn_policy, *learning), len(own)))
        found = self._threads.map(lambda job: (job[0](), job[1]), jobs)
        return np.asarray(np.reshape(found, (-1, 2, 2)).sum(axis=0))

    def learn(self, experience: _Epoch) -> Lesson:
        self._weights = experience.weights
        self._epoch += 1
        return experience.lesson

    def state(self) -> dict[str, Any]:
        return {"value": vars(self._weights)}

    def restore(self, checkpoint: dict[str, Any]) -> None:
        validated(arrays_like(vars(self._weights)), checkpoint.get("value"), "its weights")
        self._weights = Weights(**{name: checkpoint["value"][name] for name in vars(self._weights)}).copy()
        self._epoch = checkpoint["epoch"]

    def digest(self) -> str:
        return hashlib.sha256(b"".join(array.tobytes() for array in vars(self._weights).values())).hexdigest()


def _rates(rate: float) -> Rates:
    return Rates(np.float32(rate), np.float32(_HEAD_RATE * rate))


def plan_value(game: Game, options: RunOptions, evaluator: Evaluator) -> RunPlan:
    if options.optimizer is not None:
        raise InputError("an optimizer is evolution's, and the learner is 'value'")
    (found,) = evaluator.map(survey, [game])
    if found.obstacle:
        raise InputError(f"the learner 'value' cannot take {game.name}, since {found.obstacle}")
    model = settings_model(ValueSettings, game)
    return RunPlan(
        world=game.world,
        settings_model=model,
        presets={game.name: value_preset(game, found)},
        asked=options.asked(model) | {"learner": "value"},
        new_learner=lambda folder, evaluator: ValueLearner(game, folder, evaluator, found),
        fingerprint=game.fingerprint,
    )
