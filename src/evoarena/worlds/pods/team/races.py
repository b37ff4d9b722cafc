"""Whole races by the referee's rules, eight at a time, so that one forward pass serves them all."""

import copy
import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.brains.network import Network
from evoarena.games.rounds import Round
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.dice import Dice, signed, uniform
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers
from evoarena.kernels.records import Double, dtype_of, lanewise
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.bots.planning import FAR, facing_goals
from evoarena.worlds.pods.bots.sketch import Flyer, Flyers, find_goals, route_of
from evoarena.worlds.pods.sim.maps import MAPS, Checkpoints, draw_map
from evoarena.worlds.pods.sim.physics import GOING_ON, outcome, play_turn
from evoarena.worlds.pods.sim.records import Commands, Course, Pods, new_commands, new_course, starting_grid
from evoarena.worlds.pods.sim.rule_numbers import BOOST, CLOCK, LAPS, MAX_THRUST, MAX_TURN, PODS, SHIELD, THRUST
from evoarena.worlds.pods.team.role_networks import RoleBuffers, new_buffers, react
from evoarena.worlds.pods.team.roles import LAST_MINUTE, Order, cast_roles, seat_flyers

NETWORK, HEURISTIC, RANDOM = range(3)
_MOST_CHECKPOINTS = max(map(len, MAPS))
_COLUMNS = LAPS * _MOST_CHECKPOINTS + 4


class Side(NamedTuple):
    """`kind` is one of the three above."""

    kind: int
    weights: Floats  # a row a role
    buffers: RoleBuffers

    @classmethod
    def of(cls, kind: int, role: Network, weights: Floats) -> "Side":
        return cls(kind, np.ascontiguousarray(weights), new_buffers(role))


class RaceLane:
    checkpoints: int
    seat: int  # the team that is tested
    noise: Double
    turns: int
    winner: int


class RaceBatch(NamedTuple):
    """Each array but the last three has an entry for each lane."""

    lanes: NDArray[Any]
    checkpoints: NDArray[np.float64]
    routes: Floats
    pods: Pods
    before: Pods
    orders: Order  # of each team, the pod that is further on and then the other
    seated: Order  # as the side that is moving sees them
    commands: Commands
    dice: Dice
    route: Floats  # the same, one after the other
    flyers: Flyers
    parameters: HeuristicParameters


def map_of(seed: int) -> Checkpoints:
    return draw_map(seeds.stream(seed, "map"))


@inlined
def _course(table: RaceBatch, lane: int) -> Course:
    count = table.lanes[lane].checkpoints
    return Course(table.checkpoints[lane, :count], LAPS * count + 1, True, CLOCK)


@kernel
def _command(table: RaceBatch, lane: int, role: int, is_random: bool) -> None:
    """From the move of the flyer in that role, or at random."""
    number, flyer, dice = table.seated[lane, role], table.flyers[role], table.dice[lane:]
    pod, command = table.pods[lane, number], table.commands[lane, number]
    turn, thrust, shields = float(flyer.turn[lane]), float(flyer.thrust[lane]), flyer.shields[lane] > 0
    if is_random:
        turn, thrust, shields = signed(dice), MAX_THRUST * min(signed(dice) + 1, 1), False
    heading = pod.heading + turn * MAX_TURN
    command.x, command.y = round(pod.x + FAR * math.cos(heading)), round(pod.y + FAR * math.sin(heading))
    command.thrust, command.kind = round(thrust), SHIELD if shields else BOOST if thrust > MAX_THRUST else THRUST


@kernel
def _move(table: RaceBatch, side: Side, is_opponent: bool) -> None:
    """Fill in one side's commands in every lane."""
    for lane in range(len(table.lanes)):
        pods, seated, team = table.pods[lane], table.seated[lane], table.lanes[lane].seat ^ is_opponent
        is_relieved = max(pods[2 * team].clock, pods[2 * team + 1].clock) < LAST_MINUTE
        for index in range(PODS):
            seated[index] = table.orders[lane, index ^ (2 * team) ^ (is_relieved and index < 2)]
        seat_flyers(pods, table.before[lane], seated, table.flyers, lane, lane * _COLUMNS)
        if side.kind == HEURISTIC:
            follow_heuristic(pods, team, _course(table, lane), table.parameters, table.commands[lane])
    if side.kind == HEURISTIC:
        return
    for index in range(PODS):
        find_goals(lanewise(table.flyers[index]), table.route)
    for role in range(2):
        react(table.flyers, role, role == 0, side.weights[role], side.buffers, lane_numbers() >= 0.0)
        for lane in range(len(table.lanes)):
            is_noisy = is_opponent and uniform(table.dice[lane:]) < table.lanes[lane].noise
            _command(table, lane, role, side.kind == RANDOM or is_noisy)


@entry_point
def _play(table: RaceBatch, tested: Side, opponent: Side) -> None:
    going_on = len(table.lanes)
    while going_on:
        _move(table, tested, False)
        _move(table, opponent, True)
        for lane in range(len(table.lanes)):
            own, pods, course = table.lanes[lane], table.pods[lane], _course(table, lane)
            if own.winner == GOING_ON:
                for index in range(PODS):
                    table.before[lane, index] = pods[index]
                play_turn(pods, table.commands[lane], course, own.turns == 0)
                cast_roles(pods, table.routes[lane], table.orders[lane])
                own.turns += 1
                own.winner = outcome(pods, course, own.turns)[0]
                going_on -= own.winner != GOING_ON


def _new_table(episodes: Round) -> RaceBatch:
    count, maps = len(episodes), [map_of(seed) for seed in episodes.seeds.tolist()]
    lanes, points = np.zeros(count, dtype_of(RaceLane)), np.zeros((count, _MOST_CHECKPOINTS, 2))
    lanes["checkpoints"], lanes["seat"], lanes["noise"] = [*map(len, maps)], episodes.teams, episodes.noise
    lanes["winner"], routes = GOING_ON, np.zeros((count, 3, _COLUMNS), np.float32)
    for lane, checkpoints in enumerate(maps):
        route = route_of(checkpoints, LAPS * len(checkpoints) + 1)
        points[lane, : len(checkpoints)], routes[lane, :, : route.shape[1]] = checkpoints, route
    pods = np.array([facing_goals(starting_grid(new_course(checkpoints, LAPS)), 0) for checkpoints in maps])
    orders = np.tile(np.arange(PODS), (count, 1))
    return RaceBatch(
        lanes=lanes,
        checkpoints=points,
        routes=routes,
        pods=pods,
        before=pods.copy(),
        orders=orders,
        seated=orders.copy(),
        commands=np.array([new_commands()] * count),
        dice=(2 * episodes.seeds + episodes.teams).astype(np.uint64),
        route=np.concatenate(list(routes), axis=1),
        flyers=np.zeros((PODS,), dtype_of(Flyer)),
        parameters=HeuristicParameters(),
    )


def play_races(tested: Sequence[Side], opponent: Side, episodes: Round) -> tuple[NDArray[np.bool_], NDArray[np.int64]]:
    """A row for each of those tested: whether it won each race, and in how many turns that ended."""
    results = np.zeros((len(tested), len(episodes)), dtype_of(RaceLane))
    for first in range(0, len(episodes), WIDTH):
        start = _new_table(episodes[first : first + WIDTH])
        for row, side in zip(results, tested, strict=True):
            _play(table := copy.deepcopy(start), side, opponent)
            row[first : first + WIDTH] = table.lanes
    return results["winner"] == results["seat"], results["turns"].astype(np.int64)
