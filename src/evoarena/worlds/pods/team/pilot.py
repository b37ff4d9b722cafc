"""A team's senses and moves from the contest's input, as portable code (see exports/portable.py).

The arena and both exports run this, in 64-bit numbers, and so make the same moves. It is also the slow twin of
role_networks.py and roles.py.
"""

from math import cos, floor, sin, sqrt

from evoarena.exports.portable import Doubles, Ints, clamp, doubles, ints


class Pilot:
    """Each turn: `see` for each of the four pods, then `sense`, the networks, and `steer`."""

    def __init__(self, checkpoints: Doubles, laps: int) -> None:
        """`checkpoints` has x and y for each."""
        count: int = len(checkpoints) // 2
        self._count: int = count
        self._finish: int = laps * count + 1
        self._map_x: Doubles = doubles(count)
        self._map_y: Doubles = doubles(count)
        for i in range(count):
            self._map_x[i] = checkpoints[2 * i]
            self._map_y[i] = checkpoints[2 * i + 1]
        self._turn: int = 0
        self._x: Doubles = doubles(4)
        self._y: Doubles = doubles(4)
        self._vx: Doubles = doubles(4)
        self._vy: Doubles = doubles(4)
        self._heading_x: Doubles = doubles(4)
        self._heading_y: Doubles = doubles(4)
        self._thrust: Doubles = doubles(4)
        self._mileage: Doubles = doubles(4)
        self._progress: Ints = ints(4)
        self._order: Ints = ints(4)
        for pod in range(4):
            self._progress[pod] = 1
            self._order[pod] = pod
        self._last_pass: int = 0
        self._cooling: Ints = ints(2)
        self._has_boosted: Ints = ints(2)
        self._mirror: Doubles = doubles(2)
        self._racer: int = 0
        self._seat: int = 0
        self._written: int = 0
        self._senses: Doubles = doubles(84)
        self._moves: Ints = ints(6)

    def _length(self, x: float, y: float) -> float:
        return sqrt(x * x + y * y + 1e-12)

    def _goal(self, along: Doubles, progress: int) -> float:
        """One coordinate of a checkpoint. After the finish, goals lie far off and straight on."""
        goal: float = along[progress % self._count]
        if progress >= self._finish:
            last: int = self._count - 1
            leg = self._length(self._map_x[0] - self._map_x[last], self._map_y[0] - self._map_y[last])
            goal = along[0] + floor((along[0] - along[last]) / leg * 60000.0 + 0.5) * (progress - self._finish + 1)
        return goal

    def _goal_x(self, pod: int, later: int) -> float:
        return self._goal(self._map_x, self._progress[pod] + later)

    def _goal_y(self, pod: int, later: int) -> float:
        return self._goal(self._map_y, self._progress[pod] + later)

    def see(self, pod: int, x: float, y: float, vx: float, vy: float, angle: float, checkpoint: int) -> None:
        """One line of a turn's input. Pods 0 and 1 are ours."""
        passes: int = (checkpoint + self._count - self._progress[pod] % self._count) % self._count
        for _passed in range(passes):
            leg_x = self._goal_x(pod, 1) - self._goal_x(pod, 0)
            self._mileage[pod] += self._length(leg_x, self._goal_y(pod, 1) - self._goal_y(pod, 0)) + 1500.0
            self._progress[pod] += 1
            self._last_pass = self._turn - 1 if pod < 2 else self._last_pass
        ahead_x = cos(angle * 0.017453292519943295)
        ahead_y = sin(angle * 0.017453292519943295)
        if self._turn == 0:
            "The first turn is free, so every pod may as well face its goal."
            distance = self._length(self._goal_x(pod, 0) - x, self._goal_y(pod, 0) - y)
            ahead_x = (self._goal_x(pod, 0) - x) / distance
            ahead_y = (self._goal_y(pod, 0) - y) / distance
        self._thrust[pod] = ((vx / 0.85 - self._vx[pod]) * ahead_x + (vy / 0.85 - self._vy[pod]) * ahead_y) / 200.0
        self._x[pod] = x
        self._y[pod] = y
        self._vx[pod] = vx
        self._vy[pod] = vy
        self._heading_x[pod] = ahead_x
        self._heading_y[pod] = ahead_y

    def _ahead(self, pod: int) -> float:
        to_goal = self._length(self._goal_x(pod, 0) - self._x[pod], self._goal_y(pod, 0) - self._y[pod])
        mileage: float = self._mileage[pod]
        return mileage - to_goal

    def sense(self) -> Doubles:
        """The racer's senses, and then the blocker's.

        The pod that is clearly further on races, unless the team's clock runs low: then the other has a try.
        """
        for team in range(2):
            leader: int = self._order[2 * team]
            if self._ahead(self._order[2 * team + 1]) > self._ahead(leader) + 1500.0:
                self._order[2 * team] = self._order[2 * team + 1]
                self._order[2 * team + 1] = leader
        self._racer = self._order[0 if self._turn - self._last_pass <= 60 else 1]
        self._written = 0
        for role in range(2):
            self._seat = (self._racer + role) % 2
            self._sense_course(self._racer if role == 0 else self._order[2])
            self._sense_foe(self._order[3 - role])
            self._sense_bystander(self._order[2 + role])
            self._sense_bystander(1 - self._seat)
        return self._senses

    def _write(self, value: float) -> None:
        self._senses[self._written] = value
        self._written += 1

    def _write_vector(self, x: float, y: float, scale: float) -> None:
        """In the pod's own frame, mirrored so that the next bend always goes the same way."""
        seat: int = self._seat
        self._write(clamp((x * self._heading_x[seat] + y * self._heading_y[seat]) * scale, -2.5, 2.5))
        aside = clamp((y * self._heading_x[seat] - x * self._heading_y[seat]) * scale, -2.5, 2.5)
        self._write(aside * self._mirror[seat])

    def _sense_course(self, racer: int) -> None:
        seat: int = self._seat
        to_x = self._goal_x(racer, 0) - self._x[racer]
        to_y = self._goal_y(racer, 0) - self._y[racer]
        on_x = self._goal_x(racer, 1) - self._goal_x(racer, 0)
        on_y = self._goal_y(racer, 1) - self._goal_y(racer, 0)
        self._mirror[seat] = -1.0 if to_x * on_y < to_y * on_x else 1.0
        self._write_vector(self._vx[seat], self._vy[seat], 1.0 / 500.0)
        offset_x = self._goal_x(racer, 0) - self._x[seat] - 3.0 * self._vx[seat]
        self._write_vector(offset_x, self._goal_y(racer, 0) - self._y[seat] - 3.0 * self._vy[seat], 1.0 / 1500.0)
        self._write(self._cooling[seat] * 0.4)
        self._write(1.0 - self._has_boosted[seat])
        for later in range(3):
            dx = self._goal_x(racer, later) - self._x[seat]
            dy = self._goal_y(racer, later) - self._y[seat]
            self._write_vector(dx, dy, 1.0 / self._length(dx, dy))
            self._write(7500.0 / (self._length(dx, dy) + 2500.0) - 1.3)
        distance = self._length(to_x, to_y)
        self._write_vector(to_x, to_y, 1.0 / distance)
        self._write_vector(on_x, on_y, 1.0 / self._length(on_x, on_y))
        self._write(7500.0 / (distance + 2500.0) - 1.3)
        self._write((self._vx[racer] * to_x + self._vy[racer] * to_y) / (500.0 * distance))
        self._write((self._vy[racer] * to_x - self._vx[racer] * to_y) / (500.0 * distance) * self._mirror[seat])

    def _sense_foe(self, foe: int) -> None:
        dx = self._x[foe] - self._x[self._seat]
        dy = self._y[foe] - self._y[self._seat]
        wx = self._vx[foe] - self._vx[self._seat]
        wy = self._vy[foe] - self._vy[self._seat]
        distance = self._length(dx, dy)
        weight = 4500.0 / (distance + 3000.0)
        self._write_vector(dx, dy, weight / distance)
        self._write_vector(dx + 3.0 * wx, dy + 3.0 * wy, weight * weight / 1000.0)
        self._write_vector(self._vx[foe], self._vy[foe], weight / 500.0)
        self._write_vector(self._heading_x[foe], self._heading_y[foe], weight)
        self._write(weight * weight)
        self._write((wx * dx + wy * dy) * weight / (500.0 * distance))
        self._write((wy * dx - wx * dy) * weight / (500.0 * distance) * self._mirror[self._seat])
        self._write(weight * (clamp(self._thrust[foe], 0.0, 1.0) - 1.0))

    def _sense_bystander(self, other: int) -> None:
        seat: int = self._seat
        dx = self._x[other] - self._x[seat]
        dy = self._y[other] - self._y[seat]
        weight = 4000000.0 / (dx * dx + dy * dy + 3000000.0)
        self._write_vector(dx, dy, weight / 800.0)
        self._write_vector(self._vx[other] - self._vx[seat], self._vy[other] - self._vy[seat], weight / 500.0)

    def _may_touch(self, pod: int, other: int) -> bool:
        dx: float = self._x[other] + self._vx[other] - self._x[pod] - self._vx[pod]
        dy: float = self._y[other] + self._vy[other] - self._y[pod] - self._vy[pod]
        return dx * dx + dy * dy < 1210000.0

    def steer(self, actions: Doubles) -> Ints:
        """From the racer's four actions and the blocker's, to x, y and thrust for pods 0 and 1.

        A thrust of -1 stands for SHIELD, and -2 for BOOST.
        """
        for role in range(2):
            pod: int = (self._racer + role) % 2
            "A little past the limit of 18 degrees, since the heading that we are told is rounded."
            turn = clamp(actions[4 * role], -1.03, 1.03) * self._mirror[pod] * 0.3141592653589793
            ahead_x = self._heading_x[pod] * cos(turn) - self._heading_y[pod] * sin(turn)
            ahead_y = self._heading_x[pod] * sin(turn) + self._heading_y[pod] * cos(turn)
            thrust: int = floor(200.0 * clamp(actions[4 * role + 1] + 1.0, 0.0, 1.0) + 0.5)
            if actions[4 * role + 2] > 0.0 and (self._may_touch(pod, 2) or self._may_touch(pod, 3)):
                thrust = -1
                self._cooling[pod] = 3
            elif self._cooling[pod] > 0:
                self._cooling[pod] -= 1
            elif actions[4 * role + 3] > 0.0 and self._has_boosted[pod] == 0:
                thrust = -2
                self._has_boosted[pod] = 1
            self._moves[3 * pod] = floor(self._x[pod] + 100000.0 * ahead_x + 0.5)
            self._moves[3 * pod + 1] = floor(self._y[pod] + 100000.0 * ahead_y + 0.5)
            self._moves[3 * pod + 2] = thrust
        self._turn += 1
        return self._moves
