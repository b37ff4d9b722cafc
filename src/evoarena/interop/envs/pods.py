"""Pod racing for other learners."""

from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from evoarena.errors import InputError
from evoarena.interop.envs.pictures import RENDER_MODES, Picture, Pixels
from evoarena.interop.envs.team import TeamEnv
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.bots.planning import steering
from evoarena.worlds.pods.sim.maps import MapSource, draw_map, load_maps
from evoarena.worlds.pods.sim.race import Race, pods_to_steer
from evoarena.worlds.pods.sim.rule_numbers import (
    BOOST,
    CHECKPOINT_RADIUS,
    CLOCK,
    LAPS,
    MAX_THRUST,
    POD_RADIUS,
    PODS,
    SHIELD,
    SHIELD_TURNS,
    THRUST,
)

_DISTANCE, _SPEED, _LIMIT = 5000.0, 500.0, 20.0
_PER_POD = 14
_SURROUNDINGS, _TEAM_COLORS = 1500, ("gold", "deepskyblue")


class PodsParallelEnv(TeamEnv):
    """pod_0 and pod_1 against pod_2 and pod_3, on one of `maps`, or on maps drawn as the contest does.

    An action is turn, thrust and special, each from −1 to 1; special shields above 0.5 and boosts below −0.5. A pod
    observes 14 numbers of each of itself, its mate and its two foes, in its own frame: place, velocity, heading, the
    next two checkpoints, the share of the race done, shield, boost and clock. Both pods of a team get 0.1 for each
    checkpoint by which its lead grows, and ±1 at the end.
    """

    metadata: ClassVar[dict[str, Any]] = {"name": "pods_v0", "render_modes": RENDER_MODES, "render_fps": 10}

    def __init__(self, maps: Iterable[MapSource] = (), laps: int = LAPS, render_mode: str | None = None) -> None:
        self._maps, self._race = load_maps(maps), Race(1, laps=laps)
        spaces = Box(-_LIMIT, _LIMIT, (PODS * _PER_POD,), np.float32), Box(-1, 1, (3,), np.float32)
        super().__init__([f"pod_{number}" for number in range(PODS)], *spaces, render_mode)

    def _begin(self, rng: np.random.Generator) -> Floats:
        self._race = Race(
            self._maps[rng.integers(len(self._maps))] if self._maps else draw_map(rng), laps=self._race.laps
        )
        return self._observations()

    def _advance(self, actions: NDArray[Any]) -> tuple[Floats, NDArray[np.float64], bool, bool]:
        if actions.shape != (PODS, 3) or not np.isfinite(actions).all():
            raise InputError("expected three finite actions for each pod")
        race, before, moves = self._race, self._lead(), []
        for pod, (turn, thrust, special) in zip(pods_to_steer(race), actions.clip(-1, 1).tolist(), strict=True):
            kind = SHIELD if special > 0.5 else BOOST if special < -0.5 else THRUST
            moves.append(str(steering(pod, turn, (thrust + 1) / 2 * MAX_THRUST, kind)))
        race.step(moves)
        reward = 0.1 * (self._lead() - before) + (0 if race.winner is None else 1 - 2 * race.winner)
        return self._observations(), reward * np.array([1.0, 1.0, -1.0, -1.0]), race.end is not None, False

    def _picture(self) -> Pixels:
        checkpoints = np.array(self._race.checkpoints, float)
        picture = Picture(np.vstack([checkpoints - _SURROUNDINGS, checkpoints + _SURROUNDINGS]), y_is_up=False)
        picture.loop(checkpoints, "dimgray")
        for checkpoint in checkpoints:
            picture.disc(checkpoint, CHECKPOINT_RADIUS, "dimgray")
        for seat, pod in enumerate(pods_to_steer(self._race)):
            heading = np.cos(pod["heading"]), np.sin(pod["heading"])
            picture.disc([pod["x"], pod["y"]], POD_RADIUS, _TEAM_COLORS[seat // 2], heading)
        return picture.pixels()

    def _lead(self) -> int:
        ours, theirs = pods_to_steer(self._race)["progress"].reshape(2, 2).max(axis=1)
        return int(ours - theirs)

    def _observations(self) -> Floats:
        race, pods = self._race, pods_to_steer(self._race)
        points = np.array(race.checkpoints) @ [1, 1j]
        place, heading = pods["x"] + 1j * pods["y"], np.exp(1j * pods["heading"])
        goals = [points[(pods["progress"] + ahead) % len(points)] for ahead in (0, 1)]
        done, clocks = (pods["progress"] - 1) / (race.laps * len(points)), np.repeat(race.clocks, 2) / CLOCK
        scalars = np.column_stack([done, pods["shield"] / SHIELD_TURNS, 1 - pods["boost_spent"], clocks])
        rows = []
        for seat in range(PODS):
            away = [(points - place[seat]) / _DISTANCE for points in (place, *goals)]
            vectors = (
                np.column_stack([away[0], (pods["vx"] + 1j * pods["vy"]) / _SPEED, heading, *away[1:]]) / heading[seat]
            )
            rows.append(np.hstack([vectors.view(float), scalars])[np.arange(PODS) ^ seat].ravel())
        return np.array(rows, np.float32).clip(-_LIMIT, _LIMIT)
