"""The one check on every file that a user asks to have written."""

import contextlib
import mimetypes
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from evoarena.errors import InputError
from evoarena.files import StrPath, writing
from evoarena.runs.contents import RUN_FILES, holds_run, is_among

_MARK_WITHIN = 1000  # bytes
_MEANINGFUL = {
    *mimetypes.types_map,
    *(
        ".chk",
        ".cpp",
        ".cs",
        ".gd",
        ".geojson",
        ".gpx",
        ".gz",
        ".hpp",
        ".jsonl",
        ".md",
        ".mjs",
        ".mid",
        ".midi",
        ".newick",
    ),
    *(".npy", ".npz", ".nwk", ".ods", ".ogg", ".onnx", ".parquet", ".toml", ".xlsx", ".yaml", ".yml"),
} - {".bin"}


def checked_output(out: StrPath, suffixes: Sequence[str], inputs: Iterable[object] = (), *, mark: bytes = b"") -> Path:
    """Raises InputError if writing would replace one of the `inputs` or a run's own file, or mislabel the content.

    The name ends in one of `suffixes`, or in none that says something else. Inputs that are no paths are passed over.
    Where people write such files by hand, as with code, one that exists is replaced only if it begins with our `mark`.
    """
    path = Path(out)
    if any(isinstance(source, str | os.PathLike) and _is_same(path, source) for source in inputs):
        raise InputError(f"{path}: is also what this command reads; name another file to write")
    if any(is_among(place.name, RUN_FILES) and holds_run(place.parent) for place in (path, path.resolve())):
        raise InputError(f"{path}: is one of a run's own files; name another file to write")
    if (suffix := path.suffix.lower()) in _MEANINGFUL and suffix not in suffixes:
        raise InputError(f"{path}: would not hold what '{suffix}' says; end the name in {suffixes[0]}")
    if mark and path.is_file():
        with writing(path), path.open("rb") as file:
            if (start := file.read(_MARK_WITHIN)).strip() and mark not in start:
                raise InputError(f"{path}: exists, and was not written by evoarena; name another file, or delete it")
    return path


def _is_same(path: Path, other: StrPath) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return path.samefile(other)
    return False
