"""A race from behind and above one kart, in flat colours."""

import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, ImageDraw

from evoarena.painting import FINE, blank, write
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.sim.dynamics import VERGE
from evoarena.worlds.kart.tracks.track import Doubles

WIDTH, HEIGHT = 720, 360
LIVERIES = ["#ff4d4d", "#3fa2ff", "#ffd23f", "#3ddc84", "#c77dff", "#ff9335", "#35e0e0", "#ff7eb9"]

_BEHIND, _ABOVE = 8.5, 3.6  # m from the followed kart to the camera
_NEAREST, _FURTHEST = 1.0, 420.0  # m from the camera to what is drawn
_FOCUS = 420 * FINE  # the focal length, in pixels
_HORIZON = 105 * FINE  # pixels from the top
_KERB = 0.7  # m
_GLASS = "#0a0e19c8"
_DARK = "#1c1f28"
# A kart's boxes, in painting order. Each has ranges along and across the kart (as shares of its length and width),
# a range of height in metres, and a colour, where None is the livery.
_PARTS = (
    *(((x, x + 0.24), (y, y + 0.2), (0, 0.46), _DARK) for x in (0.2, -0.45) for y in (-0.5, 0.3)),
    ((-0.48, 0.5), (-0.29, 0.29), (0.1, 0.42), None),
    ((-0.16, 0.04), (-0.13, 0.13), (0.42, 0.95), "#f2f4f8"),
    ((-0.55, -0.4), (-0.42, 0.42), (0.68, 0.76), None),
)


