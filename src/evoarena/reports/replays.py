"""An episode as a series of pictures, for the report's page."""

import base64
import io
from typing import NamedTuple

import numpy as np
from PIL import Image

from evoarena import painting
from evoarena.games.batch import Batch, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.game import Game
from evoarena.games.rounds import lineup
from evoarena.matches.playing import play_plainly
from evoarena.reports.trial import Scene

_MOST_FRAMES = 120
_SIDE = 420
_COLOURS = 64


class Replay(NamedTuple):
    """`frames` has each picture's step and its PNG in base64. It is empty if the game does not draw."""

    title: str
    caption: str
    steps_per_second: float
    frames: list[tuple[int, str]]


def replay(game: Game, scene: Scene) -> Replay:
    """Play and draw a scene. Of a long episode, only every second picture is kept, or every fourth, and so on."""
    pictures: dict[int, Canvas | np.typing.NDArray[np.uint8]] = {}
    stride = 1

    def draw(batch: Batch, _: Indices) -> None:
        nonlocal pictures, stride
        step = int(batch.steps[0])
        if (step % stride == 0 or batch.is_over[0]) and (picture := batch.draw(0)) is not None:
            pictures[step] = picture
        if len(pictures) > _MOST_FRAMES and not batch.is_over[0]:
            stride *= 2
            pictures = {at: picture for at, picture in pictures.items() if at % stride == 0}

    played = play_plainly(game, scene.who, None, scene.episode, draw, draw, is_drawn=True)
    seats = lineup(game.spec, scene.who, scene.episode.opponents, int(scene.episode.teams[0]))
    names = [
        f"player '{one.who}'" if isinstance(one.who, str) else scene.name if one.is_tested else "agent" for one in seats
    ]
    returns = ", ".join(f"{played.returns[0, 0, n]:.3g} for the {name} in seat {n}" for n, name in enumerate(names))
    shapes = [shape for one in pictures.values() if isinstance(one, Canvas) for shape in one.shapes]
    bounds = painting.around(shapes)
    frames = [(step, _png(picture, bounds)) for step, picture in pictures.items()]
    return Replay(scene.title, f"Returns: {returns}.", game.spec.decisions_per_second, frames)


def _png(picture: Canvas | np.typing.NDArray[np.uint8], bounds: list[float]) -> str:
    if isinstance(picture, Canvas):
        image = painting.paint(picture.shapes, picture.bounds or bounds, _SIDE)
    else:
        (image := Image.fromarray(picture).convert("RGB")).thumbnail((_SIDE, _SIDE))
    image.quantize(_COLOURS, Image.Quantize.FASTOCTREE).save(file := io.BytesIO(), "png")
    return base64.b64encode(file.getvalue()).decode()
