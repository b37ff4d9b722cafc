"""Summaries of saved pod games, for Home and for the hangar (the dialog that sets up a game)."""

import collections
import functools
from pathlib import Path

from evoarena.errors import InputError
from evoarena.files import read_bytes
from evoarena.viewer.library import MAX_REPLAYS, Library
from evoarena.viewer.stream import Json
from evoarena.worlds.pods.sim import replays

_LONGEST_NAME = 90


def names_of(trace: replays.Trace) -> list[str]:
    """The red team's name and the blue team's."""
    bots = trace.get("bots")
    return [_shortened(str(bot)) for bot in bots] if isinstance(bots, list) and len(bots) == 2 else ["team 1", "team 2"]


def _shortened(name: str) -> str:
    """Cut the middle out of a long name. A bot's name is often its command, and commands often differ at the end."""
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME // 3]}…{name[-2 * _LONGEST_NAME // 3 :]}"


def summary(file: Path) -> str:
    """Who played the file's first game, and how the file says that it ended."""
    try:
        return _summary(file, file.stat().st_mtime_ns)
    except OSError:
        return "cannot be read"


@functools.lru_cache(maxsize=2 * MAX_REPLAYS)
def _summary(file: Path, _written: int) -> str:
    try:
        _, trace = next(replays.parse_traces(read_bytes(file, limit=replays.SIZE_LIMIT), file.name))
    except InputError:
        return "cannot be read"
    red, blue = names_of(trace)
    turns = f"{len(trace['turns'])} turn{'s' * (len(trace['turns']) != 1)}"
    if trace.get("winner") not in (0, 1):
        return f"{red} against {blue}, {turns}"
    how = f" by {trace['end']}" if trace.get("end") in (replays.FORFEIT, "timeout") else ""
    outcome = "beat" if trace["winner"] == 0 else "lost to"
    return f"{red} {outcome} {blue}{how}, {turns}"


def matches(library: Library) -> list[Json]:
    """Home's row for each folder of games. Only its first game is read, so that Home opens quickly."""
    files = library.replays("pods")
    folders = collections.defaultdict(list)
    for replay in files:
        folders[replay.rpartition("/")[0]].append(replay)
    return [
        {
            "name": folder,
            "about": (f"{len(games)} games · the first: " if games[1:] else "") + summary(files[games[0]]),
            "opening": {"world": "pods", "replay": games[0]},
        }
        for folder, games in folders.items()
    ]
