"""The types that each view's filming module takes and gives."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from PIL import Image

from evoarena.viewer.library import Library
from evoarena.viewer.recording import Recording

Pictures = Iterator[tuple[Image.Image, float]]
"""The pictures of a GIF, each with the seconds that it is shown for."""


class RecordRequest(NamedTuple):
    """The arguments of `record`. `options` has those that only some views take; each is None unless it was given."""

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
