"""The mind of an agent in one seat, for the page. The seat's moves are decided on the worker, by a `SeatPlayer`."""

from collections.abc import Sequence

import numpy as np

from evoarena.brains.agent import Agent
from evoarena.brains.brain import Brain
from evoarena.brains.controls import chances, spans
from evoarena.brains.tuple_encoder import STEPS_IN_ONE
from evoarena.games.batch import Flags
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.viewer import mind
from evoarena.viewer.mind_blocks import feature_blocks
from evoarena.viewer.stream import Json, numbers


def _scaling(agent: Agent) -> Floats:
    return np.array(agent.inputs or [[0.0], [1.0]], np.float32)


def knocked_out(senses: Floats, agent: Agent, spec: Spec, blind: Sequence[str]) -> Floats:
    """The senses with the groups in `blind` switched off, as in `variants.blinded`."""
    is_blind = np.zeros(len(senses), bool)
    is_blind[[sense for group in blind for sense in spec.groups[group]]] = True
    return np.where(is_blind, _scaling(agent)[0], senses)


class SeatMind:
    """Shows the seat's upcoming decision, which matches the picture. While the seat waits, shows its last decision."""

    def __init__(self, agent: Agent, spec: Spec, seat: int) -> None:
        self.role = spec.roles[seat] if agent.roles else None
        self._agent = agent if self.role is None else agent.role(self.role)
        self._spec = spec
        self._brain = self._agent.brain()  # the memory after all decisions so far
        self._before = self._brain  # the memory before the decision that is shown
        self._senses: Floats | None = None
        self._allowed = np.ones(spec.options, bool)
        self._features = feature_blocks(agent.network, agent.senses)

    def sense(self, senses: Floats, allowed: Flags) -> None:
        """Note what the seat senses for its upcoming decision."""
        self._before = self._brain
        self._senses = senses
        self._allowed = allowed

    def remember(self, blind: Sequence[str]) -> None:
        """Advance the memory, once the decision is taken."""
        assert self._senses is not None
        self._brain = self._before.copy()
        self._brain.step(knocked_out(self._senses, self._agent, self._spec, blind))

    def network(self) -> Json:
        agent = self._agent
        spec = self._spec
        return mind.network_scene(
            agent.network,
            agent.genome,
            agent.senses,
            agent.actions,
            spec.groups,
            spec.structures,
            samples=agent.samples,
        )

    def activity(self, blind: Sequence[str]) -> Json:
        """The neurons' values, without the scaling of senses and actions. All are 0 before the first decision."""
        brain = self._before.copy()
        senses = np.zeros(len(self._spec.senses), np.float32)
        shares = None
        if self._senses is not None:
            centre, spread = _scaling(self._agent)
            outputs = brain.step(seen := knocked_out(self._senses, self._agent, self._spec, blind))
            senses = (seen - centre) / spread
            shares = self._chances(outputs) if self._spec.options else None
        layers = brain.activations()[: len(self._agent.network.program.layers)]
        return mind.activity_scene(senses, layers, blind, self._strongest_filters(brain)) | {"chances": shares}

    def _strongest_filters(self, brain: Brain) -> list[float]:
        """The value of each feature neuron, which is that of the strongest filter at its position."""
        tables = (brain._values[vector.rows, 0].reshape(block.size, -1) for vector, block in self._features.items())
        unit = STEPS_IN_ONE if self._agent.network.value else 1
        return [value / unit for table in tables for value in table.max(axis=1).tolist()]

    def _chances(self, outputs: Floats) -> list[float | None]:
        """For each output, the probability of its option, or None for a continuous action."""
        found = numbers(chances(self._spec.actions, outputs, self._allowed, samples=self._agent.samples), 4)
        return [share for _, options in spans(self._spec.actions) for share in (found[options] if options else [None])]
