"""`evoarena plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evoarena
from evoarena.cli.options import Force, Json
from evoarena.cli.output import report_written


def plot(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="A run's folder, or several to compare.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf file to write.")],
    force: Force = False,
    json: Json = False,
) -> None:
    """Draw learning curves. Runs that differ only in their seeds are drawn as their mean, with a band."""
    evoarena.plot(runs, out, force=force)
    report_written(out, json, run=runs[0], runs=runs)
