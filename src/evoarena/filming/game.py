"""Filming one episode of any game."""

import base64
import contextlib
import io
import math

from PIL import Image, ImageOps

from evoarena import painting
from evoarena.errors import InputError
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.painting import FINE
from evoarena.runs.agents import load_any_agent
from evoarena.viewer.game.match import SCRIPT
from evoarena.viewer.game.recorder import record_episode
from evoarena.viewer.game.session import match_of
from evoarena.viewer.recording import Recording

_LEAST_SECONDS, _LAST_SECONDS = 0.04, 1.5  # that a picture is shown for


def _recording(request: RecordRequest) -> Recording:
    library = request.library
    agent = load_any_agent(library.opened_run) if library.opened_run else library.agent
    match, _ = match_of(agent, library.game, library.seed, library.notify)
    with contextlib.closing(match):
        best, *others, _ = match.players
        names = {player.removeprefix(SCRIPT): player for player in [*others, best]}
        if request.options["against"] is not None and (
            request.options["against"] not in names or match.spec.players == 1
        ):
            whom = f"choose {', '.join(names)}" if match.spec.players > 1 else "it is a game for one"
            raise InputError(f"{match.spec.name} has no opponent '{request.options['against']}'; {whom}")
        match.seat([best] + [names.get(request.options["against"] or "", best)] * (match.spec.players - 1))
        return record_episode(match, request.seconds, library.notify)


def _pictures(request: RecordRequest) -> Pictures:
    frames = _recording(request._replace(seconds=request.seconds + 1)).frames()
    apart = frames[1]["time"] - frames[0]["time"] if len(frames) > 1 else _LAST_SECONDS
    stride = math.ceil(_LEAST_SECONDS / apart - 1e-6)
    pictures = [frame["picture"] for frame in [*frames[:-1:stride], frames[-1]]]
    bounds = painting.around(shape for picture in pictures for shape in picture.get("shapes", ()))
    size = None
    for number, picture in enumerate(pictures, 1):
        if "png" in picture:
            image = Image.open(io.BytesIO(base64.b64decode(picture["png"]))).convert("RGB")
            image = image.resize((FINE * image.width, FINE * image.height), Image.Resampling.NEAREST)
        else:
            image = painting.paint(picture["shapes"], picture["bounds"] or bounds)
        size = size or image.size
        yield ImageOps.pad(image, size), _LAST_SECONDS if number == len(pictures) else stride * apart


CAMERA = Camera(("against",), _pictures, _recording)
