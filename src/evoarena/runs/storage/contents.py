"""What a run's folder holds, and how to tell it from a user's other folders."""

import contextlib
import fnmatch
from pathlib import Path
from typing import Any

from evoarena.errors import InputError
from evoarena.files import PARTIAL_SUFFIX, check_version
from evoarena.runs.storage.checkpoints import Checkpoints
from evoarena.runs.storage.locking import LOCK_FILE
from evoarena.settings import read_toml, without_header

SETTINGS_FILE = "settings.toml"
CHANGES_FILE = "changes.jsonl"
SPECIES_FILE = "species.jsonl"
SETTINGS_VERSION = 1
RUN_FILES = (
    SETTINGS_FILE,
    CHANGES_FILE,
    f"{SPECIES_FILE}*",
    "run.csv",
    "run.csv.old*",
    "champion.json*",
    "champion-epoch_*.json",
    "past-epoch_*.json",
    "tracks.json",
    "epoch_*.chk*",
)

# What a start that was cut short leaves, and what file managers and git put into an empty folder.
_HARMLESS = (
    *(LOCK_FILE, "replaced-*", f".{SETTINGS_FILE}{PARTIAL_SUFFIX}"),
    *(".DS_Store", "Thumbs.db", "desktop.ini", ".gitkeep", ".gitignore", ".ipynb_checkpoints"),
)


def read_settings(folder: Path) -> tuple[str, dict[str, Any]]:
    """A run's world and settings."""
    values = read_toml(folder / SETTINGS_FILE)
    if not _has_header(values):
        raise InputError(f"{folder / SETTINGS_FILE}: lacks the `world` and `version` that a run's settings begin with")
    check_version(folder / SETTINGS_FILE, values, SETTINGS_VERSION)
    return values["world"], without_header(values)


def _has_header(values: dict[str, Any]) -> bool:
    return isinstance(values.get("world"), str) and "version" in values


def holds_run(folder: Path) -> bool:
    """Return whether the folder is a run. The files' content decides, since a user's files may have the same names."""
    with contextlib.suppress(InputError):
        if _has_header(values := read_toml(folder / SETTINGS_FILE)) and {"preset", "checkpoint_dir"} & values.keys():
            return True
    return folder.is_dir() and Checkpoints(folder).newest_readable() is not None


def check_is_ours(folder: Path) -> None:
    """Raises InputError unless the folder is missing, empty or a run."""
    if folder.is_dir() and not holds_run(folder):
        names = sorted(path.name for path in folder.iterdir() if not is_among(path.name, _HARMLESS))
        if names:
            listed = ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
            raise InputError(f"{folder}: is not an evoarena run, and holds {listed}; name a new or an empty folder")


def is_among(name: str, patterns: tuple[str, ...]) -> bool:
    """Return whether the name matches any pattern. Case is ignored, as it is by many file systems."""
    return any(fnmatch.fnmatchcase(name.lower(), pattern.lower()) for pattern in patterns)
