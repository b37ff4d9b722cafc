"""A racer's senses for one car at a time, in the plain Python that exports/translation.py turns into other languages.

It is also the slow twin of racer_senses.py, racing_line.py and placing.py.
"""

from math import cos, floor, sin, sqrt

from evoarena.exports.portable import Doubles, Floats, Ints, clamp, doubles, floats, ints, require


class Race:
    """A circuit and the cars on it, as a racer senses them.

    Units are metres, seconds and radians. Left is the side that a car turns to as its heading grows.
    """

    def __init__(self, centreline: Doubles, cars: int) -> None:
        """`centreline` has x, y, the width to the left and the width to the right for each point of one lap."""
        require(
            len(centreline) >= 12 and len(centreline) % 4 == 0, "expected four numbers for each of 3 or more points"
        )
        points: int = len(centreline) // 4
        distinct: int = 0
        lap = 0.0
        is_even: bool = True
        for i in range(points):
            chord = self._chord(centreline, points, i)
            require(chord < 100000.0, "expected one flat list of numbers, in metres")
            "A point that repeats its neighbour is passed over."
            if chord >= 0.001:
                distinct += 1
                lap += chord
                is_even = is_even and chord > 2.4 and chord < 3.6
        stations: int = distinct if is_even else floor(lap / 3.0 + 0.5)
        require(stations >= 20, "the lap is under 60 m long")
        self._stations: int = stations
        self._spacing: float = 0.0
        self._x: Doubles = doubles(stations)
        self._y: Doubles = doubles(stations)
        self._left: Doubles = doubles(stations)
        self._right: Doubles = doubles(stations)
        self._tangent_x: Doubles = doubles(stations)
        self._tangent_y: Doubles = doubles(stations)
        self._line_x: Doubles = doubles(stations)
        self._line_y: Doubles = doubles(stations)
        self._line_offset: Doubles = doubles(stations)
        self._curvature: Doubles = doubles(stations)
        self._late_radius: Doubles = doubles(stations)
        self._early_radius: Doubles = doubles(stations)
        self._lay_stations(centreline, points, 0.0 if is_even else lap / stations)
        self._lay_line()
        self._plan_braking(self._late_radius, 0.9)
        self._plan_braking(self._early_radius, 0.4)

        self._cars: int = cars
        self._top_speed: Doubles = doubles(cars)
        self._engine: Doubles = doubles(cars)
        self._grip: Doubles = doubles(cars)
        self._width: Doubles = doubles(cars)
        self._length: Doubles = doubles(cars)
        self._pace: Doubles = doubles(cars)
        self._aggression: Doubles = doubles(cars)
        self._car_x: Doubles = doubles(cars)
        self._car_y: Doubles = doubles(cars)
        self._heading: Doubles = doubles(cars)
        self._vx: Doubles = doubles(cars)
        self._vy: Doubles = doubles(cars)
        self._yaw_rate: Doubles = doubles(cars)
        self._station: Ints = ints(cars)
        self._fraction: Doubles = doubles(cars)
        self._road_x: Doubles = doubles(cars)
        self._road_y: Doubles = doubles(cars)
        self._offset: Doubles = doubles(cars)
        self._senses: Floats = floats(34)
        for car in range(cars):
            self.set_car(car, 40.0, 8.0, 12.0, 1.4, 2.0)
            self.set_dials(car, 1.0, 0.5)
            self.remove(car)

    def set_car(self, car: int, top_speed: float, engine: float, grip: float, width: float, length: float) -> None:
        """Cars count from 0. Each is the racer's usual car until this is called."""
        self._check(car)
        require(top_speed >= 5.0 and top_speed <= 120.0, "a top speed is 5 to 120 m/s")
        require(engine >= 1.0 and engine <= 50.0, "an engine is 1 to 50 m/s2")
        require(grip >= 2.0 and grip <= 50.0, "grip is 2 to 50 m/s2")
        require(width > 0.0 and length > 0.0, "a car has a width and a length")
        self._top_speed[car] = top_speed
        self._engine[car] = engine
        self._grip[car] = grip
        self._width[car] = width
        self._length[car] = length

    def set_dials(self, car: int, pace: float, aggression: float) -> None:
        """Each is from 0 to 1, and may change during a race. They are 1 and 0.5 at first."""
        self._check(car)
        require(abs(pace + aggression) < 1000.0, "expected a pace and an aggression")
        self._pace[car] = clamp(pace, 0.0, 1.0)
        self._aggression[car] = clamp(aggression, 0.0, 1.0)

    def remove(self, car: int) -> None:
        """Take a car off the circuit until its next update. Do so before you put it somewhere else."""
        self._check(car)
        self._station[car] = -1

    def update(self, car: int, x: float, y: float, heading: float, vx: float, vy: float, yaw_rate: float) -> None:
        """Say where a car is. Do so for every car, the player's too, before sensing."""
        self._check(car)
        require(abs(x + y + heading + vx + vy + yaw_rate) < 1000000000.0, "expected six finite numbers after the car")
        self._car_x[car] = x
        self._car_y[car] = y
        self._heading[car] = heading
        self._vx[car] = vx
        self._vy[car] = vy
        self._yaw_rate[car] = yaw_rate
        "Walking from its last place keeps a car on its own level where the lap crosses itself."
        at: int = self._station[car] if self._station[car] >= 0 else self._find_station(x, y, heading)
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
        return (self._station[car] + self._fraction[car]) / self._stations

    def sense(self, car: int) -> Floats:
        """What to give to that car's agent. The next call overwrites it."""
        self._check(car)
        require(self._station[car] >= 0, "update a car before sensing for it")
        self._sense_road(car)
        for i in range(25, 34):
            self._senses[i] = 0.0
        for other in range(self._cars):
            if other != car and self._station[other] >= 0:
                self._sense_rival(car, other)
        return self._senses

    def _sense_road(self, car: int) -> None:
        s: Floats = self._senses
        nose_x = cos(self._heading[car])
        nose_y = sin(self._heading[car])
        top_speed = self._top_speed[car]
        grip = self._grip[car]
        forward = self._vx[car] * nose_x + self._vy[car] * nose_y
        speed = abs(forward) + 3.0
        "Motion: speed, crawl, slip, turning."
        s[0] = forward / top_speed
        s[1] = clamp(forward * 0.2, -1.0, 1.0) - 1.0
        s[2] = clamp(8.0 * (self._vy[car] * nose_x - self._vx[car] * nose_y) / speed, -2.0, 2.0)
        s[3] = clamp(self._yaw_rate[car] * speed / grip, -2.0, 2.0)
        "Road: room on each side, heading error, wrong way, a barrier ahead on each side."
        room_left = self._ahead(self._left, car, 0.0) - self._offset[car]
        room_right = self._ahead(self._right, car, 0.0) + self._offset[car]
        turned = nose_y * self._road_x[car] - nose_x * self._road_y[car]
        s[4] = clamp(room_left / 3.0, -1.0, 1.0) - 1.0
        s[5] = clamp(room_right / 3.0, -1.0, 1.0) - 1.0
        s[6] = 2.0 * turned
        s[7] = 1.0 - nose_x * self._road_x[car] - nose_y * self._road_y[car]
        s[8] = 3.0 * self._ramp(-0.5 * (room_left + 0.7)) * self._ramp(2.0 * turned - 0.3)
        s[9] = 3.0 * self._ramp(-0.5 * (room_right + 0.7)) * self._ramp(-2.0 * turned - 0.3)
        "Racing line: its offset, the arcs that lead to it, its bends, and whether they can be made."
        usage = (speed * speed + 40.0) / grip
        second = 0.6 * speed + 0.12 * usage
        s[10] = clamp((self._ahead(self._line_offset, car, 0.0) - self._offset[car]) * 0.25, -2.0, 2.0)
        s[11] = clamp(usage * self._aim(car, 3.0 + 0.35 * second), -3.0, 3.0)
        s[12] = clamp(usage * self._aim(car, 6.0 + 0.8 * second), -3.0, 3.0)
        s[13] = clamp(usage * self._ahead(self._curvature, car, 0.15 * second), -2.0, 2.0)
        s[14] = clamp(usage * self._ahead(self._curvature, car, 0.8 * second), -2.0, 2.0)
        s[15] = clamp(usage * self._ahead(self._curvature, car, 1.8 * second), -2.0, 2.0)
        safe = self._safe_speed(self._late_radius, car)
        spin = min(self._engine[car] * (1.0 - forward / top_speed) / grip, 1.5)
        strain = self._ramp(abs(s[11]) - 0.6) * self._ramp(0.1 * forward - 0.5) * spin
        s[16] = clamp(5.0 * (forward / safe - 1.0), -1.0, 2.0) + 1.0
        s[17] = clamp(3.0 * (forward / self._safe_speed(self._early_radius, car) - 1.0), -1.0, 2.0) + 1.0
        s[18] = 2.0 * strain
        "The car, the dials, and its speed against that which its pace allows."
        pace = self._pace[car]
        flat_out = (
            self._ramp(10.0 * pace - 9.0) * self._ramp(1.0 - 40.0 * self._margin(car)) * self._ramp(0.5 * grip - 5.0)
        )
        share = 0.615 + pace * (0.18 + 0.18 * pace) + flat_out * (0.035 + 0.09 * self._ramp((30.0 - safe) / 12.0))
        s[19] = top_speed / 40.0 - 1.0
        s[20] = self._engine[car] / 8.0 - 1.0
        s[21] = grip / 12.0 - 1.0
        s[22] = pace - 1.0
        s[23] = self._aggression[car] - 0.5
        s[24] = clamp(15.0 * (forward / (share * min(safe, top_speed)) - 1.0), -1.0, 2.0) + 1.0

    def _sense_rival(self, car: int, other: int) -> None:
        s: Floats = self._senses
        laps = self.lap_share(other) - self.lap_share(car)
        lead = (laps - floor(laps + 0.5)) * self._stations * self._spacing
        side = self._offset[other] - self._offset[car]
        closing = max(self._along(car) - self._along(other), 0.0)
        drift = 0.3 * (self._across(other) - self._across(car))
        reach = 0.5 * (self._width[car] + self._width[other]) + 1.8 - 1.5 * self._aggression[car]
        gap = abs(lead) - 0.5 * (self._length[car] + self._length[other])
        is_ahead = self._ramp(lead * 0.5)
        nearness = is_ahead * self._ramp(1.0 - gap / (8.0 + closing * (2.0 + 0.5 * closing / self._grip[car])))
        "Blocked to the left, ahead and to the right; must brake; a car beside, on each side."
        for i in range(3):
            s[25 + i] = max(s[25 + i], nearness * self._ramp(reach + 0.5 - abs(side + (i - 1) * reach)))
        in_the_way = is_ahead * self._ramp(reach + 0.3 - abs(side + drift))
        braking = closing * (closing + 3.0) / (self._grip[car] * max(gap, 1.0))
        s[28] = max(s[28], in_the_way * min(braking, 2.0) * self._ramp(4.0 * nearness))
        closeness = 0.5 * (reach + 2.0 - abs(side))
        beside = self._ramp(1.0 - gap / 3.0) * clamp(closeness, 0.0, 2.0)
        s[29] = max(s[29], beside * self._ramp(side))
        s[30] = max(s[30], beside * self._ramp(-side))
        "Where those ahead are, from this car and within the road, and which way they drift."
        weight = nearness * self._ramp(closeness)
        left = self._ahead(self._left, other, 0.0)
        right = self._ahead(self._right, other, 0.0)
        s[31] = clamp(s[31] + weight * clamp(side, -1.0, 1.0), -2.0, 2.0)
        s[32] = clamp(s[32] + weight * (2.0 * self._offset[other] + right - left) / (left + right), -2.0, 2.0)
        s[33] = clamp(s[33] + max(weight, beside) * drift, -2.0, 2.0)

    def _ahead(self, values: Doubles, car: int, distance: float) -> float:
        """A value of the stations, so far ahead of a car."""
        steps = self._fraction[car] + min(distance, 145.0) / self._spacing
        at: int = self._wrap(self._station[car] + floor(steps))
        return values[at] + (steps - floor(steps)) * (values[self._wrap(at + 1)] - values[at])

    def _aim(self, car: int, distance: float) -> float:
        """The curvature of the arc that leads to the racing line, so far ahead."""
        dx = self._ahead(self._line_x, car, distance) - self._car_x[car]
        dy = self._ahead(self._line_y, car, distance) - self._car_y[car]
        return 2.0 * (dy * cos(self._heading[car]) - dx * sin(self._heading[car])) / (dx * dx + dy * dy + 1.0)

    def _margin(self, car: int) -> float:
        """The share of speed in bends that a car gives up if it is faster than the kart, or strong for its grip."""
        faster = self._top_speed[car] / 40.0
        stronger = faster * self._engine[car] / self._grip[car]
        return 0.08 * self._ramp(faster - 1.0) + 0.025 * clamp(stronger - 0.7, 0.0, 3.0)

    def _safe_speed(self, radius: Doubles, car: int) -> float:
        return (1.0 - self._margin(car)) * sqrt(self._grip[car] * self._ahead(radius, car, 0.0))

    def _along(self, car: int) -> float:
        return self._vx[car] * self._road_x[car] + self._vy[car] * self._road_y[car]

    def _across(self, car: int) -> float:
        return self._vy[car] * self._road_x[car] - self._vx[car] * self._road_y[car]

    def _beyond(self, station: int, x: float, y: float) -> float:
        at: int = self._wrap(station)
        return (x - self._x[at]) * self._tangent_x[at] + (y - self._y[at]) * self._tangent_y[at]

    def _find_station(self, x: float, y: float, heading: float) -> int:
        """Of the roads that a car is on, as at a crossing, the one that it points along. Off the road, the nearest."""
        best: int = self._nearest(x, y)
        best_alignment = -2.0
        for i in range(self._stations):
            offset = (y - self._y[i]) * self._tangent_x[i] - (x - self._x[i]) * self._tangent_y[i]
            is_across: bool = offset <= self._left[i] + 0.5 and offset >= -self._right[i] - 0.5
            alignment = cos(heading) * self._tangent_x[i] + sin(heading) * self._tangent_y[i]
            if is_across and abs(self._beyond(i, x, y)) <= self._spacing and alignment > best_alignment:
                best = i
                best_alignment = alignment
        return best

    def _nearest(self, x: float, y: float) -> int:
        best: int = 0
        for i in range(self._stations):
            if self._norm(x - self._x[i], y - self._y[i]) < self._norm(x - self._x[best], y - self._y[best]):
                best = i
        return best

    def _lay_stations(self, centreline: Doubles, points: int, stride: float) -> None:
        """Stations are `stride` apart on a curve through the points, or with a stride of 0, the points themselves."""
        point: int = 0
        passed = 0.0
        for i in range(self._stations):
            while passed >= self._chord(centreline, points, point) or self._chord(centreline, points, point) < 0.001:
                passed = max(passed - self._chord(centreline, points, point), 0.0)
                point += 1
            t = passed / self._chord(centreline, points, point)
            self._x[i] = self._curve(centreline, points, point, 0, t)
            self._y[i] = self._curve(centreline, points, point, 1, t)
            self._left[i] = self._curve(centreline, points, point, 2, t)
            self._right[i] = self._curve(centreline, points, point, 3, t)
            passed += stride if stride > 0.0 else self._chord(centreline, points, point)
        for i in range(self._stations):
            after: int = self._wrap(i + 1)
            dx = self._x[after] - self._x[self._wrap(i - 1)]
            dy = self._y[after] - self._y[self._wrap(i - 1)]
            self._tangent_x[i] = dx / self._norm(dx, dy)
            self._tangent_y[i] = dy / self._norm(dx, dy)
            self._spacing += self._norm(self._x[after] - self._x[i], self._y[after] - self._y[i]) / self._stations

    def _curve(self, centreline: Doubles, points: int, point: int, column: int, t: float) -> float:
        """A cubic for x and y between points up to 25 m apart, and else a straight line."""
        chord = self._chord(centreline, points, point)
        rise = self._rise(centreline, points, point, column)
        value = (1.0 - t) * centreline[4 * point + column] + t * centreline[4 * ((point + 1) % points) + column]
        if column >= 2 or chord > 25.0:
            return value
        previous: int = self._neighbour(centreline, points, point, points - 1)
        following: int = self._neighbour(centreline, points, point, 1)
        before = self._chord(centreline, points, previous)
        after = self._chord(centreline, points, following)
        entering = (self._rise(centreline, points, previous, column) / before - rise / chord) / (before + chord)
        leaving = (self._rise(centreline, points, following, column) / after - rise / chord) / (after + chord)
        return value + chord * chord * t * (1.0 - t) * ((1.0 - t) * entering - t * leaving)

    def _neighbour(self, centreline: Doubles, points: int, point: int, step: int) -> int:
        """The next chord, in steps round the lap, that is long enough to have a direction."""
        at: int = (point + step) % points
        while self._chord(centreline, points, at) < 0.01 * self._chord(centreline, points, point):
            at = (at + step) % points
        return at

    def _rise(self, centreline: Doubles, points: int, point: int, column: int) -> float:
        return centreline[4 * ((point + 1) % points) + column] - centreline[4 * (point % points) + column]

    def _chord(self, centreline: Doubles, points: int, point: int) -> float:
        return self._norm(self._rise(centreline, points, point, 0), self._rise(centreline, points, point, 1))

    def _lay_line(self) -> None:
        """The racing line. Each point moves across the road to where its neighbours bend least: far ones, then near."""
        for i in range(self._stations):
            self._line_x[i] = self._x[i]
            self._line_y[i] = self._y[i]
        stride: int = 16
        while stride > 0:
            for _sweep in range(40 if stride * 8 <= self._stations else 0):
                for i in range(self._stations):
                    dx = self._smooth(self._line_x, i, stride) - self._x[i]
                    dy = self._smooth(self._line_y, i, stride) - self._y[i]
                    wanted = dy * self._tangent_x[i] - dx * self._tangent_y[i]
                    self._line_offset[i] = min(max(wanted, 1.0 - self._right[i]), self._left[i] - 1.0)
                    self._line_x[i] = self._x[i] - self._line_offset[i] * self._tangent_y[i]
                    self._line_y[i] = self._y[i] + self._line_offset[i] * self._tangent_x[i]
            stride = stride // 2
        for i in range(self._stations):
            ax = self._line_x[i] - self._line_x[self._wrap(i - 2)]
            ay = self._line_y[i] - self._line_y[self._wrap(i - 2)]
            bx = self._line_x[self._wrap(i + 2)] - self._line_x[i]
            by = self._line_y[self._wrap(i + 2)] - self._line_y[i]
            sides = self._norm(ax, ay) * self._norm(bx, by) * self._norm(ax + bx, ay + by)
            self._curvature[i] = 2.0 * (ax * by - ay * bx) / sides

    def _smooth(self, values: Doubles, i: int, stride: int) -> float:
        inner = values[self._wrap(i + stride)] + values[self._wrap(i - stride)]
        return (4.0 * inner - values[self._wrap(i + 2 * stride)] - values[self._wrap(i - 2 * stride)]) / 6.0

    def _plan_braking(self, radius: Doubles, braking: float) -> None:
        """From a speed of sqrt(grip * radius), every bend can be made by braking with that share of the spare grip."""
        for i in range(self._stations):
            radius[i] = 1.0 / max(abs(self._curvature[i]), 0.0001)
        for back in range(2 * self._stations):
            at: int = self._stations - 1 - back % self._stations
            later = radius[self._wrap(at + 1)]
            cornering = min(later * abs(self._curvature[at]), 0.98)
            radius[at] = min(radius[at], later + 2.0 * braking * self._spacing * sqrt(1.0 - cornering * cornering))

    def _check(self, car: int) -> None:
        require(car >= 0 and car < self._cars, "there is no car of that number")

    def _wrap(self, station: int) -> int:
        return (station + self._stations) % self._stations

    def _ramp(self, value: float) -> float:
        return clamp(value, 0.0, 1.0)

    def _norm(self, x: float, y: float) -> float:
        return sqrt(x * x + y * y)
