"""What `render` gives: a world from above."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image, ImageDraw

from evoarena.errors import InputError

RENDER_MODES = ["rgb_array"]
Pixels = NDArray[np.uint8]

_WIDTH, _HEIGHT, _MARGIN = 640, 480, 0.08


def checked_mode(render_mode: str | None) -> str | None:
    if render_mode not in (None, *RENDER_MODES):
        raise InputError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}")
    return render_mode


class Picture:
    """It shows all of `points`, which like every place here are (x, y) in the world's units."""

    def __init__(self, points: ArrayLike, *, y_is_up: bool) -> None:
        low, high = np.min(points, axis=0), np.max(points, axis=0)
        self._zoom = (1 - 2 * _MARGIN) / max((high - low) / [_WIDTH, _HEIGHT])
        self._centre, self._axes = (low + high) / 2, np.array([1, -1 if y_is_up else 1])
        self._image = Image.new("RGB", (_WIDTH, _HEIGHT), "#14181d")
        self._draw = ImageDraw.Draw(self._image)

    def _pixels(self, points: ArrayLike) -> NDArray[np.float64]:
        return np.asarray((points - self._centre) * self._zoom * self._axes + [_WIDTH / 2, _HEIGHT / 2])

    def loop(self, points: NDArray[np.float64], color: str) -> None:
        self._draw.line(self._pixels(np.vstack([points, points[:1]])).ravel().tolist(), color)

    def disc(self, place: ArrayLike, radius: float, color: str, heading: Iterable[float] = ()) -> None:
        """At least a few pixels wide, with a line along its heading, which is a unit vector."""
        centre, size = self._pixels(place), max(radius * self._zoom, 4)
        self._draw.ellipse([*(centre - size), *(centre + size)], color)
        if direction := list(heading):
            self._draw.line([*centre, *(centre + 2 * size * self._axes * direction)], "white")

    def pixels(self) -> Pixels:
        return np.array(self._image)
