"""`evoarena pods`."""

import dataclasses
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options, pod_training
from evoarena.cli.output import compiling_notice, notify, print_json, print_table, say, write_now
from evoarena.cli.pod_reports import report_match
from evoarena.cli.progress import status_line
from evoarena.errors import InputError
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.sim.rule_numbers import FIRST_TURN_MS, LAPS, TURN_MS

app = typer.Typer(
    help="Pod racing: an exact simulator, an arena, and bots to train, tune and submit.",
    epilog="Example: evoarena pods match champion ./my-bot",
    no_args_is_help=True,
)
app.add_typer(pod_training.app)

_MOST_UNTIL_SURE = 2000


Bots = Annotated[
    list[str],
    Argument(
        metavar="BOT...",
        help="Each is a built-in bot (heuristic, genetic, policy or champion), a run, a script, or a command in "
        "quotes.",
    ),
]
ThinkMs = Annotated[float, Option(help="Built-in bots answer within this many milliseconds.")]
Simulations = Annotated[
    int | None,
    Option(
        help="Let built-in bots try this many plans a turn, instead of using --think-ms. Games are then repeatable."
    ),
]
Horizon = Annotated[int | None, Option(help="The number of turns that a planning bot looks ahead.")]
Maps = Annotated[
    list[str] | None, Option("--map", metavar="N|FILE", help="A standard map's number, or a map file; repeatable.")
]
ServerClock = Annotated[
    bool,
    Option("--server-clock", help="Allow one extra turn to reach the next checkpoint, as the contest's server does."),
]


def _input_lines() -> Iterator[str]:
    from evoarena.worlds.pods.sim.protocol import LINE_LIMIT

    while line := sys.stdin.buffer.readline(LINE_LIMIT):
        yield line.decode("utf-8-sig", errors="replace")


