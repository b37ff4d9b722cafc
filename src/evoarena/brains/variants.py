"""An agent with something taken away or replaced, in each of its networks. Each variant is only another genome."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.encoders import Encoder
from evoarena.brains.sense_weights import sense_readers
from evoarena.brains.tuple_encoder import TupleEncoder
from evoarena.kernels.lanes import Floats

_SHUT = -100.0  # a bias that closes a gate
_SURE = 3.0  # scales a constant twin's outputs if it samples, so that it seldom strays from its option


def _with(agent: Agent, genome: np.typing.ArrayLike) -> Agent:
    return dataclasses.replace(agent, genome=np.ravel(np.asarray(genome, np.float32)))


def _by_role(agent: Agent) -> Floats:
    """Give a copy of the genome, with a row for each network."""
    return agent.genome.reshape(-1, agent.network.genes).copy()


def random_genome(agent: Agent, rng: np.random.Generator) -> Floats:
    """Draw weights with which training might start."""
    return np.concatenate([agent.network.random_genome(rng) for _ in agent.roles or [None]])


def blinded(agent: Agent, senses: Sequence[int] | None = None) -> Agent:
    """Give the agent with `senses`, or all senses, reading as 0. For a normalised sense, 0 is its mean.

    A grid or a set of entities can be blinded only as a whole.
    """
    genomes = _by_role(agent)
    network = agent.network
    dark = range(len(agent.senses)) if senses is None else senses
    for genome in genomes:
        if network.value:
            for encoder, weights in (
                (network.encoders[0], genome),
                (network.value.encoder, genome[-network.value.genes :]),
            ):
                _blind_tuples(encoder, weights, set(dark))
        else:
            for reader in sense_readers(network, genome):
                reader.weights[np.isin(reader.senses, dark)] = 0
    return _with(agent, genomes)


def _blind_tuples(encoder: Encoder, weights: Floats, dark: set[int]) -> None:
    """Replace each row of a tuple by the row that the tuple would pick if the senses in `dark` were 0."""
    assert isinstance(encoder, TupleEncoder)
    for senses, table in encoder.tables(weights):
        for axis, sense in enumerate(reversed(senses)):
            if sense in dark:
                table[:] = table.take([-encoder.digits[sense].least], axis, mode="clip")


def amnesic(agent: Agent) -> Agent:
    """Give an agent that acts as if its memory were cleared before every step."""
    program = agent.network.program
    genomes = _by_role(agent)
    for update in program.cell_updates:
        (gates,) = (affine for affine in program.affines if affine.target == update.gates)
        for genome in genomes:
            gates.weights(genome)[update.hidden][:] = 0
            gates.matrix(genome)[:, update.forget] = 0
            gates.matrix(genome)[-1, update.forget] = _SHUT
    return _with(agent, genomes)


def shaken(agent: Agent, rng: np.random.Generator) -> Agent:
    """Give the agent with each weight multiplied by a random factor, so that a weight of 0 stays 0."""
    return _with(agent, agent.genome * (1 + rng.standard_normal(len(agent.genome))))


def random_twin(agent: Agent, rng: np.random.Generator) -> Agent:
    """Give the agent with random weights: of the usual size, or three times that, which behaves differently."""
    return _with(agent, random_genome(agent, rng) * rng.choice([1, 3]))


def constant_twins(agent: Agent, count: int, rng: np.random.Generator) -> list[Agent]:
    """Give agents whose outputs never change: first all 0, then each output high by itself, then random mixtures.

    A choice of cells has no bias for each cell, so its twins always take the first cell that is allowed.
    """
    program = agent.network.program
    genomes = np.zeros((count, *_by_role(agent).shape), np.float32)
    last = next((one for one in program.affines if one.target.name == "other_outputs"), program.weighted[-1])
    plain = 3 * np.eye(min(last.units + 1, count // 2), last.units, k=-1)
    biases = np.vstack([plain, rng.choice([-4, 0, 0.3, 3], (count - len(plain), last.units))])
    end = last.gene + last.genes
    genomes[..., end - last.units : end] = biases[:, None] * (_SURE if agent.samples else 1)
    return [_with(agent, genome) for genome in genomes]


def unnormalised(agent: Agent) -> Agent:
    """Give the agent with its `inputs` folded into its weights, so that it can be blended with others."""
    _, networks = dataclasses.replace(agent, outputs=None).unscaled_networks()
    return dataclasses.replace(agent, genome=networks.ravel(), inputs=None)
