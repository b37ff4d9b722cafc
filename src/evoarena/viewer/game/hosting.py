"""A worker for one game, so that a game that crashes or hangs takes only that worker with it."""

import contextlib
import faulthandler
import functools
import secrets
from collections.abc import Callable, Iterator
from typing import Any, Concatenate, ParamSpec, TypeVar, cast

from evoarena.brains.agent import Agent
from evoarena.brains.dial import Calibration
from evoarena.errors import InputError, Notify
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.game import Game
from evoarena.matches.calibration import calibration_of
from evoarena.matches.runner import Runner, prepare
from evoarena.viewer.game.episode import Episode

_HANG_SECONDS = 120
_EPISODES: dict[str, Episode] = {}  # the episodes on this worker, by their Host's key

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


def _begin(game: Callable[[], Game], key: str, seed: int) -> None:
    _EPISODES[key] = Episode(game(), seed)


def _with_episode(key: str, function: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
    return function(_EPISODES[key], *arguments, **options)


def _work(is_process: bool, job: Callable[[], Any]) -> Any:
    if is_process:
        faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True, file=2)
    try:
        return job()
    finally:
        if is_process:
            faulthandler.cancel_dump_traceback_later()


class Host:
    """A game on a worker of its own, with one episode at a time. Whatever goes wrong there is an InputError."""

    def __init__(self, game: Game, notify: Notify, agent: Agent | None = None) -> None:
        self._key = secrets.token_hex()
        self._is_process = game.needs_processes
        with contextlib.ExitStack() as held, _as_input_error():
            self._evaluator = held.enter_context(open_evaluator(1, None, in_processes=game.needs_processes))
            prepare(game, self._evaluator, notify, agent)
            self._game = self._evaluator.broadcast(game)
            self._runner = Runner(game, self._evaluator)
            self._notify = notify
            self._held = held.pop_all()

    def _run(self, job: Callable[[], Any]) -> Any:
        with _as_input_error():
            return self._evaluator.map(functools.partial(_work, self._is_process), [job])[0]

    def calibrate(self, agent: Agent) -> Calibration:
        with _as_input_error():
            return calibration_of(agent, self._runner, self._notify)

    def begin(self, seed: int) -> None:
        self._run(functools.partial(_begin, self._game, self._key, seed))

    def call(
        self,
        function: Callable[Concatenate[Episode, _Arguments], _Result],
        *arguments: _Arguments.args,
        **options: _Arguments.kwargs,
    ) -> _Result:
        """On the worker, call `function` with the episode as its first argument."""
        return cast(_Result, self._run(functools.partial(_with_episode, self._key, function, *arguments, **options)))

    def close(self) -> None:
        _EPISODES.pop(self._key, None)
        self._held.close()


@contextlib.contextmanager
def _as_input_error() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(str(error).removesuffix(". A run goes on from its last checkpoint")) from None
    except (Exception, SystemExit) as error:
        raise InputError(f"the game raised {type(error).__name__}: {error!s:.300}") from None
