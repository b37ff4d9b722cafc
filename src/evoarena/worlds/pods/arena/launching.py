"""The command that starts somebody's bot: its words, its environment variables, and the interpreter of a script."""

import os
import re
import shlex
import shutil
import sys
from pathlib import Path
from typing import NamedTuple

from evoarena.errors import InputError

_INTERPRETERS = {".py": sys.executable, ".js": "node", ".mjs": "node", ".cjs": "node", ".rb": "ruby", ".sh": "sh"}
_CONTEST_GLOBALS = Path(__file__).with_name("contest_globals.cjs")
_VARIABLE = re.compile(r"([A-Za-z_]\w*)=(\S*)\s+", re.ASCII)


class BotCommand(NamedTuple):
    words: list[str]
    variables: dict[str, str]


def split_command(command: str) -> BotCommand | None:
    """Split a command, without a shell. `NAME=value` may come first. Gives None if it names no program or script."""
    variables = {}
    while match := _VARIABLE.match(command):
        variables[match[1]] = match[2]
        command = command[match.end() :]
    first, *arguments = _words_of(command) or [""]
    if not (launcher := _launcher(first)):
        return None
    program, *options = launcher
    if Path(program).stem.lower() in ("node", "nodejs"):
        options = ["--require", str(_CONTEST_GLOBALS), *options]
    return BotCommand([program, *options, *arguments], variables)


def _find(name: str) -> str | None:
    """The path of a program on the PATH, or else `name` if that is a file."""
    return shutil.which(name) or (name if os.path.isfile(name) else None)  # noqa: PTH113


def _words_of(command: str) -> list[str]:
    try:
        words = [command] if _find(command) else shlex.split(command, posix=os.name == "posix")
    except ValueError as error:
        raise InputError(f"the command {command!r} cannot be read: {error}") from None
    return [word.strip('"') if os.name == "nt" else word for word in words]


def _launcher(name: str) -> list[str] | None:
    """The words that start a program or a script."""
    if not (found := _find(name)):
        return None
    file = Path(found).absolute()
    interpreter = _INTERPRETERS.get(file.suffix.lower())
    if interpreter is None or (interpreter != "node" and _names_its_interpreter(file)):
        return [str(file)] if shutil.which(str(file)) else None
    if not shutil.which(interpreter):
        raise InputError(f"{name} needs the program '{interpreter}', which is not on the PATH")
    return [interpreter, str(file)]


def _names_its_interpreter(script: Path) -> bool:
    """Whether the system can run a script: it needs an execute bit, and a `#!` line without a Windows line ending."""
    if os.name != "posix" or not os.access(script, os.R_OK | os.X_OK):
        return False
    with script.open("rb") as file:
        line = file.readline(4096)
    return line.startswith(b"#!") and not line.endswith(b"\r\n")
