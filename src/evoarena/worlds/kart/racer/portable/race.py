"""The part of `Race` that computes the senses. racer_senses.py says why they are as they are."""

from math import cos, floor, sin, sqrt

from evoarena.exports.portable import Doubles, Floats, clamp, doubles, floats, require
from evoarena.worlds.kart.racer.portable.fitting import Fitting


class Race(Fitting):
    """A circuit and the cars on it, as a racer senses them.

    Left is the side that a car turns to as its heading grows.
    """

    def __init__(
        self, centreline: Doubles, cars: int, metre: float = 1.0, second: float = 1.0, turn: float = 6.283185307179586
    ) -> None:
        """`centreline` has x, y, the width to the left and the width to the right for each point of one lap.

        `metre`, `second` and `turn` say how many of the game's units make a metre, a second and a full turn.
        Everything that the methods take or give is in those units.
        """
        require(metre > 0.0 and second > 0.0 and turn > 0.0, "a metre, a second and a turn are above 0")
        self._lay_circuit(centreline, metre)
        self._line_up(cars, second, turn)
        self._prepare_fitting(cars)
        self._cover_start: Doubles = doubles(cars)
        self._cover_offset: Doubles = doubles(cars)
        self._sensed: Doubles = doubles(45)
        self._senses: Floats = floats(45)

    def sense(self, car: int) -> Floats:
        """The senses to give to a car's agent. Call this once for each decision. The next call overwrites them."""
        self._check(car)
        require(self._station[car] >= 0, "update a car before sensing for it")
        self.prepare(200 * self._stations)
        self._warn_once(car)
        is_versatile: bool = self._is_versatile()
        if is_versatile and not self._knows_steering[car] and self._USUAL[7] == 0.0 and self._MOST[18] > 0.0:
            self._watch_steering(car)
        for i in range(25, 45):
            self._sensed[i] = 0.0
        for other in range(self._cars):
            if other != car and self._station[other] >= 0:
                self._sense_rival(car, other)
        self._sense_edges(car)
        self._sense_steering(car, self._defend(car) if is_versatile else 0.0)
        self._sense_pace(car, -0.07 * max(self._sensed[36], self._reversal(car)) if is_versatile else 0.09)
        for i in range(len(self._senses)):
            self._senses[i] = self._sensed[i]
        return self._senses

    def _is_versatile(self) -> bool:
        """False for a racer of version 0.2.0, which has 34 senses, does not defend, and knows only tyres."""
        return len(self._senses) > 34

    def _sense_edges(self, car: int) -> None:
        """Sense the room on each side, the heading error, wrong way, a barrier ahead on each side, and narrowness."""
        s: Doubles = self._sensed
        nose_x = cos(self._heading[car])
        nose_y = sin(self._heading[car])
        room_left = self._ahead(self._left, car, 0.0) - self._offset[car]
        room_right = self._ahead(self._right, car, 0.0) + self._offset[car]
        turned = nose_y * self._road_x[car] - nose_x * self._road_y[car]
        s[4] = clamp(room_left / 3.0, -1.0, 1.0) - 1.0
        s[5] = clamp(room_right / 3.0, -1.0, 1.0) - 1.0
        s[6] = 2.0 * turned
        s[7] = 1.0 - nose_x * self._road_x[car] - nose_y * self._road_y[car]
        s[8] = 3.0 * self._ramp(-0.5 * (room_left + 0.7)) * self._ramp(2.0 * turned - 0.3)
        s[9] = 3.0 * self._ramp(-0.5 * (room_right + 0.7)) * self._ramp(-2.0 * turned - 0.3)
        s[36] = self._ramp((10.0 - room_left - room_right) / 6.0)

    def _sense_steering(self, car: int, cover: float) -> None:
        """Sense the car's motion, the racing line, and how the car steers. `cover` is as `_defend` gives it."""
        s: Doubles = self._sensed
        by_rate: bool = self._turn_rate[car] > 0.0
        forward = self._speed(car)
        sideways = self._vy[car] * cos(self._heading[car]) - self._vx[car] * sin(self._heading[car])
        speed = abs(forward) + 3.0
        usage = (speed * speed + 40.0) / self._planning_grip(car)
        second = 0.6 * speed + 0.12 * usage + 2.0 * speed * self._steer_lag[car]
        keys = 1.0 + 0.5 * self._on_off[car]
        lever = keys * usage
        yawing = self._yaw_rate[car] * speed / self._grip[car]
        turning = yawing
        slide = 0.0
        short_cut = 0.0
        if by_rate:
            per_yaw = 1.0 / (max(self._turn_rate[car], 0.1) * clamp(speed / self._turn_speed[car], 0.05, 1.0))
            slide = sideways / self._norm(speed, sideways)
            lever = keys * speed * (1.0 + 4.0 * self._drift[car]) * per_yaw
            yawing = self._yaw_rate[car] * per_yaw
            turning = -4.0 * slide * per_yaw
            second += 0.5 * speed * self._drift[car]
            spare = self._ramp(4.0 - 4.0 * forward / self._safe_speed(self._early_radius, car))
            spare *= self._ramp(1.5 - 2.0 * self._drift[car])
            short_cut = spare * (1.0 - cover) * self._short_cut(car, 6.0 + 0.8 * second)
            s[40] = 1.0
            s[41] = self._drift[car]
            s[42] = clamp(-slide * per_yaw / max(self._drift[car], 0.2), -2.0, 2.0)
        s[0] = forward / self._top_speed[car]
        s[1] = clamp(forward * 0.2, -1.0, 1.0) - 1.0
        s[2] = 0.0 if by_rate else clamp(8.0 * sideways / speed, -2.0, 2.0)
        s[3] = clamp(keys * turning, -2.0, 2.0)
        line = self._ahead(self._line_offset, car, 0.0)
        s[10] = clamp((line + cover * (self._cover_offset[car] - line) - self._offset[car]) * 0.25, -2.0, 2.0)
        s[11] = clamp(lever * (self._aim(car, 3.0 + 0.35 * second, slide, cover) + short_cut), -3.0, 3.0)
        s[12] = clamp(lever * (self._aim(car, 6.0 + 0.8 * second, slide, cover) + short_cut), -3.0, 3.0)
        s[13] = clamp(lever * self._ahead(self._curvature, car, 0.15 * second), -2.0, 2.0)
        s[14] = clamp(lever * self._ahead(self._curvature, car, 0.8 * second), -2.0, 2.0)
        s[15] = clamp(lever * self._ahead(self._curvature, car, 1.8 * second), -2.0, 2.0)
        s[37] = 5.0 * self._steer_lag[car]
        s[38] = self._on_off[car]
        s[39] = clamp(5.0 * self._steer_lag[car] * yawing, -2.0, 2.0)
        s[43] = s[40] * s[11]
        s[44] = s[40] * s[12]

    def _sense_pace(self, car: int, in_slow_bends: float) -> None:
        """Sense whether the bends can be made, the car's limits, the dials, and the speed against the pace's limit."""
        s: Doubles = self._sensed
        by_rate: bool = self._turn_rate[car] > 0.0
        forward = self._speed(car)
        top_speed = self._top_speed[car]
        safe = self._safe_speed(self._late_radius, car)
        spin = min(self._engine[car] * (1.0 - forward / top_speed) / self._grip[car], 1.5)
        s[16] = clamp(5.0 * (forward / safe - 1.0), -1.0, 2.0) + 1.0
        s[17] = clamp(3.0 * (forward / self._safe_speed(self._early_radius, car) - 1.0), -1.0, 2.0) + 1.0
        s[18] = 0.0 if by_rate else 2.0 * self._ramp(abs(s[11]) - 0.6) * self._ramp(0.1 * forward - 0.5) * spin
        power = 0.4 if by_rate else 1.0
        pace = self._pace[car]
        is_easy = self._ramp(1.0 - 40.0 * self._margin(car)) * self._ramp(0.5 * self._grip[car] - 5.0)
        extra = 0.035 + in_slow_bends * self._ramp((30.0 - safe) / 12.0)
        sliding = 0.03 + 0.27 * self._ramp(0.05 * self._grip[car] - 1.25)
        extra = sliding * pace * pace * pace * pace if by_rate else extra * is_easy * self._ramp(10.0 * pace - 9.0)
        share = 0.615 + pace * (0.18 + 0.18 * pace) + extra
        s[19] = top_speed / 40.0 - 1.0
        s[20] = min(power * self._engine[car] / 8.0 - 1.0, 1.0)
        s[21] = min(power * self._planning_grip(car) / 12.0 - 1.0, 0.7)
        s[22] = pace - 1.0
        s[23] = self._aggression[car] - 0.5
        steepness = clamp(500.0 / (2.0 * self._engine[car] + self._brakes[car]), 5.0, 15.0) if by_rate else 15.0
        s[24] = clamp(steepness * (forward / (share * min(safe, top_speed)) - 1.0), -1.0, 2.0) + 1.0

    def _sense_rival(self, car: int, other: int) -> None:
        s: Doubles = self._sensed
        lead = self._lead(car, other)
        side = self._offset[other] - self._offset[car]
        closing = max(self._along(car) - self._along(other), 0.0)
        drift = 0.3 * (self._across(other) - self._across(car))
        reach = 0.5 * (self._width[car] + self._width[other]) + 1.8 - 1.5 * self._aggression[car]
        gap = abs(lead) - 0.5 * (self._length[car] + self._length[other])
        is_ahead = self._ramp(lead * 0.5)
        nearness = is_ahead * self._ramp(1.0 - gap / (8.0 + closing * (2.0 + 0.5 * closing / self._braking(car))))
        "Blocked to the left, ahead and to the right; must brake; a car beside, on each side."
        for i in range(3):
            s[25 + i] = max(s[25 + i], nearness * self._ramp(reach + 0.5 - abs(side + (i - 1) * reach)))
        in_the_way = is_ahead * self._ramp(reach + 0.3 - abs(side + drift))
        braking = closing * (closing + 3.0) / (self._braking(car) * max(gap, 1.0))
        s[28] = max(s[28], in_the_way * min(braking, 2.0) * self._ramp(4.0 * nearness))
        closeness = 0.5 * (reach + 2.0 - abs(side))
        beside = self._ramp(1.0 - gap / 3.0) * clamp(closeness, 0.0, 2.0)
        s[29] = max(s[29], beside * self._ramp(side))
        s[30] = max(s[30], beside * self._ramp(-side))
        "Where the cars ahead are, relative to this car and to the road, and which way they drift."
        weight = nearness * self._ramp(closeness)
        left = self._ahead(self._left, other, 0.0)
        right = self._ahead(self._right, other, 0.0)
        s[31] = clamp(s[31] + weight * clamp(side, -1.0, 1.0), -2.0, 2.0)
        s[32] = clamp(s[32] + weight * (2.0 * self._offset[other] + right - left) / (left + right), -2.0, 2.0)
        s[33] = clamp(s[33] + max(weight, beside) * drift, -2.0, 2.0)

    def _defend(self, car: int) -> float:
        """Sense the cars behind, and perhaps begin a defensive move that covers the nearest attacker.

        Gives `cover`, from 0 on the racing line to 1 on the defensive line.
        """
        nearest = 10.0
        their_offset = self._offset[car]
        is_fair: bool = True
        for other in range(self._cars):
            if other == car or self._station[other] < 0:
                continue
            lead = self._lead(car, other)
            closing = self._along(other) - self._along(car)
            gap = -lead - 0.5 * (self._length[car] + self._length[other])
            if gap < 20.0 and lead < self._length[car] + 2.0:
                self._sensed[34] = max(self._sensed[34], self._ramp(1.0 - gap / 20.0) if lead < 0.0 else 0.0)
                is_fair = is_fair and gap >= 1.0 + 0.7 * max(closing, 0.0)
                if gap < nearest and closing > 0.5:
                    nearest = gap
                    their_offset = self._offset[other]
        self._sensed[34] *= self._aggression[car]
        lap = self._stations * self._spacing
        since = self.lap_share(car) * lap - self._cover_start[car]
        since -= lap * floor(since / lap)
        haste = self._speed(car) / self._safe_speed(self._early_radius, car)
        will = self._ramp(4.0 * self._aggression[car] - 2.4)
        if since > min(5.0 * self._cover_length[car], 0.9 * lap):
            self._cover_length[car] = 0.0
        is_due: bool = is_fair and will > 0.0 and haste < 1.0 and abs(their_offset - self._offset[car]) > 0.8
        if is_due and self._cover_length[car] == 0.0:
            wanted = max(
                self._offset[car] + will * (their_offset - self._offset[car]), 1.5 - self._ahead(self._right, car, 0.0)
            )
            self._cover_start[car] = self.lap_share(car) * lap
            self._cover_length[car] = 20.0 + 1.5 * abs(self._along(car))
            self._cover_offset[car] = min(wanted, self._ahead(self._left, car, 0.0) - 1.5)
            since = 0.0
        cover = (
            self._ramp(since * 0.3)
            * self._ramp((self._cover_length[car] - since) * 0.04)
            * self._ramp(5.0 - 4.0 * haste)
        )
        self._sensed[35] = cover * clamp(0.5 * (self._cover_offset[car] - self._offset[car]), -1.0, 1.0)
        return cover

    def _reversal(self, car: int) -> float:
        """How much this is an S-bend: 1 where a bend the other way follows at once."""
        here = self._ahead(self._curvature, car, 0.0)
        near = self._ahead(self._curvature, car, 35.0)
        return self._ramp(-3000.0 * min(here * near, here * self._ahead(self._curvature, car, 60.0)))

    def _short_cut(self, car: int, distance: float) -> float:
        """The extra curvature that would take the car to the inside of the bend within `distance`."""
        side = clamp(300.0 * self._ahead(self._curvature, car, distance), -1.0, 1.0)
        room = self._ahead(self._right, car, 0.0) + self._offset[car]
        if side > 0.0:
            room = self._ahead(self._left, car, 0.0) - self._offset[car]
        return 2.0 * side * clamp(room - 1.5, 0.0, 8.0) / (distance * distance)

    def _lead(self, car: int, other: int) -> float:
        """How far another car is ahead, the short way round."""
        laps = self.lap_share(other) - self.lap_share(car)
        return (laps - floor(laps + 0.5)) * self._stations * self._spacing

    def _speed(self, car: int) -> float:
        return self._vx[car] * cos(self._heading[car]) + self._vy[car] * sin(self._heading[car])

    def _aim(self, car: int, distance: float, slide: float, cover: float) -> float:
        """The curvature of the arc to the line, `distance` ahead. `slide` is sin(the angle from nose to course)."""
        shift = cover * (self._cover_offset[car] - self._ahead(self._line_offset, car, distance))
        dx = self._ahead(self._line_x, car, distance) - self._car_x[car] - shift * self._road_y[car]
        dy = self._ahead(self._line_y, car, distance) - self._car_y[car] + shift * self._road_x[car]
        ahead = dx * cos(self._heading[car]) + dy * sin(self._heading[car])
        aside = dy * cos(self._heading[car]) - dx * sin(self._heading[car])
        return 2.0 * (aside * sqrt(1.0 - slide * slide) - ahead * slide) / (dx * dx + dy * dy + 1.0)

    def _braking(self, car: int) -> float:
        return self._brakes[car] if self._turn_rate[car] > 0.0 else self._grip[car]

    def _planning_grip(self, car: int) -> float:
        """The grip to plan with. A turn-rate car is also limited by its drift, its turn rate and its brakes."""
        if self._turn_rate[car] == 0.0:
            return self._grip[car]
        drifting = 0.35 * self._top_speed[car] / self._drift[car] + 0.5 * self._engine[car]
        turning = 0.6 * self._turn_rate[car] * self._top_speed[car]
        return min(min(self._grip[car], drifting), min(turning, 1.7 * self._brakes[car]))

    def _margin(self, car: int) -> float:
        """The share of its cornering speed that a car gives up for being hard to drive."""
        faster = self._top_speed[car] / 40.0
        stronger = faster * self._engine[car] / self._grip[car]
        power = 0.08 * self._ramp(faster - 1.0) + 0.025 * clamp(stronger - 0.7, 0.0, 3.0)
        if self._is_versatile():
            power += 0.04 * self._ramp(stronger - 1.75)
        steering = 0.3 * min(self._steer_lag[car], 0.5) + 0.04 * self._on_off[car]
        return steering if self._turn_rate[car] > 0.0 else steering + power

    def _safe_speed(self, radii: Doubles, car: int) -> float:
        radius = self._ahead(radii, car, 0.0)
        speed = sqrt(self._planning_grip(car) * radius)
        if self._turn_rate[car] > 0.0:
            speed = min(speed, 3.0 + self._turn_rate[car] * radius)
        return (1.0 - self._margin(car)) * speed
