"""The kernels of a batch of races. The rules are the referee's, and the senses and moves are the pilot's."""

import math
from typing import Any, NamedTuple

from numpy.typing import NDArray

from evoarena.games.batch import Flags, Indices
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import Floats
from evoarena.worlds.pods.bots.heuristic import HeuristicParameters, follow_heuristic
from evoarena.worlds.pods.pilot.model import covered, find_goals, measure_course
from evoarena.worlds.pods.pilot.sensing import assign_roles, sense
from evoarena.worlds.pods.pilot.steering import may_use, take_option, take_values, write_move
from evoarena.worlds.pods.pilot.tables import (
    COAST,
    FULL_THRUST,
    OUTPUT_COUNT,
    RAISE_SHIELD,
    SENSE_COUNT,
    USE_BOOST,
    Doubles,
    Pilot,
    as_pilot,
)
from evoarena.worlds.pods.sim.physics import GOING_ON, outcome, play_turn, shortest_turn
from evoarena.worlds.pods.sim.records import Commands, Course, Pods
from evoarena.worlds.pods.sim.rule_numbers import BOOST, CLOCK, LAPS, MAX_TURN, PODS, SHIELD, THRUST

_WORTH_A_WIN = 20_000.0  # the lead along the course that earns as much as winning
_USUAL_PROGRESS = 2.2  # in a turn, as a multiple of the league's thrust


class Races(NamedTuple):
    """Each table but the last two has a row for each race. Seats are racer, blocker, racer, blocker."""

    counts: Indices  # of checkpoints
    checkpoints: Doubles
    pods: Pods
    last_velocities: Doubles  # [race, pod, axis]
    orders: Indices  # as a pilot's `order`
    seated: Indices  # the pod in each seat
    mirrors: Doubles  # by pod
    pilot: NDArray[Any]  # one record, into which each race is loaded in its turn
    commands: Commands


@inlined
def _course(races: Races, race: int, pilot: Pilot) -> Course:
    count = races.counts[race]
    return Course(races.checkpoints[race, :count], LAPS * count + 1, True, CLOCK, pilot.max_thrust)


@kernel
def _load(races: Races, race: int, pilot: Pilot) -> None:
    """Make a race's pods the pilot's first four flyers."""
    for index in range(races.counts[race]):
        pilot.map_x[index], pilot.map_y[index] = races.checkpoints[race, index, 0], races.checkpoints[race, index, 1]
    measure_course(pilot, races.counts[race], LAPS)
    for index in range(PODS):
        pod = races.pods[race, index]
        last = races.last_velocities[race, index]
        pilot.x[index], pilot.y[index] = pod.x, pod.y
        pilot.vx[index], pilot.vy[index] = pod.vx, pod.vy
        pilot.last_vx[index], pilot.last_vy[index] = last[0], last[1]
        pilot.heading_x[index], pilot.heading_y[index] = math.cos(pod.heading), math.sin(pod.heading)
        pilot.progress[index] = pod.progress
        pilot.shield[index] = pod.shield
        pilot.boosts[index] = 1 - pod.boost_spent
        pilot.clock[index] = pod.clock
        pilot.order[index] = races.orders[race, index]
        pilot.mirror[index] = races.mirrors[race, index]
        find_goals(pilot, index)


