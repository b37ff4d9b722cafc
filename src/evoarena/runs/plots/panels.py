"""Which panels a plot has. They follow from the columns of run.csv, and from the world's `PlotLayout` if it has one."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from evoarena import registry

Table = Mapping[str, NDArray[np.float64]]

_BOOKKEEPING = ("epoch", "agent_steps", "seconds", "non_finite", "champion_epoch", "decisions")
_FIGURES = ("mean", "best", "worst")
_TITLES = {
    "entropy": "Entropy of the choices",
    "deviation": "Deviation of the values' noise",
    "divergence": "KL divergence of an update",
}


@dataclass(frozen=True)
class Panel:
    """One chart of a plot. `lines` maps each column to its label.

    When runs with different settings are compared, each line gets a panel of its own. If `compared` names a column,
    only that line is drawn then.
    """

    title: str
    lines: Mapping[str, str]
    compared: str | None = None

    def apart(self) -> list["Panel"]:
        columns = [self.compared] if self.compared in self.lines else self.lines
        return [
            Panel(f"{self.title} ({label})" if len(self.lines) > 1 else self.title, {column: label})
            for column, label in self.lines.items()
            if column in columns
        ]


@dataclass(frozen=True)
class PlotLayout:
    """A world's entry in `registry.PLOTS`: its own `panels`, and the columns that are `hidden`.

    `conditions` takes a run's folder, and returns what sets the run apart besides its settings, such as its tracks.
    """

    panels: Sequence[Panel] = ()
    hidden: Collection[str] = ()
    conditions: Callable[[Path], Mapping[str, str]] = lambda _: {}


def layout_of(world: str) -> PlotLayout:
    layout: PlotLayout = registry.load(registry.PLOTS[world]) if world in registry.PLOTS else PlotLayout()
    return layout


def panels_of(tables: Sequence[Table], layouts: Sequence[PlotLayout]) -> list[Panel]:
    """Choose the panels, in order: validation, skills or returns, the world's own, the search, and other columns."""
    columns = dict.fromkeys(column for table in tables for column in list(table)[1:])
    hidden = {*_BOOKKEEPING, *(f"fitness_{figure}" for figure in _FIGURES), *_repeats_of_the_score(tables)}
    hidden.update(*(layout.hidden for layout in layouts))
    measures = [column.removeprefix("validation_") for column in columns if column.startswith("validation_")]
    skills = [column.removesuffix("_best") for column in columns if column.endswith("_best")]
    hidden.update(f"{name}_worst" for name in skills)
    # A learner without a population has a mean return for each role, and no best.
    means = [column.removesuffix("_mean") for column in columns if column.endswith("return_mean")]
    wanted = [
        *map(_validation, measures),
        *map(_population, skills),
        *(Panel(f"Training: {_words(name)}", {f"{name}_mean": "mean"}) for name in means),
        *(panel for layout in layouts for panel in layout.panels),
        Panel("Search", {"sigma": "σ", "diversity": "gene variance"}, "sigma"),
        *(Panel(_TITLES.get(column, _words(column).capitalize()), {column: _words(column)}) for column in columns),
    ]
    panels = []
    left = columns.keys() - hidden
    for panel in wanted:
        if lines := {column: label for column, label in panel.lines.items() if column in left}:
            panels.append(Panel(panel.title, lines, panel.compared))
            left -= lines.keys()
    return panels


def _validation(name: str) -> Panel:
    lines = {f"validation_{name}": "latest", f"champion_{name}": "champion"}
    return Panel(f"Validation: {_words(name)}", lines, f"champion_{name}")


def _population(name: str) -> Panel:
    return Panel(f"Population: {_words(name)}", {f"{name}_mean": "mean", f"{name}_best": "best"}, f"{name}_mean")


def _repeats_of_the_score(tables: Sequence[Table]) -> list[str]:
    """Return the score's columns if the score merely repeats another validation column, so that they can be hidden."""

    def repeats(table: Table) -> bool:
        score = table.get("validation_score", ())
        measures = (table[name] for name in table if name.startswith("validation_") and name != "validation_score")
        return any(np.array_equal(measure, score, equal_nan=True) for measure in measures)

    return ["validation_score", "champion_score"] if all(map(repeats, tables)) else []


def _words(column: str) -> str:
    return column.replace("_", " ")
