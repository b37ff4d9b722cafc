"""How each runtime's host is started, and how its adapters spell their members."""

import os
import shutil
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from pydantic.alias_generators import to_camel, to_pascal

from evoarena.children import HEADLESS_PYGAME, python_environment
from evoarena.errors import InputError
from evoarena.games.hosted.description import Spelling
from evoarena.games.hosted.dotnet import dotnet_launch
from evoarena.games.hosted.pipe import LOG, Launch

HOSTS = Path(__file__).with_name("hosts")


class Runtime(NamedTuple):
    """A language that can host games.

    `language` is its name in `export --to`. `launch` takes the runtime's program, the game's file, and the NAME of
    file:NAME or "".
    """

    language: str
    suffixes: tuple[str, ...]
    programs: tuple[str, ...]
    needs: str
    launch: Callable[[str, Path, str], Launch]
    spelling: Spelling

    def program(self) -> str:
        """Find the runtime's program. An environment variable such as NODE comes before the PATH."""
        variable = self.programs[0].upper()
        named = os.environ.get(variable)
        for name in [named] if named else self.programs:
            if found := shutil.which(name):
                return found
        lack = f"{variable} is '{named}', which is no program" if named else f"`{self.programs[0]}` is not on the PATH"
        raise InputError(f"this game needs {self.needs}, and {lack}. Install it, or set {variable} to its program")


def _node(program: str, file: Path, name: str) -> Launch:
    command = [program, "--enable-source-maps", "--no-warnings", str(HOSTS / "node.mjs"), str(file), name]
    return Launch(command, noise=r"$|\s+at (.* \()?(async )?node:|Node\.js v|node:internal|[{}]$")


def _godot(program: str, file: Path, _: str) -> Launch:
    """Start Godot in the game's project: the nearest folder with a project.godot, or else the script's own folder."""
    project = next((folder for folder in file.parents if (folder / "project.godot").is_file()), file.parent)
    options = "--headless", "--no-header", "--fixed-fps", "60", "--log-file", LOG, "--path", str(project)
    script = f"res://{file.relative_to(project).as_posix()}"
    command = [program, *options, "--script", str(HOSTS / "godot.gd"), "--", script]
    return Launch(command, error=r"(USER )?SCRIPT ERROR", has_socket=True)


def python_launch(*arguments: str) -> Launch:
    """Start the Python host. PYTHONHASHSEED is fixed, so that sets of strings have the same order in every run."""
    command = [sys.executable, "-u", "-m", f"{__package__}.hosts.python", *arguments]
    return Launch(command, python_environment() | HEADLESS_PYGAME | {"PYTHONHASHSEED": "0"})


def python_spelling(name: str, _: bool) -> str:
    return name


RUNTIMES = (
    Runtime(
        "js",
        (".mjs", ".js", ".cjs", ".ts", ".mts"),
        ("node",),
        "Node.js 20.6 or later",
        _node,
        lambda name, _: to_camel(name),
    ),
    Runtime(
        "gdscript",
        (".gd",),
        ("godot", "godot4"),
        "Godot 4.3 or later",
        _godot,
        lambda name, is_function: name if is_function else name.upper(),
    ),
    Runtime(
        "csharp",
        (".csproj", ".cs"),
        ("dotnet",),
        "the .NET SDK 8 or later",
        dotnet_launch,
        lambda name, _: to_pascal(name),
    ),
)


def hosted_file(source: str) -> tuple[Runtime, Path, str] | None:
    """Give the runtime, the file and the NAME of a source, or None if no runtime hosts it.

    The source is as in game.mjs or game.mjs:NAME, or a folder with one .NET project.
    """
    if Path(source).is_dir() and len(projects := list(Path(source).glob("*.csproj"))) == 1:
        source = str(projects[0])
    for file, name in ((source, ""), source.rpartition(":")[::2]):
        for runtime in RUNTIMES:
            if file.lower().endswith(runtime.suffixes):
                return runtime, Path(file), name
    return None
