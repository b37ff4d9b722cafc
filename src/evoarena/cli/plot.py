"""`evoarena plot`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evoarena
from evoarena.cli.options import Json
from evoarena.cli.output import report_written


def plot(
    run: Annotated[Path, Argument(help="A run's folder.")],
    out: Annotated[Path, Option(metavar="FILE", help="A .png, .svg or .pdf file to write.")],
    json: Json = False,
) -> None:
    """Draw a run's learning curves."""
    evoarena.plot(run, out)
    report_written(out, json, run=run)
