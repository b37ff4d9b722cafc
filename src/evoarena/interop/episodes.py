"""What the Gymnasium and PettingZoo environments share: a batch, with each seat's observation and pending reward."""

import contextlib
import copy
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from gymnasium.spaces import Box, Space
from numpy.typing import ArrayLike, NDArray
from PIL import ImageOps

from evoarena import painting
from evoarena.errors import InputError, log
from evoarena.games.batch import Batch, Flags, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.env import MAX_COUNT, Env
from evoarena.games.hosted.hosted_batch import HostedBatch
from evoarena.games.loading import GameSource
from evoarena.games.machine.machine_batch import MachineBatch
from evoarena.games.moves import NOT_FINITE, keep_within_rules
from evoarena.games.rounds import Numbers
from evoarena.interop.spaces import ActionLayout

RENDER_MODES = ["rgb_array"]
Pixels = NDArray[np.uint8]

_FRAME = 640, 480
_OVERRULED = "An action was out of range or not allowed, and became the nearest value or the first allowed option."


def episode_seed(seed: int | None, rng: np.random.Generator) -> int:
    """The seed that `reset` was given, or else one from the environment's generator."""
    return int(rng.integers(2**31) if seed is None or seed >= 2**63 else seed)


class Episodes:
    """A batch of episodes behind an environment.

    `observations` has what each seat sensed last, since a game does not compute the senses of a seat that waits. Write
    the next step's actions into `asked`. `game` is None if the episodes were given as a batch.
    """

    def __init__(self, source: GameSource | Batch, count: int, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise InputError(f"render_mode must be 'rgb_array' or None, not {render_mode!r}")
        if not isinstance(count, int | np.integer) or not 1 <= count <= MAX_COUNT:
            raise InputError(f"num_envs must be a whole number from 1 to {MAX_COUNT:,}, not {count!r}")
        if isinstance(source, Batch):
            self.game = None
            self.batch = source
        else:
            self.game = Env(source)._game
            self.batch = self.game.batch(int(count), is_drawn=render_mode is not None)
        self.spec = spec = self.batch.spec
        self.layout = ActionLayout(spec)
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": spec.decisions_per_second}
        self.observations = np.zeros((count, spec.players, len(spec.senses)), np.float32)
        self.asked = np.zeros_like(self.batch.actions)
        self.has_begun = False
        self._pending_rewards = np.zeros((count, spec.players))
        self._has_overruled = False

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        memo |= {id(self.batch): self.batch.copy(), id(self.game): self.game}
        twin = object.__new__(type(self))
        vars(twin).update(copy.deepcopy(vars(self), memo))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        if isinstance(self.batch, MachineBatch | HostedBatch):
            raise InputError(
                f"{self.spec.name} is machine code or has a host, so its environment can be copied but not pickled"
            )
        return vars(self)

    def observation_space(self) -> Space[Any]:
        return Box(-np.inf, np.inf, (len(self.spec.senses),), np.float32)

    def reset(self, episodes: Indices, seeds: ArrayLike) -> None:
        self.batch.reset(episodes, np.array(seeds, np.int64))
        self.observations[episodes] = self._pending_rewards[episodes] = 0
        self.has_begun = True
        self._raise_any_fault()
        self.observe()

    def step(self) -> None:
        """Carry out `asked`. `observe` then brings the observations up to date."""
        batch = self.batch
        found = keep_within_rules(batch.controls, batch.legal(), batch.acting, self.asked, batch.actions)
        if found & NOT_FINITE:
            raise InputError("an action is not finite")
        if found and not self._has_overruled:
            self._has_overruled = True
            log(_OVERRULED)
        batch.step()
        self._pending_rewards += batch.rewards
        self._raise_any_fault()

    def _raise_any_fault(self) -> None:
        if faults := self.batch.faults:
            cause = faults[min(faults)]
            faults.clear()
            raise InputError(f"an episode failed, and is over: {cause}")

    def observe(self) -> None:
        """Update the observations. A seat that does not act keeps its last one, unless its senses are not all 0.

        That exception passes on an episode's final senses, which only some back ends give.
        """
        senses = self.batch.senses()
        acting = self.batch.acting
        is_sensed = acting if acting.all() else acting | senses.any(axis=2)
        np.copyto(self.observations, senses, where=is_sensed[..., None])

    def take_rewards(self) -> Numbers:
        """What each seat has earned since the last call."""
        rewards, self._pending_rewards = self._pending_rewards, np.zeros(self._pending_rewards.shape)
        return rewards

    @contextlib.contextmanager
    def holding(self, held: Flags) -> Iterator[None]:
        """Keep some episodes out of a step. To the batch, they look as if they had not begun."""
        batch = self.batch
        is_over, acting, steps = batch.is_over[held], batch.acting[held], batch.steps[held]
        batch.is_over[held], batch.acting[held], batch.steps[held] = True, False, 0
        try:
            yield
        finally:
            batch.is_over[held], batch.acting[held], batch.steps[held] = is_over, acting, steps

    def ending(self) -> tuple[Flags, Flags]:
        """Whether each episode has terminated, and whether it has been truncated."""
        return self.batch.is_over & ~self.batch.is_cut, self.batch.is_cut.copy()

    def info(self, seat: int) -> dict[str, Any]:
        """The `info` of one seat in the first episode."""
        return {"action_mask": self.layout.mask(self.batch.legal()[0, seat])} if self.spec.options else {}

    def render(self, episode: int = 0) -> Pixels:
        if not self.has_begun:
            raise InputError("call reset before render")
        picture = self.batch.draw(episode)
        if picture is None:
            raise InputError(f"{self.spec.name} has no drawing to render")
        if not isinstance(picture, Canvas):
            return picture
        image = painting.paint(picture.shapes, picture.bounds or painting.around(picture.shapes), max(_FRAME))
        return np.array(ImageOps.pad(image, _FRAME, color=painting.NIGHT))
