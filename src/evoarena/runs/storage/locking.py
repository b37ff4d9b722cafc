"""A lock that allows one writer in a folder. The system frees it when the process ends, however that happens."""

import contextlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import filelock

from evoarena.errors import InputError
from evoarena.files import PARTIAL_SUFFIX, writing

LOCK_FILE = ".lock"


@contextlib.contextmanager
def locked(folder: Path, ours: Iterable[str] = ()) -> Iterator[None]:
    """Create and lock a folder. Delete the partial files that a killed writer left, if their names match `ours`."""
    lock = filelock.FileLock(folder / LOCK_FILE, timeout=0)
    with writing(folder):
        if folder.exists() and not folder.is_dir():
            raise InputError(f"{folder}: is a file, and a folder is needed")
        if (folder / LOCK_FILE).exists() and (folder / LOCK_FILE).stat().st_size:  # locking would empty it
            raise InputError(f"{folder}: has a {LOCK_FILE} that is not evoarena's; name another folder")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock.acquire()
        except filelock.Timeout:
            raise InputError(f"{folder}: another process is writing there; stop it, or name another folder") from None
    try:
        with writing(folder):
            for leftover in {path for pattern in ours for path in folder.glob(f".{pattern}{PARTIAL_SUFFIX}")}:
                leftover.unlink()
        yield
    finally:
        lock.release()
