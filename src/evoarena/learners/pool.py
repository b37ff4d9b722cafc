"""The past selves that self-play draws its opponents from."""

import dataclasses
from typing import Annotated, Any

import numpy as np
import pydantic

from evoarena.brains.agent import Agent
from evoarena.brains.dial import NOTCHES, Calibration
from evoarena.errors import InputError
from evoarena.kernels.lanes import Floats
from evoarena.runs.storage.checkpoints import most_redundant
from evoarena.runs.storage.forms import Count, Form, Genome, Number, validated


class PastSelf(Form):
    """A stored genome of an earlier epoch. Only a judge's anchor has a rating."""

    epoch: Annotated[Count, pydantic.Field(gt=0)]
    genome: Genome
    rating: Number = 0.0

    def checked_genome(self, genes: int) -> Floats:
        if len(self.genome) != genes:
            raise InputError(f"the opponent of epoch {self.epoch} has {len(self.genome)} weights, and needs {genes}")
        genome: Floats = self.genome
        return genome


class _Stored(Form):
    pool: list[PastSelf]


class Pool:
    """Keeps the genome of one epoch in `every`, and thins itself to `size` genomes that are spread over the run."""

    def __init__(self, every: int, size: int) -> None:
        self._every = every
        self._size = size
        self._genomes: dict[int, Floats] = {}  # by epoch

    @property
    def genomes(self) -> list[Floats]:
        """The genomes, oldest first."""
        return list(self._genomes.values())

    def offer(self, epoch: int, genome: Floats) -> None:
        if epoch % self._every == 0:
            self._genomes[epoch] = genome
            while len(self._genomes) > self._size:
                del self._genomes[most_redundant(list(self._genomes))]

    def state(self) -> dict[str, Any]:
        return {"pool": [{"epoch": epoch, "genome": genome} for epoch, genome in self._genomes.items()]}

    def restore(self, state: Any, genes: int) -> None:
        self._genomes = {
            one.epoch: one.checked_genome(genes) for one in validated(_Stored, state, "its opponents").pool
        }


def handicapped(agent: Agent, most: float, rng: np.random.Generator) -> list[Agent]:
    """Make two weaker versions of a past self: a clumsy one, by the dial, and a timid one, with scaled-down outputs.

    `most` is the dial's handicap at strength 0. A role that only ever meets a far stronger opponent learns little, and
    nothing that works against people.
    """
    handicaps = tuple(np.linspace(most, 0, NOTCHES).tolist())
    dial = Calibration(handicaps, lag=Calibration.lag_at(agent.decisions_per_second))
    genomes = agent.genome.reshape(-1, agent.network.genes).copy()
    share = rng.random() ** 2
    for genome in genomes:
        agent.network.matrices(genome)[-1][:] *= share
    clumsy = dataclasses.replace(agent, dial=dial, strength=rng.random() / 2)
    return [clumsy, dataclasses.replace(agent, genome=genomes.ravel())]
