"""An episode that lives on a worker, so that a game that crashes or hangs takes only that worker with it."""

import base64
import contextlib
import faulthandler
import functools
import io
import secrets
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from evoarena.brains.agent import Agent
from evoarena.errors import InputError, Notify
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.canvas import Canvas
from evoarena.games.game import Game
from evoarena.games.rounds import Numbers
from evoarena.games.spec import RANDOM
from evoarena.kernels.lanes import Floats
from evoarena.matches.runner import prepare
from evoarena.players.player import SeatPlayer
from evoarena.viewer.stream import Json

_HANG_SECONDS = 120
_LARGEST_PICTURE = (1280, 1280)
_TRIALS, _TRIAL_STEPS = 16, 4

Move = Floats | str
"""A seat's actions, or the name of the scripted player that decides them."""


class Moment(NamedTuple):
    """An episode between two steps, with a row for each seat. `actions` and `rewards` are those of the step before."""

    steps: int
    is_over: bool
    returns: Numbers
    senses: list[Floats]
    allowed: list[NDArray[np.bool_]]
    actions: Floats
    rewards: Numbers


class _Hosted:
    """On the worker."""

    def __init__(self, game: Game, seed: int) -> None:
        self._seed = seed
        self._batch = batch = game.batch(1, is_drawn=True)
        self._scripts: dict[tuple[str, int], SeatPlayer] = {}
        batch.reset(np.zeros(1, np.int64), np.array([seed]))
        self.moment = self._observe()

    def _observe(self) -> Moment:
        """As in training, a game that is over is asked nothing more."""
        batch = self._batch
        if batch.faults:
            raise InputError(batch.faults[0])
        if batch.is_over[0]:
            senses, allowed = self.moment.senses, self.moment.allowed
        else:
            senses, allowed = list(batch.senses()[0].copy()), list(batch.legal()[0].copy())
        returns, actions, rewards = batch.returns[0].copy(), batch.actions[0].copy(), batch.rewards[0].copy()
        return Moment(int(batch.steps[0]), bool(batch.is_over[0]), returns, senses, allowed, actions, rewards)

    def step(self, moves: Sequence[Move]) -> Moment:
        batch = self._batch
        for seat, move in enumerate(moves):
            if not isinstance(move, str):
                batch.actions[0, seat] = move
                continue
            if (move, seat) not in self._scripts:
                self._scripts[move, seat] = SeatPlayer(batch, move, seat, self._seed)
            self._scripts[move, seat].decide(batch, batch.actions)
        batch.step()
        if not np.isfinite(batch.rewards).all():
            raise InputError(f"the game gave a reward that is not finite at step {batch.steps[0]}")
        self.moment = self._observe()
        return self.moment

    def has_say(self, seat: int) -> bool:
        """Whether the seat's next action matters. If the game does not say whose turn it is, copies try some out."""
        spec = self._batch.spec
        if spec.has_acting or spec.players == 1:
            return bool(self._batch.acting[0, seat])
        first = self._sequel(seat, 0)
        return any(self._sequel(seat, trial) != first for trial in range(1, _TRIALS))

    def _sequel(self, seat: int, trial: int) -> list[bytes]:
        """All that is sensed and earned in a few steps of random play, in which only the seat's first move differs."""
        batch, seen = self._batch.copy(), list[bytes]()
        players = [SeatPlayer(batch, RANDOM, n, 0) for n in range(batch.spec.players)]
        for step in range(_TRIAL_STEPS):
            for player in [*players, SeatPlayer(batch, RANDOM, seat, trial)] if step == 0 else players:
                player.decide(batch, batch.actions)
            batch.step()
            seen += [batch.rewards.tobytes(), batch.senses().tobytes()]
        return seen

    def draw(self) -> Json | None:
        picture = self._batch.draw(0)
        if picture is None:
            return None
        if isinstance(picture, Canvas):
            return {"shapes": picture.shapes, "bounds": picture.bounds}
        if picture.ndim != 3 or picture.shape[2] not in (3, 4) or not picture.size:
            raise InputError(f"expected a picture of shape (height, width, 3), and the game drew {picture.shape}")
        (image := Image.fromarray(picture)).thumbnail(_LARGEST_PICTURE)
        image.save(file := io.BytesIO(), "png", compress_level=1)
        return {"png": base64.b64encode(file.getvalue()).decode()}


_EPISODES: dict[str, _Hosted] = {}


def _begin(game: Callable[[], Game], key: str, seed: int) -> Moment:
    _EPISODES[key] = _Hosted(game(), seed)
    return _EPISODES[key].moment


def _call(key: str, method: Callable[..., Any], *arguments: Any) -> Any:
    return method(_EPISODES[key], *arguments)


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
        self._key, self._is_process = secrets.token_hex(), game.needs_processes
        with contextlib.ExitStack() as held, _as_input_error():
            self._evaluator = held.enter_context(open_evaluator(1, None, in_processes=game.needs_processes))
            prepare(game, self._evaluator, notify, agent)
            self._game = self._evaluator.broadcast(game)
            self._held = held.pop_all()

    def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        job = functools.partial(function, *arguments)
        with _as_input_error():
            return self._evaluator.map(functools.partial(_work, self._is_process), [job])[0]

    def begin(self, seed: int) -> Moment:
        moment: Moment = self._run(_begin, self._game, self._key, seed)
        return moment

    def step(self, moves: Sequence[Move]) -> Moment:
        moment: Moment = self._run(_call, self._key, _Hosted.step, moves)
        return moment

    def has_say(self, seat: int) -> bool:
        return bool(self._run(_call, self._key, _Hosted.has_say, seat))

    def draw(self) -> Json | None:
        picture: Json | None = self._run(_call, self._key, _Hosted.draw)
        return picture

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