class RacePainter:
    def __init__(self, race: Exhibition, names: list[str], followed: int) -> None:
        self._race = race
        self._names = names
        self._followed = followed
        track = race.track
        self._centre = track.centre - track.origin
        self._normal = track.tangent[:, ::-1] * [-1, 1]
        self._facing: Doubles | None = None
        self._eye = np.zeros(2)

    def paint(self) -> Image.Image:
        body = self._race.wave.state["body"]
        places, noses = (
            np.column_stack([body[f"{name}x"], body[f"{name}y"]]).astype(float) for name in ("", "heading_")
        )
        facing = noses[self._followed] + (0 if self._facing is None else 1.5 * self._facing)
        self._facing = facing / np.hypot(*facing)
        self._eye = places[self._followed] - _BEHIND * self._facing
        image, pen = blank(WIDTH, HEIGHT, "#4f9a48")
        pen.rectangle((0, 0, image.width, _HORIZON), "#8fc4ee")
        self._paint_road(pen)
        depths = (places - self._eye) @ self._facing
        for kart in np.argsort(-depths[: len(self._names)]):
            if _NEAREST + self._race.car.length < depths[kart] < _FURTHEST:
                self._paint_kart(pen, places[kart], noses[kart], LIVERIES[kart])
        self._paint_standings(pen)
        self._paint_map(pen, places)
        return image

    def _project(self, places: Doubles, heights: ArrayLike = 0.0) -> Doubles:
        """Project places on the track to pixels. A place behind the camera gives NaN."""
        assert self._facing is not None
        depth, right = (places - self._eye) @ self._facing, (places - self._eye) @ (self._facing[::-1] * [1, -1])
        scale = _FOCUS / np.where(depth > _NEAREST, depth, np.nan)
        return np.stack([WIDTH * FINE / 2 + right * scale, _HORIZON + (_ABOVE - np.asarray(heights)) * scale], axis=-1)

    def _paint_road(self, pen: ImageDraw.ImageDraw) -> None:
        left, right = self._race.track.left, -self._race.track.right

        def edge(offsets: Doubles, height: float = 0.0) -> Doubles:
            return self._project(self._centre + self._normal * offsets[:, None], height)

        bands = [
            (edge(left + _KERB), edge(left), ("#e8463c", "#f2f4f8")),
            (edge(right), edge(right - _KERB), ("#e8463c", "#f2f4f8")),
            (edge(left), edge(right), ("#474c59", "#474c59")),
            *((edge(side), edge(side, 0.8), ("#dfe4ec", "#dfe4ec")) for side in (left + VERGE, right - VERGE)),
        ]
        distances = np.hypot(*(self._centre - self._eye).T)
        for station in np.argsort(-distances)[-int((distances < _FURTHEST).sum()) :]:
            following = (station + 1) % len(distances)
            for index, (one, other, colours) in enumerate(bands):
                corners = np.array([one[station], one[following], other[following], other[station]])
                if np.isfinite(corners).all():
                    is_line = index == 2 and station == 0
                    pen.polygon(corners.ravel().tolist(), "#f2f4f8" if is_line else colours[station // 2 % 2])

    def _paint_kart(self, pen: ImageDraw.ImageDraw, place: Doubles, nose: Doubles, livery: str) -> None:
        axes = np.array([nose * self._race.car.length, nose[::-1] * [-1, 1] * self._race.car.width])
        for (back, front), (one, other), (low, high), colour in _PARTS:
            ground = place + np.array([[back, one], [front, one], [front, other], [back, other]]) @ axes
            bottom, top = self._project(ground, low), self._project(ground, high)
            distances = np.hypot(*((ground + np.roll(ground, -1, axis=0)) / 2 - self._eye).T)
            for side in np.argsort(-distances):
                wall = np.array([bottom[side], bottom[(side + 1) % 4], top[(side + 1) % 4], top[side]]).ravel().tolist()
                pen.polygon(wall, colour or livery)
                pen.polygon(wall, "#00000050")
            pen.polygon(top.ravel().tolist(), colour or livery)

    def _paint_standings(self, pen: ImageDraw.ImageDraw) -> None:
        race = self._race
        row = 17 * FINE
        tally = race.wave.state["race"]
        body = race.wave.state["body"]
        reached = tally["origin"] + tally["progress"]
        order = sorted(range(len(self._names)), key=lambda kart: (race.seats[kart].finish or np.inf, -reached[kart]))
        pen.rounded_rectangle((8 * FINE, 8 * FINE, 122 * FINE, 16 * FINE + row * len(order)), 8 * FINE, _GLASS)
        for rank, kart in enumerate(order):
            y = 12 * FINE + row * (rank + 0.5)
            colour = LIVERIES[kart] if kart == self._followed else "#f2f5fb"
            pen.rectangle((30 * FINE, y - 5 * FINE, 40 * FINE, y + 5 * FINE), LIVERIES[kart])
            write(pen, 16 * FINE, y, str(rank + 1), 12 * FINE, colour, "lm")
            write(pen, 46 * FINE, y, self._names[kart][:12], 12 * FINE, colour, "lm")
        speed = 3.6 * np.hypot(body["vx"], body["vy"])[self._followed]
        lap = int(tally["laps"][self._followed]) + 1
        pen.rounded_rectangle((8 * FINE, (HEIGHT - 34) * FINE, 150 * FINE, (HEIGHT - 8) * FINE), 8 * FINE, _GLASS)
        text = f"lap {min(lap, race.laps or lap)}/{race.laps}   {speed:.0f} km/h"
        write(pen, 18 * FINE, (HEIGHT - 21) * FINE, text, 14 * FINE, anchor="lm")

    def _paint_map(self, pen: ImageDraw.ImageDraw, places: Doubles) -> None:
        low = self._centre.min(axis=0)
        high = self._centre.max(axis=0)
        middle = np.array([WIDTH - 58, 58]) * FINE
        scale = 84 * FINE / (high - low).max() * np.array([1, -1])
        pen.rounded_rectangle([*(middle - 50 * FINE), *(middle + 50 * FINE)], 8 * FINE, _GLASS)
        pen.polygon((middle + (self._centre - (low + high) / 2) * scale).ravel().tolist(), None, "#93a0b8", 2 * FINE)
        for kart in [*range(len(self._names)), self._followed]:
            spot = middle + (places[kart] - (low + high) / 2) * scale
            pen.ellipse([*(spot - 3 * FINE), *(spot + 3 * FINE)], LIVERIES[kart])
