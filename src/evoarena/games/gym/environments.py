"""Making, reusing and closing a user's environments. This runs in worker processes, as they may hang or crash."""

import contextlib
import faulthandler
import functools
import json
import os
import pickle
import sys
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import cloudpickle
import gymnasium

from evoarena.errors import InputError
from evoarena.evaluators.processes import GRACE_SECONDS, at_exit

_MOST_IDLE = 32  # the most unused environments kept open, in a process that serves one run after another
LEAST_SECONDS_TO_MAKE = 60
OLD_API = (
    "it seems written for the old `gym` API. Port it to Gymnasium, or wrap it with shimmy's GymV21CompatibilityV0 or "
    "GymV26CompatibilityV0"
)

_open: dict[int, Any] = {}  # by id
_idle: list[tuple["Environment", bool, Any]] = []
_lending = threading.RLock()


@dataclass(frozen=True)
class Environment:
    """All that any process needs to make an environment. `seconds` is the longest that an episode may take."""

    name: str
    packed_spec: bytes
    kwargs: str
    folder: str
    seconds: float = field(compare=False)

    @classmethod
    def named(cls, name: str, kwargs: str, seconds: float) -> "Environment":
        """Pickle the registry's entry for `name`, since workers lack any that the calling program registered."""
        return cls(name, cloudpickle.dumps(gymnasium.registry.get(name, name)), kwargs, str(Path.cwd()), seconds)


class _Watchdog(threading.local):
    """A timer that prints a traceback and ends this process, unless it is set again in time."""

    seconds = 0.0
    _timer: threading.Timer | None = None

    def set(self, seconds: float) -> None:
        """Restart the timer with `seconds`. 0 turns it off."""
        if self._timer:
            self._timer.cancel()
        faulthandler.cancel_dump_traceback_later()
        self.seconds = seconds
        self._timer = None
        if seconds:
            self._timer = threading.Timer(seconds, _give_up)
            self._timer.daemon = True
            self._timer.start()
            # This second timer works even if the GIL is never released, or `close` hangs too.
            faulthandler.dump_traceback_later(seconds + GRACE_SECONDS, exit=True, file=2)

    @contextlib.contextmanager
    def allowing(self, seconds: float) -> Iterator[None]:
        before = self.seconds
        self.set(seconds)
        try:
            yield
        finally:
            self.set(before)


watchdog = _Watchdog()


def _give_up() -> None:
    faulthandler.dump_traceback(file=2)
    close_all()
    os._exit(1)


def borrow(environment: Environment, *, is_drawn: bool = False) -> Any:
    """Give a copy of the environment for the caller alone: one that was given back, or else a new one."""
    with _lending:
        for number, (its_environment, its_drawn, env) in enumerate(_idle):
            if (its_environment, its_drawn) == (environment, is_drawn):
                del _idle[number]
                return env
    _close_at_exit()
    with watchdog.allowing(watchdog.seconds and max(environment.seconds, LEAST_SECONDS_TO_MAKE)):
        env = _make(environment, {"render_mode": "rgb_array"} if is_drawn else {})
    _open[id(env)] = env
    return env


def give_back(environment: Environment, env: Any, *, is_drawn: bool = False) -> None:
    """Keep a borrowed copy for the next borrower, unless it has been discarded."""
    with _lending:
        if id(env) in _open:
            _idle.append((environment, is_drawn, env))
        if len(_idle) > _MOST_IDLE:
            discard(_idle.pop(0)[2])


@contextlib.contextmanager
def borrowed(environment: Environment) -> Iterator[Any]:
    env = borrow(environment)
    try:
        yield env
    finally:
        give_back(environment, env)


def _make(environment: Environment, options: dict[str, Any]) -> Any:
    if environment.folder not in sys.path:
        sys.path.append(environment.folder)  # for `module:Env-v0` beside the user
    try:
        arguments = {"disable_env_checker": True} | json.loads(environment.kwargs) | options
        return gymnasium.make(pickle.loads(environment.packed_spec), **arguments)
    except Exception as error:
        cause = str(error).partition(" was raised from the environment creator")[0]
        if _is_for_old_gym(environment.name, error):
            cause = f"{OLD_API} ({cause})"
        elif isinstance(error, TypeError) and "argument" in cause:
            cause += ". Give its arguments as in: --set env_kwargs=size=5,name=easy"
        raise InputError(f"the environment {environment.name} cannot be made: {cause}") from None


def _is_for_old_gym(name: str, error: Exception) -> bool:
    if isinstance(error, ModuleNotFoundError):
        return "No module named 'gym'" in str(error)
    with contextlib.suppress(Exception):  # `gym` was never imported, or does not know the name either
        return bool(sys.modules["gym"].spec(name.rpartition(":")[2])) and isinstance(error, gymnasium.error.Error)
    return "gym.Env" in str(error)


def discard(env: Any) -> None:
    """Close a copy that may be broken, so that it is not lent again."""
    if _open.pop(id(env), None) is not None:
        try:
            env.close()
        except Exception as error:
            sys.stderr.write(f"Closing {env.spec.id if env.spec else env} raised {type(error).__name__}: {error}\n")


def close_all() -> None:
    _idle.clear()
    for env in list(_open.values()):
        discard(env)


@functools.cache
def _close_at_exit() -> None:
    at_exit(close_all)
