"""A time-lapse of a life world: a new one from the end of its seeding, or a run's from its newest checkpoint on."""

import numpy as np
from PIL import Image

from evoarena.errors import InputError
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.painting import FINE, blank, write
from evoarena.viewer.life.colouring import COLOURS, Colouring
from evoarena.worlds.life.life_settings import settings_of
from evoarena.worlds.life.simulation import Simulation

_USUAL_TICKS = 5_000
_MOST_TICKS = 10_000_000
_LONGEST_SEEDING = 200_000
_SEEDING_STRIDE = 100
_PICTURE_SECONDS = 0.1
_SIDE = 512  # pixels
_CAPTION = 22  # pixels
_SPECIES = ("ffd60a", "2878ff", "f5323c", "28c846", "eb46eb", "46ebf0", "ff8714", "ffffff", "ffafc3", "8746c8")
_PALETTE = np.array([list(bytes.fromhex(colour)) for colour in (*_SPECIES, *["767e8c"] * (256 - COLOURS))], np.uint8)
_WALL, _BARREN, _RICH, _POISON = np.array([[58, 64, 84], [12, 17, 26], [24, 50, 38], [74, 22, 66]])


def _paint(world: Simulation, colouring: Colouring) -> Image.Image:
    settings = world.settings
    ground = world.arrays.ground
    living = world.living
    food = (ground["food"] / max(settings.max_food, 1e-9)).clip(0, 1).round(1)[:, None]
    cells = np.where(ground["cost"][:, None] < 0, _WALL, _BARREN + food * (_RICH - _BARREN)).astype(np.uint8)
    cells[ground["food"] < 0] = _POISON
    cells[living["cell"]] = _PALETTE[colouring.shades(living["species"])]
    longer = max(settings.width, settings.height)
    width, height = (
        max(round(side * (_SIDE // longer or _SIDE / longer)), 1) for side in (settings.width, settings.height)
    )
    image, pen = blank(max(width, 280), height + _CAPTION)
    field = Image.fromarray(cells.reshape(settings.height, settings.width, 3))
    image.paste(field.resize((FINE * width, FINE * height), Image.Resampling.NEAREST), (0, FINE * _CAPTION))
    write(pen, 6 * FINE, 4 * FINE, f"tick {world.tick:,}   {world.population:,} alive   {world.status}", 13 * FINE)
    return image


def _pictures(request: RecordRequest) -> Pictures:
    ticks = _USUAL_TICKS if request.options["ticks"] is None else request.options["ticks"]
    if not 1 <= ticks <= _MOST_TICKS:
        raise InputError(f"ticks must be 1 to {_MOST_TICKS:,}, not {ticks}")
    run = request.library.opened_run
    world = Simulation.load(run) if run else Simulation(settings_of({"seed": request.library.seed}))
    colouring = Colouring()
    if not run:
        while world.status == "seeding" and world.tick < _LONGEST_SEEDING:
            world.step(_SEEDING_STRIDE)
        request.library.notify(f"The time-lapse begins after {world.tick:,} ticks of seeding.")
    count = min(max(int(request.seconds / _PICTURE_SECONDS + 1e-6), 1), ticks)
    for step in np.diff(np.linspace(0, ticks, count + 1).round().astype(int)):
        world.step(int(step))
        colouring.update([species.id for species in world.species()[:COLOURS]])
        yield _paint(world, colouring), _PICTURE_SECONDS
        if world.is_extinct:
            return


CAMERA = Camera(("ticks",), _pictures)
