"""A game's `Canvas` as a picture. web/src/game/screen.ts draws it in a page."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from PIL import Image, ImageDraw, ImageFont

FINE = 2  # pictures are drawn this many times as large and then shrunk, which smooths their edges
NIGHT, INK = "#0a0e19", "#f2f5fb"
_TEXT_SIZE, _LINE_WIDTH = 1 / 24, 1 / 250  # as shares of the view's longer side

Shapes = Iterable[Sequence[Any]]


def blank(width: int, height: int, colour: str = NIGHT) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    """Return an empty image, FINE times as large as asked, and a pen that draws on it."""
    image = Image.new("RGB", (FINE * width, FINE * height), colour)
    return image, ImageDraw.Draw(image, "RGBA")


def write(
    pen: ImageDraw.ImageDraw, x: float, y: float, text: str, size: float, colour: str = INK, anchor: str = "la"
) -> None:
    pen.text((x, y), " ".join(text.splitlines()), colour, ImageFont.load_default(min(max(size, 1), 2000)), anchor)


def around(shapes: Shapes) -> list[float]:
    """The x, y, width and height of all that is drawn, with a margin."""
    corners = [[0.0, 0.0]] if not (shapes := list(shapes)) else []
    for kind, _, x, y, extent, *more in shapes:
        if kind == "circle":
            corners += [[x - extent, y - extent], [x + extent, y + extent]]
        elif kind == "text":
            corners += [[x, y], [x + 0.65 * extent * len(more[0]), y + extent]]
        else:
            corners += [[x, y], [x + extent, y + more[0]] if kind == "rect" else [extent, more[0]]]
    low, size = np.min(corners, axis=0), np.ptp(corners, axis=0)
    margin = 0.05 * size.max() or 1
    return [*(low - margin), *(size + 2 * margin)]


def paint(shapes: Shapes, bounds: Sequence[float], longer_side: int = 560) -> Image.Image:
    left, top, width, height = bounds
    span = max(width, height)
    columns, rows = (max(round(longer_side * side / span), 16) for side in (width, height))
    image, pen = blank(columns, rows)
    scale = FINE * longer_side / span

    def at(x: float, y: float) -> tuple[float, float]:
        far = 50 * FINE * longer_side
        return min(max((x - left) * scale, -far), far), min(max((y - top) * scale, -far), far)

    for kind, colour, x, y, extent, *more in shapes:
        if kind == "rect":
            (x1, x2), (y1, y2) = sorted([x, x + extent]), sorted([y, y + more[0]])
            pen.rectangle([at(x1, y1), at(x2, y2)], colour)
        elif kind == "circle":
            pen.ellipse([at(x - extent, y - extent), at(x + extent, y + extent)], colour)
        elif kind == "line":
            pen.line([at(x, y), at(extent, more[0])], colour, round(min(more[1] or span * _LINE_WIDTH, span) * scale))
        else:
            write(pen, *at(x, y), more[0], (extent or span * _TEXT_SIZE) * scale, colour)
    return image
