"""Learning curves, of one run or of several side by side."""

import os
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, overload

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import EngFormatter, MaxNLocator

from evoarena.errors import InputError
from evoarena.files import StrPath
from evoarena.runs.plots.comparing import Curves, grouped, read_curves
from evoarena.runs.plots.panels import Panel, panels_of
from evoarena.runs.plots.pictures import COLOURS, Picture, picture_output

_COLUMNS = 3
_MOST_PANELS = 90
_BAND_POINTS = 2000
_DASHES = ("-", "--", ":", "-.")


@overload
def plot(run: StrPath | Iterable[StrPath], out: None = None, *, force: bool = False) -> Figure: ...
@overload
def plot(run: StrPath | Iterable[StrPath], out: StrPath, *, force: bool = False) -> None: ...
def plot(run: StrPath | Iterable[StrPath], out: StrPath | None = None, *, force: bool = False) -> Figure | None:
    """Draw the learning curves of a run's folder, or of several, into a PNG, SVG or PDF file.

    Without `out`, returns the Matplotlib figure, which a notebook shows. Runs that differ only in their seeds make one
    line, their mean, with a band from the lowest to the highest. The legend names the settings that differ.
    An existing file that was edited, or that evoarena did not write, is replaced only with `force`.

    Raises InputError if a run has no epochs yet, or if the runs count their progress in different units.
    """
    folders = [Path(each) for each in ([run] if isinstance(run, str | os.PathLike) else run)]
    if out is None:
        return _figure(folders)
    picture_output(out, force=force)
    _figure(folders).written(out, force=force)
    return None


def _figure(folders: Sequence[Path]) -> Picture:
    if not (runs := [read_curves(folder) for folder in {path.resolve(): path for path in folders}.values()]):
        raise InputError("there is no run to plot")
    first = runs[0]
    groups = grouped(runs)
    if odd := next((run for run in runs if run.axis != first.axis), None):
        raise InputError(f"{odd.folder}: counts by {odd.axis}, and {first.folder} by {first.axis}; plot them apart")
    panels = panels_of([run.table for run in runs], [run.layout for run in runs])
    if is_comparison := len(groups) > 1:
        panels = [part for panel in panels for part in panel.apart()]
    if not 0 < len(panels) <= _MOST_PANELS:
        raise InputError(f"{first.folder}: its columns make {len(panels)} panels, and a plot has 1 to {_MOST_PANELS}")
    labels = [textwrap.fill(f"{label} ({_count(group)})", 120) for label, group in groups.items() if is_comparison]
    rows = -(-len(panels) // _COLUMNS)
    legend_lines = sum(label.count("\n") + 1 for label in labels)
    figure = Picture(figsize=(4.2 * _COLUMNS, 2.8 * rows + 0.4 + 0.22 * legend_lines), layout="constrained")
    figure.suptitle(_title(runs, len(groups)), fontweight="bold", parse_math=False)
    for index, panel in enumerate(panels, 1):
        _draw_panel(figure.add_subplot(rows, _COLUMNS, index), panel, list(groups.values()))
    if is_comparison:
        handles = [Line2D([], [], lw=2, **_style(number)) for number in range(len(groups))]
        for text in figure.legend(handles, labels, loc="outside lower center", frameon=False).get_texts():
            text.set_parse_math(False)
    return figure


def _count(runs: Sequence[Curves]) -> str:
    return f"{len(runs)} runs" if len(runs) > 1 else runs[0].folder.resolve().name


def _title(runs: Sequence[Curves], groups: int) -> str:
    return _count(runs) + (": means over seeds, with bands from lowest to highest" if groups < len(runs) else "")


def _style(number: int) -> dict[str, Any]:
    lap, place = divmod(number, len(COLOURS))
    return {"color": COLOURS[place], "ls": _DASHES[lap % len(_DASHES)]}


def _draw_panel(axes: Axes, panel: Panel, groups: Sequence[Sequence[Curves]]) -> None:
    """Draw each line in its own colour. A panel has several groups or several columns, never both."""
    lines = [(group, column, label) for group in groups for column, label in panel.lines.items()]
    for number, (group, column, label) in enumerate(lines):
        if having := [run for run in group if column in run.table]:
            _draw_line(axes, having, column, label, _style(number))
    axes.set_title(panel.title, loc="left", fontsize=11, parse_math=False)
    axes.set_xlabel(groups[0][0].axis.replace("_", " "), parse_math=False)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    if len(panel.lines) > 1:
        axes.legend(frameon=False, fontsize=9)


def _draw_line(axes: Axes, runs: Sequence[Curves], column: str, label: str, style: dict[str, Any]) -> None:
    """Draw the runs' mean and band over the range that all of them cover, and each run faintly outside it."""
    curves = [(run.table[run.axis], run.table[column]) for run in runs]
    style = style | {"marker": "." if max(len(x) for x, _ in curves) < 50 else ""}
    if len(curves) == 1:
        axes.plot(*curves[0], label=label, lw=1.1, **style)
        return
    start, end = max(x[0] for x, _ in curves), min(x[-1] for x, _ in curves)
    shared = np.unique(np.concatenate([x[(start <= x) & (x <= end)] for x, _ in curves]))
    shared = shared[np.linspace(0, len(shared) - 1, min(len(shared), _BAND_POINTS)).round().astype(int)]
    values = np.array([np.interp(shared, x, y) for x, y in curves])
    axes.plot(shared, values.mean(axis=0), label=label, lw=1.3, **style)
    axes.fill_between(shared, values.min(axis=0), values.max(axis=0), color=style["color"], alpha=0.18, lw=0)
    for x, y in curves:
        for alone in (np.unique([*x[x < start], min(start, x[-1])]), np.unique([max(end, x[0]), *x[x > end]])):
            if len(alone) > 1 or not len(shared):
                axes.plot(alone, np.interp(alone, x, y), lw=0.7, alpha=0.5, **style)
