"""The public function `record`."""

import io
import itertools
import math
from pathlib import Path

from PIL import Image

from evoarena import registry
from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.painting import FINE
from evoarena.runs.outputs import Output
from evoarena.viewer.library import Library
from evoarena.viewer.recording import LONGEST_SECONDS, MARK

_USUAL_SECONDS = {".gif": 20.0, ".html": LONGEST_SECONDS}
_MOST_SECONDS = {".gif": 120.0, ".html": LONGEST_SECONDS}
_PALETTE_SAMPLES = 12


def record(
    target: StrPath,
    *,
    out: StrPath,
    seconds: float | None = None,
    against: str | None = None,
    game: StrPath | None = None,
    track: str | None = None,
    car: StrPath | None = None,
    laps: int | None = None,
    difficulty: str | None = None,
    ticks: int | None = None,
    board: str | None = None,
    program: str | None = None,
    seed: int = 0,
    force: bool = False,
    notify: Notify = log,
) -> None:
    """Write what `play` would show of `target` as a .html page that needs no server, or as a .gif.

    `seconds` is the most that is recorded. `against` and `game` are for games; `track`, `car`, `laps` and
    `difficulty` for karts and racers; `ticks` for life; `board` and `program` for Lightbot.
    An existing file is replaced only if it is as evoarena wrote it, or with `force`. Raises InputError for bad input.
    """
    if (kind := Path(out).suffix.lower()) not in _USUAL_SECONDS:
        raise InputError(f"{out}: end the name in .html or .gif")
    mark = MARK if kind == ".html" else b""
    output = Output(out, [kind], [target, game, track, board, car], mark=mark, force=force)
    seconds = _USUAL_SECONDS[kind] if seconds is None else seconds
    if not 0 < seconds <= _MOST_SECONDS[kind] or seed < 0:
        raise InputError(
            f"expected up to {_MOST_SECONDS[kind]:g} seconds and no negative seed; got {seconds=}, {seed=}"
        )
    library = Library(Path("runs"), target, (), seed, game=game, notify=notify)
    options = {
        "against": against,
        "track": track,
        "car": car,
        "laps": laps,
        "difficulty": difficulty,
        "ticks": ticks,
        "board": board,
        "program": program,
    }
    request = RecordRequest(library, seconds, options)
    if (view := request.start["world"]) not in registry.CAMERAS:
        raise InputError(f"{target}: is of the world '{view}', which cannot be recorded")
    camera: Camera = registry.load(registry.CAMERAS[view])
    for option, value in options.items():
        if value is not None and option not in camera.options:
            raise InputError(
                f"{option} does not apply to {target}, which takes {', '.join(['seconds', *camera.options])}"
            )
    with library.explaining_target():
        if kind == ".gif":
            content = _gif(camera.pictures(request), seconds, notify)
        elif camera.recording:
            content = camera.recording(request).as_html(notify).encode()
        else:
            raise InputError(f"{view} can be recorded only as a GIF")
    output.write(content, notify)


def _gif(pictures: Pictures, seconds: float, notify: Notify) -> bytes:
    """Encode the pictures as a GIF. All frames share one palette, since flat colours would otherwise flicker."""
    frames = list[Image.Image]()
    ends = [0.0]
    for picture, shown in pictures:
        if frames and ends[-1] >= seconds - 1e-6:
            notify(f"The GIF ends after {seconds:g} s, before the end; --seconds goes up to {_MOST_SECONDS['.gif']:g}.")
            break
        frames.append(picture.reduce(FINE))
        ends.append(ends[-1] + shown)
    samples = frames[:: math.ceil(len(frames) / _PALETTE_SAMPLES)] + frames[-1:]
    width, height = frames[0].size
    sheet = Image.new("RGB", (width, height * len(samples)))
    for index, sample in enumerate(samples):
        sheet.paste(sample, (0, index * height))
    palette = sheet.quantize(128, Image.Quantize.MAXCOVERAGE, kmeans=1)
    first, *rest = (frame.quantize(palette=palette, dither=Image.Dither.NONE) for frame in frames)
    durations = [10 * (round(100 * end) - round(100 * start)) for start, end in itertools.pairwise(ends)]
    first.save(file := io.BytesIO(), "gif", save_all=True, append_images=rest, duration=durations, loop=0)
    return file.getvalue()
