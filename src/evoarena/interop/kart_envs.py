"""The kart environments, on tracks and under rules that the caller chooses.

Karts respawn, so an episode ends only when its time is up.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from evoarena.errors import InputError
from evoarena.games.batch import Indices
from evoarena.games.rounds import Numbers
from evoarena.interop.gymnasium_envs import GameEnv, GameVectorEnv
from evoarena.interop.pettingzoo_envs import GameParallelEnv
from evoarena.worlds.kart.kart_game import kart_spec
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, SENSE_COUNT
from evoarena.worlds.kart.sim.scenarios import KARTS, Scenario, alone, grid
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_batch import WaveBatch
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE
from evoarena.worlds.kart.skills.beats import beat_score, scales_of
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.generator import BUILT_IN
from evoarena.worlds.kart.tracks.track_files import TrackSource, load_tracks
from evoarena.worlds.kart.training import skill_fitness

Tracks = TrackSource | Iterable[TrackSource]

_DRIVE_SCALE = 0.1
_BEAT_SCALE = 10.0
_DEFAULTS = {"wrong_cost": 0.25, "evidence_reward": 0, "speed_reward": 0, "respawn": True}
_MOST_ALONE = 100_000


def _spaces() -> tuple[Any, Any]:
    return Box(-1, 1, (SENSE_COUNT,), np.float32), Box(-1, 1, (ACTION_COUNT,), np.float32)


class _KartBatch(WaveBatch):
    """A batch of karts: all `together` in one episode, or else each in its own episode, playing the lead voice."""

    def __init__(
        self, karts: int, tracks: Tracks, seconds: float, settings: Mapping[str, Any] | None, *, together: bool
    ) -> None:
        most = KARTS_PER_RACE if together else _MOST_ALONE
        if not 1 <= karts <= most or not 0 < seconds <= 3600:
            raise InputError(f"expected 1 to {most} karts and up to 3600 s, not {karts} and {seconds}")
        self._together = together
        self._atlas = Atlas(load_tracks(tracks))
        self._settings = rules = KartSettings.parse(_DEFAULTS | dict(settings or {}))
        self._ticks = rules.ticks(seconds)
        if together:
            super().__init__(kart_spec(rules, seconds, int(karts)), 1, KARTS[None, :karts], rules.decision_ticks)
        else:
            super().__init__(kart_spec(rules, seconds), karts, KARTS[:, None], rules.decision_ticks)

    def _scenario(self, seeds: list[int]) -> Scenario:
        rngs = [np.random.default_rng(seed) for seed in seeds]
        tracks = [int(rng.integers(len(self._atlas.tracks), size=KARTS_PER_RACE)[0]) for rng in rngs]
        start = grid(tracks[0], self.spec.players) if self._together else alone(np.resize(tracks, KARTS_PER_RACE))
        scenario = Scenario(self._atlas, start, self._settings, rngs[0], ticks=self._ticks)
        for lane, rng in enumerate(rngs[1:], 1):
            scenario.deal_questions(lane, self._settings, rng)
        return scenario

    def _earned(self, waves: Waves, seeds: Indices, *, is_final: bool) -> Numbers:
        settings = self._settings
        total = _DRIVE_SCALE * settings.drive_weight * skill_fitness.driving(waves, settings)
        total = total + settings.algebra_weight * skill_fitness.algebra(waves, settings)
        if is_final:
            beats = skill_fitness.beat_measures(waves, scales_of(KARTS * self._together))
            total = total + _BEAT_SCALE * settings.beat_weight * beat_score(beats)
        return np.asarray(total, float)


class KartEnv(GameEnv):
    """One kart, for `seconds` on one of the `tracks`. `settings` are the kart's rules and rewards.

    `render_mode` may be "rgb_array".
    """

    metadata = GameEnv.metadata | {"render_fps": 30}

    def __init__(
        self,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(_KartBatch(1, tracks, seconds, settings, together=False), render_mode=render_mode)
        self.observation_space, self.action_space = _spaces()


class KartVectorEnv(GameVectorEnv):
    """`num_envs` of KartEnv, stepped eight at a time. The step after a kart's episode has ended resets it."""

    metadata = GameVectorEnv.metadata | KartEnv.metadata

    def __init__(
        self,
        num_envs: int,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        batch = _KartBatch(num_envs, tracks, seconds, settings, together=False)
        super().__init__(batch, num_envs, render_mode=render_mode)
        self._set_spaces(*_spaces())


class KartParallelEnv(GameParallelEnv):
    """A wave of up to eight colliding karts from a starting grid. The other arguments are as for KartEnv."""

    metadata = {"name": "kart_v0"} | KartEnv.metadata

    def __init__(
        self,
        karts: int = KARTS_PER_RACE,
        tracks: Tracks = tuple(BUILT_IN),
        seconds: float = 60,
        settings: Mapping[str, Any] | None = None,
        render_mode: str | None = None,
    ) -> None:
        super().__init__(_KartBatch(karts, tracks, seconds, settings, together=True), render_mode=render_mode)
        self._name_agents(["kart"] * karts, *_spaces())
