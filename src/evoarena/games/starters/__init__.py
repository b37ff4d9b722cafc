"""`evoarena new`, which writes a small working game for a user to edit."""

import json
import re
import shlex
import sys
from pathlib import Path
from string import Template

from evoarena.errors import InputError
from evoarena.files import write_atomically
from evoarena.games.spec import MAX_PLAYERS

_SUFFIXES = {"python": ".py", "c": ".c", "js": ".mjs", "gdscript": ".gd", "csharp": ".cs"}
_HEADER = Path(__file__).parents[1] / "native" / "evoarena.h"
_LIBRARY_SUFFIX = {"win32": ".dll", "darwin": ".dylib"}.get(sys.platform, ".so")
# A color for each seat, written so that it can be the items of a list in any of the languages.
_COLORS = """\
    "deepskyblue", "tomato", "limegreen", "orchid", "orange", "white", "turquoise", "pink",
    "royalblue", "crimson", "olivedrab", "blueviolet", "peru", "gray", "teal", "khaki",\
"""


def _filled(template: str, **values: object) -> bytes:
    return Template(Path(__file__).with_name(f"{template}.txt").read_text("utf-8")).substitute(values).encode()


def write_starter(name: str, players: int, language: str, *, has_turns: bool = False) -> tuple[list[Path], list[str]]:
    """Write a starter game. Gives the files written, and the commands to run next.

    Raises InputError rather than replace a file.
    """
    suffix = _SUFFIXES[language]
    path = Path(name.removesuffix(suffix) + suffix)
    if not re.fullmatch(r"\w[\w -]*", path.stem):
        raise InputError(f"a game's name has only letters, digits, spaces, - and _, which '{name}' does not")
    if language == "python" and path.stem in {*sys.stdlib_module_names, "evoarena", "numba", "numpy"}:
        raise InputError(f"{path} would hide the Python module of that name; choose another")
    if not 1 <= players <= MAX_PLAYERS:
        raise InputError(f"a game has 1 to {MAX_PLAYERS} players, not {players}")
    if has_turns and players == 1:
        raise InputError(f"a game of turns has 2 to {MAX_PLAYERS} players")
    kind = "turns" if has_turns else "alone" if players == 1 and language == "python" else "together"
    colors = _COLORS.replace("    ", {"gdscript": "\t", "js": "  ", "csharp": " " * 8}.get(language, "    "))
    files = {
        path: _filled(kind + suffix, name=json.dumps(path.stem, ensure_ascii=False), players=players, colors=colors)
    }
    if language == "csharp":
        files[path.with_suffix(".csproj")] = _filled("project.csproj", file=path.name)
    header = path.with_name(_HEADER.name)
    if language == "c" and not (header.is_file() and header.read_bytes() == _HEADER.read_bytes()):
        files[header] = _HEADER.read_bytes()
    for file in filter(Path.exists, files):
        if file == header:
            raise InputError(f"{file}: exists already, and is not this release's; move it, or choose another folder")
        raise InputError(f"{file}: exists already; choose another name or folder")
    for file, content in files.items():
        write_atomically(file, content)
    source = shlex.quote(str(path))
    game = shlex.quote(str(path.with_suffix({"c": _LIBRARY_SUFFIX, "csharp": ".csproj"}.get(language, suffix))))
    run = shlex.quote(f"runs/{path.stem}")
    build = [f"cc -O2 -shared -fPIC {source} -o {game} -lm"] if language == "c" else []
    return list(files), [
        *build,
        f"evoarena train {game} --for 20s --run {run}",
        f"evoarena eval {run} --against {'greedy' if has_turns else 'chaser'}",
        f"evoarena play {run}",
    ]