@app.command(epilog="Example: evoarena pods match genetic 'python my_bot.py' --games 100 --think-ms 10")
def match(
    context: typer.Context,
    bots: Bots,
    games: Annotated[
        int, Option(help="The number of games for each pair of bots. Each map is played from both sides.")
    ] = 20,
    until_sure: Annotated[
        bool,
        Option(
            "--until-sure",
            help="Play until a sequential test gives a verdict, for at most --games games, by default 2,000.",
        ),
    ] = False,
    league: Annotated[
        str,
        Option(
            metavar="bronze|silver|gold|legend",
            help="The league whose rules apply. In bronze and silver, a team has one pod.",
        ),
    ] = "legend",
    think_ms: ThinkMs = TURN_MS,
    simulations: Simulations = None,
    horizon: Horizon = None,
    maps: Maps = None,
    laps: Annotated[int, Option(help="The number of laps in each race.")] = LAPS,
    server_clock: ServerClock = False,
    limit_ms: Annotated[
        float | None,
        Option(help="A bot loses if a turn takes it longer than this; by default 75, or --think-ms if that is more."),
    ] = None,
    first_limit_ms: Annotated[
        float, Option(help="The time limit for a bot's first turn, including its start-up.")
    ] = FIRST_TURN_MS,
    replays: Annotated[
        Path | None, Option(metavar="DIR", help="The folder to save the games in; by default a new one in runs/pods.")
    ] = None,
    no_replays: Annotated[bool, Option("--no-replays", help="Save no games.")] = False,
    workers: Annotated[
        int | None, Option(help="The number of games to play at once; by default one for each core.")
    ] = None,
    cluster: options.Cluster = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Find out which bot is better. With more than two, every pair plays."""
    from evoarena.runs.storage.folder import new_run_path
    from evoarena.worlds.pods.sim.maps import load_maps

    is_counted = getattr(context.get_parameter_source("games"), "name", "") != "DEFAULT"
    # Matches that are started in the same second must not meet in one folder.
    folder = None if no_replays else replays or new_run_path(Path("runs/pods"), "match", f"-{os.getpid()}")
    with compiling_notice(), status_line() as show:
        result = evoarena.pods.match(
            bots,
            games=games if is_counted or not until_sure else _MOST_UNTIL_SURE,
            until_sure=until_sure,
            league=league,
            effort=Effort(think_ms=think_ms, simulations=simulations, horizon=horizon),
            maps=load_maps(maps or (), notify=notify),
            laps=laps,
            server_clock=server_clock,
            limit_ms=limit_ms,
            first_limit_ms=first_limit_ms,
            replays=folder,
            seed=seed or 0,
            workers=workers,
            cluster=cluster,
            on_game=lambda done, total: show(f"{done} of {total} games played"),
            notify=notify,
        )
    if json:
        print_json(dataclasses.asdict(result) | {"replays": folder})
    else:
        report_match(result)
        if folder:
            say(f"Watch the games with: evoarena play {folder}")
    if result.doubt:
        notify(f"No verdict: {result.doubt}")
        raise typer.Exit(1)


@app.command("time-attack", epilog="Example: evoarena pods time-attack heuristic genetic champion --think-ms 5")
def time_attack(
    bots: Bots,
    think_ms: ThinkMs = TURN_MS,
    simulations: Simulations = None,
    horizon: Horizon = None,
    maps: Maps = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Count the turns that each bot needs for three laps, with collisions off. By default it races all 13 maps."""
    from evoarena.worlds.pods.sim.maps import load_maps

    effort = Effort(think_ms=think_ms, simulations=simulations, horizon=horizon)
    names = maps or [str(number + 1) for number in range(len(evoarena.pods.MAPS))]
    turns = []
    with compiling_notice(), status_line() as show:
        for name, course in zip(names, load_maps(names, notify=notify), strict=True):
            show(f"Map {name}")
            turns.append(
                [evoarena.pods.time_attack(bot, course, effort=effort, seed=seed or 0, notify=notify) for bot in bots]
            )
    if json:
        print_json({"bots": bots, "maps": names, "turns": turns})
    else:
        rows = ([name, *(str(n or "did not finish") for n in row)] for name, row in zip(names, turns, strict=True))
        print_table(["map", *bots], rows)


@app.command(epilog="Example: evoarena pods bot champion --think-ms 50")
def bot(
    name: Annotated[
        str, Argument(metavar="BOT", help="A built-in bot (heuristic, genetic, policy or champion), or a run.")
    ],
    think_ms: ThinkMs = TURN_MS,
    simulations: Simulations = None,
    horizon: Horizon = None,
    seed: options.Seed = None,
) -> None:
    """Play one game by the contest's protocol, on standard input and output."""
    from evoarena.worlds.pods.bots.contest import play_contest

    effort = Effort(think_ms=think_ms, simulations=simulations, horizon=horizon)
    play_contest(name, _input_lines(), write_now, effort=effort, seed=seed or 0, notify=notify)


@app.command(epilog="Example: java -jar cg-brutaltester.jar -o -r 'evoarena pods referee' -p1 ./new -p2 ./old")
def referee(server_clock: ServerClock = False, seed: options.Seed = None) -> None:
    """Referee one game by cg-brutaltester's old protocol. Without --seed, each game gets a random map."""
    import secrets

    from evoarena.worlds.pods.sim.referee import referee

    chosen = secrets.randbits(63) if seed is None else seed
    with compiling_notice():
        referee(_input_lines(), write_now, seed=chosen, server_clock=server_clock, notify=notify)


@app.command(epilog="Example: evoarena pods replay runs/pods/match-20270101-120000/game-0001.jsonl.gz")
def replay(
    traces: Annotated[Path, Argument(help="A JSON Lines file with one race on each line. It may be gzipped.")],
) -> None:
    """Simulate saved races again from their moves, and print them with `pods`, `winner` and `end` recomputed."""
    from evoarena.worlds.pods.sim.replays import as_line

    if traces.is_dir():
        raise InputError(f"{traces}: is a folder; name one of the files in it")
    with compiling_notice():
        for trace in evoarena.pods.replay(traces, notify=notify):
            write_now(as_line(trace))


@app.command(
    epilog="Example: evoarena pods rerun runs/pods/match-20270101-120000/game-0001.jsonl.gz ./new --team 0 --turn 1"
)
def rerun(
    game: Annotated[Path, Argument(help="A saved game.")],
    command: Annotated[str, Argument(metavar="BOT", help="A script, or a command in quotes.")],
    turn: Annotated[int | None, Option(help="Stop after this turn; by default after the last.")] = None,
    team: Annotated[
        int | None, Option(min=0, max=1, help="The team whose input the bot gets; by default the team that it played.")
    ] = None,
    json: options.Json = False,
) -> None:
    """Feed a saved game's input to a bot again, without a time limit, and show what it says."""
    from evoarena.worlds.pods.arena.rerun import rerun

    answers = []
    with compiling_notice():
        for answer in rerun(game, command, team=team, last_turn=turn):
            answers.append(answer._asdict())
            if answer.stderr:
                notify(answer.stderr.rstrip("\n"))
            moves = [" ".join(line.split()[:3]) for line in answer.lines]
            was = f"  (in the game: {' | '.join(answer.saved)})" if answer.saved and moves != answer.saved else ""
            if not json:
                say(f"turn {answer.turn}: {answer.fault or ' | '.join(answer.lines) + was}")
    if json:
        print_json({"turns": answers})
    if answers[-1]["fault"]:
        raise typer.Exit(1)
