"""A run keeps a copy of the tracks that it was given, so that it resumes the same even if their files are gone."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from evoarena.errors import naming
from evoarena.runs.storage.folder import RunFolder
from evoarena.runs.storage.forms import Form, finite_array, validated
from evoarena.runs.storage.sealed import read_sealed, write_sealed
from evoarena.worlds.kart.tracks.track import Doubles, Track, is_same_road
from evoarena.worlds.kart.tracks.track_files import MAX_TRACKS

_TRACKS_FILE = "tracks.json"
_TRACKS_VERSION = 1


class _StoredTrack(Form):
    name: str
    centre: Annotated[Doubles, finite_array(np.float64, axes=2)]
    left: Annotated[Doubles, finite_array(np.float64)]
    right: Annotated[Doubles, finite_array(np.float64)]


class _StoredTracks(Form):
    tracks: list[_StoredTrack] = Field(max_length=MAX_TRACKS)


def tracks_of_run(run: Path) -> list[Track]:
    """The tracks that a run was given; none if it generates its own."""
    if not (path := run / _TRACKS_FILE).exists():
        return []
    stored = validated(_StoredTracks, read_sealed(path, kind="tracks", version=_TRACKS_VERSION), str(path))
    with naming(path):
        return [Track(**dict(fields)) for fields in stored.tracks]


def keep_tracks(folder: RunFolder[Any], given: Sequence[Track]) -> None:
    stored = tracks_of_run(folder.path)
    if not given or (len(given) == len(stored) and all(map(is_same_road, given, stored))):
        return
    content = [{key: getattr(track, key) for key in _StoredTrack.model_fields} for track in given]
    write_sealed(folder.path / _TRACKS_FILE, {"tracks": content}, kind="tracks", version=_TRACKS_VERSION)
    if folder.checkpoint:
        folder.record_change("tracks", _names(stored), _names(given))


def _names(tracks: Sequence[Track]) -> str:
    return ", ".join(track.name for track in tracks) or "generated"
