"""`evoarena play`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify


def play(
    target: Annotated[
        str | None,
        Argument(
            metavar="[RUN|AGENT|GAME]",
            help="What to open: a run, an agent file, teacher, champion, racer, pod replays, or any game that `train` "
            "takes.",
        ),
    ] = None,
    game: Annotated[
        str | None, Option(help="Use this game instead of the one that the run or agent was trained in.")
    ] = None,
    port: Annotated[
        int | None, Option(help="The port to serve on; by default 8765, or any free port if 8765 is taken.")
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Print the address, and do not open a browser.")] = False,
    runs: Annotated[Path, Option(metavar="DIR", help="The folder of runs to show and to train in.")] = Path("runs"),
    tracks: options.Tracks = None,
    seed: options.Seed = None,
    scale: options.Scale = 1.0,
    car: options.Car = None,
    think: options.Think = None,
    think_ms: options.ThinkMs = None,
) -> None:
    """Watch, play against and train agents in the browser."""
    with compiling_notice():
        evoarena.play(
            target,
            game=game,
            port=port,
            browser=not no_browser,
            runs=runs,
            tracks=tracks or (),
            scale=scale,
            car=car,
            think=think,
            think_ms=think_ms,
            seed=seed or 0,
            notify=notify,
        )
