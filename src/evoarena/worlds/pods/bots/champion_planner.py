"""The strongest bot: evolved networks, improved each turn by a search."""

import numpy as np

from evoarena.kernels.dice import new_dice
from evoarena.kernels.lanes import WIDTH, Floats
from evoarena.kernels.records import aligned_zeros, dtype_of
from evoarena.worlds.pods.bots import search
from evoarena.worlds.pods.bots.effort import Effort
from evoarena.worlds.pods.bots.planning import Path, facing_goals, steering
from evoarena.worlds.pods.bots.search import NUDGED_TURNS, TEAM_ROWS, SearchParameters, SearchState, improve
from evoarena.worlds.pods.bots.sketch import Flyer, route_of
from evoarena.worlds.pods.sim.maps import checked
from evoarena.worlds.pods.sim.protocol import Move
from evoarena.worlds.pods.sim.records import Course, Pods
from evoarena.worlds.pods.sim.rule_numbers import BOOST, MAX_THRUST, PODS, SHIELD, THRUST
from evoarena.worlds.pods.team.role_networks import new_buffers
from evoarena.worlds.pods.team.roles import LAST_MINUTE, cast_roles, seat_flyers
from evoarena.worlds.pods.team.team_channels import champion_roles

HORIZON = 24


class ChampionPlanner:
    def __init__(self, course: Course, pods: Pods, effort: Effort, rng: np.random.Generator) -> None:
        self._effort, self._rng, self._before = effort, rng, pods
        role, weights = champion_roles()
        self._state = SearchState(
            start=aligned_zeros((PODS,), dtype_of(Flyer)),
            flyers=aligned_zeros((PODS,), dtype_of(Flyer)),
            route=route_of(checked(course.checkpoints.tolist()), course.finish),
            finish=float(course.finish),
            solid=course.collisions,
            races=np.ones(PODS, bool),
            weights=weights,
            buffers=new_buffers(role),
            parameters=SearchParameters(),
            nudges=aligned_zeros((2 * TEAM_ROWS, WIDTH)),
            trail=np.zeros((2, effort.horizon or HORIZON, 2), np.float32),
            moves=np.zeros((2, 3), np.float32),
            dice=new_dice(rng),
        )
        self._order = np.arange(PODS)
        self._plans = np.zeros((PODS, NUDGED_TURNS, 3), np.float32)  # by flyer
        self._trials = np.zeros((WIDTH, TEAM_ROWS), np.float32)

    def choose(self, pods: Pods, turn: int, asked_at: float) -> list[Move]:
        pods, state, effort = facing_goals(pods, turn), self._state, self._effort
        self._cast_roles(pods)
        self._set_start(pods)
        ours, theirs = self._plans.reshape(2, 1, TEAM_ROWS)
        guesses = theirs
        if state.solid:
            effort.spend(
                lambda rollouts: improve(state, 1, theirs[0], ours, self._trials, rollouts),
                asked_at,
                state.parameters.opponent_share,
            )
            guesses = self._guesses(theirs[0])

        effort.spend(lambda rollouts: improve(state, 0, ours[0], guesses, self._trials, rollouts), asked_at)
        improve(state, 0, ours[0].copy(), guesses, self._trials, 1)  # leaves the plan's moves and trail in the state
        moves = [self._move(pods[pod], int(self._order[0] != pod)) for pod in (0, 1)]
        self._plans[:, :-1], self._plans[:, -1] = self._plans[:, 1:].copy(), 0
        return moves

    def paths(self) -> list[Path]:
        return list(self._state.trail[self._order[:2]].astype(int).tolist())

    def _cast_roles(self, pods: Pods) -> None:
        """An opponent's second pod is taken for a racer while it keeps passing checkpoints close behind the first."""
        state, passed, clocks, before = self._state, pods["progress"], pods["clock"], self._order.copy()
        cast_roles(pods, state.route, self._order)
        self._plans[self._order != before] = 0
        for first in (0, 2):
            racer, blocker = self._order[first : first + 2]
            keeps_up = first and passed[blocker] > max(passed[racer] - 2, 2) and clocks[blocker] > 75
            state.races[first + 1] = not state.solid or keeps_up or max(clocks[racer], clocks[blocker]) < LAST_MINUTE

    def _set_start(self, pods: Pods) -> None:
        for lane in range(WIDTH):
            seat_flyers(pods, self._before, self._order, self._state.start, lane, 0)
        self._before = pods

    def _guesses(self, best_reply: Floats) -> Floats:
        """The opponent may find its best reply, follow the networks, or do something else altogether."""
        guesses = np.zeros((self._state.parameters.guesses, 2, NUDGED_TURNS, 3), np.float32)
        strays = guesses[2:, :, :3]
        strays[..., search.TURN] = self._rng.normal(0, 0.7, (len(strays), 2, 1))
        strays[..., search.THRUST] = self._rng.normal(0, 0.5, (len(strays), 2, 1))
        strays[..., search.SPECIAL] = self._rng.choice([search.NEITHER, search.AS_POLICY], (len(strays), 2, 1))
        flat = guesses.reshape(-1, TEAM_ROWS)
        flat[0] = best_reply
        return flat

    def _move(self, pod: Pods, flyer: int) -> Move:
        turn, thrust, shields = self._state.moves[flyer].tolist()
        return steering(pod, turn, thrust, SHIELD if shields else BOOST if thrust > MAX_THRUST else THRUST)
