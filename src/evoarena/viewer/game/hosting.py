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

from evoarena import seeds
from evoarena.errors import InputError, Notify
from evoarena.evaluators.choosing import open_evaluator
from evoarena.games.canvas import Canvas
from evoarena.games.episode import Player
from evoarena.games.rounds import Numbers
from evoarena.games.stepped import SteppedGame
from evoarena.kernels.lanes import Floats
from evoarena.viewer.stream import Json

_HANG_SECONDS = 120
_LARGEST_PICTURE = (1280, 1280)
_LONGEST_REPLAY, _TRIALS, _TRIAL_STEPS = 2000, 8, 4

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

    def __init__(self, game: SteppedGame, seed: int) -> None:
        self._game, self._seed, self._seats = game, seed, range(game.spec.players)
        self._episode, self._rng = game.begin(seed, is_drawn=True), seeds.stream(seed, "player")
        self._history: list[Floats] = []
        actions = np.zeros((game.spec.players, len(game.spec.actions)), np.float32)
        self.moment = self._observe(actions, np.zeros(game.spec.players))

    def _observe(self, actions: Floats, rewards: Numbers) -> Moment:
        """As in training, a game that is over is asked nothing more."""
        episode = self._episode
        if episode.is_over:
            senses, allowed = self.moment.senses, self.moment.allowed
        else:
            senses, allowed = [episode.senses(n) for n in self._seats], [episode.allowed(n) for n in self._seats]
        return Moment(episode.steps, episode.is_over, episode.returns, senses, allowed, actions, rewards)

    def step(self, moves: Sequence[Move]) -> Moment:
        rows = [Player(m, n, self._rng).decide(self._episode) if isinstance(m, str) else m for n, m in enumerate(moves)]
        actions = np.array(rows, np.float32)
        if not np.isfinite(rewards := self._episode.step(actions)).all():
            raise InputError(f"the game gave a reward that is not finite at step {self._episode.steps}")
        if len(self._history) <= _LONGEST_REPLAY:
            self._history.append(actions)
        self.moment = self._observe(actions, rewards)
        return self.moment

    def has_say(self, seat: int) -> bool:
        """Whether the seat's next action matters. A game does not say whose turn it is, so replays try some out."""
        if len(self._seats) == 1 or len(self._history) > _LONGEST_REPLAY:
            return True
        first, *others = self._trials(seat)
        sequel = self._sequel(seat, first)
        return any(self._sequel(seat, trial) != sequel for trial in others)

    def _trials(self, seat: int) -> list[Floats]:
        """Some allowed actions that all differ."""
        rng = seeds.stream(self._seed, "trial")
        draws = {(row := self._episode.random(seat, rng)).tobytes(): row for _ in range(8 * _TRIALS)}
        return list(draws.values())[:_TRIALS]

    def _sequel(self, seat: int, trial: Floats) -> list[bytes]:
        """All that is sensed and earned in the next few steps, with every other action drawn from one seed."""
        episode = self._game.begin(self._seed)
        for actions in self._history:
            episode.step(actions)
        rng, seen = seeds.stream(self._seed, "sequel"), list[bytes]()
        for step in range(_TRIAL_STEPS):
            moves = [trial if (step, n) == (0, seat) else episode.random(n, rng) for n in self._seats]
            seen.append(episode.step(moves).tobytes())
            if episode.is_over:
                break
            seen += [episode.senses(n).tobytes() for n in self._seats]
        return seen

    def draw(self) -> Json | None:
        picture = self._episode.draw()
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


def _begin(game: Callable[[], SteppedGame], key: str, seed: int) -> Moment:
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

    def __init__(self, game: SteppedGame, notify: Notify) -> None:
        self._key, self._is_process = secrets.token_hex(), game.needs_processes
        with contextlib.ExitStack() as held, _as_input_error():
            self._evaluator = held.enter_context(open_evaluator(1, None, in_processes=game.needs_processes))
            game.prepare(self._evaluator, {}, notify)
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
