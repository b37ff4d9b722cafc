"""Pod racing with an agent for each pod."""

import copy
from collections.abc import Iterable

import numpy as np
from gymnasium.spaces import Box

from evoarena.games.batch import Batch, Indices
from evoarena.games.canvas import Canvas
from evoarena.games.spec import Spec
from evoarena.interop.pettingzoo_envs import GameParallelEnv
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.bots.planning import steering
from evoarena.worlds.pods.sim.maps import MapSource, draw_map, load_maps
from evoarena.worlds.pods.sim.race import Race, pods_to_steer
from evoarena.worlds.pods.sim.rule_numbers import (
    BOOST,
    CLOCK,
    LAPS,
    MAX_THRUST,
    MAX_TURNS,
    PODS,
    SHIELD,
    SHIELD_TURNS,
    THRUST,
)
from evoarena.worlds.pods.team.team_batch import draw_race

_DISTANCE = 5000.0
_SPEED = 500.0
_LIMIT = 20.0
_PER_POD = 14
_SPEC = Spec(
    name="pods_v0",
    senses=tuple(f"observation_{number}" for number in range(PODS * _PER_POD)),
    actions=("turn", "thrust", "special"),
    max_steps=MAX_TURNS,
    players=PODS,
    teams=(0, 0, 1, 1),
    decisions_per_second=10,
)


class PodsParallelEnv(GameParallelEnv):
    """pod_0 and pod_1 against pod_2 and pod_3, on one of `maps`, or on maps drawn as the contest does.

    An action is turn, thrust and special, each from −1 to 1. Special shields above 0.5, and boosts below −0.5.
    A pod observes itself, its teammate and its two opponents, in its own frame. Each gives 14 numbers: position,
    velocity, heading, the next two checkpoints, the share of the race done, shield, boost and clock.
    Both pods of a team get 0.1 for each checkpoint by which the team's lead grows, and ±1 at the end.
    """

    metadata = GameParallelEnv.metadata | {"name": _SPEC.name, "render_fps": _SPEC.decisions_per_second}

    def __init__(self, maps: Iterable[MapSource] = (), laps: int = LAPS, render_mode: str | None = None) -> None:
        super().__init__(_FourPods(maps, laps), render_mode=render_mode)
        observations = Box(-_LIMIT, _LIMIT, (len(_SPEC.senses),), np.float32)
        self._name_agents(["pod"] * PODS, observations, self._episodes.layout.space())


class _FourPods(Batch):
    """One race, with a seat for each pod."""

    def __init__(self, maps: Iterable[MapSource], laps: int) -> None:
        super().__init__(_SPEC, 1)
        self._maps = load_maps(maps)
        self._race = Race(1, laps=laps)

    def _reset(self, episodes: Indices) -> None:
        rng = np.random.default_rng(self.seeds[0])
        checkpoints = self._maps[rng.integers(len(self._maps))] if self._maps else draw_map(rng)
        self._race = Race(checkpoints, laps=self._race.laps)
        self._lead = 0

    def _sense(self) -> None:
        self._senses[0] = self._observations()

    def _act(self) -> None:
        race = self._race
        moves = []
        for pod, (turn, thrust, special) in zip(pods_to_steer(race), self.actions[0].tolist(), strict=True):
            kind = SHIELD if special > 0.5 else BOOST if special < -0.5 else THRUST
            moves.append(str(steering(pod, turn, (thrust + 1) / 2 * MAX_THRUST, kind)))
        race.step(moves)
        before, self._lead = self._lead, _lead_in(race)
        reward = 0.1 * (self._lead - before) + (0 if race.winner is None else 1 - 2 * race.winner)
        self.rewards[0] = reward, reward, -reward, -reward
        self.returns += self.rewards
        self.steps += 1
        if race.end:
            self.conclude(0)

    def _detach(self) -> None:
        self._race = copy.deepcopy(self._race)

    def draw(self, episode: int) -> Canvas:
        return draw_race(np.array(self._race.checkpoints), self._race.laps, pods_to_steer(self._race))

    def _observations(self) -> Floats:
        race = self._race
        pods = pods_to_steer(self._race)
        points = np.array(race.checkpoints) @ [1, 1j]
        place = pods["x"] + 1j * pods["y"]
        heading = np.exp(1j * pods["heading"])
        goals = [points[(pods["progress"] + ahead) % len(points)] for ahead in (0, 1)]
        done = (pods["progress"] - 1) / (race.laps * len(points))
        clocks = np.repeat(race.clocks, 2) / CLOCK
        scalars = np.column_stack([done, pods["shield"] / SHIELD_TURNS, 1 - pods["boost_spent"], clocks])
        rows = []
        for seat in range(PODS):
            away = [(points - place[seat]) / _DISTANCE for points in (place, *goals)]
            vectors = (
                np.column_stack([away[0], (pods["vx"] + 1j * pods["vy"]) / _SPEED, heading, *away[1:]]) / heading[seat]
            )
            rows.append(np.hstack([vectors.view(float), scalars])[np.arange(PODS) ^ seat].ravel())
        return np.array(rows, np.float32).clip(-_LIMIT, _LIMIT)


def _lead_in(race: Race) -> int:
    """The checkpoints by which the first team is ahead."""
    progress = pods_to_steer(race)["progress"].tolist()
    return int(max(progress[:2]) - max(progress[2:]))
