"""Karts for the environments to step: one wave of them, and a fleet whose karts begin and end apart."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evoarena.errors import InputError
from evoarena.interop.envs.pictures import Picture, Pixels
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.worlds.kart.kart_settings import KartSettings
from evoarena.worlds.kart.sim.dynamics import KART_WIDTH
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT
from evoarena.worlds.kart.sim.scenarios import Scenario, alone, grid
from evoarena.worlds.kart.sim.stepping import Wave
from evoarena.worlds.kart.tracks.atlas import Atlas
from evoarena.worlds.kart.tracks.track_files import TrackSource, load_tracks
from evoarena.worlds.kart.training import skill_fitness

Tracks = TrackSource | Iterable[TrackSource]
Flags = NDArray[np.bool_]

_DRIVE_SCALE, _BEAT_SCALE = 0.1, 10.0
_DEFAULTS = {"wrong_cost": 0.25, "evidence_reward": 0, "speed_reward": 0, "respawn": True}
_COLORS = ("gold", "tomato", "deepskyblue", "limegreen", "violet", "orange", "turquoise", "pink")


class _Episode:
    """A wave under way. `karts` are those of the fleet that it holds, by lane."""

    def __init__(self, scenario: Scenario, tracks: Sequence[int], karts: Sequence[int]) -> None:
        self.wave, self.tracks, self.karts = Wave(scenario), list(tracks), dict(enumerate(karts))
        self.earned = np.zeros(WIDTH)

    def __getstate__(self) -> dict[str, Any]:
        """A wave's `state` is a view of what its kernels change, which a plain copy would cut loose."""
        wave = self.wave
        return vars(self) | {"wave": (wave.scenario, wave.state.tobytes(), wave.senses)}

    def __setstate__(self, stored: dict[str, Any]) -> None:
        scenario, state, senses = stored["wave"]
        vars(self).update(stored)
        self.wave = Wave(scenario)
        self.wave.state.reshape(1).view(np.uint8)[:], self.wave.senses[:] = np.frombuffer(state, np.uint8), senses

    @property
    def is_over(self) -> bool:
        return bool(self.wave.state["tick"] >= self.wave.scenario.ticks)


