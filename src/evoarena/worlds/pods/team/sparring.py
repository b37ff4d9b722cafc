"""What training measures: short stretches of races, in which every unit of progress counts."""

from typing import NamedTuple

import numpy as np

from evoarena.brains.network import Network
from evoarena.kernels.compiler import entry_point, inlined
from evoarena.kernels.lanes import WIDTH, Floats, lane_numbers, load, minimum, store
from evoarena.kernels.maths import length
from evoarena.kernels.records import aligned_zeros, dtype_of, lanewise
from evoarena.worlds.pods.bots.sketch import Flyer, Flyers, find_goals, play_turn, progress, route_of
from evoarena.worlds.pods.sim.maps import draw_map
from evoarena.worlds.pods.sim.rule_numbers import PODS, START_OFFSETS
from evoarena.worlds.pods.team.role_networks import RoleBuffers, new_buffers, react

_SOLO_LANES = 1  # of the first heat, so that the racer also learns time attack
_GOALS, _LAST_GOALS = 40, 8  # of a lane's route: too many to reach, or few enough that the finish is learned too
_FINISHING_SHARE, _GRID_SHARE, _TOGETHER_SHARE, _BOOST_SHARE = 0.2, 0.12, 0.25, 0.2
_WARM_UP_TURNS = 25


class Heats(NamedTuple):
    """Each is eight stretches, one to a lane, against one rival."""

    starts: Flyers  # (heats, 4)
    route: Floats  # of every lane, one after the other
    rivals: Floats  # (heats, roles, weights)


@inlined
def _fly(flyers: Flyers, heats: Heats, heat: int, team: Floats, buffers: RoleBuffers) -> None:
    solid = lane_numbers() >= (0.0 if heat else _SOLO_LANES)
    for index in range(PODS):
        react(
            flyers, index, index % 2 == 0, team[index] if index < 2 else heats.rivals[heat, index - 2], buffers, solid
        )
    play_turn(flyers, heats.route, solid)


@entry_point
def _spar(heats: Heats, teams: Floats, turns: int, flyers: Flyers, buffers: RoleBuffers, sums: Floats) -> None:
    """`flyers` are left as the last team ended each heat."""
    for member in range(len(teams)):
        own = sums[member]
        for heat in range(len(heats.starts)):
            pods = flyers[heat]
            for index in range(PODS):
                pods[index] = heats.starts[heat, index]
                find_goals(lanewise(pods[index]), heats.route)
            racer, blocker, foe = lanewise(pods[0]), lanewise(pods[1]), lanewise(pods[2])
            ours, theirs = progress(racer), progress(foe)
            for _ in range(turns):
                _fly(pods, heats, heat, teams[member], buffers)
                to_goal = length(foe.second.x - blocker.x, foe.second.y - blocker.y)
                store(own, 2, load(own, 2) + minimum(to_goal, length(foe.x - blocker.x, foe.y - blocker.y)))
            store(own, 0, load(own, 0) + progress(racer) - ours)
            store(own, 1, load(own, 1) + progress(foe) - theirs)


def _sparred(role: Network, heats: Heats, teams: Floats, turns: int) -> tuple[Floats, Flyers]:
    sums, flyers = aligned_zeros((len(teams), 3, WIDTH)), aligned_zeros(heats.starts.shape, heats.starts.dtype)
    _spar(heats, np.ascontiguousarray(teams), turns, flyers, new_buffers(role), sums)
    return sums, flyers


def spar(role: Network, heats: Heats, teams: Floats, turns: int) -> Floats:
    """Rows of each team's means a turn: its racer's progress, the rival's, and its blocker's distance from the foe."""
    return np.asarray(_sparred(role, heats, teams, turns)[0].mean(axis=2).T / (len(heats.starts) * turns))


def draw_heats(rng: np.random.Generator, role: Network, team: Floats, rivals: Floats) -> Heats:
    """Pods on the grid or strewn along a map. In every other heat `team` has flown on from there for a while."""
    routes = [route_of(draw_map(rng), _LAST_GOALS if rng.random() < _FINISHING_SHARE else _GOALS) for _ in range(WIDTH)]
    route, firsts = np.concatenate(routes, axis=1), np.cumsum([0, *(one.shape[1] for one in routes[:-1])])
    heats = Heats(_strewn(rng, route[0] + 1j * route[1], firsts, len(rivals)), route, rivals)
    heats.starts[1::2] = _sparred(role, heats, team[None], _WARM_UP_TURNS)[1][1::2]
    return heats


def _strewn(rng: np.random.Generator, points: np.ndarray, firsts: np.ndarray, heats: int) -> Flyers:
    """`points` are the goals of all routes as complex numbers, and `firsts` where each lane's begins."""
    shape, kind = (heats, PODS, WIDTH), rng.random((heats, 1, WIDTH))
    on_grid, column = kind < _GRID_SHARE, rng.integers(1, 7, shape)
    column = np.where(kind < _GRID_SHARE + _TOGETHER_SHARE, column[:, :1], column) + firsts
    last, leg = points[column - 1], points[column] - points[column - 1]
    place = last + leg * rng.uniform(0, 0.7, shape) + 900 * (rng.normal(size=shape) + 1j * rng.normal(size=shape))
    heading = leg / abs(leg) * np.exp(1j * rng.normal(0, 0.9, shape))
    velocity = heading * np.exp(1j * rng.normal(0, 0.7, shape)) * rng.uniform(0, 600, shape) * ~on_grid
    offsets = np.array(START_OFFSETS)[np.arange(PODS)[:, None] ^ rng.integers(PODS, size=(heats, 1, WIDTH))]
    place = np.where(on_grid, last - 1j * leg / abs(leg) * offsets, place)
    heading = np.where(on_grid, np.exp(1j * np.angle(points[column] - place)), heading)
    starts = aligned_zeros((heats, PODS), dtype_of(Flyer))
    starts["column"], starts["x"], starts["y"] = column, place.real, place.imag
    starts["vx"], starts["vy"] = velocity.real, velocity.imag
    starts["last_velocity"]["x"], starts["last_velocity"]["y"] = velocity.real, velocity.imag
    starts["heading"]["x"], starts["heading"]["y"] = heading.real, heading.imag
    starts["boost"] = on_grid | (rng.random(shape) < _BOOST_SHARE)
    return starts
