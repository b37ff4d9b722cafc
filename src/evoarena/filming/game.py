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
from evoarena.viewer.game.match import Match
from evoarena.viewer.game.recorder import record_episode
from evoarena.viewer.game.seating import CHAMPION, SCRIPT, YOU, default_seats, players_for
from evoarena.viewer.game.session import match_of
from evoarena.viewer.recording import Recording

_LEAST_SECONDS = 0.04  # the shortest time that a picture is shown
_LAST_SECONDS = 1.5  # how long the last picture is shown


def _seats(match: Match, against: str | None) -> list[str]:
    """The player of each seat. The champion's first team keeps its default players, and `against` plays the rest."""
    spec = match.spec
    usual = default_seats(spec, match.agent)
    if against is None:
        return usual
    if spec.team_count == 1:
        kind = "a game for one" if spec.players == 1 else "a cooperative game"
        raise InputError(f"{spec.name} has no opponent '{against}'; it is {kind}")
    own = spec.teams[usual.index(CHAMPION) if CHAMPION in usual else 0]
    seats = list(usual)
    for seat in (seat for seat, team in enumerate(spec.teams) if team != own):
        players = players_for(spec, match.agent, seat)
        names = {player.removeprefix(SCRIPT): player for player in players if player != YOU}
        if against not in names:
            raise InputError(f"{spec.name} has no opponent '{against}'; choose {', '.join(names)}")
        seats[seat] = names[against]
    return seats


def _recording(request: RecordRequest) -> Recording:
    library = request.library
    agent = load_any_agent(library.opened_run) if library.opened_run else library.agent
    match, _ = match_of(agent, library.game, library.seed, library.notify)
    with contextlib.closing(match):
        match.seat(_seats(match, request.options["against"]))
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
