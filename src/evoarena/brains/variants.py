"""An agent with something taken away or replaced. Each is only another genome, so any world can play it."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from evoarena.brains.agent import Agent

_SHUT = -100.0


def _with(agent: Agent, genome: np.typing.ArrayLike) -> Agent:
    return dataclasses.replace(agent, genome=np.asarray(genome, np.float32))


def blinded(agent: Agent, senses: Sequence[int] | None = None) -> Agent:
    """Those senses, or all, read as 0, which for a normalised one is its mean."""
    program, genome = agent.network.program, agent.genome.copy()
    program.affines[0].weights(genome)[program.inputs][slice(None) if senses is None else list(senses)] = 0
    return _with(agent, genome)


def amnesic(agent: Agent) -> Agent:
    """As if its memory were cleared before every step."""
    program, genome = agent.network.program, agent.genome.copy()
    for update in program.cell_updates:
        (gates,) = (affine for affine in program.affines if affine.target == update.gates)
        gates.weights(genome)[update.hidden][:], gates.matrix(genome)[:, update.forget] = 0, 0
        gates.matrix(genome)[-1, update.forget] = _SHUT
    return _with(agent, genome)


def shaken(agent: Agent, rng: np.random.Generator) -> Agent:
    """Each weight is changed in proportion, so one that is 0 stays so."""
    return _with(agent, agent.genome * (1 + rng.standard_normal(len(agent.genome))))


def random_twin(agent: Agent, rng: np.random.Generator) -> Agent:
    """With weights of the usual size, or larger ones, which behave differently."""
    return _with(agent, agent.network.random_genome(rng) * rng.choice([1, 3]))


def constant_twins(agent: Agent, count: int, rng: np.random.Generator) -> list[Agent]:
    """Nothing, each action alone, and then random mixtures."""
    outputs, genomes = agent.network.outputs, np.zeros((count, agent.network.genes), np.float32)
    plain = np.vstack([np.zeros(outputs), 3 * np.eye(outputs)])[: count // 2]
    genomes[:, -outputs:] = np.vstack([plain, rng.choice([-4, 0, 0.3, 3], (count - len(plain), outputs))])
    return [_with(agent, genome) for genome in genomes]
