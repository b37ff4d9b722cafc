"""Rich and poisonous patches. They drift in straight lines, and wrap around at the edges of the map."""

import math
import zlib

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import Floats
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.world_arrays import Records


class Patches:
    """The patches' places follow from the soil and the tick alone, so a fork with another seed has the same patches."""

    def __init__(self, settings: LifeSettings, ground: Records) -> None:
        """`ground` must have no patches yet. Its food is kept as the `soil`: what a cell has outside any patch."""
        self.soil = ground["food"].copy()
        self._ground = ground
        self._settings = settings
        foods = [settings.rich_food] * settings.rich_patches + [-settings.poison] * settings.poison_patches
        x, y, turn = seeds.stream(zlib.crc32(self.soil.tobytes()), "patches").random((3, len(foods)))
        velocity = settings.patch_speed * np.exp(2j * np.pi * turn)
        self._paths = np.column_stack([x * settings.width, y * settings.height, velocity.real, velocity.imag, foods])

    def place(self, tick: int) -> None:
        settings = self._settings
        _paint(self._ground, self.soil, self._paths, tick, settings.width, settings.patch_radius)


@entry_point
def _paint(ground: Records, soil: Floats, paths: NDArray[np.float64], tick: int, width: int, radius: float) -> None:
    height = len(ground) // width
    for number, food in enumerate(soil):
        ground[number].food = food
    for path in paths:
        x, y = path[0] + tick * path[2], path[1] + tick * path[3]
        for row in range(math.ceil(y - radius), math.floor(y + radius) + 1):
            reach = math.sqrt(max(radius**2 - (row - y) ** 2, 0))
            first = row % height * width
            for column in range(math.ceil(x - reach), math.floor(x + reach) + 1):
                cell = ground[first + column % width]
                cell.food = path[4] if cell.cost >= 0 else 0
