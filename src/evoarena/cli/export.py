"""`evoarena export`."""

from pathlib import Path
from typing import Annotated

from typer import Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, report_written


def export(
    agent: options.AnyAgent,
    to: Annotated[str, Option(metavar="js|csharp|gdscript|python|c|onnx|midi|wav", help="The format.")],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
    role: Annotated[str | None, Option(help="Only this one of the agent's roles.")] = None,
    think: options.Think = None,
    strength: options.Strength = None,
    seconds: Annotated[float, Option(help="For midi and wav: how long the music lasts.")] = 32.0,
    game: options.OtherGame = None,
    force: options.Force = False,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Write an agent's network for a game, or the beats that a kart plays while it drives."""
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
