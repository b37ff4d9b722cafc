"""`Canvas`, which collects the shapes that a game draws."""

import functools
import math
from typing import Any

from evoarena.errors import InputError

MAX_SHAPES = 20_000
_LONGEST_TEXT = 200

Color = str | tuple[int, int, int]


class Canvas:
    """A drawing in the game's own units, with x to the right and y down. Later shapes cover earlier ones.

    A color is a CSS name such as "gold", "#rrggbb", "#rrggbbaa", or (red, green, blue) from 0 to 255. The view fits all
    that is drawn, unless `view` sets it. Widths and sizes are in the game's units; by default they suit the view.
    """

    def __init__(self) -> None:
        self.shapes: list[list[Any]] = []  # each is [kind, color as #rrggbbaa, *numbers], and then any text
        self.bounds: list[float] | None = None  # x, y, width and height

    def view(self, x: float, y: float, width: float, height: float) -> None:
        """Show this rectangle of the drawing. (x, y) is its top left corner."""
        if not (width > 0 < height and math.isfinite(x + y + width + height)):
            raise InputError(f"a view needs a finite width and height above 0, not {width} by {height}")
        self.bounds = [float(x), float(y), float(width), float(height)]

    def rect(self, x: float, y: float, width: float, height: float, color: Color = "white") -> None:
        """Draw a filled rectangle whose top left corner is (x, y)."""
        self._add("rect", color, x, y, width, height)

    rectangle = rect

    def circle(self, x: float, y: float, radius: float, color: Color = "white") -> None:
        """Draw a filled circle whose centre is (x, y)."""
        self._add("circle", color, x, y, abs(radius))

    def line(self, x1: float, y1: float, x2: float, y2: float, color: Color = "white", width: float = 0.0) -> None:
        """Draw a straight line."""
        self._add("line", color, x1, y1, x2, y2, abs(width))

    def text(self, x: float, y: float, text: object, color: Color = "white", size: float = 0.0) -> None:
        """Draw one line of up to 200 characters, whose top left corner is (x, y)."""
        self._add("text", color, x, y, abs(size), text=[str(text)[:_LONGEST_TEXT]])

    def _add(self, kind: str, color: Color, *numbers: float, text: list[str] | None = None) -> None:
        if len(self.shapes) >= MAX_SHAPES:
            raise InputError(f"a drawing has at most {MAX_SHAPES:,} shapes")
        if not all(map(math.isfinite, numbers)):
            raise InputError(f"a {kind} was drawn at {', '.join(map(str, numbers))}, which is not finite")
        name = color if isinstance(color, str) else f"rgb({','.join(str(int(part)) for part in color)})"
        self.shapes.append([kind, _hex(name), *(float(f"{number:.6g}") for number in numbers), *(text or ())])


@functools.lru_cache(maxsize=1024)
def _hex(color: str) -> str:
    from PIL import ImageColor

    try:
        return "#" + bytes(ImageColor.getcolor(color, "RGBA")).hex()
    except ValueError:
        raise InputError(f"{color!r:.40} is no color; use a CSS name, '#rrggbb' or (red, green, blue)") from None
