"""A car's limits and size, and the file that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, model_validator

from evoarena.errors import InputError, naming
from evoarena.files import StrPath
from evoarena.settings import Settings, read_toml
from evoarena.worlds.kart.sim.dynamics import (
    ENGINE,
    GRASS_GRIP,
    GRIP,
    KART_LENGTH,
    KART_WIDTH,
    REVERSE_SPEED,
    TOP_SPEED,
)

_UNITS = (
    "A car has top_speed, reverse_speed and turn_speed in m/s; engine, grip and brakes in m/s²; width and length in m; "
    "turn_rate in radians a second; drift and steer_lag in seconds; grass_grip; and on_off."
)
LIMITS = "top_speed", "engine", "grip", "width", "length", "reverse_speed", "grass_grip"
TURN_RATE_VALUES = "turn_rate", "turn_speed", "drift", "brakes"
"""The values that only a turn-rate car has."""


class Car(Settings):
    """A car's limits and size, in metres and seconds. The defaults are the kart's.

    The engine gives `engine` × (1 − speed / `top_speed`). `grip` is shared between braking, driving and cornering, and
    `grass_grip` is the share of the grip that is left off the road.

    A car with a `turn_rate` has no tyres. At full steer it yaws at that rate, and proportionally slower below
    `turn_speed`. Its sideways speed dies away with the time constant `drift`, at a rate of at most `grip`. Its `brakes`
    default to its grip.

    Either kind of car follows its steering with the time constant `steer_lag`. With `on_off`, the steering is either
    full or straight.
    """

    top_speed: float = Field(default=TOP_SPEED, ge=5, le=120)
    engine: float = Field(default=ENGINE, ge=1, le=50)
    grip: float = Field(default=GRIP, ge=2, le=50)
    width: float = Field(default=KART_WIDTH, ge=0.5, le=4)
    length: float = Field(default=KART_LENGTH, ge=1, le=8)
    reverse_speed: float = Field(default=REVERSE_SPEED, ge=1, le=30)
    grass_grip: float = Field(default=GRASS_GRIP / GRIP, ge=0.1, le=1)
    turn_rate: float = Field(default=0.0, ge=0, le=20)
    turn_speed: float = Field(default=8.0, ge=0.1, le=120)
    drift: float = Field(default=0.15, ge=0.01, le=5)
    brakes: float = Field(default=0.0, ge=0, le=200)
    steer_lag: float = Field(default=0.0, ge=0, le=2)
    on_off: bool = False

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.width > self.length:
            raise ValueError(f"a car cannot be wider ({self.width:g} m) than its `length` ({self.length:g} m)")
        changed = [name for name in TURN_RATE_VALUES if getattr(self, name) != type(self).model_fields[name].default]
        if changed and not self.turn_rate:
            raise ValueError(f"`{changed[0]}` is for a car with a `turn_rate`, and this one has tyres")
        return self


CarSource = Car | Mapping[str, Any] | StrPath
CarRanges = Mapping[str, tuple[float, float]]
"""The lowest and the highest of some of a Car's values."""


class KnownCars(NamedTuple):
    """The ranges of the cars that an agent was trained for, by kind. A kind that it never drove has no ranges."""

    with_tyres: CarRanges
    with_turn_rate: CarRanges

    @property
    def usual(self) -> Car:
        """The car within the ranges that is most like the kart."""
        ranges = self.with_tyres or self.with_turn_rate
        values = {name: min(max(getattr(Car(), name), low), high) for name, (low, high) in ranges.items()}
        return Car.parse(values | {"length": max(values["length"], values["width"]), "on_off": bool(values["on_off"])})

    def beyond(self, car: Car) -> str:
        """A description of the car's values that are outside the ranges, or "" if there are none."""
        if not (ranges := self.with_turn_rate if car.turn_rate else self.with_tyres):
            return "it has a turn_rate" if car.turn_rate else "it has no turn_rate"
        values = dict(car) | {"brakes": car.brakes or car.grip}
        return ", ".join(
            f"{name} is {values[name]:g}, not {low:g}" + f" to {high:g}" * (high > low)
            for name, (low, high) in ranges.items()
            if not low <= values[name] <= high
        )


KART_ONLY = KnownCars({name: (getattr(Car(), name),) * 2 for name in (*LIMITS, "steer_lag", "on_off")}, {})


def load_car(source: CarSource) -> Car:
    """Make a Car from a Car, a TOML file or values by name. Raises InputError for bad values or an empty file."""
    if isinstance(source, str | os.PathLike):
        values = read_toml(Path(source))
        with naming(source):
            if not values:
                raise InputError(f"sets no value of a car, such as `top_speed = 55`\n{_UNITS}")
            return load_car(values)
    try:
        return source if isinstance(source, Car) else Car.parse(source)
    except InputError as error:
        raise InputError(f"{str(error).rstrip('.')}\n{_UNITS}") from None
