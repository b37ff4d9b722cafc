"""`evoarena new`, `check`, `train` and `eval`: the commands for any game."""

import dataclasses
import enum
import math
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

import evoarena
from evoarena.cli import options
from evoarena.cli.output import clock, compiling_notice, notify, print_json, report_training, say
from evoarena.cli.seat_results import print_seats
from evoarena.cli.training import TrainingOptions, training_command

if TYPE_CHECKING:
    from evoarena import Progress, TrainResult

_GAMES = (
    "The game: a .py, .mjs, .ts or .gd file, a .NET project, a shared library, a Gymnasium id or a PettingZoo module."
)
Game = Annotated[str, Argument(help=_GAMES)]


class Language(enum.StrEnum):
    PYTHON = enum.auto()
    C = enum.auto()
    JS = enum.auto()
    GDSCRIPT = enum.auto()
    CSHARP = enum.auto()


def new(
    context: typer.Context,
    name: Annotated[str, Argument(help="The game's name. Its file is named after it.")],
    players: Annotated[int, Option(help="The number of players: 1 to 16, or with --turns, 2 to 16.")] = 1,
    turns: Annotated[
        bool, Option("--turns", help="Make a game that is played in turns, by default by two players.")
    ] = False,
    language: Annotated[
        Language, Option(case_sensitive=False, help="The game's language. For C++, choose c.")
    ] = Language.PYTHON,
    json: options.Json = False,
) -> None:
    """Write a small working game, to edit into your own."""
    from evoarena.games.starters import write_starter

    source = context.get_parameter_source("players")
    if turns and source and source.name == "DEFAULT":
        players = 2
    files, commands = write_starter(name, players, language.value, has_turns=turns)
    if json:
        print_json({"files": files, "next": commands})
    else:
        say(f"Wrote {' and '.join(map(str, files))}. Next:" + "".join(f"\n  {command}" for command in commands))


def check(game: Game, json: options.Json = False) -> None:
    """Play some episodes of a game, and report faults that would crash training or keep it from learning."""
    from evoarena.learners.game_training import checked_spec

    with compiling_notice():
        spec = checked_spec(game, notify)
    if json:
        facts_of_spec = {
            name: value for name, value in dataclasses.asdict(spec).items() if name not in ("ranges", "structures")
        }
        print_json({"passed": True, **facts_of_spec, "groups": list(spec.groups)})
    else:
        counts = {"players": spec.players, "senses": len(spec.senses), "actions": len(spec.actions)}
        counts |= {"teams": spec.team_count} if spec.team_count < spec.players else {}
        counts |= {"roles": len(spec.role_names)} if spec.roles else {}
        facts = ", ".join(f"{count} {what[:-1] if count == 1 else what}" for what, count in counts.items())
        say(f"{spec.name} passes: {facts}{''.join(f', the scripted player {name}' for name in spec.scripted)}.")


@training_command
def train(
    training: TrainingOptions,
    game: Game,
    json: options.Json = False,
    learner: options.Learner = None,
    stand_ins: Annotated[
        list[str] | None,
        Option("--stand-in", metavar="ROLE=SCRIPTED", help="Leave a role to a scripted player; repeatable."),
    ] = None,
    from_agent: Annotated[
        str | None,
        Option(
            "--from", metavar="AGENT", help="Start from this agent's weights. Senses and actions are matched by name."
        ),
    ] = None,
    imitate: Annotated[
        str | None,
        Option(
            metavar="SCRIPTED|FILE",
            help="Start by imitating a scripted player or a file of recorded play. With --epochs 0, only imitate.",
        ),
    ] = None,
) -> None:
    """Train an agent for a game, for a minute unless --for or --epochs is given. Ctrl-C saves and stops."""
    with training.arguments(status) as chosen:
        chosen["settings"] |= {"stand_ins": stand_ins} if stand_ins else {}
        result = evoarena.train(game, learner=learner, from_agent=from_agent, imitate=imitate, **chosen)
    report(result, json)


