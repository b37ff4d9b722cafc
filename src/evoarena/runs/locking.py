"""One writer a folder. The system frees the lock when its process ends, however that happens."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

import filelock

from evoarena.errors import InputError
from evoarena.files import PARTIAL_SUFFIX, writing

_LOCK_FILE = ".lock"


@contextlib.contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make and hold a folder, and clear away the half-written files of a writer that was killed."""
    lock = filelock.FileLock(folder / _LOCK_FILE, timeout=0)
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is a file, and a folder is needed")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{folder}: another process is writing there; stop it, or name another folder") from None
    try:
        with writing(folder):
            for leftover in folder.glob(f".*{PARTIAL_SUFFIX}"):
                leftover.unlink()
        yield
    finally:
        lock.release()
