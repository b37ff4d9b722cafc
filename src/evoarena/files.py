"""Reading users' files within a size limit, and writing ours so that a crash never leaves half of one."""

import codecs
import contextlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from evoarena.errors import InputError

MEGABYTE = 1 << 20
PARTIAL_SUFFIX = ".partial"

StrPath = str | os.PathLike[str]


class DamagedFileError(InputError):
    """A file of ours is cut short, altered or of another kind."""


def read_bytes(path: Path, *, limit: int) -> bytes:
    """Return the file's content, or raise InputError if it cannot be read or is over `limit` bytes."""
    with reading(path, limit=limit) as file:
        content = file.read(limit + 1)
    _check_size(path, len(content), limit)  # a pipe has no size beforehand
    return content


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
    """Decode text as editors and spreadsheets save it: UTF-8, UTF-16 or Windows-1252, with any line ending."""
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        text = content.decode("utf-16", errors="replace")
    else:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError:
            text = content.decode("cp1252", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, *, limit: int) -> str:
    """Return the file's text with Unix line endings."""
    return decode(read_bytes(path, limit=limit))


def read_document(path: Path, *, kind: str, limit: int) -> dict[str, Any]:
    """Read one of our JSON files, which name their `format` and `version`."""
    return parse_document(path, read_text(path, limit=limit), kind=kind)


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
    """A file that takes the place of `path` in one step, once all that was written to it is on the disk."""
    partial = path.parent / f".{path.name}{PARTIAL_SUFFIX}"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
