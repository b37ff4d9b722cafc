"""Frames of a view, packed with their player into one page. web/src/recording/ is the player."""

import base64
import gzip
import html
import json
import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, Notify
from evoarena.files import MEGABYTE

STATIC = Path(__file__).with_name("static")
LONGEST_SECONDS = 900.0
MARK = b'<meta name="generator" content="evoarena">'

_MOST_FRAMES, _MOST_CHARACTERS = 2500, 24 * MEGABYTE  # beyond either, every other frame is dropped

_PAGE = """\
<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
{mark}
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
  content="default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:">
<title>{title}</title>
<link rel="icon" href="data:,">
<style>{style}</style>
</head>
<body>
<noscript>This recording needs JavaScript.</noscript>
<script id="recording" type="application/octet-stream">{data}</script>
<script type="module">{script}</script>
</body>
</html>
"""


def built(name: str) -> Path:
    """One of the files that npm builds."""
    if not (STATIC / name).is_file():
        raise InputError(
            "the viewer was not built, because npm was missing or failed when evoarena was installed; "
            "install Node.js 20 or later, then install evoarena again"
        )
    return STATIC / name


class Recording:
    """The frames of a view, at least `apart` seconds apart. `opening` is what the player needs before any frame.

    Frames after `seconds` are dropped, and set `is_cut`.
    """

    def __init__(self, view: str, title: str, opening: dict[str, Any], *, apart: float, seconds: float) -> None:
        self.view = view
        self.title = title
        self.opening = opening
        self.is_cut = False
        self._apart = apart
        self._seconds = seconds
        self._frames: list[str] = []
        self._characters = 0
        self._start = math.inf
        self._time = -math.inf

    def add(self, time: float, frame: Callable[[], dict[str, Any]], *, is_last: bool = False) -> None:
        """Add the frame at `time`, if one is due. Only then is `frame` called."""
        self._start = min(self._start, time)
        self.is_cut |= time > self._start + self._seconds
        if self.is_cut or (time < self._time + self._apart - 1e-6 and not is_last):
            return
        self._frames.append(json.dumps({"time": round(time, 4), **frame()}, separators=(",", ":")))
        self._characters += len(self._frames[-1])
        self._time = time
        if len(self._frames) > _MOST_FRAMES or self._characters > _MOST_CHARACTERS:
            self._frames = [*self._frames[:-1:2], self._frames[-1]]
            self._apart *= 2
            self._characters = sum(map(len, self._frames))

    def frames(self) -> list[dict[str, Any]]:
        return [*map(json.loads, self._frames)]

    def as_html(self, notify: Notify) -> str:
        script, licences, style = (
            built(f"recording.{kind}").read_text(encoding="utf-8") for kind in ("js", "js.LEGAL.txt", "css")
        )
        if self.is_cut:
            notify(f"The recording ends after {self._seconds:g} s, before the end.")
        head = json.dumps({"view": self.view, "title": self.title, **self.opening})
        packed = gzip.compress(f'{head[:-1]},"frames":[{",".join(self._frames)}]}}'.encode(), 6, mtime=0)
        comments = "".join(f"// {line}\n" for line in licences.splitlines())
        title = html.escape(self.title.encode(errors="replace").decode())
        return _PAGE.format(
            mark=MARK.decode(),
            title=title,
            style=style,
            data=base64.b64encode(packed).decode(),
            script=script + comments,
        )
