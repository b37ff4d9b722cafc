"""A decision as PPO keeps it: one row of float32, so that a shuffled sample costs one or two cache lines."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena.games.moves import Controls
from evoarena.games.spec import Spec
from evoarena.kernels.compiler import inlined
from evoarena.kernels.lanes import Floats
from evoarena.learners.gradient.backprop import Tape

LOG_CHANCE, VALUE, REWARD, IS_LAST, ADVANTAGE, TARGET, SENSES = range(7)
"""The first columns. The senses follow, then the nearness of the step limit, the drawn actions and a flag an option.

A flag is 0 for an option that is not allowed. Any other is 1, plus how far the magnet's output is below its highest.
"""


class Model(NamedTuple):
    """One role's policy and critic, with the tapes of one thread.

    `weights` has the policy's genome, the logarithm of each action's standard deviation, and the critic's genome. The
    critic reads one more input than the policy: how near the step limit is. Its output is in units of `value_spread`
    from `value_centre`. Senses are multiplied by `factors` after `centres` is taken from them.
    """

    policy: Tape
    critic: Tape
    weights: Floats
    magnet: Floats  # a genome of the policy that the policy is drawn towards; empty for none
    first_deviation: int
    first_of_critic: int
    controls: Controls
    centres: Floats
    factors: Floats
    value_centre: float
    value_spread: float


def sample_width(spec: Spec) -> int:
    return SENSES + len(spec.senses) + 1 + len(spec.actions) + spec.options


@inlined
def first_drawn(model: Model) -> int:
    """The column of the first drawn action."""
    return SENSES + len(model.centres)


@inlined
def first_flag(model: Model) -> int:
    return first_drawn(model) + len(model.controls)


@inlined
def load_tile(model: Model, tape: Tape, inputs: int, samples: Floats, chosen: NDArray[np.int64]) -> None:
    """Put the first `inputs` senses of the chosen samples into the tape's columns, normalised."""
    for column in range(len(chosen)):
        sample = samples[chosen[column], SENSES:]
        for sense in range(inputs):
            tape.table[sense, column] = (sample[sense] - model.centres[sense]) * model.factors[sense]
