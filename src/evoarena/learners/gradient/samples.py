"""A decision as PPO keeps it: one row of float32, so that a shuffled sample costs one or two cache lines."""

from typing import NamedTuple

from evoarena.games.batch import Indices
from evoarena.games.moves import Controls
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, load, store, where
from evoarena.learners.gradient.backprop import Tape
from evoarena.learners.gradient.tiles import VECTORS, holds_sample, vectors_for

LOG_CHANCE, VALUE, REWARD, IS_LAST, ADVANTAGE, TARGET, SENSES = range(7)
"""A sample's columns. From SENSES on: the senses, the step limit's nearness, the drawn actions, and the options' flags.

A flag is 0 for an option that is not allowed. Otherwise it is 1 − log(the magnet's chance of that option), or 1 if
there is no magnet.
"""


class Model(NamedTuple):
    """One role's policy or critic, with the tables of one thread.

    A policy's `weights` are its genome and then the logarithm of each action's standard deviation. A critic reads one
    more input than the policy: how near the step limit is. An input is normalised as `(input − centre) × factor`.
    `notes` is a tile with a row for each column of a sample, of which the senses' rows are unused.
    """

    tape: Tape
    weights: Floats
    controls: Controls
    centres: Floats
    factors: Floats
    notes: Floats  # the same memory as `note_table`, seen as vectors
    note_table: Floats  # by row and sample


def sample_width(spec: Spec) -> int:
    return SENSES + len(spec.senses) + 1 + len(spec.actions) + spec.options


@inlined
def first_drawn(policy: Model) -> int:
    """Give the column of a sample that has its first drawn action."""
    return SENSES + len(policy.centres) + 1


@inlined
def first_flag(policy: Model) -> int:
    return first_drawn(policy) + len(policy.controls)


@inlined
def log_deviation_of(policy: Model, action: int) -> float:
    value: float = policy.weights[len(policy.weights) - len(policy.controls) + action]
    return value


@inlined
def _transpose(samples: Floats, chosen: Indices, start: int, stop: int, table: Floats) -> None:
    for column in range(len(chosen)):
        sample = samples[chosen[column], start:stop]
        for row in range(len(sample)):
            table[row, column] = sample[row]


@kernel
def load_senses(model: Model, samples: Floats, chosen: Indices) -> None:
    """Put the senses of the chosen samples into the tape's columns, normalised. Spare columns of a vector get 0."""
    values = model.tape.values
    _transpose(samples, chosen, SENSES, SENSES + len(model.centres), model.tape.table)
    for sense in range(len(model.centres)):
        for vector in range(vectors_for(len(chosen))):
            value = (load(values, sense * VECTORS + vector) - model.centres[sense]) * model.factors[sense]
            store(values, sense * VECTORS + vector, where(holds_sample(vector, len(chosen)), value, 0.0))


@kernel
def load_notes(model: Model, samples: Floats, chosen: Indices, start: int, stop: int) -> None:
    """Copy the columns from `start` to `stop` of the chosen samples into the rows of the notes with those numbers."""
    _transpose(samples, chosen, start, stop, model.note_table[start:])


@inlined
def note(model: Model, column: int, vector: int) -> Lanes:
    return load(model.notes, column * VECTORS + vector)
