"""A match's strength dial, which a person sets or lets follow their results."""

import dataclasses
from collections.abc import Callable

from evoarena.brains.agent import Agent
from evoarena.brains.dial import Calibration, Dial


class Strength:
    """`calibrate` measures an agent's dial. The first result is kept for newer champions, since it takes long."""

    def __init__(self, agent: Agent | None, calibrate: Callable[[Agent], Calibration]) -> None:
        self.value = agent.strength if agent else 1.0
        self._calibrate = calibrate
        self._calibration = agent.dial if agent else None
        self._follower: Dial | None = None

    @property
    def adapts(self) -> bool:
        return self._follower is not None

    def set(self, agent: Agent, value: float, *, adapts: bool) -> None:
        if not self._calibration and (adapts or value < 1):
            self._calibration = self._calibrate(agent)
        self.value = value
        self._follower = self._calibration.dial(value) if adapts and self._calibration else None

    def note(self, points: float) -> None:
        """The person's, in an episode that has ended."""
        if self._follower:
            self.value = self._follower.adapt(points)

    def applied(self, agent: Agent) -> Agent:
        if self.value == agent.strength:
            return agent
        return dataclasses.replace(agent, strength=self.value, dial=self._calibration)
