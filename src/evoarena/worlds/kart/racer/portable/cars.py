"""The part of `Race` that knows what each car is like, and where it is."""

from collections.abc import Sequence
from math import floor

from evoarena.exports.portable import Doubles, Flags, Ints, clamp, doubles, flags, ints, require, warn
from evoarena.worlds.kart.racer.portable.circuit import Circuit

VALUES = (
    "top_speed",
    "engine",
    "grip",
    "width",
    "length",
    "steer_lag",
    "on_off",
    "turn_rate",
    "turn_speed",
    "drift",
    "brakes",
)
"""The names of a car's values, in the order that `Cars.values` gives them."""


class Cars(Circuit):
    """The cars' values and states. They are stored in metres, seconds and radians, whatever the game's units."""

    _USUAL: Doubles  # the VALUES of the racer's usual car
    _LEAST: Doubles  # the lowest VALUES that the racer was trained for: of cars on tyres, and then of turn-rate cars
    _MOST: Doubles
    _UNKNOWN: Sequence[str]  # the warning for each value that is outside its range

    def _line_up(self, cars: int, second: float, turn: float) -> None:
        self._cars: int = cars
        self._second: float = second
        self._radian: float = turn / 6.283185307179586
        self._to_speed: float = second / self._metre
        self._top_speed: Doubles = doubles(cars)
        self._engine: Doubles = doubles(cars)
        self._grip: Doubles = doubles(cars)
        self._width: Doubles = doubles(cars)
        self._length: Doubles = doubles(cars)
        self._steer_lag: Doubles = doubles(cars)
        self._on_off: Doubles = doubles(cars)
        self._turn_rate: Doubles = doubles(cars)
        self._turn_speed: Doubles = doubles(cars)
        self._drift: Doubles = doubles(cars)
        self._brakes: Doubles = doubles(cars)
        self._pace: Doubles = doubles(cars)
        self._aggression: Doubles = doubles(cars)
        self._car_x: Doubles = doubles(cars)
        self._car_y: Doubles = doubles(cars)
        self._heading: Doubles = doubles(cars)
        self._vx: Doubles = doubles(cars)
        self._vy: Doubles = doubles(cars)
        self._yaw_rate: Doubles = doubles(cars)
        self._fraction: Doubles = doubles(cars)
        self._road_x: Doubles = doubles(cars)
        self._road_y: Doubles = doubles(cars)
        self._offset: Doubles = doubles(cars)
        self._station: Ints = ints(cars)
        self._cover_length: Doubles = doubles(cars)
        self._knows_steering: Flags = flags(cars)
        self._is_checked: Flags = flags(cars)
        self._values: Doubles = doubles(11)
        self._reported: Doubles = doubles(11)
        for car in range(cars):
            self._take_values(car, self._USUAL)
            self.set_dials(car, 1.0, 0.5)
            self.remove(car)

    def set_car(self, car: int, top_speed: float, engine: float, grip: float, width: float, length: float) -> None:
        """Set a car's limits and size. Cars count from 0, and each is the racer's usual car until this is called."""
        self._list_values(car)
        self._values[0] = top_speed * self._to_speed
        self._values[1] = engine * self._to_speed * self._second
        self._values[2] = grip * self._to_speed * self._second
        self._values[3] = width / self._metre
        self._values[4] = length / self._metre
        self._take_values(car, self._values)

    def set_turn_rate(self, car: int, turn_rate: float, turn_speed: float, drift: float, brakes: float) -> None:
        """Make a car a turn-rate car, or with a `turn_rate` of 0, a car on tyres.

        The car yaws at `turn_rate` times its steer, and proportionally slower below `turn_speed`. `drift` is the time
        in which its sideways speed falls to 37%, and `brakes` is a deceleration.
        """
        self._list_values(car)
        self._values[7] = turn_rate * self._second / self._radian
        self._values[8] = turn_speed * self._to_speed
        self._values[9] = drift / self._second
        self._values[10] = brakes * self._to_speed * self._second
        self._take_values(car, self._values)
        self._knows_steering[car] = True

    def set_steering(self, car: int, lag: float, on_off: bool) -> None:
        """`lag` is the time in which the steering makes 63% of a change. `on_off` steering is full or straight."""
        self._list_values(car)
        self._values[5] = lag / self._second
        self._values[6] = 1.0 if on_off else 0.0
        self._take_values(car, self._values)

    def values(self, car: int) -> Doubles:
        """A car's values: the arguments of set_car, set_steering and set_turn_rate. The next call overwrites them."""
        self._list_values(car)
        for i in range(11):
            self._reported[i] = self._values[i]
            if i == 0 or i == 8:
                self._reported[i] /= self._to_speed
            elif i == 1 or i == 2 or i == 10:
                self._reported[i] /= self._to_speed * self._second
            elif i == 3 or i == 4:
                self._reported[i] *= self._metre
            elif i == 5 or i == 9:
                self._reported[i] *= self._second
        self._reported[7] *= self._radian / self._second
        return self._reported

    def warning(self, car: int) -> str:
        """How a car differs from those that the racer was trained for, or "". The first `sense` also logs this."""
        first: int = self._first_unknown(car)
        return "" if first < 0 else self._UNKNOWN[first]

    def _first_unknown(self, car: int) -> int:
        self._list_values(car)
        kind: int = 11 if self._turn_rate[car] > 0.0 else 0
        for i in range(11 if kind > 0 else 7):
            if self._values[i] < 0.999 * self._LEAST[kind + i] or self._values[i] > 1.001 * self._MOST[kind + i]:
                return kind + i
        return -1

    def _warn_once(self, car: int) -> None:
        if not self._is_checked[car] and self._first_unknown(car) >= 0:
            warn(self.warning(car))
        self._is_checked[car] = True

    def _list_values(self, car: int) -> None:
        self._check(car)
        self._values[0] = self._top_speed[car]
        self._values[1] = self._engine[car]
        self._values[2] = self._grip[car]
        self._values[3] = self._width[car]
        self._values[4] = self._length[car]
        self._values[5] = self._steer_lag[car]
        self._values[6] = self._on_off[car]
        self._values[7] = self._turn_rate[car]
        self._values[8] = self._turn_speed[car]
        self._values[9] = self._drift[car]
        self._values[10] = self._brakes[car]

    def _take_values(self, car: int, values: Doubles) -> None:
        require(values[0] >= 5.0 and values[0] <= 120.0, "a top speed is 5 to 120 m/s")
        require(values[1] >= 1.0 and values[1] <= 50.001, "an engine is 1 to 50 m/s2")
        require(values[2] >= 2.0 and values[2] <= 50.001, "grip is 2 to 50 m/s2")
        require(values[3] > 0.0 and values[4] > 0.0, "a car has a width and a length")
        require(values[5] >= 0.0 and values[5] <= 2.0, "the steering's lag is 0 to 2 s")
        require(values[7] >= 0.0 and values[7] <= 20.0, "a turn rate is 0 to 20 radians a second")
        require(
            values[8] >= 0.0 and values[9] >= 0.0 and values[10] >= 0.0, "expected a turn speed, a drift and brakes"
        )
        self._top_speed[car] = values[0]
        self._engine[car] = values[1]
        self._grip[car] = values[2]
        self._width[car] = values[3]
        self._length[car] = values[4]
        self._steer_lag[car] = values[5]
        self._on_off[car] = values[6]
        self._turn_rate[car] = values[7]
        self._turn_speed[car] = max(values[8], 0.1)
        self._drift[car] = max(values[9], 0.01)
        self._brakes[car] = values[10] if values[10] > 0.0 else values[2]
        self._is_checked[car] = False

    def set_dials(self, car: int, pace: float, aggression: float) -> None:
        """Set a car's pace and aggression, at any time. Both go from 0 to 1, and the defaults are 1 and 0.5."""
        self._check(car)
        require(abs(pace + aggression) < 1000.0, "expected a pace and an aggression")
        self._pace[car] = clamp(pace, 0.0, 1.0)
        self._aggression[car] = clamp(aggression, 0.0, 1.0)

    def remove(self, car: int) -> None:
        """Take a car off the circuit until its next update. Call this before you teleport a car."""
        self._check(car)
        self._station[car] = -1
        self._cover_length[car] = 0.0

    def update(self, car: int, x: float, y: float, heading: float, vx: float, vy: float, yaw_rate: float) -> None:
        """Set a car's position and motion. Call this for every car, including the player's, before sensing."""
        self._check(car)
        require(abs(x + y + heading + vx + vy + yaw_rate) < 1000000000.0, "expected six finite numbers after the car")
        self._car_x[car] = x / self._metre
        self._car_y[car] = y / self._metre
        self._heading[car] = heading / self._radian
        self._vx[car] = vx * self._to_speed
        self._vy[car] = vy * self._to_speed
        self._yaw_rate[car] = yaw_rate * self._second / self._radian
        self._locate(car, self._car_x[car], self._car_y[car])

    def _locate(self, car: int, x: float, y: float) -> None:
        """Find a car's place by walking from its last station, so it stays on its own road at a crossing."""
        at: int = self._station[car] if self._station[car] >= 0 else self._find_station(x, y, self._heading[car])
        for _step in range(self._stations):
            if self._beyond(at + 1, x, y) >= 0.0 and self._beyond(at, x, y) >= 0.0:
                at = self._wrap(at + 1)
            elif self._beyond(at + 1, x, y) < 0.0 and self._beyond(at, x, y) < 0.0:
                at = self._wrap(at - 1)
            else:
                break
        past = self._beyond(at, x, y)
        self._station[car] = at
        self._fraction[car] = self._ramp(past / max(past - self._beyond(at + 1, x, y), 0.000001))
        road_x = self._ahead(self._tangent_x, car, 0.0)
        road_y = self._ahead(self._tangent_y, car, 0.0)
        self._road_x[car] = road_x / self._norm(road_x, road_y)
        self._road_y[car] = road_y / self._norm(road_x, road_y)
        dx = x - self._ahead(self._x, car, 0.0)
        dy = y - self._ahead(self._y, car, 0.0)
        self._offset[car] = dy * self._road_x[car] - dx * self._road_y[car]

    def lap_share(self, car: int) -> float:
        """How far round the lap a car is, from 0 to 1."""
        self._check(car)
        return (self._station[car] + self._fraction[car]) / self._stations

    def _ahead(self, values: Doubles, car: int, distance: float) -> float:
        """Interpolate `values`, which has a number for each station, at `distance` ahead of a car."""
        steps = self._fraction[car] + min(distance, 145.0) / self._spacing
        at: int = self._wrap(self._station[car] + floor(steps))
        return values[at] + (steps - floor(steps)) * (values[self._wrap(at + 1)] - values[at])

    def _along(self, car: int) -> float:
        return self._vx[car] * self._road_x[car] + self._vy[car] * self._road_y[car]

    def _across(self, car: int) -> float:
        return self._vy[car] * self._road_x[car] - self._vx[car] * self._road_y[car]

    def _check(self, car: int) -> None:
        require(car >= 0 and car < self._cars, "there is no car of that number")
