"""The part of `Race` that knows the road."""

from math import cos, floor, sin, sqrt

from evoarena.exports.portable import Doubles, clamp, doubles, require


class Circuit:
    """The road as stations, which are cross-sections about 3 m apart, with the racing line and its safe speeds."""

    def _lay_circuit(self, centreline: Doubles, metre: float) -> None:
        self._metre: float = metre
        require(
            len(centreline) >= 12 and len(centreline) % 4 == 0, "expected four numbers for each of 3 or more points"
        )
        points: int = len(centreline) // 4
        distinct: int = 0
        lap = 0.0
        is_even: bool = True
        for i in range(points):
            chord = self._chord(centreline, points, i)
            require(chord < 100000.0, "expected one flat list of numbers")
            require(abs(centreline[4 * i + 2] + centreline[4 * i + 3]) < 1000000000.0, "expected finite widths")
            "A point that repeats its neighbour is skipped."
            if chord >= 0.001:
                distinct += 1
                lap += chord
                is_even = is_even and chord > 2.4 and chord < 3.6
        stations: int = distinct if is_even else floor(lap / 3.0 + 0.5)
        require(stations >= 20, "the lap is under 60 m long; if it is not in metres, say how many units make one")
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
        self._sweeps: int = 0
        for i in range(stations):
            self._line_x[i] = self._x[i]
            self._line_y[i] = self._y[i]

    def prepare(self, points: int) -> bool:
        """Compute part of the racing line, by moving about `points` of its points. Gives true once it is complete.

        The whole line takes 200 moves for each 3 m of the lap. Call this once a frame to spread the work. Otherwise the
        first `sense` does all of it.
        """
        moved: int = 0
        while self._sweeps < 200 and moved < points:
            "The stride is how far off a point's neighbours are. It halves after every 40 sweeps."
            stride: int = 16
            for _halving in range(self._sweeps // 40):
                stride = stride // 2
            if stride * 8 <= self._stations:
                self._sweep(self._line_x, self._line_y, stride)
            moved += self._stations
            self._sweeps += 1
            if self._sweeps == 200:
                self._measure_line()
                self._plan_braking(self._late_radius, 0.9)
                self._plan_braking(self._early_radius, 0.4)
        return self._sweeps == 200

    def _sweep(self, xs: Doubles, ys: Doubles, stride: int) -> None:
        """Move each point of the line across the road, to where it bends least among its neighbours.

        The loop calls no method, for speed: it is nearly all the work of making a race.
        """
        count: int = self._stations
        for i in range(count):
            after: int = (i + stride) % count
            before: int = (i + count - stride) % count
            later: int = (after + stride) % count
            earlier: int = (before + count - stride) % count
            x = self._x[i]
            y = self._y[i]
            tangent_x = self._tangent_x[i]
            tangent_y = self._tangent_y[i]
            dx = (4.0 * (xs[after] + xs[before]) - xs[later] - xs[earlier]) / 6.0 - x
            dy = (4.0 * (ys[after] + ys[before]) - ys[later] - ys[earlier]) / 6.0 - y
            offset = min(max(dy * tangent_x - dx * tangent_y, 1.0 - self._right[i]), self._left[i] - 1.0)
            self._line_offset[i] = offset
            xs[i] = x - offset * tangent_y
            ys[i] = y + offset * tangent_x

    def _measure_line(self) -> None:
        for i in range(self._stations):
            ax = self._line_x[i] - self._line_x[self._wrap(i - 2)]
            ay = self._line_y[i] - self._line_y[self._wrap(i - 2)]
            bx = self._line_x[self._wrap(i + 2)] - self._line_x[i]
            by = self._line_y[self._wrap(i + 2)] - self._line_y[i]
            sides = self._norm(ax, ay) * self._norm(bx, by) * self._norm(ax + bx, ay + by)
            self._curvature[i] = 2.0 * (ax * by - ay * bx) / sides

    def _plan_braking(self, radius: Doubles, braking: float) -> None:
        """Fill `radius`, so that sqrt(grip * radius) is the highest speed that can still make every bend ahead.

        `braking` is the share of the spare grip that the car brakes with.
        """
        for i in range(self._stations):
            radius[i] = 1.0 / max(abs(self._curvature[i]), 0.0001)
        for back in range(2 * self._stations):
            at: int = self._stations - 1 - back % self._stations
            later = radius[self._wrap(at + 1)]
            cornering = min(later * abs(self._curvature[at]), 0.98)
            radius[at] = min(radius[at], later + 2.0 * braking * self._spacing * sqrt(1.0 - cornering * cornering))

    def _lay_stations(self, centreline: Doubles, points: int, stride: float) -> None:
        """Lay stations `stride` apart on a curve through the points. A stride of 0 uses the points themselves."""
        point: int = 0
        passed = 0.0
        for i in range(self._stations):
            chord = self._chord(centreline, points, point)
            while passed >= chord or chord < 0.001:
                passed = max(passed - chord, 0.0)
                point += 1
                chord = self._chord(centreline, points, point)
            t = passed / chord
            self._x[i] = self._curve(centreline, points, point, 0, t)
            self._y[i] = self._curve(centreline, points, point, 1, t)
            self._left[i] = self._curve(centreline, points, point, 2, t)
            self._right[i] = self._curve(centreline, points, point, 3, t)
            passed += stride if stride > 0.0 else chord
        for i in range(self._stations):
            after: int = self._wrap(i + 1)
            dx = self._x[after] - self._x[self._wrap(i - 1)]
            dy = self._y[after] - self._y[self._wrap(i - 1)]
            self._tangent_x[i] = dx / self._norm(dx, dy)
            self._tangent_y[i] = dy / self._norm(dx, dy)
            self._spacing += self._norm(self._x[after] - self._x[i], self._y[after] - self._y[i]) / self._stations

    def _curve(self, centreline: Doubles, points: int, point: int, column: int, t: float) -> float:
        """Interpolate a column after `point`: by a cubic for x and y between points up to 25 m apart, else linearly."""
        chord = self._chord(centreline, points, point)
        rise = self._rise(centreline, points, point, column)
        value = centreline[4 * point + column] / self._metre + t * rise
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
        """The first chord from `point`, going round the lap by `step`, that is long enough to have a direction."""
        at: int = (point + step) % points
        while self._chord(centreline, points, at) < 0.01 * self._chord(centreline, points, point):
            at = (at + step) % points
        return at

    def _rise(self, centreline: Doubles, points: int, point: int, column: int) -> float:
        return (
            centreline[4 * ((point + 1) % points) + column] - centreline[4 * (point % points) + column]
        ) / self._metre

    def _chord(self, centreline: Doubles, points: int, point: int) -> float:
        return self._norm(self._rise(centreline, points, point, 0), self._rise(centreline, points, point, 1))

    def _beyond(self, station: int, x: float, y: float) -> float:
        at: int = self._wrap(station)
        return (x - self._x[at]) * self._tangent_x[at] + (y - self._y[at]) * self._tangent_y[at]

    def _find_station(self, x: float, y: float, heading: float) -> int:
        """The station of a newly placed car. At a crossing, this is on the road that the car points along.

        Off the road, it is the nearest station.
        """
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

    def _wrap(self, station: int) -> int:
        return (station + self._stations) % self._stations

    def _ramp(self, value: float) -> float:
        return clamp(value, 0.0, 1.0)

    def _norm(self, x: float, y: float) -> float:
        return sqrt(x * x + y * y)
