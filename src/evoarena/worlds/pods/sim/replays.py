"""Games as JSON Lines, with one race on each line. The format is our own."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pydantic

from evoarena.errors import InputError, Notify, log, naming
from evoarena.files import MEGABYTE, StrPath, check_version, decode, read_at_most, read_bytes, write_atomically
from evoarena.worlds.pods.sim.leagues import LEGEND
from evoarena.worlds.pods.sim.race import Race

Trace = dict[str, Any]

VERSION = 2
SIZE_LIMIT = 64 * MEGABYTE
FORFEIT = "forfeit"


class Log(pydantic.BaseModel):
    """What an outside bot read and wrote on one turn. `output` is its whole lines, with any message after a move."""

    team: int = pydantic.Field(ge=0, le=1)
    input: str
    output: list[str]
    stderr: str


_LOGS = pydantic.TypeAdapter(list[Log])


def logs_of(trace: Trace) -> Iterator[list[Log]]:
    """The logs of each turn, and last those of a turn that was forfeited. Damaged logs are skipped, not refused."""
    for part in (*trace["turns"], trace):
        try:
            yield _LOGS.validate_python(part.get("logs", []) if isinstance(part, dict) else [])
        except pydantic.ValidationError:
            yield []


def new_trace(race: Race, bots: list[str], *, has_logs: bool) -> Trace:
    league = {} if race.league.name == LEGEND else {"league": race.league.name}
    return {
        "format": "evoarena-pods-replay",
        "version": VERSION if has_logs or league else 1,
        "bots": bots,
        **league,
        "collisions": race.collisions,
        "server_clock": race.server_clock,
        "laps": race.laps,
        "checkpoints": race.checkpoints,
        "turns": [],
    }


def as_line(trace: Mapping[str, Any]) -> str:
    return json.dumps(trace, separators=(",", ":")) + "\n"


def save_trace(path: Path, trace: Trace) -> None:
    write_atomically(path, gzip.compress(as_line(trace).encode(), compresslevel=4, mtime=0))


def parse_traces(content: bytes, source: str) -> Iterator[tuple[str, Trace]]:
    """Give (where, race) for each race in a file's content, gzipped or not. `where` names the file and the line."""
    content = _unzipped(content, source)
    with naming(source):
        text = decode(content).rstrip()
    decoder = json.JSONDecoder()
    position = 0
    line = 1
    if not text:
        raise InputError(f"{source}: has no races")
    while position < len(text):
        start = position
        while text[position].isspace():
            position += 1
        line += text.count("\n", start, position)
        try:
            trace, end = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(f"{source}, line {line}: is not JSON: {error}") from None
        if not isinstance(trace, dict) or not isinstance(trace.get("turns"), list):
            raise InputError(f"{source}, line {line}: expected a race with laps, checkpoints and turns")
        check_version(Path(source), {"version": VERSION} | trace, VERSION)
        yield f"{source}, line {line}", trace
        line += text.count("\n", position, end)
        position = end


def _unzipped(content: bytes, source: str) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    try:
        with gzip.open(io.BytesIO(content)) as file:
            content = read_at_most(file, SIZE_LIMIT + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{source}: is not a whole gzip file: {error}") from None
    if len(content) > SIZE_LIMIT:
        raise InputError(f"{source}: unpacks to more than the limit of {SIZE_LIMIT // MEGABYTE} MB")
    return content


def rerun(trace: Trace, where: str) -> Iterator[tuple[Race, dict[str, Any]]]:
    """The race at its start, and then after each turn, with that turn's entry."""
    rules = {key: trace[key] for key in ("laps", "collisions", "server_clock") if key in trace}
    with naming(where):
        if not isinstance(trace.get("checkpoints"), list | tuple):
            raise InputError("expected a list of checkpoints")
        if any(type(value) is not bool for key, value in rules.items() if key != "laps"):
            raise InputError("collisions and server_clock are true or false")
        race = Race(trace["checkpoints"], league=trace.get("league", LEGEND), **rules)
        yield race, {}
        for number, turn in enumerate(trace["turns"], 1):
            if race.end:
                return
            if not isinstance(turn, dict) or not isinstance(turn.get("moves"), list):
                raise InputError(f"turn {number} has no list of moves")
            with naming(f"turn {number}"):
                race.step(turn["moves"])
            yield race, turn


def ending(trace: Trace, race: Race) -> dict[str, Any]:
    """The race's `winner` and `end`, both None if it is unfinished. Only a forfeit is taken from the trace."""
    if not race.end and trace.get("end") == FORFEIT and trace.get("winner") in (0, 1):
        return {"winner": trace["winner"], "end": FORFEIT}
    return {"winner": race.winner, "end": race.end}


def replay(path: StrPath, *, notify: Notify = log) -> Iterator[Trace]:
    """Each race of a trace or replay file, with `pods`, `winner` and `end` computed from its moves.

    Raises InputError, naming the line and the turn, for a race that cannot be played.
    """
    for where, trace in parse_traces(read_bytes(Path(path), limit=SIZE_LIMIT), str(path)):
        states = rerun(trace, where)
        race, _ = next(states)
        turns = [turn | {"pods": race.pods} for _, turn in states]
        if len(turns) < len(trace["turns"]):
            notify(f"{where}: the race ends on turn {len(turns)}, so the turns after it are left out.")
        yield trace | {"turns": turns} | ending(trace, race)