def status(progress: "Progress") -> str:
    row = progress.row
    if "champion_wins_against_random" in row:
        standing = f"rating {row['validation_score']:.0f}  champion {row['champion_score']:.0f}"
        standing += f", beats random {row['champion_wins_against_random']:.0%}"
    else:
        standing = f"mean return {row['return_mean']:.4g}  " if "return_mean" in row else ""
        standing += f"champion {row['champion_score']:.4g}"
    pace = f"{progress.steps_per_second:,.0f} steps/s  {clock(progress.seconds_left)} left"
    return f"epoch {row['epoch']}  {standing}  {pace}"


def report(result: "TrainResult", as_json: bool) -> None:
    validation = result.champion.about.get("validation", {})
    imitation = {key: value for key, value in result.champion.about.items() if key == "imitation"}
    if not as_json:
        say(_standing(result, validation))
    report_training(result, as_json, champion=validation, teacher=None, **imitation)


def _standing(result: "TrainResult", validation: dict[str, float]) -> str:
    if (mean := getattr(result, "eval_return", None)) is not None:
        return f"The champion's mean return over 100 fresh episodes is {mean:.4g}."
    if wins := {name: share for key, share in validation.items() if (name := key.removeprefix("wins_against_")) != key}:
        shares = ", ".join(f"{share:.0%} against {name}" for name, share in wins.items())
        return f"The champion is rated {validation['score']:.0f}, where random play has 0. It wins {shares}."
    if roles := {name: x for key, x in validation.items() if (name := key.removesuffix("_return")) != key}:
        returns = ", ".join(f"{mean:.4g} as {name.replace('_and_', ' and ')}" for name, mean in roles.items())
        return f"Against random play, the scripts and its own past, the champion earns {returns}."
    return f"The champion scores {validation.get('score', math.nan):.4g} in validation."


def evaluate(
    agent: Annotated[
        str,
        Argument(
            help="A run folder or an agent file. With --game, it may also be a scripted player's name, or random."
        ),
    ],
    against: Annotated[
        str | None,
        Option(metavar="random|SCRIPTED|AGENT", help="The opponent. By default, random play or the agent's stand-ins."),
    ] = None,
    episodes: Annotated[int, Option(help="The number of episodes to play. The agent takes each seat in turn.")] = 100,
    think: options.Think = None,
    think_ms: options.ThinkMs = None,
    against_think: Annotated[int | None, Option(metavar="N", help="The same as --think, for the opponent.")] = None,
    strength: options.Strength = None,
    against_strength: Annotated[
        float | None, Option(metavar="0..1", help="The same as --strength, for the opponent.")
    ] = None,
    game: options.OtherGame = None,
    workers: options.Workers = None,
    seed: options.Seed = None,
    json: options.Json = False,
) -> None:
    """Measure an agent or a scripted player on fresh episodes, alone or against an opponent."""
    with compiling_notice():
        result = evoarena.evaluate(
            agent,
            against=against,
            think=think,
            think_ms=think_ms,
            against_think=against_think,
            strength=strength,
            against_strength=against_strength,
            game=game,
            episodes=episodes,
            seed=seed or 0,
            workers=workers,
            notify=notify,
        )
    returns = list(filter(math.isfinite, result.returns))
    if json:
        print_json(dataclasses.asdict(result) | {"returns": returns})
    elif returns:
        if len(result.roles) <= 1 or result.wins:
            spread = f"from {min(returns):.4g} to {max(returns):.4g}"
            say(f"Mean return {result.mean_return:.4g}, {spread}, in {len(returns)} episodes.")
        if result.wins and (share := result.win_share):
            say(
                f"Against {result.against}: {result.wins[0]} won, {result.wins[1]} lost and {result.draws} drawn. "
                f"It wins {share.value:.1%} ({share.low:.1%} to {share.high:.1%}, at 95%)."
            )
        if len(result.seats) > 1:
            print_seats(result.seats, result.roles, result.against)
    if result.failed:
        notify(f"The game failed in {result.failed} episodes.")
        raise typer.Exit(1)
