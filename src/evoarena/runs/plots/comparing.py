"""Sorting runs into groups that differ only in their seeds."""

import contextlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from evoarena.errors import InputError
from evoarena.files import MEGABYTE, read_text
from evoarena.runs.plots.panels import PlotLayout, Table, layout_of
from evoarena.runs.storage.contents import CHANGES_FILE, read_settings
from evoarena.runs.storage.metrics import Metrics

_STORAGE = ("checkpoint_dir", "checkpoint_seconds", "keep_checkpoints")  # settings that change no result


@dataclass(frozen=True)
class Curves:
    """A run's table, and its `conditions`: everything except the seed that shaped the run, as text."""

    folder: Path
    table: Table
    layout: PlotLayout
    conditions: dict[str, str]

    @property
    def axis(self) -> str:
        """The column for the x axis. Agent steps compare runs more fairly than epochs, whose cost varies."""
        return "agent_steps" if "agent_steps" in self.table else next(iter(self.table))


def read_curves(folder: Path) -> Curves:
    if not Metrics(folder).path.is_file():
        raise InputError(f"{folder}: is not a run folder, since it has no run.csv")
    table = {name: np.where(np.isfinite(column), column, np.nan) for name, column in Metrics(folder).read().items()}
    if not len(next(iter(table.values()), ())):
        raise InputError(f"{folder}: has no epochs to plot yet")
    try:
        world, settings = read_settings(folder)
    except InputError:
        return Curves(folder, table, PlotLayout(), {"settings": f"unreadable in {folder}"})
    layout = layout_of(world)
    conditions = {key: _text(value) for key, value in settings.items() if key not in ("seed", *_STORAGE)}
    more = {"changed": _changes(folder), **layout.conditions(folder)}
    return Curves(folder, table, layout, {"world": world, **conditions, **more})


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, default=str)


def _changes(folder: Path) -> str:
    """Describe the settings that were changed on resuming, since the settings file has only the latest values."""
    path = folder / CHANGES_FILE
    changes = []
    for line in read_text(path, limit=16 * MEGABYTE).splitlines() if path.is_file() else ():
        with contextlib.suppress(ValueError, KeyError, TypeError, RecursionError):  # such as a line cut short
            if (change := json.loads(line))["setting"] not in _STORAGE:
                changes.append(f"{change['setting']} from {change['from']} at {change['epoch']}")
    return " and ".join(changes) or "nothing"


def grouped(runs: Sequence[Curves]) -> dict[str, list[Curves]]:
    """Group the runs by their conditions. Each group's key is a label that names how it differs from the others."""
    groups: dict[frozenset[tuple[str, str]], list[Curves]] = {}
    for run in runs:
        groups.setdefault(frozenset(run.conditions.items()), []).append(run)
    each = [group[0].conditions for group in groups.values()]
    keys = dict.fromkeys(key for conditions in each for key in conditions)
    # A setting that only some groups have, such as one optimizer's, is named only if nothing else tells them apart.
    labels = _labels(each, [key for key in keys if len({one[key] for one in each if key in one}) > 1])
    if len(set(labels)) < len(labels):
        labels = _labels(each, [key for key in keys if len({one.get(key) for one in each}) > 1])
    return dict(zip(labels, groups.values(), strict=True))


def _labels(each: Sequence[dict[str, str]], keys: Sequence[str]) -> list[str]:
    return [", ".join(f"{key}={one[key]}" for key in keys if key in one) or "the rest" for one in each]
