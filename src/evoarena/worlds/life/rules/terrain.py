"""Food and terrain cost for each cell: uniform, generated, or read from a picture."""

import io
import warnings
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.errors import InputError
from evoarena.files import MEGABYTE, read_bytes
from evoarena.worlds.life.life_settings import LifeSettings
from evoarena.worlds.life.world_arrays import BORDER, WALL

Map = NDArray[np.float64]

SIZE_LIMIT = 32 * MEGABYTE
PIXEL_LIMIT = 25_000_000
_DARK = 0.1
_POOR_YIELD = 0.1


def make_terrain(settings: LifeSettings) -> tuple[Map, Map]:
    """Each cell's food and terrain cost, as two arrays of shape (height, width)."""
    rng = seeds.stream(settings.seed, "terrain")
    shape = (settings.height, settings.width)
    food, cost = rng.random((2, *shape))
    walls = np.zeros(shape, bool)
    corner = np.s_[BORDER : BORDER + settings.seeding_corner, BORDER : BORDER + settings.seeding_corner]
    if settings.terrain == "generated":
        fertility, ridges, gaps = (_smooth_ranks(rng, shape, settings.region_size / scale) for scale in (1, 1, 2))
        fertility[corner] = np.maximum(fertility[corner], 0.5)
        food *= np.clip((fertility - settings.poor_share) * 10 + 1, _POOR_YIELD, 1)
        # Walls follow a contour, and the gaps keep any region from being sealed off.
        walls = (np.abs(ridges - 0.5) < settings.wall_share / 2 / 0.7) & (gaps < 0.7)
    elif settings.terrain != "uniform":
        food, cost, walls = _read_picture(Path(settings.terrain), shape)
    inside = np.pad(~walls[BORDER:-BORDER, BORDER:-BORDER], BORDER)
    if not inside[corner].any():
        raise InputError(f"terrain {settings.terrain}: the top left corner, where life is seeded, is all wall")
    return food * inside * settings.max_food, np.where(inside, cost * settings.max_terrain_cost, WALL)


def _smooth_ranks(rng: np.random.Generator, shape: tuple[int, int], size: float) -> Map:
    """Smooth noise: values that are spread evenly from 0 to 1, and are alike within about `size` cells."""
    frequency = np.hypot(np.fft.fftfreq(shape[0])[:, None], np.fft.rfftfreq(shape[1]))
    field = np.fft.irfft2(np.fft.rfft2(rng.standard_normal(shape)) * np.exp(-((1.3 * size * frequency) ** 2)), shape)
    return field.argsort(axis=None).argsort().reshape(shape) / field.size


def _read_picture(path: Path, shape: tuple[int, int]) -> tuple[Map, Map, NDArray[np.bool_]]:
    from PIL import Image, ImageOps, UnidentifiedImageError

    if not path.exists():
        raise InputError(f"setting 'terrain' is uniform, generated or a picture's file, and there is no {path}")
    content = read_bytes(path, limit=SIZE_LIMIT)
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            Image.open(io.BytesIO(content), formats=["PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP"]) as file,
        ):
            if file.width * file.height > PIXEL_LIMIT:
                raise ValueError(f"it has more than {PIXEL_LIMIT:,} pixels")
            small = ImageOps.exif_transpose(file).resize(shape[::-1], Image.Resampling.NEAREST)
            if small.mode.startswith("I"):  # 16-bit grey, which converting would clip
                small = Image.fromarray((np.asarray(small) >> 8).astype(np.uint8))
            red, green, blue, alpha = np.asarray(small.convert("RGBA")).transpose(2, 0, 1) / 255
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        reason = "it is of no known format" if isinstance(error, UnidentifiedImageError) else error
        raise InputError(f"{path}: cannot be used as a picture: {reason}") from None
    return green, red, (np.maximum.reduce([red, green, blue]) < _DARK) | (alpha < 0.5)
