"""The settings of the preset `racer`. docs/racers.md says what each one means."""

from typing import Annotated, Any, Final, Literal, Self

from pydantic import Field, model_validator

from evoarena.brains.network import Dense, Network
from evoarena.errors import InputError
from evoarena.learners.evolution.evolution_settings import EvolutionSettings
from evoarena.runs.run_settings import DenseLayers, Weight
from evoarena.worlds.kart.kart_settings import GameSettings
from evoarena.worlds.kart.racer.racer_channels import ACTION_ACTIVATIONS, ACTION_COUNT, SENSE_COUNT
from evoarena.worlds.kart.sim.car import Car, ranges_of
from evoarena.worlds.kart.sim.wave_state import TICKS_PER_SECOND

RACER: Final = "racer"

Range = tuple[float, float]
Waves = Annotated[int, Field(ge=1, le=64)]


class RacerSettings(EvolutionSettings):
    CHANGEABLE = EvolutionSettings.CHANGEABLE | {
        *("epoch_seconds", "traffic_waves", "generated_tracks"),
        *("off_road_cost", "impulse_cost", "blame_cost", "crowding_cost", "passing_reward"),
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

    epoch_seconds: float = Field(default=12.0, ge=1, le=3600)
    traffic_waves: Waves = 3
    generated_tracks: int = Field(default=160, ge=1, le=256)

    off_road_cost: Weight = 60.0
    impulse_cost: Weight = 12.0
    blame_cost: Weight = 16.0
    crowding_cost: Weight = 20.0
    passing_reward: Weight = 20.0

    @model_validator(mode="after")
    def _check_racing(self) -> Self:
        for name, (low, high) in self.ranges.items():
            if low > high:
                raise ValueError(f"{name}_range must be [lowest, highest], not {[low, high]}")
        try:
            _ = self.game, [Car.parse({name: ends[end] for name, ends in self.ranges.items()}) for end in (0, 1)]
        except InputError as error:
            raise ValueError(str(error)) from None
        _ = self.network  # raises if it is too large
        return self

    @property
    def ranges(self) -> dict[str, Range]:
        return {name: getattr(self, f"{name}_range") for name in Car.model_fields}

    @property
    def game(self) -> GameSettings:
        """No racer is put back on the road in training: it has to get there."""
        return GameSettings.parse({"decisions_per_second": self.decisions_per_second, "patience_seconds": 3600})

    @property
    def network(self) -> Network:
        return self.new_network(SENSE_COUNT, Dense(ACTION_COUNT, ACTION_ACTIVATIONS))


def settings_for(car: Car) -> dict[str, Range]:
    """To train for that car alone."""
    return {f"{name}_range": ends for name, ends in ranges_of(car).items()}


PRESET: dict[str, Any] = {
    "population_size": 64,
    "sigma": 0.1,
    "learning_rate": 0.05,
    "half_life": 400,
    "sigma_decay": 0.5,
    "weight_decay": 0.003,
    "averaging": 50,
    "validate_every": 100,
}