@kernel
def _observe(races: Races, race: int, pilot: Pilot, senses: Floats, legal: Flags) -> None:
    """Assign the roles in the loaded race, and fill each seat's senses and legal options."""
    assign_roles(pilot, 0)
    for pod in range(PODS):
        seat = pod // 2 * 2 + 1 - pilot.races[pod]
        sense(pilot, 0, pod, seat)
        races.orders[race, pod] = pilot.order[pod]
        races.seated[race, seat] = pod
        races.mirrors[race, pod] = pilot.mirror[pod]
        for index in range(senses.shape[2]):
            senses[race, seat, index] = pilot.senses[seat * SENSE_COUNT + index]
        for option in range(legal.shape[2]):
            legal[race, seat, option] = may_use(pilot, pod, option // 3)


@entry_point
def observe(races: Races, chosen: Indices, senses: Floats, legal: Flags) -> None:
    pilot = as_pilot(races.pilot[0])
    for race in chosen:
        _load(races, race, pilot)
        _observe(races, race, pilot, senses, legal)


@inlined
def _command(races: Races, pilot: Pilot, pod: int, actions: Floats) -> None:
    if pilot.has_values:
        take_values(pilot, pod, actions[0], actions[1], actions[2], actions[3])
    else:
        take_option(pilot, pod, min(max(int(actions[0]), 0), OUTPUT_COUNT - 1))
    write_move(pilot, pod, 0)
    command = races.commands[pod]
    power = pilot.power[pod]
    command.x, command.y, command.thrust = pilot.moves[0], pilot.moves[1], pilot.thrust[pod]
    command.kind = SHIELD if power == RAISE_SHIELD else BOOST if power == USE_BOOST else THRUST


@entry_point
def play(
    races: Races,
    chosen: Indices,
    steps: Indices,
    actions: Floats,
    gains: Doubles,
    winners: Indices,
    senses: Floats,
    legal: Flags,
) -> None:
    """Play a turn of the chosen races, and observe them again.

    A racer gains by its own progress, and a blocker by how little progress the foes' leader makes. The usual progress
    is subtracted from both, or a racer would avoid finishing so as to keep earning.
    """
    pilot = as_pilot(races.pilot[0])
    usual = _USUAL_PROGRESS * pilot.max_thrust
    for race in chosen:
        pods = races.pods[race]
        seated = races.seated[race]
        course = _course(races, race, pilot)
        _load(races, race, pilot)
        judged = seated[0], races.orders[race, 2], seated[2], races.orders[race, 0]
        for seat in range(PODS):
            _command(races, pilot, seated[seat], actions[race, seat])
            gains[race, seat] = -covered(pilot, judged[seat]) - usual
            last = races.last_velocities[race, seat]
            last[0], last[1] = pods[seat].vx, pods[seat].vy
        play_turn(pods, races.commands, course, steps[race] == 0)
        steps[race] += 1
        winners[race] = outcome(pods, course, steps[race])[0]
        _load(races, race, pilot)
        for seat in range(PODS):
            gains[race, seat] += covered(pilot, judged[seat])
            gains[race, seat] *= (-2 if seat % 2 else 2) / _WORTH_A_WIN
        if winners[race] == GOING_ON:
            _observe(races, race, pilot, senses, legal)


@entry_point
def script_heuristic(
    races: Races, seats: Flags, parameters: HeuristicParameters, legal: Flags, actions: Floats
) -> None:
    """Write the heuristic bot's moves for some seats: as values, or as the nearest options."""
    pilot = as_pilot(races.pilot[0])
    for race in range(len(seats)):
        for seat in range(PODS):
            if not seats[race, seat]:
                continue
            follow_heuristic(races.pods[race], seat // 2, _course(races, race, pilot), parameters, races.commands)
            index = races.seated[race, seat]
            pod = races.pods[race, index]
            command = races.commands[index]
            own = actions[race, seat]
            angle = shortest_turn(pod.heading, math.atan2(command.y - pod.y, command.x - pod.x))
            turn = min(max(angle / MAX_TURN, -1.0), 1.0) * races.mirrors[race, index]
            thrust = command.thrust / pilot.max_thrust
            if pilot.has_values:
                own[0], own[1], own[2], own[3] = turn, thrust - 1, command.kind == SHIELD, command.kind == BOOST
            elif command.kind == BOOST and legal[race, seat, 3 * USE_BOOST]:
                own[0] = 3 * USE_BOOST
            else:
                shields = command.kind == SHIELD and legal[race, seat, 3 * RAISE_SHIELD]
                own[0] = 3 * (RAISE_SHIELD if shields else FULL_THRUST if thrust > 0.5 else COAST) + 1 + round(turn)
