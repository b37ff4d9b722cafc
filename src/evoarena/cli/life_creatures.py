"""`evoarena life save`, `release` and `fight`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, report_written, say
from evoarena.cli.progress import status_line
from evoarena.errors import InputError

app = typer.Typer()

Preset = Annotated[
    str | None, Option(metavar="classic|predators|foragers", help="The settings to start from; classic by default.")
]
RunArgument = Annotated[Path, Argument(help="A run's folder.")]
_Side = Annotated[Path, Argument(help="A run's folder, or a file of creatures from 'life save'.")]
_OtherPreset = Annotated[
    str | None,
    Option(
        metavar="classic|predators|foragers",
        help="Use this preset instead of the settings that the creatures evolved under.",
    ),
]


def chosen_settings(preset: str | None, config: Path | None, assignments: list[str] | None) -> dict[str, Any]:
    from evoarena.worlds.life.life_settings import LifeSettings

    return options.gathered(LifeSettings, config, assignments, preset=preset)


@app.command(epilog="Example: evoarena life save runs/life/run-20270101-120000 --out herd.json")
def save(
    run: RunArgument,
    out: Annotated[Path, Option(metavar="FILE.json", help="The file to write.")],
    species: Annotated[int | None, Option(metavar="ID", help="Save only creatures of this species.")] = None,
    creature: Annotated[int | None, Option(metavar="ID", help="Save only this creature.")] = None,
    count: Annotated[int, Option(help="The most creatures to save, up to 1,000.")] = 200,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Write the brains of a run's creatures, of one species, or of one creature to a file."""
    with compiling_notice():
        world = evoarena.life.World.load(run)
        world.save_creatures(out, species=species, creature=creature, count=count, force=force, notify=notify)
    report_written(out, json, run=run)


@app.command(epilog="Example: evoarena life release herd.json --set terrain=generated --out runs/life/colony")
def release(
    file: Annotated[Path, Argument(help="A file of creatures from 'life save'.")],
    out: Annotated[Path, Option(metavar="FOLDER", help="The folder for the new run.")],
    into: Annotated[
        Path | None,
        Option(metavar="RUN", help="Release them into a copy of this run's world; by default into an empty world."),
    ] = None,
    count: Annotated[
        int | None, Option(help="The number of creatures to release; by default 200, or as many as fit.")
    ] = None,
    preset: _OtherPreset = None,
    config: options.Config = None,
    assignments: options.Set = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Release saved creatures into another world, as a new run."""
    from evoarena.worlds.life.storage.creature_files import Creatures, settings_for, settings_needed

    changes = chosen_settings(preset, config, assignments) | ({} if seed is None else {"seed": seed})
    if into and preset:
        raise InputError("--into brings its own preset; leave out one of the two")
    with compiling_notice():
        group = Creatures.read(file)
        if into:
            world = evoarena.life.World.load(into).fork(**changes)
            needed = settings_needed([group]).items()
            if more := {key: n for key, n in needed if n > world.settings[key] and key not in changes}:
                notify(f"To hold these brains, the new world has {' and '.join(f'{k}={n}' for k, n in more.items())}.")
                world = world.fork(**more)
        else:
            world = evoarena.life.World(settings_for([group], changes).plain())
        before = world.population
        species = world.release(file, count=count)
        world.save(out)
    if json:
        print_json({"out": out, "species": species, "population": world.population})
    else:
        count = world.population - before
        say(f"Released {count} as species {species}. Let them live with: evoarena life run --run {out}")


@app.command(epilog="Example: evoarena life fight herd.json runs/life/run-20270101-120000")
def fight(
    a: _Side,
    b: _Side,
    worlds: Annotated[
        int, Option("--worlds", "--seeds", help="The number of maps. Each is played twice, with the sides swapped.")
    ] = 5,
    ticks: Annotated[int, Option(help="The most ticks that a bout may last.")] = 2000,
    count: Annotated[int, Option(help="The number of creatures that each side starts with.")] = 200,
    preset: _OtherPreset = None,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Put two evolved populations on the two halves of a map, and see whose descendants survive."""
    with compiling_notice(), status_line() as show:
        result = evoarena.life.fight(
            a,
            b,
            worlds=worlds,
            ticks=ticks,
            count=count,
            settings=chosen_settings(preset, config, assignments),
            seed=seed or 0,
            workers=workers,
            cluster=cluster,
            on_world=lambda *counts: show("{} of {} bouts".format(*counts)),
            notify=notify,
        )
    if json:
        print_json(dataclasses.asdict(result))
        return
    rows = ([str(value) for value in dataclasses.astuple(bout)] for bout in result.bouts)
    print_table(["seed", "A's side", "ticks", "A alive", "B alive"], rows)
    verdict = {"a": f"{a} wins", "b": f"{b} wins", None: "It is too close to call"}[result.winner]
    say(f"{verdict}: A's share of the survivors is {result.share:.0%}.")
