"""The kart world for other learners. Karts respawn, so an episode only ever ends by its time."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.utils import seeding
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.interop.envs.karts import Fleet, Tracks
from evoarena.interop.envs.pictures import RENDER_MODES, Pixels, checked_mode
from evoarena.interop.envs.team import TeamEnv
from evoarena.kernels.lanes import Floats
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, SENSE_COUNT
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.tracks.generator import BUILT_IN

_METADATA: dict[str, Any] = {"render_modes": RENDER_MODES, "render_fps": 30}


def _spaces() -> tuple[Any, Any]:
    return Box(-1, 1, (SENSE_COUNT,), np.float32), Box(-1, 1, (ACTION_COUNT,), np.float32)


class KartEnv(gymnasium.Env[Floats, Floats]):
    """One kart, for `seconds` on one of the `tracks`. `settings` are the kart's rules and rewards.

    `render_mode` may be "rgb_array".
    """

    metadata = _METADATA

    def __init__(
        self,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._fleet, self.render_mode = Fleet(1, tracks, seconds, settings, together=False), checked_mode(render_mode)
        self.metadata = self.metadata | {"render_fps": self._fleet.decisions_per_second}
        self.observation_space, self.action_space = _spaces()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._fleet.reset({0: self.np_random})
        return self._fleet.senses[0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        (reward,) = self._fleet.step([action])
        return self._fleet.senses[0], float(reward), False, bool(self._fleet.are_over[0]), {}

    def render(self) -> Any:
        """The track from above, as (height, width, 3) bytes."""
        return self._fleet.pictures()[0] if self.render_mode else None


class KartVectorEnv(gymnasium.vector.VectorEnv[Floats, Floats, Any]):
    """`num_envs` of KartEnv, stepped eight at a time. The step after a kart's episode has ended resets it."""

    metadata = _METADATA | {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._fleet, self.num_envs = Fleet(num_envs, tracks, seconds, settings, together=False), num_envs
        self.render_mode = checked_mode(render_mode)
        self.metadata = self.metadata | {"render_fps": self._fleet.decisions_per_second}
        self.single_observation_space, self.single_action_space = single = _spaces()
        self.observation_space, self.action_space = (batch_space(space, num_envs) for space in single)
        self._rngs: dict[int, np.random.Generator] = {}

    def reset(
        self, *, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """`seed` has one for each kart, or is the first of a row. `options["reset_mask"]` says which karts to reset."""
        count, given = self.num_envs, np.asarray(seed, object)
        seeds = given.tolist() if given.ndim else [None if seed is None else given.item() + n for n in range(count)]
        mask = np.asarray((options or {}).get("reset_mask", np.ones(count, bool)))
        if len(seeds) != count:
            raise InputError(f"expected a seed for each of {count} karts, and got {len(seeds)}")
        if mask.shape != (count,) or mask.dtype != bool:
            raise InputError(f"reset_mask must have a boolean for each of {count} karts")
        karts = np.flatnonzero(mask).tolist()
        for kart in karts:
            if seeds[kart] is not None or kart not in self._rngs:
                self._rngs[kart], _ = seeding.np_random(None if (own := seeds[kart]) is None else int(own))
        super().reset(seed=None if seeds[0] is None else int(seeds[0]))
        self._fleet.reset({kart: self._rngs[kart] for kart in karts})
        return self._fleet.senses, {}

    def step(self, actions: Floats) -> tuple[Floats, Any, Any, Any, dict[str, Any]]:
        ended = self._fleet.ended()
        rewards = self._fleet.step(actions, lets_wait=True)
        if ended:
            self._fleet.reset({kart: self._rngs[kart] for kart in ended})
        return self._fleet.senses, rewards, np.zeros(self.num_envs, bool), self._fleet.are_over, {}

    def render(self) -> Any:
        """A picture for each kart."""
        return tuple(self._fleet.pictures()) if self.render_mode else None


class KartParallelEnv(TeamEnv):
    """A wave of up to eight colliding karts from a starting grid. The other arguments are as for KartEnv."""

    metadata: ClassVar[dict[str, Any]] = {"name": "kart_v0", **_METADATA}

    def __init__(
        self,
        karts: int = KARTS_PER_RACE,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        self._fleet = Fleet(karts, tracks, seconds, settings, together=True)
        super().__init__([f"kart_{number}" for number in range(karts)], *_spaces(), render_mode)

    def _begin(self, rng: np.random.Generator) -> Floats:
        self._fleet.reset(dict.fromkeys(range(len(self.possible_agents)), rng))
        return self._fleet.senses

    def _advance(self, actions: NDArray[Any]) -> tuple[Floats, NDArray[np.float64], bool, bool]:
        rewards = self._fleet.step(actions)
        return self._fleet.senses, rewards, False, bool(self._fleet.are_over[0])

    def _picture(self) -> Pixels:
        return self._fleet.pictures()[0]
