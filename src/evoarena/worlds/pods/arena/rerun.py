"""Feeding a saved game's input to a bot again, without a time limit, to debug it."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from evoarena.errors import InputError
from evoarena.files import read_bytes
from evoarena.worlds.pods.arena.launching import split_command
from evoarena.worlds.pods.arena.outside import ForfeitError, OutsideBot
from evoarena.worlds.pods.sim import replays


class RerunTurn(NamedTuple):
    """`lines` is the bot's new answer, and `saved` its moves in the saved game. A turn with a `fault` is the last."""

    turn: int
    question: str
    lines: list[str]
    saved: list[str]
    stderr: str
    fault: str


def rerun(path: Path, bot: str, *, team: int | None, last_turn: int | None) -> Iterator[RerunTurn]:
    """Feed the bot its input from the file's first game, a turn at a time.

    Without `team`, the bot takes the team that the same command played, or else the team of the game's only outside
    bot.
    """
    if (command := split_command(bot)) is None:
        raise InputError(f"'{bot}' is not a command that can be run")
    where, trace = next(replays.parse_traces(read_bytes(path, limit=replays.SIZE_LIMIT), str(path)))
    team = _team_of(trace, bot) if team is None else team
    questions = list[str]()
    moves = list[list[str]]()
    for race, turn in replays.rerun(trace, where):
        moves += [turn["moves"][team * race.league.pods :][: race.league.pods]] if turn else []
        questions += [] if race.end else [race.question(team)]
    if last_turn is not None and not 1 <= last_turn <= len(questions):
        raise InputError(f"{where}: has turns 1 to {len(questions)}, not {last_turn}")
    try:
        outside = OutsideBot(command, race.league.pods)
    except ForfeitError as fault:
        raise InputError(f"{bot} {fault}") from None
    with contextlib.closing(outside):
        for number, (question, saved) in enumerate(zip(questions[:last_turn], [*moves, []], strict=False), 1):
            try:
                lines = outside.ask(question, None)
            except ForfeitError as fault:
                turn_at_fault = number - fault.turns_ago
                saved = [*moves, []][turn_at_fault - 1]
                yield RerunTurn(turn_at_fault, questions[turn_at_fault - 1], [], saved, outside.stderr(), str(fault))
                return
            yield RerunTurn(number, question, lines, saved, outside.stderr(), "")


def _team_of(trace: replays.Trace, bot: str) -> int:
    bots = trace.get("bots")
    logged = {log.team for logs in replays.logs_of(trace) for log in logs}
    if isinstance(bots, list) and len(bots) == 2 and bots.count(bot) == 1:
        return bots.index(bot)
    if len(logged) == 1:
        return logged.pop()
    raise InputError("the game does not show which team the bot is to play; add --team 0 or --team 1")
