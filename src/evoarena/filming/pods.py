"""Filming a pod game: a saved one, or the champion against `genetic`."""

import itertools
import math

from evoarena import painting
from evoarena.filming.camera import Camera, Pictures, RecordRequest
from evoarena.games.canvas import Canvas
from evoarena.viewer.pods.session import TURN_SECONDS, Play, PodsSession, WatchReplay
from evoarena.viewer.recording import Recording
from evoarena.viewer.stream import Json
from evoarena.viewer.trainer import Trainer

_COLOURS = "#ff5d5d", "#ffa94d", "#3fb6ff", "#5eead4"
_BOUNDS = -1200, -1400, 18400, 11400
_TRAIL_TURNS = 8
_GIF_SECONDS = 0.06  # for each turn; faster than in the viewer, so that a whole game fits


def _recording(request: RecordRequest) -> Recording:
    session = PodsSession(request.library, Trainer())
    if "replay" in request.start:
        session.handle(WatchReplay(type="watch", replay=request.start["replay"]))
    else:
        session.handle(
            Play(type="play", bots=("champion", "genetic"), human=False, map=None, think_ms=5, collisions=True)
        )
    while not session.frame()["ending"]:
        session.step()
    files = sum(name.startswith("opened/") for name in request.library.replays("pods"))
    if session.outbox[0]["races"] > 1 or files > 1:
        request.library.notify("Of several games, only the first is recorded.")
    return session.recording(request.seconds)


def _canvas(game: Json, turns: list[Json]) -> Canvas:
    canvas = Canvas()
    for number, (x, y) in enumerate(game["checkpoints"]):
        canvas.circle(x, y, 600, "#c7d4ff")
        canvas.circle(x, y, 550, "#16204a")
        canvas.text(x - 170, y - 340, number, "#c7d4ff", 600)
    for pod, colour in enumerate(_COLOURS):
        trail = [turn["pods"][pod][:2] for turn in turns]
        for start, end in itertools.pairwise(trail):
            canvas.line(start[0], start[1], end[0], end[1], f"{colour}70", 110)
        x, y, _, _, degrees, _ = turns[-1]["pods"][pod]
        canvas.circle(x, y, 400, "white" if turns[-1]["shields"][pod] else colour)
        canvas.circle(x, y, 340, colour)
        canvas.line(
            x, y, x + 400 * math.cos(math.radians(degrees)), y + 400 * math.sin(math.radians(degrees)), "black", 110
        )
    for team, name in enumerate(game["names"]):
        canvas.text(8400 * team - 800, -1200, name[:34], _COLOURS[2 * team], 480)
    return canvas


def _pictures(request: RecordRequest) -> Pictures:
    recording = _recording(request._replace(seconds=request.seconds * TURN_SECONDS / _GIF_SECONDS + 1))
    turns = recording.frames()
    for turn in range(len(turns)):
        canvas = _canvas(recording.opening["game"], turns[max(turn - _TRAIL_TURNS, 0) : turn + 1])
        yield painting.paint(canvas.shapes, _BOUNDS, 640), _GIF_SECONDS


CAMERA = Camera((), _pictures, _recording)
