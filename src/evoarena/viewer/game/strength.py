"""A match's strength dial, which a person sets or lets follow their results."""

import dataclasses
from collections.abc import Callable

from evoarena.brains.agent import Agent
from evoarena.brains.dial import Calibration, Dial


class Strength:
    """`calibrate` measures an agent's dial. Measuring is slow, so newer champions reuse the first result."""

    def __init__(self, agent: Agent | None, calibrate: Callable[[Agent], Calibration]) -> None:
        self.value = agent.strength if agent else 1.0
        self._calibrate = calibrate
        self._calibration = agent.dial if agent else None
        self._adaptive_dial: Dial | None = None

    @property
    def adapts(self) -> bool:
        return self._adaptive_dial is not None

    def set(self, agent: Agent, value: float, *, adapts: bool) -> None:
        if not self._calibration and (adapts or value < 1):
            self._calibration = self._calibrate(agent)
        self.value = value
        self._adaptive_dial = self._calibration.dial(value) if adapts and self._calibration else None

    def note(self, points: float) -> None:
        """Adapt to the person's points in a finished episode: 1 for a win, 0.5 for a draw and 0 for a loss."""
        if self._adaptive_dial:
            self.value = self._adaptive_dial.adapt(points)

    def applied(self, agent: Agent) -> Agent:
        if self.value == agent.strength:
            return agent
        return dataclasses.replace(agent, strength=self.value, dial=self._calibration)
