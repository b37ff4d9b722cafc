"""A car's limits and size, and the file that holds them."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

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

_UNITS = "A car has top_speed and reverse_speed in m/s, engine and grip in m/s², width and length in m, and grass_grip."


class Car(Settings):
    """In metres and seconds; the defaults are the kart's.

    The engine gives `engine` × (1 − speed / `top_speed`). `grip` is shared between braking, driving and cornering, and
    `grass_grip` is the share of it that is left off the road.
    """

    top_speed: float = Field(default=TOP_SPEED, ge=5, le=120)
    engine: float = Field(default=ENGINE, ge=1, le=50)
    grip: float = Field(default=GRIP, ge=2, le=50)
    width: float = Field(default=KART_WIDTH, ge=0.5, le=4)
    length: float = Field(default=KART_LENGTH, ge=1, le=8)
    reverse_speed: float = Field(default=REVERSE_SPEED, ge=1, le=30)
    grass_grip: float = Field(default=GRASS_GRIP / GRIP, ge=0.1, le=1)

    @model_validator(mode="after")
    def _check_shape(self) -> Self:
        if self.width > self.length:
            raise ValueError(f"a car cannot be wider ({self.width:g} m) than its `length` ({self.length:g} m)")
        return self


CarSource = Car | Mapping[str, Any] | StrPath
CarRanges = Mapping[str, tuple[float, float]]
"""The lowest and the highest of each of a Car's values."""


def ranges_of(car: Car) -> CarRanges:
    return {name: (value, value) for name, value in car}


KART_ONLY = ranges_of(Car())


def usual_car(ranges: CarRanges) -> Car:
    """As near to the kart as the ranges let."""
    values = {name: min(max(value, ranges[name][0]), ranges[name][1]) for name, value in Car()}
    return Car.parse(values | {"length": max(values["length"], values["width"])})


def beyond(ranges: CarRanges, car: Car) -> str:
    """In words, those of the car's values that are outside the ranges."""
    return ", ".join(
        f"{name} is {getattr(car, name):g}, not {low:g}" + f" to {high:g}" * (high > low)
        for name, (low, high) in ranges.items()
        if not low <= getattr(car, name) <= high
    )


def load_car(source: CarSource) -> Car:
    """A Car, its TOML file or its values by name. Raises InputError if it is impossible, or the file empty."""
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
