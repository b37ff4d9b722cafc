"""The command line, with one thin module for each command group. Each imports the library only when it runs."""

import os
import sys

import typer

from evoarena.children import HEADLESS_PYGAME
from evoarena.cli import (
    audit,
    bench,
    export,
    games,
    gym,
    kart,
    life,
    lightbot,
    play,
    plot,
    pods,
    record,
    report,
    roster,
)
from evoarena.cli.interrupts import heed_signals
from evoarena.cli.output import escape_unprintable, notify
from evoarena.errors import InputError

app = typer.Typer(
    help="Evolve game agents, and see what they learned.",
    epilog="Example: evoarena kart train --for 60s",
    no_args_is_help=True,
    add_completion=False,
    context_settings={"help_option_names": ["--help", "-h"]},
    pretty_exceptions_enable=False,
)

_TRAIN = "Train an agent for your own game"
_UNDERSTAND = "See what it learned"
_SHIP = "Take it into a game, or show it"
for panel, name, command, example in [
    (_TRAIN, "new", games.new, "duel --players 2"),
    (_TRAIN, "check", games.check, "duel.py"),
    (_TRAIN, "train", games.train, "duel.py --for 2m --run runs/duel"),
    (_UNDERSTAND, "play", play.play, "champion --track circuits/"),
    (_UNDERSTAND, "eval", games.evaluate, "runs/duel --against chaser"),
    (_UNDERSTAND, "audit", audit.audit, "champion"),
    (_UNDERSTAND, "report", report.report, "runs/duel --out report.html"),
    (_UNDERSTAND, "plot", plot.plot, "runs/kart/run-20270101-120000 --out curves.png"),
    (_SHIP, "export", export.export, "champion --to onnx --out driver.onnx"),
    (_SHIP, "roster", roster.roster, "runs/duel --levels 3 --out levels"),
    (_SHIP, "record", record.record, "racer --laps 1 --out race.html"),
    ("Measure this machine", "bench", bench.bench, "kart --json"),
]:
    app.command(name, epilog=f"Example: evoarena {name} {example}", rich_help_panel=panel)(command)  # type: ignore[type-var]
app.add_typer(gym.app, name="gym", rich_help_panel=_TRAIN)
for name, world in {"kart": kart, "pods": pods, "life": life, "lightbot": lightbot}.items():
    app.add_typer(world.app, name=name, rich_help_panel="Use a built-in world")


def main() -> None:
    """Exit with 0 when done, 1 when a check or goal was not met, and 2 on bad input."""
    heed_signals()
    escape_unprintable()
    os.environ.update(HEADLESS_PYGAME | os.environ)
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
