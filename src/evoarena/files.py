"""Reading users' files within a size limit, and writing ours so that a crash never leaves half of one."""

import contextlib
import io
import json
import logging
import os
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from evoarena.errors import InputError, naming

MEGABYTE = 1 << 20
PARTIAL_SUFFIX = ".partial"

StrPath = str | os.PathLike[str]

_NOT_TEXT: dict[bytes | tuple[bytes, ...], str] = {  # by how the file begins
    b"PK\x03\x04": "a workbook or another ZIP archive",
    b"\xd0\xcf\x11\xe0": "an Excel workbook or another Office document",
    b"\x93NUMPY": "a NumPy array",
    b"\x89PNG": "a PNG picture",
    b"\xff\xd8\xff": "a JPEG picture",
    (b"GIF87a", b"GIF89a"): "a GIF picture",
    (b"II*\0", b"MM\0*"): "a TIFF picture",
    b"%PDF-": "a PDF document",
    b"\x1f\x8b": "a gzip archive",
}
_REPLACE_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1.0, 1.0, 2.0)  # seconds

logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())  # or it warns of every empty file


class DamagedFileError(InputError):
    """A file of ours is cut short, altered or of another kind."""


def read_bytes(path: Path, *, limit: int) -> bytes:
    """Return the file's content, or raise InputError if it cannot be read or is over `limit` bytes."""
    with reading(path, limit=limit) as file:
        content = read_at_most(file, limit + 1)
    _check_size(path, len(content), limit)  # a pipe has no size beforehand
    return content


def read_at_most(file: BinaryIO | io.BufferedIOBase, size: int) -> bytes:
    """Read in pieces. `file.read(size)` allocates `size` bytes however short the file is, and Windows commits them."""
    content = io.BytesIO()
    while piece := file.read(min(size - content.tell(), io.DEFAULT_BUFFER_SIZE)):
        content.write(piece)
    return content.getvalue()


@contextlib.contextmanager
def reading(path: Path, *, limit: int) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            _check_size(path, os.fstat(file.fileno()).st_size, limit)
            yield file
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}") from None


def _check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path}: is larger than the limit of {limit / MEGABYTE:g} MB")


def decode(content: bytes) -> str:
    """The text of a user's file, with Unix line endings: UTF-8, UTF-16 or Windows-1252.

    Raises InputError, naming the kind of file, if it is not text.
    """
    from bs4 import UnicodeDammit

    # It takes the first encoding that fits. Statistical detectors misread short files, such as a UTF-8 one with one °.
    text = UnicodeDammit(content, user_encodings=["utf-8", "windows-1252", "latin-1"]).unicode_markup or ""
    kind = next((kind for start, kind in _NOT_TEXT.items() if content.startswith(start)), None)
    if kind or "\0" in text[:16]:
        raise InputError(f"is {kind or 'a picture or another binary file'}, not text; save it as plain text in UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, *, limit: int) -> str:
    """Read the text of a file that a person may have saved from an editor or a spreadsheet, in any common encoding."""
    content = read_bytes(path, limit=limit)
    with naming(path):
        return decode(content)


def read_document(path: Path, *, kind: str, limit: int) -> dict[str, Any]:
    """Read a JSON file that names its `format` and `version`.

    People edit agent files, so those may be in any common encoding. Every other kind must be UTF-8.
    """
    try:
        text = read_text(path, limit=limit) if kind == "agent" else read_bytes(path, limit=limit).decode("utf-8-sig")
    except UnicodeDecodeError as error:
        raise DamagedFileError(f"{path}: is not a whole {kind} file: byte {error.start} is not UTF-8") from None
    return parse_document(path, text, kind=kind)


def parse_document(path: Path, text: str, *, kind: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise DamagedFileError(f"{path}: is not a whole {kind} file: {error}") from None
    if not isinstance(document, dict) or document.get("format") != f"evoarena-{kind}":
        raise DamagedFileError(f"{path}: is not an evoarena {kind} file")
    return document


def check_version(path: Path, document: dict[str, Any], newest: int) -> None:
    if document.get("version") not in range(1, newest + 1):
        raise InputError(
            f"{path}: has format version {document.get('version')!r}, and this evoarena reads up to {newest}; "
            "upgrade evoarena"
        )


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a full disk, a read-only folder and the like into an InputError that names the path."""
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}") from None


def write_atomically(path: Path, content: str | bytes) -> None:
    with replacing(path) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Yield a temporary file, which atomically replaces `path` once its content is on the disk."""
    partial = path.parent / f".{path.name}{PARTIAL_SUFFIX}"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            _replace(partial, path)
        finally:
            partial.unlink(missing_ok=True)


def _replace(partial: Path, path: Path) -> None:
    """Rename with retries. Windows refuses to replace a file that is open, as in the viewer or a virus scanner."""
    for pause in (0, *_REPLACE_PAUSES):
        time.sleep(pause)
        with contextlib.suppress(PermissionError):
            partial.replace(path)
            return
    raise InputError(f"{path}: cannot be written: it is read-only, or another program has it open")
