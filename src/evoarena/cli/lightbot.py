"""`evoarena lightbot`."""

import contextlib
import dataclasses
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, say
from evoarena.cli.progress import status_line

if TYPE_CHECKING:
    from evoarena.lightbot import Outcome

app = typer.Typer(
    help="Lightbot: find short programs, and prove when none is shorter.",
    epilog="Example: evoarena lightbot solve tower",
    no_args_is_help=True,
)

Board = Annotated[str, Argument(help="A board file, a JSON map file, or a name from 'lightbot boards'.")]
Entry = Annotated[int | None, Option(help="Which map of a JSON file to use, counting from 0.")]
Recursion = Annotated[bool, Option("--recursion", help="Let routines call themselves and each other.")]


def _settings(config: Path | None, assignments: list[str] | None, recursion: bool) -> dict[str, Any]:
    from evoarena.worlds.lightbot.settings import LightbotSettings

    return options.gathered(LightbotSettings, config, assignments, recursion=recursion or None)


def _program_text(program: str) -> str:
    from evoarena.files import read_text
    from evoarena.worlds.lightbot.program import TEXT_LIMIT

    is_file = False
    with contextlib.suppress(OSError):  # a program may be too long to be a file's name
        is_file = Path(program).is_file()
    return read_text(Path(program), limit=2 * TEXT_LIMIT) if is_file else program


def _summary(outcome: "Outcome") -> str:
    if outcome.solved:
        return f"lights every lamp with {outcome.length} commands, in {outcome.actions} actions"
    return f"leaves {outcome.dark} dark{', and loops for ever' if outcome.loops else ''}"


def _report(outcome: "Outcome", as_json: bool, *more: str) -> None:
    if as_json:
        print_json(dataclasses.asdict(outcome))
    else:
        say("\n".join([outcome.program, f"This {_summary(outcome)}.", *more]))
    if not outcome.solved:
        raise typer.Exit(1)


@app.command(epilog="Example: evoarena lightbot run stairs 'main: 1 1 1 | f1: J J X'")
def run(
    board: Board,
    program: Annotated[str, Argument(help="The program's text in quotes, or its file.")],
    entry: Entry = None,
    recursion: Recursion = False,
    config: options.Config = None,
    assignments: options.Set = None,
    json: options.Json = False,
) -> None:
    """Run a program on a board. Exits with 1 if the program does not light every lamp."""
    loaded = evoarena.lightbot.load_board(board, entry=entry, notify=notify)
    settings = _settings(config, assignments, recursion)
    with compiling_notice():
        outcome = evoarena.lightbot.run(loaded, _program_text(program), settings=settings)
    _report(outcome, json)


@app.command(epilog="Example: evoarena lightbot evolve quarry --method classic --set cohort=5000 --patience 300")
def evolve(
    board: Board,
    method: Annotated[
        str,
        Option(
            metavar="anneal|classic", help="How to search: by simulated annealing, or by the classic genetic algorithm."
        ),
    ] = "anneal",
    duration: options.For = None,
    generations: Annotated[
        int | None, Option(help="Stop after this many generations. The same seed then gives the same result.")
    ] = None,
    patience: Annotated[int | None, Option(help="Stop after this many generations without improvement.")] = None,
    exchange: Annotated[
        Path | None, Option(metavar="DIR", help="Swap programs with other searches that use this folder.")
    ] = None,
    entry: Entry = None,
    recursion: Recursion = False,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Search for a short program, for 10 s unless another limit is given. Ctrl-C prints the best so far."""
    with compiling_notice(), status_line() as show:
        best = evoarena.lightbot.evolve(
            evoarena.lightbot.load_board(board, entry=entry, notify=notify),
            method=method,
            duration=duration,
            generations=generations,
            patience=patience,
            settings=_settings(config, assignments, recursion),
            exchange=exchange,
            seed=seed or 0,
            workers=workers,
            on_improvement=lambda best: show(f"{best.seconds:.1f} s: the best {_summary(best)}"),
        )
    _report(best, json, f"{best.evaluations:,} programs were tried in {best.seconds:.1f} s.")


@app.command(epilog="Example: evoarena lightbot solve my-board.txt --program 'main: F F J X' --for 5m")
def solve(
    board: Board,
    duration: options.For = None,
    program: Annotated[
        str | None, Option(help="A program of your own, as text or a file, to check whether it is the shortest.")
    ] = None,
    entry: Entry = None,
    recursion: Recursion = False,
    config: options.Config = None,
    assignments: options.Set = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Find a shortest program and prove that none is shorter. Stops after 60 s unless --for is given."""
    loaded = evoarena.lightbot.load_board(board, entry=entry, notify=notify)
    settings = _settings(config, assignments, recursion)
    text = None if program is None else _program_text(program)
    with compiling_notice(), status_line() as show:
        own = [] if text is None else [f"Yours {_summary(evoarena.lightbot.run(loaded, text, settings=settings))}."]
        best = evoarena.lightbot.solve(
            loaded,
            duration=duration,
            program=text,
            settings=settings,
            seed=seed or 0,
            workers=workers,
            on_progress=lambda best: show(f"None is shorter than {best.lower_bound}; the best {_summary(best)}"),
        )
    proof = "Proven: none is shorter." if best.solved else "Proven: no program that fits the slots wins."
    _report(best, json, proof if best.proven else f"Not proven: a shortest has at least {best.lower_bound}.", *own)


@app.command(epilog="Example: evoarena lightbot boards tower > my-board.txt")
def boards(
    board: Annotated[
        str | None, Argument(help="Print this board as text, instead of the list.", show_default=False)
    ] = None,
    entry: Entry = None,
    json: options.Json = False,
) -> None:
    """List the built-in boards, from easy to hard, or print a board or a JSON map as text."""
    from evoarena.worlds.lightbot.board_files import BUILT_IN

    loaded = [
        evoarena.lightbot.load_board(name, entry=entry, notify=notify) for name in ([board] if board else BUILT_IN)
    ]
    if json:
        print_json({"boards": [dataclasses.asdict(one) for one in loaded]})
    elif board:
        say(str(loaded[0]).rstrip())
    else:
        print_table(
            ["board", "size", "lamps"],
            ([b.name, f"{len(b.heights[0])} × {len(b.heights)}", str(len(b.lamps))] for b in loaded),
        )
