"""A run's copy of the tracks that it was given, so that it resumes the same wherever their files have gone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.errors import naming
from evoarena.runs.folder import RunFolder
from evoarena.runs.forms import check_form
from evoarena.runs.sealed import read_sealed, write_sealed
from evoarena.worlds.kart.track import Track
from evoarena.worlds.kart.track_files import MAX_TRACKS

_TRACKS_FILE, _TRACKS_VERSION = "tracks.json", 1
_TRACK_FORM = {"name": "", "centre": np.zeros((0, 2)), "left": np.zeros(0), "right": np.zeros(0)}


def tracks_of_run(run: Path) -> list[Track]:
    """The tracks that a run was given; none if it generates its own."""
    if not (path := run / _TRACKS_FILE).exists():
        return []
    stored = read_sealed(path, kind="tracks", version=_TRACKS_VERSION).get("tracks")
    count = min(len(stored), MAX_TRACKS) if isinstance(stored, list) else 0
    with naming(path):
        check_form(stored, [_TRACK_FORM] * count, "a track")
        return [Track(*(fields[key] for key in _TRACK_FORM)) for fields in stored or ()]


def keep_tracks(folder: RunFolder[Any], given: Sequence[Track]) -> None:
    stored = tracks_of_run(folder.path)
    if not given or (len(given) == len(stored) and all(map(_same, given, stored))):
        return
    content = [{key: getattr(track, key) for key in _TRACK_FORM} for track in given]
    write_sealed(folder.path / _TRACKS_FILE, {"tracks": content}, kind="tracks", version=_TRACKS_VERSION)
    if folder.checkpoint:
        folder.record_change("tracks", _names(stored), _names(given))


def _same(a: Track, b: Track) -> bool:
    return all(np.array_equal(getattr(a, part), getattr(b, part)) for part in ("centre", "left", "right"))


def _names(tracks: Sequence[Track]) -> str:
    return ", ".join(track.name for track in tracks) or "generated"
