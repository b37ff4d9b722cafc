"""What filming a view takes and gives."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from PIL import Image, ImageDraw, ImageFont

from evoarena.files import StrPath
from evoarena.viewer.library import Library
from evoarena.viewer.recording import Recording

FINE = 2  # pictures are drawn this many times as large and then shrunk, which smooths their edges
NIGHT, INK = "#0a0e19", "#f2f5fb"

Pictures = Iterator[tuple[Image.Image, float]]
"""Each with the seconds that it is shown for."""


class Shot(NamedTuple):
    """What `record` was asked for."""

    library: Library
    seconds: float
    against: str | None
    track: str | None
    car: StrPath | None
    laps: int | None
    difficulty: str | None
    ticks: int | None
    board: str | None
    program: str | None

    @property
    def start(self) -> dict[str, str]:
        return self.library.start or {}


class Camera(NamedTuple):
    """`options` are the fields of a Shot that it heeds."""

    options: tuple[str, ...]
    pictures: Callable[[Shot], Pictures]
    recording: Callable[[Shot], Recording] | None = None


def blank(width: int, height: int, colour: str = NIGHT) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """To draw on, FINE times as large."""
    image = Image.new("RGB", (FINE * width, FINE * height), colour)
    return image, ImageDraw.Draw(image, "RGBA")


def write(
    pen: ImageDraw.ImageDraw, x: float, y: float, text: str, size: float, colour: str = INK, anchor: str = "la"
) -> None:
    pen.text((x, y), " ".join(text.splitlines()), colour, ImageFont.load_default(min(max(size, 1), 2000)), anchor)
