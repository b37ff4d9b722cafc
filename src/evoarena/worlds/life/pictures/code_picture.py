"""The picture of `life signals`: a row for each world."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from evoarena.runs.plots.pictures import COLOURS, Picture
from evoarena.worlds.life.experiments.signal_codes import SignalCode

_MOST_ROWS = 40


def _draw_table(axes: Axes, rows: Sequence[Mapping[str, float]], style: str, title: str, about: str) -> None:
    values = np.array([list(row.values()) for row in rows])
    most = max(float(abs(values).max()), 0.3)
    axes.imshow(values, cmap="RdBu", vmin=-most, vmax=most, aspect="auto")
    for (row, column), value in np.ndenumerate(values):
        if abs(value) >= 0.05:
            ink = "white" if abs(value) > 0.6 * most else "black"
            axes.text(column, row, format(value, style), ha="center", va="center", fontsize=8, color=ink)
    axes.set_xticks(range(values.shape[1]), list(rows[0]))
    axes.set_title(title, loc="left")
    axes.set_xlabel(about)


def draw_codes(codes: Sequence[SignalCode], verdict: str) -> Picture:
    shown = sorted(enumerate(codes[:_MOST_ROWS], 1), key=lambda pair: pair[1].meaning["food"])
    figure = Picture(figsize=(12, 2 + 0.24 * len(shown)), layout="constrained")
    meaning, response, cost = figure.subplots(1, 3, sharey=True, width_ratios=(7, 5, 4))
    about = "its correlation with the writer's food underfoot, energy and action"
    _draw_table(meaning, [code.meaning for _, code in shown], "+.2f", "What a strong mark means", about)
    about = "change in the share of each action"
    _draw_table(response, [code.response for _, code in shown], "+.0%", "What receivers do about it", about)
    meaning.set_yticks(range(len(shown)), [f"world {number}, signal {code.signal}" for number, code in shown])
    cost.barh(range(len(shown)), [code.energy_lost for _, code in shown], color=COLOURS[0])
    cost.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    cost.set_title("What scrambling costs", loc="left")
    cost.set_xlabel("of the energy gathered")
    cost.spines[["top", "right"]].set_visible(False)
    some = f"the first {len(shown)} of " if len(shown) < len(codes) else ""
    figure.suptitle(f"Verdict: {verdict} ({some}{len(codes)} worlds)", fontweight="bold")
    return figure
