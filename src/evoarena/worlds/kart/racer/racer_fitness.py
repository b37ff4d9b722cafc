"""A racer's fitness, computed from the final state of waves. Each function gives a value for every kart."""

import numpy as np

from evoarena.worlds.kart.racer.racer_settings import RacerSettings
from evoarena.worlds.kart.sim.dynamics import TOP_SPEED
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import DT
from evoarena.worlds.kart.skills.beats import Numbers

_SPEEDING_COST = 3.0  # for each metre gained by driving faster than the pace allows
_HIT_COST = 45.0  # for each hit on a barrier, and each hard contact with another car
_TURN_RATE_JERK = 6.0  # multiplies `jerk_cost` for a turn-rate car, which has no tyres to smooth its steering
RACING_SPEED = 10.0
RACING_ANGLE = np.radians(30)


def driving(waves: Waves, settings: RacerSettings, strictness: float = 1.0) -> Numbers:
    """Progress in metres, scaled to allow for the car's top speed, less the cost of faults times `strictness`."""
    race = waves["race"]
    gained = (race["progress"] - _SPEEDING_COST * race["speeding"]) * np.sqrt(TOP_SPEED / waves["body"]["top_speed"])
    faults = (
        settings.off_road_cost * (race["off_road_ticks"] * DT + race["edging"])
        + settings.impulse_cost * race["impulse"]
        + _HIT_COST * (race["barrier_hits"] + race["contacts"])
        + settings.jerk_cost * race["jerking"] * np.where(waves["body"]["turn_rate"] > 0, _TURN_RATE_JERK, 1)
    )
    return np.asarray(gained - strictness * faults, float)


def places_gained(waves: Waves) -> Numbers:
    race = waves["race"]
    heat = waves["place"]["heat"]
    is_rival = (heat[..., None] == heat[..., None, :]) & (race["alive"][..., None, :] > 0)
    before, after = (
        (is_rival & (reached[..., None, :] > reached[..., None])).sum(axis=-1)
        for reached in (race["origin"], race["origin"] + race["progress"])
    )
    return np.asarray(before - after, float)


def racing(waves: Waves, settings: RacerSettings, strictness: float = 1.0) -> Numbers:
    """Driving fitness, plus a reward for places gained, less the costs of blame and crowding.

    A contact costs both cars, and the car behind more. With blame alone a racer becomes ruthless, and without blame it
    becomes timid.
    """
    race = waves["race"]
    aggression = waves["dials"]["aggression"]
    manners = settings.blame_cost * race["blame"] + settings.crowding_cost * 2 * (1 - aggression) * race["crowding"]
    passing = settings.passing_reward * (0.5 + aggression) * places_gained(waves)
    return np.asarray(driving(waves, settings, strictness) + passing - strictness * manners)


def recovering(waves: Waves) -> Numbers:
    """Fitness after a mishap. Each further metre counts for less, since what matters is that every car gets going.

    Pushing against a barrier has a cost, or the racer would never find out that reversing helps.
    """
    race = waves["race"]
    metres = race["road_progress"] + 0.3 * race["progress"] - _SPEEDING_COST * race["speeding"]
    faults = 0.03 * race["impulse"] + 0.1 * race["off_road_ticks"] * DT + 0.3 * race["pushing"]
    return np.asarray(np.arcsinh(metres / 15) - faults, float)


def is_racing(waves: Waves) -> np.typing.NDArray[np.bool]:
    """Whether each kart is on the road, at 10 m/s or more, and moving within 30° of the road's direction."""
    body, here = waves["body"], waves["place"]["here"]
    along = body["vx"] * here["tangent_x"] + body["vy"] * here["tangent_y"]
    speed = np.hypot(body["vx"], body["vy"])
    return np.asarray(
        (waves["place"]["on_road"] > 0) & (speed >= RACING_SPEED) & (along >= speed * np.cos(RACING_ANGLE))
    )
