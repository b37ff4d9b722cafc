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
            help="A run, an agent file, teacher, champion, pod replays, or a game as `train` takes it.",
        ),
    ] = None,
    game: Annotated[str | None, Option(help="In place of the game that the run or agent remembers.")] = None,
    port: Annotated[int | None, Option(help="By default 8765, or any free port if that is taken.")] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the address.")] = False,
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
