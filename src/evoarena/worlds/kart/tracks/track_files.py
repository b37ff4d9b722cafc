"""Finding tracks, and reading their files: tables of points, and maps in degrees."""

import re
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from evoarena.errors import InputError, Notify, log, naming, suggestion
from evoarena.files import MEGABYTE, StrPath, read_text
from evoarena.tables import listed, notices_about
from evoarena.worlds.kart.tracks.generator import BUILT_IN, built_in_track
from evoarena.worlds.kart.tracks.surveyed_lap import SurveyedLap, track_from_survey
from evoarena.worlds.kart.tracks.track import Track
from evoarena.worlds.kart.tracks.track_maps import is_map, survey_map
from evoarena.worlds.kart.tracks.track_tables import survey_table

SIZE_LIMIT = 4 * MEGABYTE
MAX_TRACKS = 256

TrackSource = Track | StrPath

_SUFFIXES = (".csv", ".tsv", ".txt", ".geojson", ".gpx", ".kml")
_PAPERWORK = re.compile(r"licen[cs]e|readme|copying|\.md$", re.IGNORECASE)
_LEAST_SCALE, _MOST_SCALE = 1e-6, 1e6


def load_tracks(
    sources: TrackSource | Iterable[TrackSource], *, scale: float = 1.0, notify: Notify = log
) -> list[Track]:
    """Load each source: a Track, a file, a folder of files, or the name of a built-in track.

    `scale` multiplies the coordinates and widths. `notify` is told of all that is ignored, guessed or reshaped.
    Raises InputError, naming the file and the line.
    """
    _check_scale(scale)
    found: list[Track | Path] = []
    for source in [sources] if not isinstance(sources, Iterable) or isinstance(sources, str) else sources:
        found.extend(_find(source, notify))
    if len(found) > MAX_TRACKS:
        raise InputError(f"{len(found)} tracks were given; the limit is {MAX_TRACKS}")
    if scale != 1 and not found:
        raise InputError("--scale resizes the tracks that are given with --track, and none was")
    return [
        _resized(item, scale, notify)
        if isinstance(item, Track)
        else parse_track(read_text(item, limit=SIZE_LIMIT), source=item, scale=scale, notify=notify)
        for item in found
    ]


def _check_scale(scale: float) -> None:
    if not _LEAST_SCALE <= scale <= _MOST_SCALE:
        raise InputError(f"--scale is a factor above 0, such as 10 for a 1:10 model, and not {scale:g}")


def _resized(track: Track, scale: float, notify: Notify) -> Track:
    if scale == 1:
        return track
    survey = SurveyedLap(track.centre, np.column_stack([track.right, track.left]))
    with naming(f"{track.name} at --scale {scale:g}"):
        return track_from_survey(track.name, survey, scale, notices_about(track.name, notify))


def _find(source: TrackSource, notify: Notify) -> list[Track] | list[Path]:
    if isinstance(source, Track):
        return [source]
    path = Path(source)
    if path.is_dir():
        everything = sorted(file for file in path.iterdir() if not file.name.startswith("."))
        files = [file for file in everything if file.suffix.lower() in _SUFFIXES]
        # In a folder that has track files of other kinds, .txt files are taken for licences and notes.
        files = [file for file in files if file.suffix.lower() != ".txt"] or files
        if not files:
            raise InputError(f"{path}: holds no track files ({', '.join(_SUFFIXES)})")
        if others := [file.name for file in sorted({*everything} - {*files}) if not _PAPERWORK.search(file.name)]:
            notify(f"{path}: ignored {listed(others)}")
        return files
    if path.exists():
        return [path]
    if str(source).lower() in BUILT_IN:
        return [built_in_track(str(source).lower())]
    hint = "" if path.suffix or len(path.parts) > 1 else f", and no built-in track{suggestion(path.name, BUILT_IN)}"
    raise InputError(f"{path}: no such track file or folder{hint}")


def parse_track(text: str, *, source: StrPath, scale: float = 1.0, notify: Notify = log) -> Track:
    """Read a track file's text. Errors and notices name the `source`, and the track is named after its stem."""
    _check_scale(scale)
    notify = notices_about(source, notify)
    with naming(source), np.errstate(all="ignore"):  # numbers that overflow make a lap that is refused
        if not text.strip():
            raise InputError("is empty")
        survey = survey_map(text, notify) if is_map(text) else survey_table(text, scale, notify)
        return track_from_survey(Path(source).stem, survey, scale, notify)
