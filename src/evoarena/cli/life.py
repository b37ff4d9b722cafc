"""`evoarena life`."""

import dataclasses
import mimetypes
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import life_creatures, options
from evoarena.cli.life_creatures import Preset, RunArgument, chosen_settings
from evoarena.cli.output import clock, compiling_notice, notify, print_json, print_table, report_written, say
from evoarena.cli.progress import status_line

if TYPE_CHECKING:
    from evoarena import Progress
    from evoarena.life import RunResult, SignalReport

app = typer.Typer(
    help="An open-ended world of evolving brains.", epilog="Example: evoarena life run --for 5m", no_args_is_help=True
)
app.add_typer(life_creatures.app)

Ticks = Annotated[int, Option(help="The number of ticks for which each world evolves.")]
Arm = Annotated[
    list[str] | None,
    Option(
        metavar="KEY=VALUE|FILE.toml",
        help="A setting, or a file of settings, for this arm of the experiment alone; repeatable.",
    ),
]

_LISTED_SPECIES = 8


@app.command(epilog="Example: evoarena life run --for 8h --fresh --set terrain=generated --set width=200")
def run(
    preset: Preset = None,
    ticks: Annotated[int | None, Option(help="Stop when the run has this many ticks in total.")] = None,
    seed: options.Seed = None,
    json: options.Json = False,
    run: options.Run = None,
    fresh: options.Fresh = False,
    duration: options.For = None,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
) -> None:
    """Run a world, for a minute unless --for or --ticks is given. Ctrl-C saves and stops."""
    from evoarena.settings import parse_assignments

    with compiling_notice(), status_line() as show:
        result = evoarena.life.run(
            ticks=ticks,
            duration=duration,
            run=run,
            fresh=fresh,
            seed=seed,
            preset=preset,
            config=config,
            settings=parse_assignments(assignments or ()),
            workers=workers,
            on_census=lambda progress: show(_status(progress)),
            notify=notify,
        )
    if json:
        print_json(dataclasses.asdict(result))
    else:
        _report_run(result)


def _status(progress: "Progress") -> str:
    row = progress.row
    return (
        f"tick {row['tick']}{' (seeding)' if row['seeding'] else ''}  {row['population']} alive  "
        f"{row['births']:.1f} births a tick  generation {row['generation']:.0f}  {row['species']} species  "
        f"{progress.steps_per_second / 1e6:.2f}M decisions/s  {clock(progress.seconds_left)} left"
    )


def _report_run(result: "RunResult") -> None:
    if result.species:
        rows = (
            [str(one.id), str(one.members), one.diet, f"{one.prey_share:.0%}"]
            for one in result.species[:_LISTED_SPECIES]
        )
        print_table(["species", "members", "diet", "energy from attacks"], rows)
    say(
        "Actions: " + ", ".join(f"{name.replace('_', ' ')} {share:.1%}" for name, share in result.action_shares.items())
    )
    states = {
        "seeding": f"still being seeded, with {result.population} alive",
        "breeding": f"breeding, with {result.population} alive"
        + (f"; the last seeds fell at tick {result.last_seeded_tick}" if result.last_seeded_tick else ""),
        "frozen": f"frozen: {result.population} are alive, but none was born since tick {result.last_birth_tick}",
        "extinct": "extinct; --fresh with another --seed starts a new one",
    }
    if result.reseedings:
        say(f"Times that life collapsed and was seeded again: {result.reseedings}.")
    say(f"At tick {result.tick} the world is {states[result.status]}. Saved in {result.run}")


