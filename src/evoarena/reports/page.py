"""A report as one HTML page, which needs no server and no network."""

import base64
import io
import json
import warnings
from collections.abc import Mapping
from html import escape
from pathlib import Path
from string import Template

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from evoarena.reports.replays import Replay
from evoarena.reports.results import Report
from evoarena.reports.tables import Table, tables, verdict

MARK = b'<meta name="generator" content="evoarena report">'
_TITLES = {
    "seat_advantage": "A seat has an advantage",
    "dominant_action": "One option dominates",
    "unused_action": "An action is of no use",
    "timeouts": "Episodes run out of time",
    "loses_to_script": "A simple player does better",
    "exploitable": "The agent can be exploited",
}


def page(report: Report, replays: Mapping[str, Replay]) -> str:
    """Return the page's HTML. `replays` is keyed by subject; each is shown beside its finding, or at the end."""
    parts = [f"<h1>Playtest of {escape(report.game)}</h1>", f"<p>{escape(verdict(report))}</p>"]
    for one in report.findings:
        text = f"<h3>{_TITLES[one.kind]}</h3><p>{escape(one.text)}</p><p><b>Try:</b> {escape(one.advice)}</p>"
        parts.append(f'<section class="finding beside"><div>{text}</div>{_player(replays.get(one.subject))}</section>')
    parts += map(_section, tables(report))
    shown = {one.subject for one in report.findings}
    if players := "".join(_player(replay) for subject, replay in replays.items() if subject not in shown):
        parts.append(f'<h2>Replays</h2><div class="beside">{players}</div>')
    parts += [f'<p class="faint">{escape(note)}</p>' for note in report.notes]
    template = Template(Path(__file__).with_name("page.html").read_text("utf-8"))
    text = template.substitute(title=escape(f"Playtest of {report.game}"), body="\n".join(parts))
    return text.encode(errors="replace").decode()


def _section(table: Table) -> str:
    rows = [
        f"<tr>{''.join(f'<{tag}>{escape(cell)}</{tag}>' for cell in row)}</tr>"
        for tag, row in [("th", table.header), *(("td", row) for row in table.rows)]
    ]
    plot = (
        f'<figure><img alt="{escape(table.axis)}" src="data:image/png;base64,{_plot(table)}"></figure>'
        if table.bars
        else ""
    )
    head = f'<h2>{table.title}</h2><p class="faint">{escape(table.remark)}</p>'
    return f'{head}<div class="beside"><div><table>{"".join(rows)}</table></div>{plot}</div>'


def _plot(table: Table) -> str:
    labels, figures = zip(*table.bars, strict=True)
    figure = Figure(figsize=(5, 0.8 + 0.3 * len(labels)), dpi=170, layout="constrained")
    axes = figure.add_subplot()
    errors = [[max(one.value - one.low, 0) for one in figures], [max(one.high - one.value, 0) for one in figures]]
    axes.barh(range(len(labels)), [one.value for one in figures], xerr=errors, color="#4c8fd6", height=0.65)
    axes.set_yticks(range(len(labels)), [label[:28] for label in labels], parse_math=False)
    axes.invert_yaxis()
    axes.set_xlabel(table.axis)
    axes.spines[["top", "right"]].set_visible(False)
    axes.locator_params("x", nbins=5)
    if "share" in table.axis:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    if table.mark is not None:
        axes.axvline(table.mark, color="#d9730d", linewidth=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about letters that the font lacks; the table beside the plot shows them
        figure.savefig(file := io.BytesIO(), format="png")
    return base64.b64encode(file.getvalue()).decode()


def _player(replay: Replay | None) -> str:
    if not (replay and replay.frames):
        return ""
    title = escape(replay.title)
    last = len(replay.frames) - 1
    return (
        f'<figure data-rate="{replay.steps_per_second}" data-frames="{escape(json.dumps(replay.frames))}">'
        f'<img alt="{title}"><p><button>Play</button><input type="range" aria-label="Step" max="{last}" value="0">'
        f"<output></output></p><figcaption><b>{title}.</b> {escape(replay.caption)}</figcaption></figure>"
    )
