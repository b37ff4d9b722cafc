"""An agent in a seat, with a mind that can be shown and senses that can be knocked out."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from evoarena.brains.agent import Agent
from evoarena.brains.controls import decode
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats
from evoarena.viewer import mind
from evoarena.viewer.stream import Json


class Champion:
    """It decides as soon as it has sensed, so its mind goes with the picture on the page."""

    def __init__(self, agent: Agent, spec: Spec) -> None:
        self._agent, self._spec = agent, spec
        self._before = self._brain = agent.brain()
        self._centre, self._spread = np.array(agent.inputs or [[0.0], [1.0]], np.float32)

    def consider(self, senses: Floats, allowed: NDArray[np.bool_], blind: Sequence[str]) -> None:
        """Again and again from the same memory, until `act`. A knocked-out sense reads as in `variants.blinded`."""
        is_blind = np.zeros(len(senses), bool)
        is_blind[[sense for group in blind for sense in self._spec.groups[group]]] = True
        self._senses, self._blind, self._brain = np.where(is_blind, self._centre, senses), blind, self._before.copy()
        self._actions = decode(self._spec.actions, self._brain.step(self._senses), allowed)

    def act(self) -> Floats:
        self._before = self._brain
        return self._actions

    def activity(self) -> Json:
        """In the network's own units, without the scaling of its senses and actions."""
        layers = self._brain.activations()[: len(self._agent.network.program.layers)]
        return mind.activity_scene((self._senses - self._centre) / self._spread, layers, self._blind)
