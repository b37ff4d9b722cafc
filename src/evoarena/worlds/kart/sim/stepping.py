"""A wave stepped from Python, for drivers that live outside the kernel."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros
from evoarena.worlds.kart.racer import racer_channels as racing
from evoarena.worlds.kart.sim.kart_channels import SENSE_COUNT
from evoarena.worlds.kart.sim.scenarios import Scenario
from evoarena.worlds.kart.sim.simulator import advance, observe, observe_as_racers


class Wave:
    """One wave, stepped a decision at a time. `state` is its live WaveState record.

    `senses` (40, 8) is what the karts perceived at the latest decision. `racers_senses` has the racers' senses of the
    same moment, if the atlas was built for racing.
    """

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._waves = scenario.copies(1)
        self.state: NDArray[Any] = self._waves.reshape(())
        self.senses: Floats = aligned_zeros((SENSE_COUNT, WIDTH))
        self.racers_senses: Floats = aligned_zeros((racing.SENSE_COUNT, WIDTH))
        self._observe()

    def step(self, actions: ArrayLike) -> None:
        """Carry out (12, 8) actions until the next decision, and sense anew."""
        self.state["actions"] = actions
        self.state["respawned"] = 0
        ticks = int(self.state["rules"]["decision_ticks"])
        advance(self._waves, self.scenario.atlas.table, self.scenario.questions.deck, ticks)
        self._observe()

    def _observe(self) -> None:
        observe(self._waves, self.scenario.atlas.table, self.scenario.questions.deck, self.senses)
        if self.scenario.atlas.is_for_racing:
            observe_as_racers(self._waves, self.scenario.atlas.table, self.racers_senses)
