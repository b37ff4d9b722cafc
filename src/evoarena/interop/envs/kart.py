"""The kart world for other learners. Karts respawn, so an episode only ever ends by its time."""

from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from evoarena.errors import InputError
from evoarena.interop.envs.team import TeamEnv
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.worlds.kart import fitness
from evoarena.worlds.kart.atlas import Atlas
from evoarena.worlds.kart.channels import ACTION_COUNT, SENSE_COUNT
from evoarena.worlds.kart.generator import BUILT_IN
from evoarena.worlds.kart.scenarios import Scenario, alone, grid
from evoarena.worlds.kart.settings import KartSettings
from evoarena.worlds.kart.state import KARTS_PER_RACE
from evoarena.worlds.kart.stepping import Wave
from evoarena.worlds.kart.track_files import TrackSource, load_tracks

Tracks = TrackSource | Iterable[TrackSource]

_DRIVE_SCALE, _BEAT_SCALE = 0.1, 10.0
_DEFAULTS = {"wrong_cost": 0.25, "evidence_reward": 0, "speed_reward": 0, "respawn": True}


def _spaces() -> tuple[Any, Any]:
    return Box(-1, 1, (SENSE_COUNT,), np.float32), Box(-1, 1, (ACTION_COUNT,), np.float32)


class _Karts:
    """Some karts in as many waves as they need: each alone on a track, or all `together` on one."""

    def __init__(
        self, count: int, tracks: Tracks, seconds: float, settings: Mapping[str, Any] | None, *, together: bool
    ) -> None:
        most = KARTS_PER_RACE if together else 100_000
        if not 1 <= count <= most or not 0 < seconds <= 3600:
            raise InputError(f"expected 1 to {most} karts and up to 3600 s, not {count} and {seconds}")
        self._count, self._together, self._atlas = count, together, Atlas(load_tracks(tracks))
        self._settings = KartSettings.parse(_DEFAULTS | dict(settings or {}))
        self._ticks = self._settings.ticks(seconds)
        self._waves: list[Wave] = []

    def reset(self, rng: np.random.Generator) -> Floats:
        tracks = rng.integers(len(self._atlas.tracks), size=(-(-self._count // WIDTH), WIDTH))
        starts = [grid(int(row[0]), self._count) if self._together else alone(row) for row in tracks]
        self._waves = [Wave(Scenario(self._atlas, start, self._settings, rng, ticks=self._ticks)) for start in starts]
        self._earned = np.zeros(self._count)
        return self._senses()

    @property
    def is_over(self) -> bool:
        return bool(self._waves[0].state["tick"] >= self._ticks)

    def step(self, actions: ArrayLike) -> tuple[Floats, NDArray[np.float64]]:
        if not self._waves or self.is_over:
            raise InputError("call reset before step, and again when an episode has ended")
        if np.shape(actions) != (self._count, ACTION_COUNT) or not np.isfinite(np.asarray(actions)).all():
            raise InputError(f"expected {ACTION_COUNT} finite actions for each of {self._count} karts")
        padded = np.zeros((len(self._waves), WIDTH, ACTION_COUNT), np.float32)
        padded.reshape(-1, ACTION_COUNT)[: self._count] = actions
        for wave, own in zip(self._waves, padded, strict=True):
            wave.step(own.T)
        before, self._earned = self._earned, np.concatenate([self._total(wave) for wave in self._waves])[: self._count]
        return self._senses(), self._earned - before

    def _total(self, wave: Wave) -> NDArray[np.float64]:
        waves, settings = wave.state[None], self._settings
        total = _DRIVE_SCALE * settings.drive_weight * fitness.driving(waves, settings)
        total = total + settings.algebra_weight * fitness.algebra(waves, settings)
        beats = _BEAT_SCALE * settings.beat_weight * fitness.beat(waves) if self.is_over else 0
        return np.asarray(total + beats, float).ravel()

    def _senses(self) -> Floats:
        return np.concatenate([wave.senses.T for wave in self._waves])[: self._count]


class KartEnv(gymnasium.Env[Floats, Floats]):
    """One kart, for `seconds` on one of the `tracks`. `settings` are the kart's rules and rewards."""

    def __init__(
        self, tracks: Tracks = tuple(BUILT_IN), seconds: float = 60, settings: Mapping[str, Any] | None = None
    ) -> None:
        self._karts = _Karts(1, tracks, seconds, settings, together=False)
        self.observation_space, self.action_space = _spaces()

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        return self._karts.reset(self.np_random)[0], {}

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        senses, rewards = self._karts.step([action])
        return senses[0], float(rewards[0]), False, self._karts.is_over, {}


class KartVectorEnv(gymnasium.vector.VectorEnv[Floats, Floats, Any]):
    """`num_envs` of KartEnv, stepped eight at a time. All end together, and the step after that resets them."""

    def __init__(
        self,
        num_envs: int,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self._karts, self.num_envs = _Karts(num_envs, tracks, seconds, settings, together=False), num_envs
        self.metadata = {"autoreset_mode": gymnasium.vector.AutoresetMode.NEXT_STEP}
        self.single_observation_space, self.single_action_space = single = _spaces()
        self.observation_space, self.action_space = (batch_space(space, num_envs) for space in single)
        self._has_ended = False

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Floats, dict[str, Any]]:
        super().reset(seed=seed)
        self._has_ended = False
        return self._karts.reset(self.np_random), {}

    def step(self, actions: Floats) -> tuple[Floats, Any, Any, Any, dict[str, Any]]:
        senses, rewards = (self.reset()[0], np.zeros(self.num_envs)) if self._has_ended else self._karts.step(actions)
        self._has_ended = self._karts.is_over
        return senses, rewards, np.zeros(self.num_envs, bool), np.full(self.num_envs, self._has_ended), {}


class KartParallelEnv(TeamEnv):
    """A wave of up to eight colliding karts from a starting grid. The other arguments are as for KartEnv."""

    metadata: ClassVar[dict[str, Any]] = {"name": "kart_v0", "render_modes": []}

    def __init__(
        self,
        karts: int = KARTS_PER_RACE,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
    ) -> None:
        self._karts = _Karts(karts, tracks, seconds, settings, together=True)
        super().__init__([f"kart_{number}" for number in range(karts)], *_spaces())

    def _begin(self, rng: np.random.Generator) -> Floats:
        return self._karts.reset(rng)

    def _advance(self, actions: NDArray[Any]) -> tuple[Floats, NDArray[np.float64], bool, bool]:
        return *self._karts.step(actions), False, self._karts.is_over
