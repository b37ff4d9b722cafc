"""A race to watch: up to eight drivers of any kind, each with its own network and decision rate."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evoarena import seeds
from evoarena.brains.brain import Brain
from evoarena.errors import InputError
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.worlds.kart.atlas import Atlas
from evoarena.worlds.kart.channels import ACTION_COUNT, SENSE_COUNT, Action
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.scenarios import Scenario, grid
from evoarena.worlds.kart.settings import GameSettings
from evoarena.worlds.kart.state import KARTS_PER_RACE, TICKS_PER_SECOND
from evoarena.worlds.kart.stepping import Wave
from evoarena.worlds.kart.track import Track

_DECK_SECONDS = 3600


@dataclass
class Seat:
    """One kart's driver, or None for a person, with what it last sensed and decided."""

    driver: Driver | None
    sight: Floats = field(default_factory=lambda: np.ones(SENSE_COUNT, np.float32))
    senses: Floats = field(default_factory=lambda: np.zeros(SENSE_COUNT, np.float32))
    actions: Floats = field(default_factory=lambda: np.zeros(ACTION_COUNT, np.float32))
    brain: Brain | None = None
    _before: Brain | None = None

    def __post_init__(self) -> None:
        if self.driver and self.driver.authority:
            self._before = Brain(self.driver.network, self.driver.genome)
            self.brain = self._before

    def decide(self, senses: Floats) -> None:
        self.senses, self._before = senses.copy(), self.brain
        self.reconsider()

    def reconsider(self) -> None:
        """Take the last decision again from the same memory, as the seat's sight is now."""
        if self._before:
            self.brain = self._before.copy()
            self.brain.step(self.senses * self.sight, out=self.actions)


class Exhibition:
    """Karts respawn, and the race has no end. The first driver's rules hold for all."""

    def __init__(self, track: Track, drivers: Sequence[Driver | None], *, question_seconds: float, seed: int) -> None:
        if not 1 <= len(drivers) <= KARTS_PER_RACE:
            raise InputError(f"a race has 1 to {KARTS_PER_RACE} karts, not {len(drivers)}")
        self.track, self.seats = track, [Seat(driver) for driver in drivers]
        ticks = math.gcd(*(driver.game.decision_ticks if driver else 1 for driver in drivers))
        rules = next((driver.game for driver in drivers if driver and driver.authority), GameSettings())
        self.game = rules.model_copy(
            update={
                "decisions_per_second": TICKS_PER_SECOND // ticks,
                "question_seconds": question_seconds,
                "respawn": True,
            }
        )
        rng = seeds.stream(seed, "exhibition")
        scenario = Scenario(Atlas([track]), grid(0, len(drivers)), self.game, rng, ticks=self.game.ticks(_DECK_SECONDS))
        scenario.set_authority([d.authority if d else 1.0 for d in drivers] + [1.0] * (KARTS_PER_RACE - len(drivers)))
        self.wave = Wave(scenario)
        self._actions = np.zeros((ACTION_COUNT, WIDTH), np.float32)
        self._decide()

    @property
    def tick(self) -> int:
        return int(self.wave.state["tick"])

    def step(self) -> None:
        """Go on to the next moment at which anyone decides."""
        for kart, seat in enumerate(self.seats):
            self._actions[:, kart] = seat.actions
            seat.actions[Action.COMMIT] = 0  # or a slow decider would answer the next question unseen
        self.wave.step(self._actions)
        self._decide()

    def replace(self, kart: int, driver: Driver) -> None:
        """Put a network of the same decision rate into a moving kart."""
        old = self.seats[kart]
        self.seats[kart] = Seat(driver, old.sight)
        self.seats[kart].decide(old.senses)

    def _decide(self) -> None:
        tick, respawned = self.tick, self.wave.state["respawned"]
        for kart, seat in enumerate(self.seats):
            if seat.brain and respawned[kart]:
                seat.brain.reset()
            if not seat.driver or tick % seat.driver.game.decision_ticks == 0:
                seat.decide(self.wave.senses[:, kart])
