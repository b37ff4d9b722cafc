"""A run's `epoch_%04d.chk` files."""

import contextlib
import re
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from evoarena.errors import InputError, Notify
from evoarena.files import DamagedFileError, writing
from evoarena.runs.storage.forms import Count, Form, Number, validated
from evoarena.runs.storage.sealed import read_sealed, write_sealed

VERSION = 3
_SINCE_2 = {"game", "task"}
_SINCE_3 = {"gradient", "value"}
_NAME = re.compile(r"epoch_(\d+)\.chk")


class _Head(Form):
    world: str
    epoch: Count
    seconds: Number
    settings: dict[str, Any]


class Checkpoints:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def paths(self) -> dict[int, Path]:
        """Return the checkpoints' paths by epoch, oldest first."""
        matches = ((_NAME.fullmatch(path.name), path) for path in self._folder.glob("epoch_*.chk"))
        return dict(sorted((int(match[1]), path) for match, path in matches if match))

    def read(self, path: Path) -> dict[str, Any]:
        """Read a checkpoint, and check the keys that every world writes. The caller must check the others."""
        checkpoint = read_sealed(path, kind="checkpoint", version=VERSION)
        validated(_Head, checkpoint, str(path))
        return checkpoint

    def newest_good(self, notify: Notify) -> tuple[Path, dict[str, Any]] | None:
        """Return the newest undamaged checkpoint and its path. Damaged ones are renamed, never deleted."""
        for path in reversed(self.paths().values()):
            try:
                return path, self.read(path)
            except DamagedFileError as error:
                notify(f"Damaged checkpoint {error}. It is set aside as {set_aside(path).name}.")
        return None

    def newest_readable(self) -> dict[str, Any] | None:
        """Return the newest checkpoint that can be read. This renames nothing, so it is safe without the lock."""
        for path in reversed(self.paths().values()):
            with contextlib.suppress(InputError):
                return self.read(path)
        return None

    def written_at(self) -> float | None:
        """Return the time at which a checkpoint was last written, even a damaged one, or None if there is none."""
        with contextlib.suppress(OSError):  # a writer may be thinning them
            return max((path.stat().st_mtime for path in self._folder.glob("epoch_*.chk*")), default=None)
        return time.time()

    def write(self, epoch: int, content: Mapping[str, Any], *, keep: int, zipped: bool = False) -> None:
        version = 3 if _SINCE_3 & content.keys() else 2 if _SINCE_2 & content.keys() else 1
        write_sealed(
            self._folder / f"epoch_{epoch:04d}.chk", content, kind="checkpoint", version=version, zipped=zipped
        )
        paths = self.paths()
        while len(paths) > keep:
            path = paths.pop(most_redundant(list(paths)))
            try:
                self.read(path)
            except DamagedFileError:
                set_aside(path)
            else:
                with writing(path):
                    path.unlink()


def most_redundant(epochs: list[int]) -> int:
    """Choose the epoch to delete so that the rest stay spread over the run.

    The newest two are always spared, and so is the oldest unless no other is left to choose.
    """
    gaps = {epochs[i]: (epochs[i + 1] - epochs[i - 1]) / epochs[i + 1] ** 0.5 for i in range(1, len(epochs) - 2)}
    return min(gaps, key=gaps.__getitem__, default=epochs[0])


def unused(path: Path) -> Path:
    """Return the path, with a number appended if it is already taken."""
    candidate = path
    number = 1
    while candidate.exists():
        number += 1
        candidate = path.with_name(f"{path.name}-{number}")
    return candidate


def set_aside(path: Path, mark: str = "damaged") -> Path:
    with writing(path):
        return path.rename(unused(path.with_name(f"{path.name}.{mark}")))
