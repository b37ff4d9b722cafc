"""The command line: one thin module a command group. Each imports the library only when a command runs."""

import sys

import typer

from evoarena.cli import audit, bench, export, games, gym, kart, life, lightbot, play, plot, pods, record, roster
from evoarena.cli.interrupts import heed_signals
from evoarena.cli.output import escape_unprintable, notify
from evoarena.errors import InputError

app = typer.Typer(
    help="Evolve game agents, and see what they learned.",
    epilog="Example: evoarena kart train --for 60s",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
app.command(epilog="Example: evoarena new duel --players 2")(games.new)
app.command(epilog="Example: evoarena check duel.py")(games.check)
app.command(epilog="Example: evoarena train duel.py --for 2m --run runs/duel")(games.train)
app.command("eval", epilog="Example: evoarena eval runs/duel --against chaser")(games.evaluate)
app.command(epilog="Example: evoarena play champion --track circuits/")(play.play)
app.add_typer(kart.app, name="kart")
app.add_typer(pods.app, name="pods")
app.add_typer(life.app, name="life")
app.add_typer(lightbot.app, name="lightbot")
app.add_typer(gym.app, name="gym")
app.command(epilog="Example: evoarena audit champion")(audit.audit)
app.command(epilog="Example: evoarena plot runs/kart/run-20270101-120000 --out curves.png")(plot.plot)
app.command(epilog="Example: evoarena export champion --to onnx --out driver.onnx")(export.export)
app.command(epilog="Example: evoarena roster runs/duel --levels 3 --out levels")(roster.roster)
app.command(epilog="Example: evoarena record racer --laps 1 --out race.html")(record.record)
app.command(epilog="Example: evoarena bench kart --json")(bench.bench)


def main() -> None:
    """Exit with 0 when done, 1 when a check or goal was not met, and 2 on bad input."""
    heed_signals()
    escape_unprintable()
    try:
        app(prog_name="evoarena")
    except InputError as error:
        notify(f"Error: {error}")
        sys.exit(2)
    except OSError as error:  # such as a name that is too long, or output to a full disk
        notify(f"Error: {error.filename or 'the output'}: {error.strerror or error}")
        sys.exit(2)
    except MemoryError:
        notify("Error: there is not enough memory; choose a smaller population or world")
        sys.exit(2)
