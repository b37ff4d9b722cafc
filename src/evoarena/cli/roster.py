"""`evoarena roster`."""

import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, say
from evoarena.cli.seat_results import print_seats

if TYPE_CHECKING:
    from evoarena.matches.levels import Level


def roster(
    run: Annotated[
        str, Argument(help="A run folder. An agent file works too, but has no past champions to make levels from.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="The folder for level-1.json (the easiest) to level-N.json.")],
    levels: Annotated[int, Option(help="The number of levels, from 2 to 10.")] = 3,
    episodes: Annotated[
        int | None,
        Option(
            help="The number of episodes that measure each level; by default as many as it takes to tell the levels "
            "apart."
        ),
    ] = None,
    dial: Annotated[
        bool,
        Option(help="Allow levels that are the champion weakened by its strength dial, instead of past champions."),
    ] = True,
    game: options.OtherGame = None,
    force: options.Force = False,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Make difficulty levels from one run: agents from easy to hard, evenly spread by return or rating."""
    with compiling_notice():
        result = evoarena.roster(
            run,
            levels=levels,
            out=out,
            game=game,
            episodes=episodes,
            dial=dial,
            seed=seed or 0,
            workers=workers,
            force=force,
            notify=notify,
        )
    if json:
        print_json(dataclasses.asdict(result))
    elif result.levels:
        searches = bool(result.levels[-1].think)
        dialled = result.levels[0].strength < 1
        rows = ([*_row(one), *[f"{one.strength:g}"] * dialled, *[f"{one.think:,}"] * searches] for one in result.levels)
        print_table(
            ["file", "epoch", *_measures(result.levels[-1]), *["strength"] * dialled, *["think"] * searches], rows
        )
        say(f"Measured on {result.episodes} fresh episodes each; in brackets is the 95% interval.")
        for level in result.levels if len(result.levels[0].seats) > 1 else ():
            say(f"\n{level.file}:")
            print_seats(level.seats, level.roles, "the champion" if level.mean_return else "the level below")
    if result.shortfall:
        notify(result.shortfall)
        raise typer.Exit(1)


def _measures(level: "Level") -> list[str]:
    if not level.mean_return:
        return ["rating", "wins against the level below"]
    has_no_rewards = all(seat.wins is not None and not seat.mean_return for seat in level.seats)
    return ["points (a win is 1, a draw 0.5)" if has_no_rewards else "mean return"]


def _row(level: "Level") -> list[str]:
    if level.mean_return:
        return [str(level.file), f"{level.epoch:g}", f"{level.mean_return:.4g}"]
    return [str(level.file), f"{level.epoch:g}", f"{level.rating:.0f}", f"{level.wins:.0%}" if level.wins else ""]
