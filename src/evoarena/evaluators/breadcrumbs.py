"""Which of a game's functions a worker is in, noted in a file that its parent can read after a crash."""

import mmap
import os
import signal
import threading
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

SIZE = 4096
HANG_SECONDS = 10

FUNCTION, CALLS, _HAS_HUNG = range(3)
"""Indices into a marker. `marker[FUNCTION]` is 0 outside the game, or 1 + the index of the function that is running."""
_WORDS = 3

_note: mmap.mmap | None = None
_watching = threading.Lock()


def note_in(path: Path) -> None:
    """Keep this process's marker in the file at `path`. A worker process calls this once."""
    global _note
    try:
        with path.open("r+b") as file:
            _note = mmap.mmap(file.fileno(), SIZE)
    except (OSError, ValueError):  # the disk had no room for it
        _note = mmap.mmap(-1, SIZE)


def marker(functions: Sequence[str]) -> NDArray[np.int64]:
    """Return an array in which the caller notes each call to these functions. A worker exits if a call hangs."""
    if _note is None:
        return np.zeros(_WORDS, np.int64)
    _note[8 * _WORDS :] = "\0".join(functions).encode()[: SIZE - 8 * _WORDS].ljust(SIZE - 8 * _WORDS, b"\0")
    words = np.frombuffer(_note, np.int64, _WORDS)
    if _watching.acquire(blocking=False):
        threading.Thread(target=_end_if_hung, args=[words], daemon=True).start()
    return words


def _end_if_hung(words: NDArray[np.int64]) -> None:
    """Exit when one call has lasted HANG_SECONDS. Time is counted in naps, so a laptop's sleep is not a hang."""
    naps = 0
    calls = -1
    while naps < 4 * HANG_SECONDS:
        time.sleep(0.25)
        naps = naps + 1 if words[FUNCTION] and words[CALLS] == calls else 0
        calls = words[CALLS]
    words[_HAS_HUNG] = 1
    os._exit(1)


def cause_of_end(path: Path, status: int) -> str:
    content = (path.read_bytes() if path.exists() else b"").ljust(SIZE, b"\0")
    words = np.frombuffer(content, np.int64, _WORDS)
    names = content[8 * _WORDS :].decode(errors="replace").split("\0")
    if not 0 < words[FUNCTION] <= len(names):
        return (
            f"a worker process ended with status {status}: the environment crashed, or hung for longer than "
            "episode_seconds"
        )
    if words[_HAS_HUNG]:
        return (
            f"{names[words[FUNCTION] - 1]} has not returned after {HANG_SECONDS} s; it may have a loop that never ends"
        )
    how = signal.strsignal(-status) if status < 0 else f"it ended the process with status {status}"
    return f"{names[words[FUNCTION] - 1]} crashed: {how}"
