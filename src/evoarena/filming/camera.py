"""What filming a view takes and gives."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from PIL import Image, ImageDraw, ImageFont

from evoarena.viewer.library import Library
from evoarena.viewer.recording import Recording

FINE = 2  # pictures are drawn this many times as large and then shrunk, which smooths their edges
NIGHT, INK = "#0a0e19", "#f2f5fb"

Pictures = Iterator[tuple[Image.Image, float]]
"""Each with the seconds that it is shown for."""


class RecordRequest(NamedTuple):
    """What `record` was asked for. `options` has its arguments that only some views take, each None unless given."""

    library: Library
    seconds: float
    options: Mapping[str, Any]

    @property
    def start(self) -> dict[str, str]:
        return self.library.start or {}


class Camera(NamedTuple):
    """How a view is filmed. `options` names the options of a request that the view takes."""

    options: tuple[str, ...]
    pictures: Callable[[RecordRequest], Pictures]
    recording: Callable[[RecordRequest], Recording] | None = None


def blank(width: int, height: int, colour: str = NIGHT) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """To draw on, FINE times as large."""
    image = Image.new("RGB", (FINE * width, FINE * height), colour)
    return image, ImageDraw.Draw(image, "RGBA")


def write(
    pen: ImageDraw.ImageDraw, x: float, y: float, text: str, size: float, colour: str = INK, anchor: str = "la"
) -> None:
    pen.text((x, y), " ".join(text.splitlines()), colour, ImageFont.load_default(min(max(size, 1), 2000)), anchor)
