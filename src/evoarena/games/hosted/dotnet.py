"""Building a .NET project and its host. All that a build makes goes into evoarena's cache, and not into the project."""

import hashlib
import html
import os
import re
import subprocess
from pathlib import Path

from filelock import FileLock

from evoarena.children import Child
from evoarena.errors import InputError
from evoarena.files import write_atomically, writing
from evoarena.games.compiled.places import Place, shown
from evoarena.games.hosted.pipe import Launch
from evoarena.kernels.compiler import cache_folder

_HOST_FILES = [Path(__file__).with_name("hosts") / name for name in ("dotnet.cs", "adapter.cs")]
_QUIET = {"DOTNET_CLI_TELEMETRY_OPTOUT": "1", "DOTNET_NOLOGO": "1", "DOTNET_CLI_WORKLOAD_UPDATE_NOTIFY_DISABLE": "1"}
_OPTIMISE_SOON = {"DOTNET_TC_CallCountingDelayMs": "0"}
_ERROR = re.compile(r"^\s*(?:(.+?)\((\d+),\d+\)|.*?) ?: error (.*?)(?: \[.*\])?$", re.MULTILINE)
_PROJECT = """<Project Sdk="Microsoft.NET.Sdk">
  <PropertyGroup>
    <TargetFramework>net$(NETCoreAppMaximumVersion)</TargetFramework>
    <OutputType>{kind}</OutputType>
    <UseAppHost>false</UseAppHost>
    <EnableDefaultItems>false</EnableDefaultItems>
    <ConcurrentGarbageCollection>false</ConcurrentGarbageCollection>
  </PropertyGroup>
  <ItemGroup>{items}</ItemGroup>
</Project>
"""


def dotnet_launch(program: str, file: Path, name: str) -> Launch:
    """Build the host and the game, and give the command that starts them.

    A single C# file is built as a project by itself. The host is built only once for each SDK.
    """
    sources = b"".join(path.read_bytes() for path in _HOST_FILES) + bytes(Path(program).resolve())
    folder = _folder(sources)
    with FileLock(folder / "lock"):
        if not (built := list(folder.glob("bin/*/release/evoarena-host.dll"))):
            built = [_build(program, _project(folder / "evoarena-host.csproj", "Exe", _HOST_FILES), folder)]
    folder = _folder(bytes(file))
    with FileLock(folder / "lock"):
        is_single = file.suffix.lower() == ".cs"
        game = _build(program, _project(folder / "game.csproj", "Library", [file]) if is_single else file, folder)
    command = [program, "exec", "--roll-forward", "LatestMajor", str(built[0]), str(game), name]
    return Launch(command, os.environ | _QUIET | _OPTIMISE_SOON)


def _folder(key: bytes) -> Path:
    folder = cache_folder() / "dotnet" / hashlib.sha256(key).hexdigest()[:16]
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
    return folder


def _project(path: Path, kind: str, files: list[Path]) -> Path:
    items = "".join(f'<Compile Include="{html.escape(str(file))}" />' for file in files)
    text = _PROJECT.format(kind=kind, items=items)
    if not path.is_file() or path.read_text("utf-8") != text:
        write_atomically(path, text)
    return path


def _build(program: str, project: Path, folder: Path) -> Path:
    """Build a project, and give the path of its assembly. Raises InputError with the compiler's first error."""
    command = [program, "build", str(project), "--configuration", "Release", "--artifacts-path", str(folder)]
    command += ["--disable-build-servers", "-target:Build", "-getProperty:TargetPath", "-property:NuGetAudit=false"]
    command += ["-property:CopyLocalLockFileAssemblies=true", "-property:DebugType=portable"]
    ends = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with Child(command, grace=0, env=os.environ | _QUIET, encoding="utf-8", errors="replace", **ends) as child:
        printed = child.process.communicate()[0].strip()
    if not child.process.returncode:
        return Path(printed.splitlines()[-1])
    if error := _ERROR.search(printed):
        file, line, message = error.groups()
        raise InputError(f"the build fails: {message}{shown(Place(file, int(line)) if file else None)}")
    raise InputError(f"the build fails: {printed[-1000:]}")
