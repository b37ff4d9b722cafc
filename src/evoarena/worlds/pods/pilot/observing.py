"""Following a race by the contest's protocol, which hides laps, clocks, shields and boosts."""

from math import cos, sin

from evoarena.kernels.compiler import routine, stage
from evoarena.worlds.pods.pilot.model import copy_moment, find_goals, norm, play_turn
from evoarena.worlds.pods.pilot.sensing import assign_roles
from evoarena.worlds.pods.pilot.steering import set_power
from evoarena.worlds.pods.pilot.tables import FULL_THRUST, NOW, PAST, RAISE_SHIELD, Pilot
from evoarena.worlds.pods.sim.rule_numbers import CLOCK, PODS, SHIELD_TURNS

_RADIANS = 0.017453292519943295  # in a degree
_SHIELD_EVIDENCE = 60.0  # a foe's shield is assumed if it cuts the error in our pods' velocities by this much
_KEEPING_UP_CLOCK = 75  # a pod with more turns than this on its clock has passed a checkpoint lately


@stage
def line_up(pilot: Pilot) -> None:
    """Set up the pods before the first turn."""
    for pod in range(PODS):
        pilot.order[pod] = pod
        pilot.progress[NOW + pod] = 1
        pilot.boosts[NOW + pod] = 1
        pilot.clock[NOW + pod] = CLOCK + 1


@stage
def see(pilot: Pilot, pod: int, x: float, y: float, vx: float, vy: float, angle: float, checkpoint: int) -> None:
    """Take one line of a turn's input."""
    flyer: int = NOW + pod
    passes: int = (checkpoint + pilot.count - pilot.progress[flyer] % pilot.count) % pilot.count
    pilot.progress[flyer] = min(pilot.progress[flyer] + passes, pilot.finish)
    pilot.clock[flyer] = (CLOCK if passes > 0 else pilot.clock[flyer]) - 1
    find_goals(pilot, flyer)
    pilot.last_vx[flyer] = pilot.vx[flyer]
    pilot.last_vy[flyer] = pilot.vy[flyer]
    pilot.x[flyer] = x
    pilot.y[flyer] = y
    pilot.vx[flyer] = vx
    pilot.vy[flyer] = vy
    pilot.heading_x[flyer] = cos(angle * _RADIANS)
    pilot.heading_y[flyer] = sin(angle * _RADIANS)
    if pilot.turns == 0:
        "On the first turn a pod may face any way, so let it face its goal."
        distance = norm(pilot, pilot.goal_x[3 * flyer] - x, pilot.goal_y[3 * flyer] - y)
        pilot.heading_x[flyer] = (pilot.goal_x[3 * flyer] - x) / distance
        pilot.heading_y[flyer] = (pilot.goal_y[3 * flyer] - y) / distance


@routine
def _miss(pilot: Pilot, shields: int) -> float:
    """Play the last turn again, and give the error in our pods' velocities. `shields` has a bit for each foe."""
    copy_moment(pilot, PAST, 0)
    for foe in range(2, PODS):
        pilot.heading_x[foe] = pilot.heading_x[NOW + foe]
        pilot.heading_y[foe] = pilot.heading_y[NOW + foe]
        pilot.turn[foe] = 0.0
        set_power(pilot, foe, RAISE_SHIELD if shields // (foe - 1) % 2 == 1 else FULL_THRUST)
    play_turn(pilot, 0)
    miss = 0.0
    for pod in range(2):
        miss += abs(pilot.vx[pod] - pilot.vx[NOW + pod]) + abs(pilot.vy[pod] - pilot.vy[NOW + pod])
    return miss


@routine
def _infer_shields(pilot: Pilot) -> None:
    """Guess the foes' shields, which show only in a hit on one of our pods. Foes are assumed to boost on turn one."""
    likeliest: int = 0
    least = _miss(pilot, 0)
    for shields in range(1, 4):
        miss = _miss(pilot, shields)
        if miss < least - _SHIELD_EVIDENCE:
            least = miss
            likeliest = shields
    for foe in range(2, PODS):
        has_shielded: bool = likeliest // (foe - 1) % 2 == 1
        pilot.shield[NOW + foe] = SHIELD_TURNS - 1 if has_shielded else max(pilot.shield[NOW + foe] - 1, 0)
        pilot.boosts[NOW + foe] = 0


@stage
def take_stock(pilot: Pilot) -> None:
    """Once all four pods are seen, work out the foes' shields and everybody's role."""
    if pilot.turns > 0:
        _infer_shields(pilot)
    assign_roles(pilot, NOW)
    "The foes' second pod is taken for a racer while it keeps passing checkpoints close behind the first."
    second: int = pilot.order[3]
    behind: int = pilot.progress[NOW + pilot.order[2]] - pilot.progress[NOW + second]
    if behind < 2 and pilot.progress[NOW + second] > 2 and pilot.clock[NOW + second] > _KEEPING_UP_CLOCK:
        pilot.races[second] = 1
    pilot.races[pilot.order[2]] = 1
    if pilot.solidity == 0.0:
        pilot.races[0] = 1
        pilot.races[1] = 1
