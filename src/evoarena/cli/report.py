"""`evoarena report`."""

import dataclasses
from pathlib import Path
from typing import Annotated

from typer import Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, say


def report(
    agent: options.AnyAgent,
    out: Annotated[Path, Option(metavar="FILE.html", help="The page to write.")] = Path("report.html"),
    episodes: Annotated[
        int | None, Option(help="The number of episodes in each match; by default as many as take about a second.")
    ] = None,
    duration: Annotated[
        str,
        Option(
            "--for",
            metavar="TIME",
            help="How long to train a counter-player, which looks for the agent's weak spots. 0 skips it.",
        ),
    ] = "20s",
    think: options.Think = None,
    game: options.OtherGame = None,
    force: options.Force = False,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Playtest an agent: would you ship it, and is the game fair?"""
    from evoarena.reports.tables import tables, verdict

    with compiling_notice():
        result = evoarena.report(
            agent,
            out=out,
            game=game,
            episodes=episodes,
            duration=duration,
            think=think,
            seed=seed or 0,
            workers=workers,
            force=force,
            notify=notify,
        )
    if json:
        print_json(dataclasses.asdict(result))
        return
    for table in tables(result):
        say(f"{table.title}. {table.remark}")
        print_table(table.header, table.rows)
    for note in result.notes:
        say(note)
    say(verdict(result))
    for finding in result.findings:
        say(f"- {finding.text}\n  Try: {finding.advice}")
    say(f"Wrote {out}")
