"""From a network's outputs to a pod's move."""

from math import cos, floor, sin

from evoarena.kernels.compiler import routine, stage
from evoarena.worlds.pods.pilot.tables import (
    COAST,
    FULL_THRUST,
    OUTPUT_COUNT,
    RAISE_SHIELD,
    USE_BOOST,
    Pilot,
    clamp,
)
from evoarena.worlds.pods.sim.rule_numbers import CONTACT, MAX_TURN

_SHIELD_RANGE = CONTACT + 300  # thrust can bring two pods 300 nearer than coasting would
_FAR = 100_000.0  # a target this far off gives a precise heading, even when rounded to whole units
_OVERSTEER = 1.03  # a full turn asks for a little more, since the protocol rounds the heading


@routine
def _may_touch(pilot: Pilot, flyer: int, other: int) -> bool:
    dx = pilot.x[other] + pilot.vx[other] - pilot.x[flyer] - pilot.vx[flyer]
    dy = pilot.y[other] + pilot.vy[other] - pilot.y[flyer] - pilot.vy[flyer]
    return pilot.solidity > 0.0 and dx * dx + dy * dy < _SHIELD_RANGE * _SHIELD_RANGE


@routine
def may_use(pilot: Pilot, flyer: int, power: int) -> bool:
    """Whether a power is allowed. A shield needs a foe within reach, and a boost needs to be unspent with no shield."""
    if power == RAISE_SHIELD:
        foe: int = flyer // 4 * 4 + (2 if flyer % 4 < 2 else 0)
        return _may_touch(pilot, flyer, foe) or _may_touch(pilot, flyer, foe + 1)
    return power != USE_BOOST or (pilot.boosts[flyer] > 0 and pilot.shield[flyer] == 0)


@routine
def set_power(pilot: Pilot, flyer: int, power: int) -> None:
    pilot.power[flyer] = power
    pilot.thrust[flyer] = 0.0 if power == COAST else pilot.max_thrust


@routine
def take_option(pilot: Pilot, flyer: int, option: int) -> None:
    """Set a flyer's move from an index in `OPTIONS`. Each power has three turns, but the boost only goes straight."""
    set_power(pilot, flyer, option // 3)
    pilot.turn[flyer] = 0.0 if option // 3 == USE_BOOST else (option % 3 - 1) * pilot.mirror[flyer]


@routine
def take_values(pilot: Pilot, flyer: int, turn: float, thrust: float, shield: float, boost: float) -> None:
    """Set a flyer's move from the four outputs of a team of version 0.2.0.

    The turn is rounded, so that every language makes the same move.
    """
    pilot.turn[flyer] = floor(64.0 * clamp(turn, -1.0, 1.0) + 0.5) / 64.0 * pilot.mirror[flyer]
    pilot.thrust[flyer] = floor(pilot.max_thrust * clamp(thrust + 1.0, 0.0, 1.0) + 0.5)
    pilot.power[flyer] = FULL_THRUST
    if shield > 0.0 and may_use(pilot, flyer, RAISE_SHIELD):
        pilot.power[flyer] = RAISE_SHIELD
    elif boost > 0.0 and may_use(pilot, flyer, USE_BOOST):
        pilot.power[flyer] = USE_BOOST


@stage
def follow_network(pilot: Pilot, flyer: int, row: int) -> None:
    """Set a flyer's move from a row of `outputs`."""
    at: int = row * OUTPUT_COUNT
    if pilot.has_values:
        take_values(
            pilot, flyer, pilot.outputs[at], pilot.outputs[at + 1], pilot.outputs[at + 2], pilot.outputs[at + 3]
        )
        return
    best: int = 0
    for option in range(1, OUTPUT_COUNT):
        if pilot.outputs[at + option] > pilot.outputs[at + best] and may_use(pilot, flyer, option // 3):
            best = option
    take_option(pilot, flyer, best)


@stage
def write_move(pilot: Pilot, flyer: int, row: int) -> None:
    """Put a flyer's move in a row of `moves`: x, y and thrust. A thrust of -1 stands for SHIELD, and -2 for BOOST."""
    angle = pilot.turn[flyer] * MAX_TURN * (_OVERSTEER if abs(pilot.turn[flyer]) >= 1.0 else 1.0)
    ahead_x = pilot.heading_x[flyer] * cos(angle) - pilot.heading_y[flyer] * sin(angle)
    ahead_y = pilot.heading_x[flyer] * sin(angle) + pilot.heading_y[flyer] * cos(angle)
    pilot.moves[3 * row] = floor(pilot.x[flyer] + _FAR * ahead_x + 0.5)
    pilot.moves[3 * row + 1] = floor(pilot.y[flyer] + _FAR * ahead_y + 0.5)
    pilot.moves[3 * row + 2] = floor(pilot.thrust[flyer])
    if pilot.power[flyer] >= RAISE_SHIELD:
        pilot.moves[3 * row + 2] = -1 if pilot.power[flyer] == RAISE_SHIELD else -2
