"""Importing a World's file, and finding the file that a World came from."""

import contextlib
import contextvars
import functools
import hashlib
import importlib.util
import sys
import sysconfig
import traceback
from collections.abc import Iterator, Mapping
from pathlib import Path
from types import ModuleType

import cloudpickle

from evoarena.errors import InputError, Notify
from evoarena.games.compiled.world import World

DEFAULT_NAME = "WORLD"

_importing = contextvars.ContextVar("importing", default=False)
_LIBRARIES = Path(__file__).parents[2], Path(sysconfig.get_path("stdlib"))

_game_folders: list[str] = []  # the folders that we put on sys.path, the latest last
_helpers_folder: str | None = None  # the folder of the game that was imported last
_helpers: dict[str, tuple[Path, bytes | None]] = {}  # the user's modules that games imported: file and content by name


class _StopImportError(BaseException):
    """Stops the import of a game's file at the point where the file starts to train or play."""


def stop_if_importing() -> None:
    """Stop the import of a game's file, if one is under way.

    Otherwise a script that trains its game without a main guard would train again whenever its agent is used.
    """
    if _importing.get():
        raise _StopImportError


def split_source(source: str) -> tuple[Path, str]:
    """Split game.py:NAME into the file and the name. A plain game.py has the name WORLD."""
    path, _, name = source.rpartition(":")
    return (Path(path), name) if path.lower().endswith(".py") else (Path(source), DEFAULT_NAME)


@functools.cache
def is_users_file(file: str) -> bool:
    """Whether a file of Python source is neither evoarena's, nor Python's own, nor of an installed package."""
    path = Path(file)
    is_library = {"site-packages", "dist-packages"} & set(path.parts) or any(map(path.is_relative_to, _LIBRARIES))
    return path.suffix.lower() == ".py" and not is_library


def describe_error(error: BaseException, plain: tuple[type[BaseException], ...] = (InputError,)) -> str:
    """Describe an error, with the last of the user's lines that led to it. The types in `plain` are not named."""
    cause = str(error) if isinstance(error, plain) else f"{type(error).__name__}: {error}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if is_users_file(frame.filename)]
    return f"{Path(frames[-1].filename).name}, line {frames[-1].lineno}: {cause}" if frames else cause


def _content(file: Path) -> bytes | None:
    with contextlib.suppress(OSError):
        return file.read_bytes()
    return None


@contextlib.contextmanager
def _fresh_helpers(folder: str) -> Iterator[None]:
    """Prepare for a game's import: put its folder on sys.path, and forget helper modules that may be out of date.

    The user's modules are forgotten if any has been edited, or if the last game was in another folder.
    """
    global _helpers_folder
    edited = [file for file, content in _helpers.values() if _content(file) != content]
    for file in edited:
        with contextlib.suppress(OSError):  # cached bytecode goes by whole seconds, and can miss a quick edit
            Path(importlib.util.cache_from_source(str(file))).unlink()
    if edited or _helpers_folder != folder:
        _helpers_folder = folder
        while _helpers:
            sys.modules.pop(_helpers.popitem()[0], None)
    if folder in _game_folders or folder not in sys.path:
        _game_folders[:] = [*(other for other in _game_folders if other != folder), folder]
        sys.path[:] = [*(entry for entry in sys.path if entry not in _game_folders), *reversed(_game_folders)]
    importlib.invalidate_caches()
    known = set(sys.modules)
    try:
        yield
    finally:
        for name in set(sys.modules) - known:
            if is_users_file(file_name := str(getattr(sys.modules.get(name), "__file__", None))):
                _helpers[name] = Path(file_name), _content(Path(file_name))


def import_file(file: str, notify: Notify) -> ModuleType:
    """Run a user's file anew. What it prints goes to stderr, since stdout may be for JSON."""
    given = Path(file)
    if not (path := given.resolve()).is_file():
        raise InputError(f"{given}: no such file")
    notify(f"Importing {given}.")
    spec = importlib.util.spec_from_file_location(f"game_{hashlib.sha256(bytes(path)).hexdigest()[:8]}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    importing = _importing.set(True)
    try:
        with _fresh_helpers(str(path.parent)), contextlib.redirect_stdout(sys.stderr):
            exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except _StopImportError:
        notify(f"{given} is run only up to where it starts to train or play.")
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{given}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    finally:
        _importing.reset(importing)
    cloudpickle.register_pickle_by_value(module)  # workers cannot import it
    return module


def world_in(names: Mapping[str, object], source: str) -> World:
    """Give the World that `source` names. `names` are the globals of its file."""
    given, name = split_source(source)
    if not isinstance(world := names.get(name), World):
        others = [f"{given}:{key}" for key, value in names.items() if isinstance(value, World)]
        raise InputError(f"{given}: has no custom.World called {name}{f'; name {others[0]}' if others else ''}")
    return world


def source_of(world: World) -> str | None:
    """Give the file.py:NAME from which a World can be imported, or None.

    The World must be a global in the file of its `act`, or in the main script.
    """
    for names in (getattr(getattr(world.act, "py_func", world.act), "__globals__", {}), vars(sys.modules["__main__"])):
        name = next((name for name, value in list(names.items()) if value is world), None)
        if name and str(file := names.get("__file__")).endswith(".py") and Path(str(file)).is_file():
            return f"{Path(str(file)).resolve()}:{name}"
    return None
