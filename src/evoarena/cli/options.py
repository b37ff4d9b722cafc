"""Options that mean the same in every command that has them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from evoarena.cli.output import notify

if TYPE_CHECKING:
    from evoarena.settings import Settings

_RUN = "Run options"

Json = Annotated[bool, Option("--json", help="Print one JSON object instead of text.")]
Seed = Annotated[int | None, Option(help="The random seed; 0 by default.", show_default=False)]
Run = Annotated[
    Path | None,
    Option(
        metavar="DIR",
        help="The run's folder; by default the newest run of the same game or preset.",
        rich_help_panel=_RUN,
    ),
]
Learner = Annotated[
    str | None,
    Option(
        metavar="auto|evolution|gradient|value", help="The learning method; by default it is chosen to suit the game."
    ),
]
Fresh = Annotated[bool, Option("--fresh", help="Start a new run instead of resuming one.", rich_help_panel=_RUN)]
For = Annotated[
    str | None,
    Option("--for", metavar="TIME", help="Stop after this long, such as 90s, 5m or 8h.", rich_help_panel=_RUN),
]
Config = Annotated[Path | None, Option(metavar="FILE.toml", help="Read settings from a file.", rich_help_panel=_RUN)]
Set = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a setting; repeatable.", rich_help_panel=_RUN)
]
Workers = Annotated[
    int | None, Option(help="The number of threads or processes; by default one for each core.", rich_help_panel=_RUN)
]
Cluster = Annotated[
    str | None,
    Option(
        metavar="ADDRESS|local",
        help="Use the workers of the Dask scheduler at this address, or start a local cluster.",
        rich_help_panel=_RUN,
    ),
]
Epochs = Annotated[int | None, Option(help="Stop when the run has this many epochs in total.")]
Force = Annotated[
    bool, Option("--force", help="Replace an existing file, even one that was edited or that evoarena did not write.")
]
AnyAgent = Annotated[str, Argument(help="A run folder, an agent file, or a built-in kart: champion or racer.")]
OtherGame = Annotated[
    str | None, Option("--game", metavar="GAME", help="Use this game instead of the one that the agent was trained in.")
]
Car = Annotated[
    Path | None, Option(metavar="TOML", help="A file that describes the car: top_speed, engine, grip, size and more.")
]
Tracks = Annotated[
    list[str] | None,
    Option(
        "--track", metavar="FILE|DIR", help="A track file, a folder of them, or a built-in track's name; repeatable."
    ),
]


def gathered(
    model: "type[Settings]", config: Path | None, assignments: list[str] | None, **named: Any
) -> dict[str, Any]:
    """Gather the settings from --config, the environment, --set, and `named` options such as --preset."""
    from evoarena.settings import gather_overrides, parse_assignments

    return gather_overrides(model, config, parse_assignments(assignments or ()), notify, **named)


Scale = Annotated[
    float, Option(metavar="X", help="Multiply the tracks' coordinates and widths by X, such as 10 for a 1:10 model.")
]
Think = Annotated[
    int | None,
    Option(
        metavar="N",
        help="For an agent that can search: the number of positions to search for each move. 0 turns the search off.",
    ),
]
Strength = Annotated[
    float | None,
    Option(
        metavar="0..1",
        help="Make the agent play worse on purpose: 1 is its best, and 0 is a little better than random play.",
    ),
]
ThinkMs = Annotated[float | None, Option(help="End each search after this many milliseconds.")]
