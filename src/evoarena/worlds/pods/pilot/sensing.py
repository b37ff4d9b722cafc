"""What a pod senses, in the order of `SENSES`.

Both roles have the same senses. They cover one racer's goals, the pod's main foe in detail, the other two pods when
they are near, and how the race stands. For a racer, the goals are its own. For a blocker, they are those of the foes'
leader. Everything is mirrored so that the next bend always goes the same way, which halves what there is to learn.

`seat` is the flyer that senses.
"""

from evoarena.kernels.compiler import routine, stage
from evoarena.worlds.pods.pilot.model import covered, norm, team_clock
from evoarena.worlds.pods.pilot.tables import SENSE_COUNT, Pilot, clamp
from evoarena.worlds.pods.sim.rule_numbers import FRICTION

_PER_SPEED = 1 / 500
_LOW_CLOCK = 40  # turns on the clock, below which a team's other pod tries for a checkpoint
_SWAP_MARGIN = 1500.0  # the other pod must be this far ahead to take over, so that the roles do not flicker
_HOME_STRAIGHT = 20_000.0  # the distance from the finish within which a team senses it


@stage
def assign_roles(pilot: Pilot, first: int) -> None:
    """Make each team's leading pod its racer. If the team's clock runs low, the other pod races instead."""
    for team in range(2):
        leader: int = pilot.order[2 * team]
        other: int = pilot.order[2 * team + 1]
        if covered(pilot, first + other) > covered(pilot, first + leader) + _SWAP_MARGIN:
            pilot.order[2 * team] = other
            pilot.order[2 * team + 1] = leader
        is_relieved: int = 1 if team_clock(pilot, first, team) < _LOW_CLOCK else 0
        pilot.races[pilot.order[2 * team]] = 1 - is_relieved
        pilot.races[pilot.order[2 * team + 1]] = is_relieved


@routine
def _write(pilot: Pilot, value: float) -> None:
    pilot.senses[pilot.written] = value
    pilot.written += 1


@routine
def _write_vector(pilot: Pilot, seat: int, x: float, y: float, scale: float) -> None:
    """Write a vector as the flyer `seat` sees it: ahead, and aside."""
    ahead = (x * pilot.heading_x[seat] + y * pilot.heading_y[seat]) * scale
    aside = (y * pilot.heading_x[seat] - x * pilot.heading_y[seat]) * scale * pilot.mirror[seat]
    _write(pilot, clamp(ahead, -2.5, 2.5))
    _write(pilot, clamp(aside, -2.5, 2.5))


@routine
def _nearness(pilot: Pilot, distance: float) -> float:
    return 7500.0 / (distance + 2500.0) - 1.3


@routine
def _sense_course(pilot: Pilot, seat: int, racer: int) -> None:
    """Sense the seat's motion, and the racer's goals and its approach to the next one. This also sets the mirror."""
    goal: int = 3 * racer
    to_x = pilot.goal_x[goal] - pilot.x[racer]
    to_y = pilot.goal_y[goal] - pilot.y[racer]
    on_x = pilot.goal_x[goal + 1] - pilot.goal_x[goal]
    on_y = pilot.goal_y[goal + 1] - pilot.goal_y[goal]
    pilot.mirror[seat] = -1.0 if to_x * on_y < to_y * on_x else 1.0
    _write_vector(pilot, seat, pilot.vx[seat], pilot.vy[seat], _PER_SPEED)
    offset_x = pilot.goal_x[goal] - pilot.x[seat] - 3.0 * pilot.vx[seat]
    offset_y = pilot.goal_y[goal] - pilot.y[seat] - 3.0 * pilot.vy[seat]
    _write_vector(pilot, seat, offset_x, offset_y, 1.0 / 1500.0)
    _write(pilot, pilot.shield[seat] * 0.4)
    _write(pilot, 1.0 * pilot.boosts[seat])
    for later in range(goal, goal + 3):
        dx = pilot.goal_x[later] - pilot.x[seat]
        dy = pilot.goal_y[later] - pilot.y[seat]
        away = norm(pilot, dx, dy)
        _write_vector(pilot, seat, dx, dy, 1.0 / away)
        _write(pilot, _nearness(pilot, away))
    distance = norm(pilot, to_x, to_y)
    _write_vector(pilot, seat, to_x, to_y, 1.0 / distance)
    _write_vector(pilot, seat, on_x, on_y, 1.0 / norm(pilot, on_x, on_y))
    _write(pilot, _nearness(pilot, distance))
    _write(pilot, (pilot.vx[racer] * to_x + pilot.vy[racer] * to_y) * (_PER_SPEED / distance))
    _write(pilot, (pilot.vy[racer] * to_x - pilot.vx[racer] * to_y) * (_PER_SPEED / distance) * pilot.mirror[seat])