class Fleet:
    """Some karts, each alone on a track or all `together` on one. Those that begin at one time share waves."""

    def __init__(
        self, count: int, tracks: Tracks, seconds: float, settings: Mapping[str, Any] | None, *, together: bool
    ) -> None:
        most = WIDTH if together else 100_000
        if not 1 <= count <= most or not 0 < seconds <= 3600:
            raise InputError(f"expected 1 to {most} karts and up to 3600 s, not {count} and {seconds}")
        self._count, self._together, self._atlas = count, together, Atlas(load_tracks(tracks))
        self._settings = KartSettings.parse(_DEFAULTS | dict(settings or {}))
        self._ticks, self.decisions_per_second = self._settings.ticks(seconds), self._settings.decisions_per_second
        self._episodes: list[_Episode] = []

    def reset(self, rngs: Mapping[int, np.random.Generator]) -> None:
        """Begin anew for these karts. Alone, a kart's track and questions come from its own generator only."""
        if not self._episodes and len(rngs) < self._count:
            raise InputError("reset every kart once, before a reset of some")
        for episode in self._episodes:
            episode.karts = {lane: kart for lane, kart in episode.karts.items() if kart not in rngs}
        self._episodes = [episode for episode in self._episodes if episode.karts]
        karts = list(rngs)
        for own in (karts[start : start + WIDTH] for start in range(0, len(karts), WIDTH)):
            drawn = [self._draw(rngs[kart]) for kart in (own[:1] if self._together else own)]
            tracks = np.resize([track for track, _ in drawn], WIDTH)
            scenario = drawn[0][1] if len(drawn) == 1 else self._side_by_side(tracks, [each for _, each in drawn])
            self._episodes.append(_Episode(scenario, tracks.tolist(), own))

    def _draw(self, rng: np.random.Generator) -> tuple[int, Scenario]:
        tracks = rng.integers(len(self._atlas.tracks), size=WIDTH)
        start = grid(int(tracks[0]), self._count) if self._together else alone(tracks[0])
        return int(tracks[0]), Scenario(self._atlas, start, self._settings, rng, ticks=self._ticks)

    def _side_by_side(self, tracks: ArrayLike, singles: list[Scenario]) -> Scenario:
        """A wave with the first kart of each."""
        scenario = Scenario(self._atlas, alone(tracks), self._settings, np.random.default_rng(0), ticks=self._ticks)
        for lane, single in enumerate(singles):
            scenario.questions.deck[..., lane] = single.questions.deck[..., 0]
        return scenario

    @property
    def are_over(self) -> Flags:
        return self._gathered([np.full(WIDTH, episode.is_over) for episode in self._episodes])

    def ended(self) -> list[int]:
        return [kart for episode in self._episodes if episode.is_over for kart in episode.karts.values()]

    @property
    def senses(self) -> Floats:
        return self._gathered([episode.wave.senses.T for episode in self._episodes])

    def step(self, actions: ArrayLike, *, lets_wait: bool = False) -> NDArray[np.float64]:
        """Gives the rewards. With `lets_wait`, a kart whose episode is over stands still, and gets none."""
        if not self._episodes or (not lets_wait and self._episodes[0].is_over):
            raise InputError("call reset before step, and again when an episode has ended")
        if np.shape(actions) != (self._count, ACTION_COUNT) or not np.isfinite(rows := np.asarray(actions)).all():
            raise InputError(f"expected {ACTION_COUNT} finite actions for each of {self._count} karts")
        rewards = []
        for episode in self._episodes:
            before = episode.earned
            if not episode.is_over:
                own = np.zeros((WIDTH, ACTION_COUNT), np.float32)
                own[list(episode.karts)] = rows[list(episode.karts.values())]
                episode.wave.step(own.T)
                episode.earned = self._total(episode)
            rewards.append(episode.earned - before)
        return self._gathered(rewards)

    def _gathered(self, by_lane: list[NDArray[Any]]) -> NDArray[Any]:
        """From an array for each wave with a row a lane, to one with a row a kart."""
        rows = np.empty((self._count, *by_lane[0].shape[1:]), by_lane[0].dtype)
        for episode, values in zip(self._episodes, by_lane, strict=True):
            rows[list(episode.karts.values())] = values[list(episode.karts)]
        return rows

    def _total(self, episode: _Episode) -> NDArray[np.float64]:
        waves, settings = episode.wave.state[None], self._settings
        total = _DRIVE_SCALE * settings.drive_weight * skill_fitness.driving(waves, settings)
        total = total + settings.algebra_weight * skill_fitness.algebra(waves, settings)
        beats = _BEAT_SCALE * settings.beat_weight * skill_fitness.beat(waves) if episode.is_over else 0
        return np.asarray(total + beats, float).ravel()

    def pictures(self) -> list[Pixels]:
        """One for each kart, or one of all if they are together."""
        if not self._episodes:
            raise InputError("call reset before render")
        if self._together:
            return [self._picture(self._episodes[0], range(self._count))]
        drawn = {kart: self._picture(each, [lane]) for each in self._episodes for lane, kart in each.karts.items()}
        return [drawn[kart] for kart in range(self._count)]

    def _picture(self, episode: _Episode, lanes: Sequence[int]) -> Pixels:
        track, body = self._atlas.tracks[episode.tracks[lanes[0]]], episode.wave.state["body"]
        edges = [edge - track.origin for edge in track.edges()]
        picture = Picture(np.vstack(edges), y_is_up=True)
        for edge in edges:
            picture.loop(edge, "gray")
        for lane, color in zip(lanes, _COLORS, strict=False):
            x, y, *heading = (body[name][lane] for name in ("x", "y", "heading_x", "heading_y"))
            picture.disc([x, y], KART_WIDTH, color, heading)
        return picture.pixels()
