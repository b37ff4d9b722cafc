"""`evoarena export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, report_written


def export(
    agent: options.AnyAgent,
    to: Annotated[
        str, Option(metavar="js|csharp|gdscript|python|c|onnx|midi|wav", help="The language or format to write.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
    role: Annotated[str | None, Option(help="Export only this role of an agent that has several.")] = None,
    think: options.Think = None,
    strength: options.Strength = None,
    seconds: Annotated[float, Option(help="For midi and wav: how long the music lasts.")] = 32.0,
    game: options.OtherGame = None,
    force: options.Force = False,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Export an agent as code or ONNX for use in a game, or export the music that a kart plays as it drives."""
    with compiling_notice():
        files = evoarena.export(
            agent,
            to=to,
            out=out,
            role=role,
            think=think,
            strength=strength,
            seconds=seconds,
            seed=seed or 0,
            game=game,
            force=force,
            notify=notify,
        )
    report_written(out if json else ", ".join(map(str, files)), json, agent=agent, to=to, files=files)