@app.command(epilog="Example: evoarena life experiment --b blocking_neighbours=4 --worlds 20")
def experiment(
    a: Arm = None,
    b: Arm = None,
    worlds: Annotated[
        int, Option("--worlds", "--seeds", help="The number of worlds in each arm. Each world has its own seed.")
    ] = 10,
    ticks: Ticks = 30_000,
    preset: Preset = None,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Compare two arms, --a and --b, each a set of settings. --preset, --config and --set apply to both."""
    from evoarena.settings import parse_assignments, read_toml, without_header

    arms = [chosen_settings(preset, config, assignments) for _ in range(2)]
    for arm, changes in zip(arms, (a, b), strict=True):
        for change in changes or ():
            arm |= parse_assignments([change]) if "=" in change else without_header(read_toml(Path(change)))
    with compiling_notice(), status_line() as show:
        result = evoarena.life.experiment(
            *arms,
            worlds=worlds,
            ticks=ticks,
            seed=seed or 0,
            workers=workers,
            cluster=cluster,
            on_world=lambda *n: show("{} of {} worlds".format(*n)),
        )
    if json:
        print_json(dataclasses.asdict(result))
        return
    print_table(
        ["measure", "A", "B", "B - A (95%)", "effect size g (95%)"],
        (
            [
                c.measure,
                f"{c.a:.4g}",
                f"{c.b:.4g}",
                f"{c.difference:{'.0f' if max(c.a, c.b) > 100 else '.2g'}}",
                f"{c.effect_size:.1f}" if c.effect_size else "",
            ]
            for c in result.comparisons
        ),
    )
    clear = [c.measure for c in result.comparisons if c.difference.low > 0 or c.difference.high < 0]
    say(f"Intervals that leave out 0: {', '.join(clear) or 'none'}. One in twenty does so by chance.")


@app.command(epilog="Example: evoarena life signals --preset foragers --out signals.png")
def signals(
    runs: Annotated[
        list[Path] | None, Argument(help="Test these runs instead of new worlds.", show_default=False)
    ] = None,
    worlds: Annotated[
        int,
        Option("--worlds", "--seeds", help="The number of worlds to evolve. As many control worlds are evolved too."),
    ] = 24,
    ticks: Ticks = 30_000,
    fork_ticks: Annotated[
        int, Option(help="Run each copy of a world for this many ticks, then count its descendants and energy.")
    ] = 200,
    out: Annotated[
        Path | None, Option(metavar="FILE.png", help="The picture to write; by default a new file in runs/life.")
    ] = None,
    force: options.Force = False,
    preset: Preset = None,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
    cluster: options.Cluster = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Test whether creatures communicate, say what the evidence supports, and draw what their marks mean."""
    from evoarena.runs.plots.pictures import picture_output
    from evoarena.runs.storage.folder import new_run_path

    picture = picture_output(out or new_run_path(Path("runs/life"), "signals", ".png"), force=force).path
    with compiling_notice(), status_line() as show:
        report = evoarena.life.signals(
            runs or worlds,
            settings=chosen_settings(preset, config, assignments),
            ticks=ticks,
            fork_ticks=fork_ticks,
            seed=seed or 0,
            workers=workers,
            cluster=cluster,
            on_world=lambda *counts: show("{} of {} worlds".format(*counts)),
        )
    if json:
        print_json(dataclasses.asdict(report) | {"out": picture})
    else:
        _report_signals(report)
    report.plot(picture, force=force)
    notify(f"What the marks mean is drawn in {picture}")


def _report_signals(report: "SignalReport") -> None:
    print_table(
        ["test", "mean over worlds (95%)", "found"],
        (
            [f.name, f"{f.estimate:.2f} bits" if f.unit == "bits" else f"{f.estimate:.1%}", "yes" if f.found else "no"]
            for f in report.findings
        ),
    )
    if report.reseeded:
        say(f"{report.reseeded} of the {report.worlds} worlds had collapsed and been seeded again.")
    say(f"Verdict: {report.verdict}. {report.meaning}")


@app.command(epilog="Example: evoarena life phylogeny runs/life/run-20270101-120000 --out tree.png")
def phylogeny(
    run: RunArgument,
    out: Annotated[
        Path, Option(metavar="FILE.png|FILE.csv", help="The picture (PNG, SVG or PDF) or the CSV table to write.")
    ],
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Draw the family tree of the living, or write it as ALife Data Standards CSV."""
    with compiling_notice():
        world = evoarena.life.World.load(run)
        is_picture = (mimetypes.guess_type(out)[0] or "").startswith(("image/", "application/pdf"))
        (world.plot_phylogeny if is_picture else world.export_phylogeny)(out, force=force)
    report_written(out, json, run=run)


@app.command(epilog="Example: evoarena life species runs/life/run-20270101-120000 --out muller.png")
def species(
    run: RunArgument,
    out: Annotated[Path, Option(metavar="FILE.png", help="The picture to write: PNG, SVG or PDF.")],
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Draw a run's species over time, as a Muller plot."""
    evoarena.life.plot_species(run, out, force=force)
    report_written(out, json, run=run)
