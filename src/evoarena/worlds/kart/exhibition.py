"""A race to watch: up to eight drivers of any kind, each with its own network and decision rate."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evoarena import seeds
from evoarena.brains.brain import Brain
from evoarena.errors import InputError
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.sim.car import Car
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, KartAction
from evoarena.worlds.kart.sim.scenarios import USUAL_DIALS, Scenario, grid
from evoarena.worlds.kart.sim.stepping import Wave
from evoarena.worlds.kart.sim.wave_state import DT, KARTS_PER_RACE, TICKS_PER_SECOND
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.track import Track

_DECK_SECONDS = 3600


class Seat:
    """One kart's driver, with its latest senses and actions and its finishing time. A person's `driver` is None."""

    def __init__(self, driver: Driver | None) -> None:
        self.sight: Floats = np.ones(driver.network.inputs if driver else 0, np.float32)
        self.senses: Floats = np.zeros_like(self.sight)
        self.actions: Floats = np.zeros(ACTION_COUNT, np.float32)
        self.finish: float | None = None
        self.take(driver)

    def take(self, driver: Driver | None) -> None:
        self.driver = driver
        self.brain = self._before = Brain(driver.network, driver.genome) if driver and driver.authority else None

    def decide(self, senses: Floats) -> None:
        self.senses = senses.copy()
        self._before = self.brain
        self.reconsider()

    def reconsider(self) -> None:
        """Redo the last decision from the memory before it, with the seat's present `sight`."""
        if self._before and self.driver:
            self.brain = self._before.copy()
            self.brain.step(self.senses * self.sight, out=self.actions[: self.driver.network.outputs])


class Exhibition:
    """A race under the rules and in the car of the first driver that has a network.

    Stuck karts respawn. If `laps` is set, karts drive on after they finish.
    """

    def __init__(
        self,
        track: Track,
        drivers: Sequence[Driver | None],
        *,
        question_seconds: float,
        seed: int,
        laps: int | None = None,
        car: Car | None = None,
    ) -> None:
        if not 1 <= len(drivers) <= KARTS_PER_RACE:
            raise InputError(f"a race has 1 to {KARTS_PER_RACE} karts, not {len(drivers)}")
        self.track = track
        self.laps = laps
        self.seats = [Seat(driver) for driver in drivers]
        ticks = math.gcd(*(driver.game.decision_ticks if driver else 1 for driver in drivers))
        first = next((driver for driver in drivers if driver and driver.authority), None)
        rules = first.game if first else GameSettings()
        self.car = car or (first.car if first else Car())
        self.game = rules.model_copy(
            update={
                "decisions_per_second": TICKS_PER_SECOND // ticks,
                "question_seconds": question_seconds,
                "respawn": True,
            }
        )
        everyone = [*drivers, *[None] * (KARTS_PER_RACE - len(drivers))]
        dials = {
            name: [d.dials.get(name, usual) if d else usual for d in everyone] for name, usual in USUAL_DIALS.items()
        }
        start = replace(grid(0, len(drivers)), car=dict(self.car), dials=dials)
        atlas = Atlas([track], racing=any(driver and driver.is_racer for driver in drivers))
        scenario = Scenario(
            atlas, start, self.game, seeds.stream(seed, "exhibition"), ticks=self.game.ticks(_DECK_SECONDS)
        )
        scenario.set_authority([driver.authority if driver else 1.0 for driver in everyone])
        self.wave = Wave(scenario)
        self._actions = np.zeros((ACTION_COUNT, WIDTH), np.float32)
        self._states_at_finish: dict[int, Any] = {}
        self._decide()

    @property
    def tick(self) -> int:
        return int(self.wave.state["tick"])

    @property
    def is_over(self) -> bool:
        return all(seat.finish is not None for seat in self.seats)

    def scored_state(self, kart: int) -> Any:
        """The wave's state from which to read a kart's figures: the present one, or the one at the kart's finish."""
        return self._states_at_finish.get(kart, self.wave.state)

    def step(self) -> None:
        """Go on to the next moment at which anyone decides."""
        for kart, seat in enumerate(self.seats):
            self._actions[:, kart] = seat.actions
            seat.actions[KartAction.COMMIT] = 0  # or a slow decider would answer the next question unseen
        self.wave.step(self._actions)
        self._record_finishes()
        self._decide()

    def replace(self, kart: int, driver: Driver) -> None:
        """Put a network of the same senses and decision rate into a moving kart."""
        self.seats[kart].take(driver)
        self.seats[kart].reconsider()

    def _record_finishes(self) -> None:
        """Record who has just finished. The teacher then drives a person's kart, so that it is in nobody's way."""
        race, rules = self.wave.state["race"], self.wave.state["rules"]
        for kart, seat in enumerate(self.seats):
            if self.laps and seat.finish is None and race["laps"][kart] >= self.laps:
                seat.finish = (self.tick - float(race["lap_ticks"][kart])) * DT
                self._states_at_finish[kart] = self.wave.state.copy()
                if seat.driver is None:
                    rules["authority"][kart] = 0
                    rules["teaching"] = True

    def _decide(self) -> None:
        tick = self.tick
        wave = self.wave
        for kart, seat in enumerate(self.seats):
            if seat.brain and wave.state["respawned"][kart]:
                seat.brain.reset()
            if seat.driver and tick % seat.driver.game.decision_ticks == 0:
                senses = wave.racers_senses if seat.driver.is_racer else wave.senses
                seat.decide(senses[: seat.driver.network.inputs, kart])
