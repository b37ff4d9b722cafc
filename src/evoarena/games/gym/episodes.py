"""One episode of somebody's environment."""

import contextlib
import math
import traceback
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.controls import decode
from evoarena.errors import InputError
from evoarena.games.episode import Episode, Picture
from evoarena.games.gym.actions import Actions
from evoarena.games.gym.environments import OLD_API, Environment, discard, made
from evoarena.games.gym.observations import Observations
from evoarena.games.rounds import Numbers
from evoarena.games.spec import Spec
from evoarena.kernels.lanes import Floats

_DRAWS = 20  # of a start, before the environment counts as broken
BAD_OBSERVATION = "the environment gave an observation that is not finite"
BAD_REWARD = "the environment gave a reward that is not finite"


class FailedEpisodeError(InputError):
    """The environment raised, or gave something that is not finite."""


def cause_of(error: Exception) -> str:
    if isinstance(error, FailedEpisodeError):
        return str(error)
    cause = f"the environment raised {type(error).__name__}: {error!s:.300}"
    raiser = traceback.extract_tb(error.__traceback__)[-1].filename
    is_misshapen = "unpack" in str(error) and Path(raiser).parent.name in ("gym", "wrappers")  # ours, or Gymnasium's
    return f"{cause}; {OLD_API}" if is_misshapen else cause


def reward_number(reward: Any) -> float:
    """A reward as one number, which may come in an array or a list. Raises FailedEpisodeError for any other."""
    if isinstance(reward, float | int):
        return float(reward)
    try:
        numbers = [float(number) for number in np.ravel(reward).tolist()]
    except (TypeError, ValueError):
        raise FailedEpisodeError(f"its reward is {reward!r:.80}, and must be a number") from None
    if len(numbers) != 1:
        raise FailedEpisodeError(
            f"its reward has {len(numbers)} numbers, and must be one; return their sum, or a weighted sum"
        )
    return numbers[0]


@dataclass(frozen=True)
class Wiring:
    """All that it takes to play an environment. `copies` is how many of it may be stepped in turn."""

    environment: Environment
    spec: Spec
    observations: Observations
    actions: Actions
    heeds_masks: bool
    copies: int = 1


class Connection:
    """A copy of the environment, whose observations go to `senses` and whose masks go to `allowed`."""

    def __init__(
        self, wiring: Wiring, senses: Floats, allowed: NDArray[np.bool_], copy: int = 0, *, is_drawn: bool = False
    ) -> None:
        self.env, self._senses = made(wiring.environment, copy, is_drawn=is_drawn), senses
        self.write = wiring.observations.writer(senses)
        self.write_mask = wiring.actions.mask_writer(self.env, allowed) if wiring.heeds_masks and len(allowed) else None

    def reset(self, seed: int) -> str:
        """A start that fails is drawn again, by a seed that follows from this one. Gives the cause if it was."""
        cause = ""
        for draw in range(_DRAWS):
            try:
                observation, info = self.env.reset(seed=redrawn_seed(seed, draw) if draw else seed)
                self.see(observation, info)
                return cause
            except Exception as error:
                cause = cause or cause_of(error)
        raise FailedEpisodeError(cause)

    def see(self, observation: Any, info: Any) -> None:
        self.write(observation)
        if not np.isfinite(self._senses).all():
            raise FailedEpisodeError(BAD_OBSERVATION)
        if self.write_mask:
            self.write_mask(observation, info)


def redrawn_seed(seed: int, *position: int) -> int:
    return int(seeds.stream(seed, "redrawn", *position).integers(2**31))


class GymEpisode(Episode):
    """A thread has one at a time for each `copy` of the environment, and one more that is drawn."""

    def __init__(self, wiring: Wiring, seed: int, *, copy: int = 0, is_drawn: bool = False) -> None:
        super().__init__(wiring.spec)
        self._actions, self._row = wiring.actions, np.zeros((1, len(wiring.spec.actions)))
        self._build = wiring.actions.builder(self._row)
        self._senses, self._allowed = np.zeros(len(self.spec.senses), np.float32), np.ones(self.spec.options, bool)
        self._connection = Connection(wiring, self._senses, self._allowed, copy, is_drawn=is_drawn)
        self._env, self.has_ended = self._connection.env, False  # by itself, and not by max_steps
        with self._guarded():
            self._connection.reset(seed)

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            discard(self._env)
            raise FailedEpisodeError(cause_of(error)) from None

    def senses(self, player: int) -> Floats:
        return self._senses.copy()

    def allowed(self, player: int) -> NDArray[np.bool_]:
        return self._allowed.copy()

    def random(self, player: int, rng: np.random.Generator) -> Floats:
        """A continuous action is in the environment's own range, which need not be −1 to 1."""
        actions = self._actions
        is_bounded, scaling = np.array(actions.activations) == "tanh", actions.scaling or (0, 1)
        draws = np.where(is_bounded, rng.uniform(-1, 1, len(is_bounded)), rng.standard_normal(len(is_bounded)))
        return decode(self.spec.actions, np.add(scaling[0], np.multiply(scaling[1], draws)), self._allowed)

    def _act(self, actions: Floats) -> tuple[Numbers, bool]:
        self._row[0] = np.clip(actions[0], self._actions.low, self._actions.high)
        with self._guarded():
            observation, reward, terminated, truncated, info = self._env.step(self._build()[0])
            if not math.isfinite(reward := reward_number(reward)):
                raise FailedEpisodeError(BAD_REWARD)
            self.has_ended = bool(terminated or truncated)
            try:
                self._connection.see(observation, info)
            except Exception:
                if not self.has_ended:  # no decision rests on the last observation
                    raise
                np.nan_to_num(self._senses, copy=False)
        return np.array([reward]), self.has_ended

    def draw(self) -> Picture:
        with self._guarded():
            return np.asarray(self._env.render(), np.uint8) if self._env.render_mode == "rgb_array" else None
