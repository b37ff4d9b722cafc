"""The one way to write a file that a user names, so that nothing of theirs is lost.

A journal in the user's state folder remembers each output as two empty files: one named by the hash of its content, and
one by the hash of its path. The journal tells our unchanged files from all others, whatever their format, and needs no
extra file beside the output.
"""

import contextlib
import hashlib
import itertools
import mimetypes
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

import platformdirs

from evoarena.errors import InputError, Notify, log
from evoarena.files import StrPath, write_atomically, writing
from evoarena.runs.storage.contents import RUN_FILES, holds_run, is_among

FORCE_ADVICE = "name another, or replace it with --force (in Python, force=True)"

_MARK_WITHIN = 1000  # bytes
# Suffixes that promise a certain kind of content.
_KNOWN_SUFFIXES = {
    *mimetypes.types_map,
    *(".chk", ".cpp", ".cs", ".gd", ".geojson", ".gpx", ".gz", ".hpp"),
    *(".jsonl", ".md", ".mjs", ".mid", ".midi", ".newick"),
    *(".npy", ".npz", ".nwk", ".ods", ".ogg", ".onnx", ".parquet", ".toml", ".xlsx", ".yaml", ".yml"),
} - {".bin"}


class Output:
    """A file to write. Create the `Output` before any long work: it raises InputError if the file must not be written.

    The name must end in one of `suffixes`, or in a suffix that stands for no known format. The file must not be a run's
    own file or one of the `inputs`; inputs that are not paths are ignored. Without `force`, an existing file is
    replaced only if it is as evoarena wrote it.

    A file that is not in the journal, but has our `mark` near its start, comes from an older release or another
    machine. We cannot tell whether it was edited, so it is replaced and a copy is kept.
    """

    def __init__(
        self,
        out: StrPath,
        suffixes: Sequence[str],
        inputs: Iterable[object] = (),
        *,
        mark: bytes = b"",
        force: bool = False,
    ) -> None:
        self.path = Path(out)
        self._mark = mark
        self._force = force
        _check_name(self.path, suffixes, inputs)
        self._check_existing()

    def write(self, content: str | bytes, notify: Notify = log) -> None:
        """Write the file atomically. Any existing file is checked again, since it may have changed during the work."""
        data = content.encode() if isinstance(content, str) else content
        if self._check_existing():
            self._keep_copy(data, notify)
        write_atomically(self.path, data)
        with contextlib.suppress(OSError):  # without a journal, the next write only asks for --force
            _journal().mkdir(parents=True, exist_ok=True)
            _entry(data).touch()
            _path_entry(self.path).touch()

    def _check_existing(self) -> bool:
        """Raise InputError if the file must not be replaced. Return whether a copy of it must be kept first."""
        with writing(self.path):
            if self._force or not self.path.exists() or not self.path.stat().st_size:
                return False
            with self.path.open("rb") as file:
                is_marked = bool(self._mark) and self._mark in file.read(_MARK_WITHIN)
                file.seek(0)
                digest = hashlib.file_digest(file, "sha256").hexdigest()
        if os.path.exists(_journal() / digest):  # noqa: PTH110 (Path.exists raises if the journal cannot be read)
            return False
        if os.path.exists(_path_entry(self.path)):  # noqa: PTH110
            raise InputError(f"{self.path}: has changed since evoarena wrote it; {FORCE_ADVICE}")
        if not is_marked:
            raise InputError(
                f"{self.path}: exists, and was not written by evoarena, as far as it knows; {FORCE_ADVICE}"
            )
        return True

    def _keep_copy(self, new: bytes, notify: Notify) -> None:
        with writing(self.path):
            old = self.path.read_bytes()
        if old == new:
            return
        copies = (Path(f"{self.path}.old{number or ''}") for number in itertools.count())
        copy = next(path for path in copies if not os.path.lexists(path))
        write_atomically(copy, old)
        notify(
            f"{self.path} is from an older evoarena or another machine. In case it was edited, it is kept as {copy}."
        )


def _check_name(path: Path, suffixes: Sequence[str], inputs: Iterable[object]) -> None:
    if any(isinstance(source, str | os.PathLike) and _is_same(path, source) for source in inputs):
        raise InputError(f"{path}: is also what this command reads; name another file to write")
    if any(is_among(place.name, RUN_FILES) and holds_run(place.parent) for place in (path, path.resolve())):
        raise InputError(f"{path}: is one of a run's own files; name another file to write")
    if (suffix := path.suffix.lower()) in _KNOWN_SUFFIXES and suffix not in suffixes:
        raise InputError(f"{path}: would not hold what '{suffix}' says; end the name in {suffixes[0]}")
    with writing(path):
        if path.exists() and not path.is_file():
            raise InputError(f"{path}: is a folder or a device; name a file to write")


def _is_same(path: Path, other: StrPath) -> bool:
    with contextlib.suppress(OSError, ValueError):
        return path.samefile(other)
    return False


def _journal() -> Path:
    return platformdirs.user_state_path("evoarena") / "outputs"


def _entry(content: bytes) -> Path:
    return _journal() / hashlib.sha256(content).hexdigest()


def _path_entry(path: Path) -> Path:
    return _entry(os.fsencode(path.resolve())).with_suffix(".path")
