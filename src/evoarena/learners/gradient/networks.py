"""One role's policy and critic, outside the kernels: their shapes, their weights and the optimizer's state."""

import functools
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from evoarena.brains.agent import Scaling
from evoarena.brains.encoders import GridEncoder
from evoarena.brains.network import Dense, Network
from evoarena.games.moves import controls_of
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.learners.gradient.backprop import new_tape
from evoarena.learners.gradient.samples import Model, sample_width
from evoarena.learners.gradient.tiles import TILE

POLICY, CRITIC = range(2)

_FIRST_OUTPUTS = 0.01  # scales a network's first output weights down, so that a new policy tries everything
_VALUE_MEMORY = 0.9  # the share of the critic's old scale that an update keeps
_MOST_GAIN = 10


@functools.cache
def critic_for(policy: Network) -> Network:
    return Network(policy.inputs + 1, [*policy.layers[:-1], Dense(1, "linear")], policy.encoders)


def new_model(spec: Spec, policy: Network, which: int) -> Model:
    """Make a model of the POLICY or of its CRITIC, with tables of its own. `with_weights` gives it weights."""
    network = critic_for(policy) if which == CRITIC else policy
    controls = controls_of(spec)[: 0 if which == CRITIC else None]
    notes = aligned_zeros((sample_width(spec), TILE))
    ones = np.ones(network.inputs, np.float32)
    return Model(new_tape(network), ones[:0], controls, ones, ones, notes.reshape(-1, WIDTH), notes)


@dataclass
class Weights:
    """All that is learned for one role.

    `values` has the policy's weights, laid out as in `Model`, and then the critic's. `average` is a running mean of the
    policy's genome, which becomes the agent. `magnet` is a running mean over fewer rollouts. `value_scale` is the
    centre and spread of the critic's targets. `moments` and `steps` are Adam's.
    """

    values: Floats
    average: Floats
    magnet: Floats
    value_scale: np.typing.NDArray[np.float64]
    moments: Floats
    steps: int = 0

    @classmethod
    def first(cls, spec: Spec, policy: Network, deviation: float, rng: np.random.Generator) -> Self:
        genomes = []
        for network in (policy, critic_for(policy)):
            genome = network.random_genome(rng)
            *hidden, last = network.matrices(genome)
            for matrix in hidden:
                matrix *= np.sqrt(2)
            last *= _FIRST_OUTPUTS
            genomes.append(genome)
        values = np.concatenate(
            [genomes[0], np.full(len(spec.actions), np.log(deviation)), genomes[1]], dtype=np.float32
        )
        return cls(values, genomes[0], genomes[0].copy(), np.array([0.0, 1.0]), np.zeros((2, len(values)), np.float32))

    def copy(self) -> Self:
        arrays: dict[str, Any] = {name: np.copy(value) for name, value in vars(self).items()}
        arrays["steps"] = int(self.steps)
        return type(self)(**arrays)

    def state(self) -> dict[str, Any]:
        return vars(self) | {"steps": np.array(self.steps)}

    def rescale_critic(self, policy: Network, targets: Floats) -> None:
        """Move the critic's scale towards its targets, and adjust its last layer so that no value changes (PopArt)."""
        share = 1 - _VALUE_MEMORY if self.steps else 1.0
        centre, spread = self.value_scale
        new_centre = centre + share * (targets.mean(dtype=float) - centre)
        variance = (1 - share) * spread**2 + share * np.square(targets - np.float32(new_centre)).mean(dtype=float)
        new_spread = max(np.sqrt(variance), 0.1 * spread if self.steps else 1e-3, 1e-6)
        if self.steps:
            last = self.values[-critic_for(policy).program.weighted[-1].genes :]
            last *= spread / new_spread
            last[-1] += (centre - new_centre) / new_spread
        self.value_scale = np.array([new_centre, new_spread])


def with_weights(model: Model, weights: Floats, inputs: Scaling | None) -> Model:
    centres, spreads = np.zeros_like(model.centres), np.ones_like(model.centres)
    if inputs:
        centres[: len(inputs[0])], spreads[: len(inputs[0])] = inputs
    return model._replace(weights=weights, centres=centres, factors=np.reciprocal(spreads))


def parts_of(spec: Spec, policy: Network) -> tuple[slice, slice]:
    """Give the slices of `Weights.values` that hold the policy's weights and the critic's."""
    split = policy.genes + len(spec.actions)
    return slice(0, split), slice(split, None)


def plane_gains(spec: Spec, policy: Network, senses: Floats, inputs: Scaling | None) -> Floats:
    """Give a gain for each of `Weights.values`, which multiplies the weight's initial size and its learning rate.

    A grid's plane that marks one ball would be drowned by a plane of walls. So a weight that reads a plane has the gain
    1 / the plane's root mean square, kept from 1 to _MOST_GAIN. Any other weight has the gain 1.
    """
    _, critics = parts_of(spec, policy)
    gains = np.ones(critics.start + critic_for(policy).genes, np.float32)
    gene = 0
    for encoder in policy.encoders:
        if isinstance(encoder, GridEncoder):
            cells = senses[:, encoder.senses] / (np.array(inputs.spread)[encoder.senses] if inputs else 1)
            planes = cells[..., None] == np.arange(encoder.channels) if encoder.has_kinds else cells
            sizes = np.sqrt(np.square(planes.reshape(-1, encoder.channels)).mean(axis=0))
            first = next(one for one in policy.program.weighted if one.gene == gene)
            for genome in (gains, gains[critics]):
                first.matrix(genome)[:-1] = np.resize(1 / sizes.clip(1 / _MOST_GAIN, 1), first.inputs)[:, None]
        gene += Network(policy.inputs, [Dense(1)], [encoder]).program.weighted[-1].gene
    return gains
