"""A world's file: importing it, and finding it from the world."""

import contextvars
import hashlib
import importlib.util
import sys
import traceback
from pathlib import Path

import cloudpickle

from evoarena.errors import InputError, Notify
from evoarena.games.compiled.world import World

DEFAULT_NAME = "WORLD"

_importing = contextvars.ContextVar("importing", default=False)


class _EnoughError(BaseException):
    """The file has gone on from declaring its world to using it."""


def stop_if_importing() -> None:
    """A script that trains its game, without a main guard, would otherwise do so each time that its agent is used."""
    if _importing.get():
        raise _EnoughError


def split_source(source: str) -> tuple[Path, str]:
    """From game.py or game.py:NAME."""
    path, _, name = source.rpartition(":")
    return (Path(path), name) if path.lower().endswith(".py") else (Path(source), DEFAULT_NAME)


def import_world(source: str, notify: Notify) -> tuple[World, str]:
    """The world, and its source with the whole path."""
    given, name = split_source(source)
    if not (path := given.resolve()).is_file():
        raise InputError(f"{given}: no such file")
    notify(f"Importing {given}.")
    spec = importlib.util.spec_from_file_location(f"game_{hashlib.sha256(bytes(path)).hexdigest()[:8]}", path)
    assert spec
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    if str(path.parent) not in sys.path:
        sys.path.append(str(path.parent))  # for modules beside it
    importing = _importing.set(True)
    try:
        # From the text: cached bytecode goes by whole seconds, and can miss a quick edit.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except _EnoughError:
        notify(f"{given} is run only up to where it starts to train or play.")
    except (Exception, SystemExit) as error:
        lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)]
        cause = error if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{given}{f', line {lines[-1]}' if lines else ''}: {cause}") from None
    finally:
        _importing.reset(importing)
    cloudpickle.register_pickle_by_value(module)  # workers cannot import it
    if not isinstance(world := vars(module).get(name), World):
        others = [f"{given}:{key}" for key, value in vars(module).items() if isinstance(value, World)]
        raise InputError(f"{given}: has no custom.World called {name}{f'; name {others[0]}' if others else ''}")
    return world, f"{path}:{name}"


def source_of(world: World) -> str | None:
    """Where it can be imported from: the file of its functions or the main script, if it has a name there."""
    for names in (getattr(getattr(world.act, "py_func", world.act), "__globals__", {}), vars(sys.modules["__main__"])):
        name = next((name for name, value in list(names.items()) if value is world), None)
        if name and str(file := names.get("__file__")).endswith(".py") and Path(str(file)).is_file():
            return f"{Path(str(file)).resolve()}:{name}"
    return None
