"""`evoarena audit`."""

import dataclasses

import typer

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, say


def audit(
    agent: options.AnyAgent,
    game: options.OtherGame = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Test whether an agent has really learned, and show which senses it relies on. Exits with 1 if it fails."""
    with compiling_notice():
        report = evoarena.audit(agent, game=game, seed=seed or 0, workers=workers, notify=notify)
    if json:
        print_json(dataclasses.asdict(report))
    else:
        print_table(
            ["check", "", "with 95% intervals"],
            ([c.name, "pass" if c.passed else "FAIL", c.detail] for c in report.checks),
        )
        rows = {"whole agent": report.results} | {f"lost without {name}": loss for name, loss in report.losses.items()}
        cells = (
            [name, *(f"{e.value:.2f} ± {e.high - e.value:.2f}" for e in row.values())] for name, row in rows.items()
        )
        print_table(["", *report.results], cells)
        against = f" against {report.opponent}" if report.opponent else ""
        say(f"The agent {'passes' if report.passed else 'fails'}{against}.")
        say("This shows only whether it has learned. `evoarena report` says whether it is good enough.")
    if not report.passed:
        raise typer.Exit(1)
