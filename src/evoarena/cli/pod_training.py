"""`evoarena pods train`, `export` and `tune`."""

import dataclasses
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import games, options
from evoarena.cli.output import clock, notify, report_training, report_written, say
from evoarena.cli.pod_reports import report_match
from evoarena.cli.training import TrainingOptions, training_command

if TYPE_CHECKING:
    from evoarena import Progress

app = typer.Typer()


@app.command(epilog="Example: evoarena pods train --for 10m --run runs/team")
@training_command
def train(
    training: TrainingOptions,
    league: Annotated[
        str | None, Option(metavar="gold|legend", help="The league to train in; for a new run, legend by default.")
    ] = None,
    from_agent: Annotated[
        str | None, Option("--from", metavar="AGENT", help="Start from a team's run or file, or champion.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Train a team of pods by self-play, for a minute by default. The run folder then works as a BOT."""
    with training.arguments(_team_status) as chosen:
        result = evoarena.pods.train(league=league, from_agent=from_agent, **chosen)
    games.report(result, json)


def _team_status(progress: "Progress") -> str:
    row = progress.row
    return (
        f"epoch {row['epoch']}  rating {row['champion_score']:.0f}  "
        f"beats heuristic {row['champion_wins_against_heuristic']:.0%}  "
        f"{progress.steps_per_second / 1e6:.2f}M steps/s  {clock(progress.seconds_left)} left"
    )


@app.command(epilog="Example: evoarena pods export champion --to cpp --out bot.cpp")
def export(
    agent: Annotated[str, Argument(help="A run of `pods train`, an agent file, or champion.")],
    to: Annotated[str, Option(metavar="python|cpp", help="The language.")],
    out: Annotated[Path, Option(metavar="FILE", help="The file to write.")],
    league: Annotated[
        str | None, Option(metavar="gold|legend", help="The league to submit to; by default the team's own, or legend.")
    ] = None,
    search_ms: Annotated[
        float | None, Option(help="How long a C++ entry searches in each turn: 40 by default, or 0 for no search.")
    ] = None,
    force: options.Force = False,
    json: options.Json = False,
) -> None:
    """Write a team as one file to paste into the contest."""
    evoarena.pods.export(agent, to=to, out=out, league=league, search_ms=search_ms, force=force, notify=notify)
    report_written(out, json, agent=agent, to=to)


@app.command(
    epilog="Example: evoarena pods tune examples/pod_bot.py --param DRIFT=0:6 --param EASE_ANGLE=10:180:int --for 2m"
)
@training_command
def tune(
    training: TrainingOptions,
    bot: Annotated[str, Argument(metavar="BOT", help="A script, or a command in quotes.")],
    params: Annotated[
        list[str],
        Option(
            "--param",
            metavar="NAME=LOW:HIGH",
            help="An environment variable to tune; add :int for whole numbers. Repeatable.",
        ),
    ],
    against: Annotated[str | None, Option(metavar="BOT", help="The opponent; by default the untuned bot.")] = None,
    league: Annotated[str | None, Option(metavar="bronze|silver|gold|legend", help="legend by default.")] = None,
    check_games: Annotated[int, Option(help="How many fresh games the tuned bot plays against the untuned.")] = 100,
    json: options.Json = False,
) -> None:
    """Evolve the constants of your own bot, for a minute by default. Ctrl-C saves and stops."""
    with training.arguments(_tuning_status) as chosen:
        result = evoarena.pods.tune(bot, params, against=against, league=league, check_games=check_games, **chosen)
    check = result.check
    if not json:
        if check:
            report_match(dataclasses.replace(check, bots=["the tuned bot", "its start"]), "--check-games")
        say(f"The best values so far, as a BOT: {shlex.quote(result.bot)}")
    report_training(
        result.training,
        json,
        values=result.values,
        bot=result.bot,
        start=result.start,
        check=check and dataclasses.asdict(check),
    )
    if check and check.doubt:
        notify(f"No verdict: {check.doubt}")
        raise typer.Exit(1)


def _tuning_status(progress: "Progress") -> str:
    row = progress.row
    return (
        f"epoch {row['epoch']}  {row['agent_steps']} games  the best wins {row['champion_wins']:.0%}, "
        f"with a lead of {row['champion_score']:.1f}  {clock(progress.seconds_left)} left"
    )
