"""The part of `Race` that works out what a car is like from how it moves."""

from math import cos, exp, floor, sin

from evoarena.exports.portable import Doubles, clamp, doubles, require, warn
from evoarena.worlds.kart.racer.portable.cars import Cars


class Fitting(Cars):
    """A fit takes each interval between two rows of a log as one observation. Hits and grass count as outliers."""

    def _prepare_fitting(self, cars: int) -> None:
        "The interval that `_read` read last. Push is the acceleration forwards, and pull the acceleration sideways."
        self._span: float = 0.0
        self._forward: float = 0.0
        self._sideways: float = 0.0
        self._yaw: float = 0.0
        self._push: float = 0.0
        self._pull: float = 0.0
        "Least squares with four unknowns: the normal equations, one observation, and the solution."
        self._equations: Doubles = doubles(20)
        self._terms: Doubles = doubles(5)
        self._solution: Doubles = doubles(4)
        self._gain: float = 0.0
        "For each car: a log of its last two decisions, and what has been seen of its steering."
        self._recent_log: Doubles = doubles(14 * cars)
        self._last_x: Doubles = doubles(cars)
        self._last_y: Doubles = doubles(cars)
        self._last_yaw: Doubles = doubles(cars)
        self._last_change: Doubles = doubles(cars)
        self._changes: Doubles = doubles(cars)
        self._lateness: Doubles = doubles(cars)
        self._oddness: Doubles = doubles(cars)
        self._slides: Doubles = doubles(cars)
        self._pulls: Doubles = doubles(cars)
        self._cornering: Doubles = doubles(cars)

    def fit(self, car: int, log: Doubles) -> None:
        """Estimate all of a car's values but its size from a log: half a minute of driving, with bends and braking.

        Each row has the time, heading, vx and vy, and then the steer, throttle and brake that were used from then on.
        """
        require(len(log) % 7 == 0 and len(log) >= 700, "expected a flat log of 100 or more rows of 7 numbers")
        for row in range(len(log) // 7 - 1):
            self._read(log, row)
            require(self._span > 0.0 and self._span < 0.3, "a log's time must rise by under 0.3 s from row to row")
            controls = log[7 * row + 4] + log[7 * row + 5] + log[7 * row + 6]
            require(abs(self._push + self._yaw + controls) < 1000000000.0, "expected finite numbers in the log")
        self._list_values(car)
        self._fit_pedals(log)
        self._fit_sliding(log)
        self._fit_steering(log)
        self._take_values(car, self._values)
        self._knows_steering[car] = True

    def _read(self, log: Doubles, row: int) -> None:
        """Read the interval after a row: its length, the mean motion, and the accelerations forwards and sideways."""
        at: int = 7 * row
        self._span = (log[at + 7] - log[at]) / self._second
        turned = (log[at + 8] - log[at + 1]) / self._radian
        turned -= 6.283185307179586 * floor(clamp(turned, -1000000.0, 1000000.0) / 6.283185307179586 + 0.5)
        nose_x = cos(log[at + 1] / self._radian + 0.5 * turned) * self._to_speed
        nose_y = sin(log[at + 1] / self._radian + 0.5 * turned) * self._to_speed
        span = max(self._span, 0.000001)
        self._yaw = turned / span
        self._forward = 0.5 * ((log[at + 2] + log[at + 9]) * nose_x + (log[at + 3] + log[at + 10]) * nose_y)
        self._sideways = 0.5 * ((log[at + 3] + log[at + 10]) * nose_x - (log[at + 2] + log[at + 9]) * nose_y)
        self._push = ((log[at + 9] - log[at + 2]) * nose_x + (log[at + 10] - log[at + 3]) * nose_y) / span
        self._pull = ((log[at + 10] - log[at + 3]) * nose_x - (log[at + 9] - log[at + 2]) * nose_y) / span

    def _fit_pedals(self, log: Doubles) -> None:
        """Fit the top speed, the engine and the brakes, by reweighted least squares.

        The model is push = engine * throttle - (loss * throttle + drag) * speed - brakes * brake.
        """
        braked = 0.0
        for attempt in range(6):
            for i in range(20):
                self._equations[i] = 0.0001 if i % 6 == 0 else 0.0
            for row in range(len(log) // 7 - 1):
                self._read(log, row)
                if self._forward > 1.0 and log[7 * row + 5] >= 0.0:
                    self._terms[0] = log[7 * row + 5]
                    self._terms[1] = -log[7 * row + 5] * self._forward
                    self._terms[2] = -self._forward
                    self._terms[3] = -log[7 * row + 6]
                    self._terms[4] = self._push
                    self._add_observation(attempt > 0)
                    braked = max(braked, log[7 * row + 6])
            self._solve()
        engine = self._solution[0]
        require(engine > 0.5, "the log does not show the car speeding up; begin it from a standstill")
        self._values[0] = clamp(engine / max(self._solution[1] + self._solution[2], 0.0001), 5.0, 120.0)
        self._values[1] = clamp(engine, 1.0, 50.0)
        self._values[10] = max(self._solution[3], 2.0)
        if braked < 0.3:
            warn("the log has no braking, so the brakes are guessed from the engine")
            self._values[10] = 1.5 * self._values[1]

    def _add_observation(self, distrusts_outliers: bool) -> None:
        error = self._terms[4]
        for i in range(4):
            error -= self._terms[i] * self._solution[i]
        weight = 1.0 / (1.0 + 4.0 * error * error) if distrusts_outliers else 1.0
        for i in range(20):
            self._equations[i] += weight * self._terms[i // 5] * self._terms[i % 5]

    def _solve(self) -> None:
        """Solve the normal equations by Gauss-Jordan elimination."""
        for pivot in range(4):
            for row in range(4):
                factor = 0.0 if row == pivot else self._equations[5 * row + pivot] / self._equations[6 * pivot]
                for column in range(5):
                    self._equations[5 * row + column] -= factor * self._equations[5 * pivot + column]
        for row in range(4):
            self._solution[row] = self._equations[5 * row + 4] / self._equations[6 * row]

    def _fit_sliding(self, log: Doubles) -> None:
        """Fit pull = -sideways speed / drift, up to the grip. The grip is 50 unless a limit fits clearly better."""
        least = 1e30
        grip = 50.0
        while grip > 2.0:
            drift = self._best_drift(log, grip)
            miss = self._sliding_miss(log, drift, grip) * (1.0 if grip < 50.0 else 0.7)
            if miss < least:
                least = miss
                self._values[2] = grip
                self._values[9] = drift
            grip *= 0.85

    def _best_drift(self, log: Doubles, grip: float) -> float:
        """Search for the drift in large steps, and then in small steps around the best."""
        best = 0.2
        least = 1e30
        spacing = 0.47
        for _refinement in range(2):
            middle = best
            for step in range(-6, 7):
                drift = middle * exp(step * spacing)
                miss = self._sliding_miss(log, drift, grip)
                if miss < least:
                    least = miss
                    best = drift
            spacing = 0.05
        return best

    def _sliding_miss(self, log: Doubles, drift: float, grip: float) -> float:
        """The error of the sliding model, summed over at most about 200 rows of the log."""
        miss = 0.0
        stride: int = len(log) // 1400 + 1
        for row in range((len(log) // 7 - 1) // stride):
            self._read(log, row * stride)
            miss += min(abs(self._pull + clamp(self._sideways / drift, -grip, grip)), 8.0)
        return miss

    def _fit_steering(self, log: Doubles) -> None:
        """Fit the steering: try each lag, with and without on-off steering, on tyres and at several turn speeds."""
        least = 1e30
        tyre_grip = self._tyre_grip(log)
        for number in range(14):
            lag = 0.04 * (number // 2)
            on_off: bool = number % 2 == 0
            turn_speed = 0.0
            while turn_speed < 1.5 * self._values[0]:
                miss = self._steering_miss(log, lag, on_off, turn_speed, tyre_grip)
                if miss < 0.98 * least:
                    least = miss
                    self._values[5] = lag
                    self._values[6] = 1.0 if on_off else 0.0
                    self._values[7] = self._gain if turn_speed > 0.0 else 0.0
                    self._values[8] = turn_speed if turn_speed > 0.0 else 8.0
                turn_speed = max(1.4 * turn_speed, 3.0)
        require(least < 1e29, "in the log, a positive steer does not make the heading grow; is its sign reversed?")
        self._values[7] = min(self._values[7], 20.0)
        if self._values[7] == 0.0:
            self._values[2] = tyre_grip

    def _tyre_grip(self, log: Doubles) -> float:
        """The greatest acceleration that the car keeps up for a quarter of a second."""
        grip = 2.0
        weakest = 50.0
        seconds = 0.0
        for row in range(len(log) // 7 - 1):
            self._read(log, row)
            weakest = min(weakest, self._norm(self._push, self._pull))
            seconds += self._span
            if seconds >= 0.25:
                grip = max(grip, weakest)
                weakest = 50.0
                seconds = 0.0
        return grip

    def _steering_miss(self, log: Doubles, lag: float, on_off: bool, turn_speed: float, tyre_grip: float) -> float:
        """The squared error in yaw rate, at the best gain, which is left in `_gain`. `turn_speed` 0 means tyres."""
        wheel = 0.0
        yaw = 0.0
        products = 0.0
        squares = 0.000001
        total = 0.0
        for row in range(len(log) // 7 - 1):
            self._read(log, row)
            steer = clamp(log[7 * row + 4], -1.0, 1.0)
            if on_off:
                steer = 0.0 if abs(steer) <= 0.3 else steer / abs(steer)
            wheel += (steer - wheel) * self._span / (lag + self._span)
            if turn_speed > 0.0:
                yaw = wheel * clamp(self._forward / turn_speed, -1.0, 1.0)
            else:
                square = self._forward * self._forward
                wheelbase = 0.7 * self._values[4]
                full_lock = min(0.6, 0.07 + wheelbase * tyre_grip / (square + 1.0))
                steady = wheel * full_lock * self._forward / (wheelbase + 0.042 * square / tyre_grip)
                steady = clamp(steady, -tyre_grip / (abs(self._forward) + 1.0), tyre_grip / (abs(self._forward) + 1.0))
                yaw += (steady - yaw) * self._span / (0.04 + self._span)
            products += yaw * self._yaw
            squares += yaw * yaw
            total += self._yaw * self._yaw
        self._gain = products / squares if turn_speed > 0.0 else clamp(products / squares, 0.85, 1.15)
        if products <= 0.0:
            return 1e30
        return total - 2.0 * self._gain * products + self._gain * self._gain * squares + 0.0001 * total

    def _watch_steering(self, car: int) -> None:
        """Guess whether a car has a turn rate. This runs at each decision, unless the steering was set or fitted.

        A turn-rate car yaws at its new rate from the moment of a decision. A coarse physics step can look the same, so
        the car must also do what tyres do not: zigzag from decision to decision, or slide widely.
        """
        at: int = 14 * car
        speed = self._norm(self._vx[car], self._vy[car])
        speed_before = self._norm(self._recent_log[at + 9], self._recent_log[at + 10]) * self._to_speed
        span = 2.0 * self._norm(self._car_x[car] - self._last_x[car], self._car_y[car] - self._last_y[car])
        span /= speed + speed_before + 0.001
        for i in range(at, at + 4):
            self._recent_log[i] = self._recent_log[i + 7]
        self._recent_log[at + 7] = self._recent_log[at] + span * self._second
        self._recent_log[at + 8] = self._heading[car] * self._radian
        self._recent_log[at + 9] = self._vx[car] / self._to_speed
        self._recent_log[at + 10] = self._vy[car] / self._to_speed
        change = self._yaw_rate[car] - self._last_yaw[car]
        if min(speed, speed_before) > 9.0 and span > 0.03 and span < 0.15:
            self._read(self._recent_log, 2 * car)
            self._changes[car] = 0.95 * self._changes[car] + change * change
            self._lateness[car] = 0.95 * self._lateness[car] + (self._yaw - self._yaw_rate[car]) * (
                self._yaw - self._yaw_rate[car]
            )
            is_odd: bool = change * self._last_change[car] < -0.003 or abs(self._sideways) > 0.2 * speed
            self._oddness[car] = 0.9 * self._oddness[car] + (1.0 if is_odd else 0.0)
            if self._pull * self._sideways < 0.0 and abs(self._pull) < 80.0:
                self._slides[car] -= self._sideways * self._pull
                self._pulls[car] += self._pull * self._pull
                self._cornering[car] += 0.2 * (abs(self._pull) - self._cornering[car])
            self._guess_turn_rate(car)
        self._last_x[car] = self._car_x[car]
        self._last_y[car] = self._car_y[car]
        self._last_yaw[car] = self._yaw_rate[car]
        self._last_change[car] = change

    def _guess_turn_rate(self, car: int) -> None:
        """Once a car looks like a turn-rate car, give it a typical turn rate, and adjust its values to what it does."""
        if self._turn_rate[car] == 0.0:
            if self._oddness[car] < 3.0 or self._lateness[car] >= 0.005 * self._changes[car]:
                return
            warn("a car turns like one with a turn rate, so its values are guessed; fit or set them to do better")
            self._turn_rate[car] = 2.3
            self._brakes[car] = clamp(1.6 * self._engine[car], 10.0, 60.0)
        self._turn_rate[car] = clamp(abs(self._yaw_rate[car]), self._turn_rate[car], 6.0)
        self._drift[car] = clamp(self._slides[car] / (self._pulls[car] + 0.001), 0.03, 1.5)
        self._grip[car] = clamp(1.3 * self._cornering[car], self._grip[car], 50.0)