@routine
def _sense_foe(pilot: Pilot, seat: int, foe: int) -> None:
    dx = pilot.x[foe] - pilot.x[seat]
    dy = pilot.y[foe] - pilot.y[seat]
    wx = pilot.vx[foe] - pilot.vx[seat]
    wy = pilot.vy[foe] - pilot.vy[seat]
    distance = norm(pilot, dx, dy)
    weight = pilot.solidity * 4500.0 / (distance + 3000.0)
    scale = weight / distance
    _write_vector(pilot, seat, dx, dy, scale)
    _write_vector(pilot, seat, dx + 3.0 * wx, dy + 3.0 * wy, weight * weight * 0.001)
    _write_vector(pilot, seat, pilot.vx[foe], pilot.vy[foe], weight * _PER_SPEED)
    _write_vector(pilot, seat, pilot.heading_x[foe], pilot.heading_y[foe], weight)
    _write(pilot, weight * weight)
    _write(pilot, (wx * dx + wy * dy) * scale * _PER_SPEED)
    _write(pilot, (wy * dx - wx * dy) * scale * _PER_SPEED * pilot.mirror[seat])
    "The protocol hides a shield, but an engine that is off shows in how the velocity has changed."
    gain_x = pilot.vx[foe] * (1.0 / FRICTION) - pilot.last_vx[foe]
    gain_y = pilot.vy[foe] * (1.0 / FRICTION) - pilot.last_vy[foe]
    thrust = (gain_x * pilot.heading_x[foe] + gain_y * pilot.heading_y[foe]) / pilot.max_thrust
    _write(pilot, weight * (clamp(thrust, 0.0, 1.0) - 1.0))


@routine
def _sense_bystander(pilot: Pilot, seat: int, other: int) -> None:
    dx = pilot.x[other] - pilot.x[seat]
    dy = pilot.y[other] - pilot.y[seat]
    weight = pilot.solidity * 4000000.0 / (dx * dx + dy * dy + 3000000.0)
    _write_vector(pilot, seat, dx, dy, weight * (1.0 / 800.0))
    _write_vector(pilot, seat, pilot.vx[other] - pilot.vx[seat], pilot.vy[other] - pilot.vy[seat], weight * _PER_SPEED)


@routine
def _sense_standing(pilot: Pilot, first: int, team: int) -> None:
    """Sense the lead, and each team's clock and nearness to the finish."""
    ours = covered(pilot, first + pilot.order[2 * team])
    theirs = covered(pilot, first + pilot.order[2 - 2 * team])
    home = (pilot.finish - 1.0) / pilot.count * pilot.map_mileage[pilot.count] - _HOME_STRAIGHT
    _write(pilot, pilot.solidity * clamp((ours - theirs) * 0.00005, -1.0, 1.0))
    _write(pilot, 1.5 - team_clock(pilot, first, team) * 0.02)
    _write(pilot, pilot.solidity * (1.5 - team_clock(pilot, first, 1 - team) * 0.02))
    _write(pilot, clamp((ours - home) * (1.0 / _HOME_STRAIGHT), 0.0, 1.0))
    _write(pilot, clamp((theirs - home) * (1.0 / _HOME_STRAIGHT), 0.0, 1.0))


@routine
def _sense_other_duel(pilot: Pilot, racer: int, blocker: int) -> None:
    """Sense the racer whose goals the seat does not sense: its speed towards its goal, and how near its blocker is."""
    to_x = pilot.goal_x[3 * racer] - pilot.x[racer]
    to_y = pilot.goal_y[3 * racer] - pilot.y[racer]
    closing = (pilot.vx[racer] * to_x + pilot.vy[racer] * to_y) * _PER_SPEED / norm(pilot, to_x, to_y)
    apart = norm(pilot, pilot.x[blocker] - pilot.x[racer], pilot.y[blocker] - pilot.y[racer])
    _write(pilot, pilot.solidity * closing)
    _write(pilot, pilot.solidity * _nearness(pilot, apart))


@stage
def sense(pilot: Pilot, first: int, pod: int, row: int) -> None:
    """Fill a row of `senses` for a pod, among the four flyers from `first` on."""
    team: int = pod // 2
    seat: int = first + pod
    mate: int = first + 4 * team + 1 - pod
    their_leader: int = first + pilot.order[2 - 2 * team]
    their_other: int = first + pilot.order[3 - 2 * team]
    races: bool = pilot.races[pod] > 0
    racer: int = seat if races else their_leader
    pilot.written = row * SENSE_COUNT
    _sense_course(pilot, seat, racer)
    _sense_foe(pilot, seat, their_other if races else their_leader)
    _sense_bystander(pilot, seat, their_leader if races else their_other)
    _sense_bystander(pilot, seat, mate)
    _sense_standing(pilot, first, team)
    _sense_other_duel(pilot, their_leader if races else mate, mate if races else their_other)
    leg_x = pilot.goal_x[3 * racer + 1] - pilot.goal_x[3 * racer]
    leg_y = pilot.goal_y[3 * racer + 1] - pilot.goal_y[3 * racer]
    _write(pilot, _nearness(pilot, norm(pilot, leg_x, leg_y)))
