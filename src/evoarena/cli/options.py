"""Options that mean the same in every command that has them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evoarena.cli.output import notify

if TYPE_CHECKING:
    from evoarena.settings import Settings

_RUN = "Run options"

Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
Seed = Annotated[int | None, Option(help="Where all randomness comes from; 0 by default.", show_default=False)]
Run = Annotated[
    Path | None, Option(metavar="DIR", help="The run's folder; by default the newest that fits.", rich_help_panel=_RUN)
]
Learner = Annotated[
    str | None,
    Option(metavar="auto|evolution|gradient|value", help="How to learn; by default chosen from the game's shape."),
]
Fresh = Annotated[bool, Option("--fresh", help="Start a new run instead of resuming one.", rich_help_panel=_RUN)]
For = Annotated[
    str | None, Option("--for", metavar="TIME", help="Stop after this long: 90s, 5m, 8h.", rich_help_panel=_RUN)
]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Read settings from a file.", rich_help_panel=_RUN)]
Set = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; repeatable.", rich_help_panel=_RUN)
]
Workers = Annotated[int | None, Option(help="How many work at once; by default one a core.", rich_help_panel=_RUN)]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS|local", help="Use a Dask cluster's workers.", rich_help_panel=_RUN)
]
Epochs = Annotated[int | None, Option(help="Stop when the run has this many in total.")]
Force = Annotated[bool, Option("--force", help="Replace a file even if it is not as evoarena wrote it.")]
AnyAgent = Annotated[str, Argument(help="A run folder, an agent file, champion or racer.")]
OtherGame = Annotated[str | None, Option("--game", metavar="GAME", help="In place of the agent's own game.")]
Car = Annotated[Path | None, Option(metavar="TOML", help="A car's file: top_speed, engine, grip, size and more.")]
Tracks = Annotated[
    list[str] | None,
    Option("--track", metavar="FILE|DIR", help="A track file, a folder, or a built-in name; repeatable."),
]


def gathered(
    model: "type[Settings]", config: Path | None, assignments: list[str] | None, **named: Any
) -> dict[str, Any]:
    """The settings that --config, the environment, --set and options of their own ask for."""
    from evoarena.settings import gather_overrides, parse_assignments

    return gather_overrides(model, config, parse_assignments(assignments or ()), notify, **named)


Scale = Annotated[float, Option(metavar="X", help="Multiply the tracks' coordinates and widths: 10 for a 1:10 model.")]
Think = Annotated[
    int | None,
    Option(metavar="N", help="For an agent that can search: the positions that it looks at for a move, or 0 for none."),
]
Strength = Annotated[
    float | None, Option(metavar="0..1", help="Make the agent play worse on purpose. Even steps are even in strength.")
]
ThinkMs = Annotated[float | None, Option(help="End each search after so many milliseconds.")]
