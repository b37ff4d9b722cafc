"""Learning curves."""

import io
from dataclasses import dataclass, field
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from evoarena.errors import InputError
from evoarena.files import StrPath, write_atomically
from evoarena.runs.metrics import Metrics
from evoarena.runs.outputs import checked_output

_FORMATS = ("png", "svg", "pdf")
_ACROSS = 3
_COLOURS = ("#2a6fb0", "#d9640e", "#2e9e5b", "#b0307a", "#6b6b6b")


@dataclass(frozen=True)
class _Panel:
    title: str
    lines: dict[str, str] = field(default_factory=dict)  # column: label


_CENSUS_PANELS = [
    _Panel("Population", {"population": "all", "predators": "predators", "growers": "growers"}),
    _Panel("Each tick", {"births": "births", "kills": "kills"}),
    _Panel("Species", {"species": "species"}),
    _Panel(
        "Shares of actions",
        {name: name.replace("_", " ") for name in ("move_ahead", "attack", "grow", "asexual_birth", "sexual_birth")},
    ),
    _Panel("Mean energy", {"energy": "energy"}),
    _Panel("Mean descent", {"generation": "generation", "connections": "connections"}),
]


def _panels(columns: list[str]) -> list[_Panel]:
    """Validation results, the population's raw skills, and the optimizer's spread, as far as the run has them."""
    measures = [column.removeprefix("validation_") for column in columns if column.startswith("validation_")]
    skills = [column.removesuffix("_best") for column in columns if column.endswith("_best")]
    panels = [
        _Panel(
            f"Validation: {name.replace('_', ' ')}", {f"validation_{name}": "latest", f"champion_{name}": "champion"}
        )
        for name in measures
        if name not in ("drive", "barrier_hits")
    ]
    panels += [
        _Panel(f"Population: {name} fitness", {f"{name}_mean": "mean", f"{name}_best": "best"})
        for name in skills
        if name != "fitness"
    ]
    return [*panels, *_CENSUS_PANELS, _Panel("Search", {"sigma": "σ", "diversity": "gene variance"})]


def plot(run: StrPath, out: StrPath) -> None:
    """Draw a run's learning curves into a PNG, SVG or PDF file. Raises InputError if it has no epochs yet."""
    folder, file = Path(run), Path(out)
    if (kind := file.suffix.lower().removeprefix(".")) not in _FORMATS:
        raise InputError(f"{file}: the name must end in one of {', '.join(f'.{name}' for name in _FORMATS)}")
    if not Metrics(folder).path.is_file():
        raise InputError(f"{folder}: is not a run folder, since it has no run.csv")
    table = Metrics(folder).read()
    if not len(epochs := next(iter(table.values()), ())):
        raise InputError(f"{folder}: has no epochs to plot yet")
    panels = [panel for panel in _panels(list(table)) if panel.lines.keys() <= table.keys()]
    rows = max(-(-len(panels) // _ACROSS), 1)
    figure = Figure(figsize=(4.2 * _ACROSS, 2.8 * rows + 0.4), layout="constrained")
    figure.suptitle(folder.resolve().name, fontweight="bold", parse_math=False)
    for index, panel in enumerate(panels, 1):
        axes = figure.add_subplot(rows, _ACROSS, index, xlabel=next(iter(table)))
        for (column, label), colour in zip(panel.lines.items(), _COLOURS, strict=False):
            axes.plot(epochs, table[column], label=label, color=colour, lw=1.1, marker="." if len(epochs) < 50 else "")
        axes.set_title(panel.title, loc="left", fontsize=11)
        axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
        axes.legend(frameon=False, fontsize=9)
    picture = io.BytesIO()
    figure.savefig(picture, format=kind, dpi=110)
    write_atomically(checked_output(file, [f".{kind}"]), picture.getvalue())
