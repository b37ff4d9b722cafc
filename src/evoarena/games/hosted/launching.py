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
    """`language` is as for `export --to`. `launch` takes the program, the game's file, and any name within that."""

    language: str
    suffixes: tuple[str, ...]
    programs: tuple[str, ...]
    needs: str
    launch: Callable[[str, Path, str], Launch]
    spelling: Spelling

    def program(self) -> str:
        """An environment variable with the first program's name in capitals comes before PATH."""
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
    """The game's project is the nearest folder with a project.godot, or else the script's own folder."""
    project = next((folder for folder in file.parents if (folder / "project.godot").is_file()), file.parent)
    options = "--headless", "--no-header", "--fixed-fps", "60", "--log-file", LOG, "--path", str(project)
    script = f"res://{file.relative_to(project).as_posix()}"
    command = [program, *options, "--script", str(HOSTS / "godot.gd"), "--", script]
    return Launch(command, error=r"(USER )?SCRIPT ERROR", has_socket=True)


def python_launch(*arguments: str) -> Launch:
    """Hashes of text are fixed, so that sets keep their order."""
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
    """From game.mjs, game.mjs:NAME, or a folder with one .NET project. None if the source is no runtime's."""
    if Path(source).is_dir() and len(projects := list(Path(source).glob("*.csproj"))) == 1:
        source = str(projects[0])
    for file, name in ((source, ""), source.rpartition(":")[::2]):
        for runtime in RUNTIMES:
            if file.lower().endswith(runtime.suffixes):
                return runtime, Path(file), name
    return None
