"""`evoarena record`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, report_written


def record(
    target: Annotated[
        str,
        Argument(
            metavar="RUN|AGENT|GAME",
            help="What to record: a run, an agent, a game, a pod replay, champion, racer, pods, life or lightbot.",
        ),
    ],
    out: Annotated[
        Path, Option(metavar="FILE.html|FILE.gif", help="The file to write: a page with a replay, or an animated GIF.")
    ],
    seconds: Annotated[
        float | None, Option(help="The most seconds to record; by default 20 for a GIF and 900 for a page.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="random|SCRIPTED", help="For a game: who plays the other seats.")
    ] = None,
    game: options.OtherGame = None,
    track: Annotated[str | None, Option(metavar="FILE", help="For karts: a track file or a built-in name.")] = None,
    car: options.Car = None,
    laps: Annotated[int | None, Option(help="For karts: the number of laps; 2 by default.")] = None,
    difficulty: Annotated[
        str | None, Option(metavar="easy|medium|hard|expert", help="For racers: how fast they drive.")
    ] = None,
    ticks: Annotated[
        int | None, Option(help="For life: the number of ticks that the time-lapse spans; 5,000 by default.")
    ] = None,
    board: Annotated[str | None, Option(metavar="FILE", help="For Lightbot: a board file or a built-in name.")] = None,
    program: Annotated[str | None, Option(help="For Lightbot: the program to run; by default one is evolved.")] = None,
    force: options.Force = False,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Record a race, a game or a world in one file that anyone can watch without Python."""
    with compiling_notice():
        evoarena.record(
            target,
            out=out,
            seconds=seconds,
            against=against,
            game=game,
            track=track,
            car=car,
            laps=laps,
            difficulty=difficulty,
            ticks=ticks,
            board=board,
            program=program,
            force=force,
            seed=seed or 0,
            notify=notify,
        )
    report_written(out, json, target=target)
