"""The settings of the preset `racer`. docs/racers.md says what each one means."""

import itertools
from typing import Annotated, Any, Final, Literal, Self

from pydantic import Field, model_validator

from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.runs.run_settings import DenseLayers, Share, Weight
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.racer.racer_channels import ACTION_ACTIVATIONS, ACTION_COUNT, FIRST_SENSE_COUNT, SENSE_COUNT
from evoarena.worlds.kart.sim.car import LIMITS, TURN_RATE_VALUES, Car, KnownCars
from evoarena.worlds.kart.sim.wave_state import TICKS_PER_SECOND

RACER: Final = "racer"
_MOST_POWER = 50.0  # m/s²; the most engine or grip that a car can have

Range = tuple[float, float]
Waves = Annotated[int, Field(ge=1, le=64)]


class RacerSettings(EvolutionSettings):
    CHANGEABLE = EvolutionSettings.CHANGEABLE | {
        *("epoch_seconds", "traffic_waves", "generated_tracks"),
        *("off_road_cost", "impulse_cost", "blame_cost", "crowding_cost", "passing_reward", "jerk_cost"),
    }

    preset: Literal["racer"] = RACER
    dense_layers: DenseLayers = (18, 10)
    decisions_per_second: int = Field(default=20, ge=1, le=TICKS_PER_SECOND)

    top_speed_range: Range = (25.0, 70.0)
    engine_range: Range = (5.0, 14.0)
    grip_range: Range = (7.0, 20.0)
    width_range: Range = (1.2, 2.2)
    length_range: Range = (1.8, 5.0)
    reverse_speed_range: Range = (4.0, 12.0)
    grass_grip_range: Range = (0.3, 0.6)

    versatile: bool = False
    kinds: Literal["tyres", "turn_rate", "both"] = "tyres"
    turn_rate_range: Range = (1.3, 4.0)
    turn_speed_range: Range = (3.0, 20.0)
    drift_range: Range = (0.03, 1.2)
    brakes_range: Range = (10.0, 60.0)
    turn_rate_power: float = Field(default=3.0, ge=1, le=10)
    steer_lag_range: Range = (0.0, 0.0)
    on_off_share: Share = 0.0

    epoch_seconds: float = Field(default=12.0, ge=1, le=3600)
    traffic_waves: Waves = 3
    generated_tracks: int = Field(default=160, ge=1, le=256)

    off_road_cost: Weight = 60.0
    impulse_cost: Weight = 12.0
    blame_cost: Weight = 16.0
    crowding_cost: Weight = 20.0
    passing_reward: Weight = 20.0
    jerk_cost: Weight = 0.0

    @model_validator(mode="after")
    def _check_racing(self) -> Self:
        for name in (*LIMITS, *TURN_RATE_VALUES, "steer_lag"):
            low, high = getattr(self, f"{name}_range")
            if low > high:
                raise ValueError(f"{name}_range must be [lowest, highest], not {[low, high]}")
        if self.kinds != "tyres" and not min(self.turn_rate_range[0], self.brakes_range[0]) > 0:
            raise ValueError("turn_rate_range and brakes_range must be above 0")
        if not self.versatile and (self.kinds != "tyres" or self.on_off_share or self.steer_lag_range[1]):
            raise ValueError("only a versatile racer can learn other steering than the kart's")
        try:
            _ = self.game
            for ranges, end in itertools.product(filter(None, self.cars), (0, 1)):
                Car.parse({name: ends[end] for name, ends in ranges.items() if name != "on_off"})
        except InputError as error:
            raise ValueError(str(error)) from None
        _ = self.network  # raises if it is too large
        return self

    @property
    def cars(self) -> KnownCars:
        """The cars to train for. A turn-rate car may have `turn_rate_power` times the engine and grip of tyres."""
        with_tyres = {name: getattr(self, f"{name}_range") for name in (*LIMITS, "steer_lag")}
        with_tyres["on_off"] = float(self.on_off_share == 1), float(self.on_off_share > 0)
        with_turn_rate = with_tyres | {name: getattr(self, f"{name}_range") for name in TURN_RATE_VALUES}
        for name in ("engine", "grip"):
            low, high = with_tyres[name]
            with_turn_rate[name] = low, min(self.turn_rate_power * high, max(high, _MOST_POWER))
        return KnownCars(
            {} if self.kinds == "turn_rate" else with_tyres, {} if self.kinds == "tyres" else with_turn_rate
        )

    @property
    def game(self) -> GameSettings:
        """The rules in training. A stuck racer is never put back on the road, so it must learn to get there."""
        return GameSettings.parse({"decisions_per_second": self.decisions_per_second, "patience_seconds": 3600})

    @property
    def network(self) -> Network:
        return self.new_network(
            SENSE_COUNT if self.versatile else FIRST_SENSE_COUNT, Dense(ACTION_COUNT, ACTION_ACTIVATIONS)
        )


def settings_for(car: Car) -> dict[str, Any]:
    """The settings that train for that car alone."""
    values = dict(car) | {"brakes": car.brakes or car.grip}
    settings: dict[str, Any] = {f"{name}_range": (values[name],) * 2 for name in (*LIMITS, "steer_lag")}
    if car.turn_rate:
        settings |= {f"{name}_range": (values[name],) * 2 for name in TURN_RATE_VALUES} | {"turn_rate_power": 1.0}
    return settings | {"kinds": "turn_rate" if car.turn_rate else "tyres", "on_off_share": float(car.on_off)}


PRESET: dict[str, Any] = {
    "dense_layers": (21, 12),
    "versatile": True,
    "kinds": "both",
    "steer_lag_range": (0.0, 0.2),
    "on_off_share": 0.2,
    "jerk_cost": 0.3,
    "passing_reward": 35.0,
    "population_size": 64,
    "sigma": 0.1,
    "learning_rate": 0.05,
    "half_life": 600,
    "sigma_decay": 0.5,
    "weight_decay": 0.003,
    "averaging": 50,
    "validate_every": 100,
}
