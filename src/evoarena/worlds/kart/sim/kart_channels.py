"""The 40 senses and 12 actions, defined once. Positive is to the kart's left throughout."""

from collections.abc import Mapping, Sequence
from enum import IntEnum

import numpy as np

from evoarena.errors import InputError, suggestion
from evoarena.kernels.lanes import Floats


class Sense(IntEnum):
    RAY_RIGHT_90 = 0
    RAY_RIGHT_45 = 1
    RAY_RIGHT_20 = 2
    RAY_RIGHT_7 = 3
    RAY_AHEAD = 4
    RAY_LEFT_7 = 5
    RAY_LEFT_20 = 6
    RAY_LEFT_45 = 7
    RAY_LEFT_90 = 8
    ON_ROAD = 9
    FORWARD_SPEED = 10
    SIDEWAYS_SPEED = 11
    YAW_RATE = 12
    FORWARD_ACCELERATION = 13
    UPRIGHT = 14
    RECENT_IMPACT = 15
    LAST_STEER = 16
    LAST_THROTTLE = 17
    TYRE_SLIP = 18
    OFFSET = 19
    HEADING_ERROR = 20
    BEARING_15M = 21
    BEARING_40M = 22
    BEARING_80M = 23
    TIME_LEFT = 24
    A = 25
    B = 26
    C = 27
    TEMPLATE = 28
    CHOICE_1 = 29
    CHOICE_2 = 30
    CHOICE_3 = 31
    CHOICE_4 = 32
    CHOICE_5 = 33
    LAST_OUTCOME = 34
    STEP_PHASE = 35
    PLACE_IN_BAR = 36
    SINCE_NOTE = 37
    LAST_PITCH = 38
    CLOCK = 39


class KartAction(IntEnum):
    STEER = 0
    THROTTLE = 1
    BRAKE = 2
    HANDBRAKE = 3
    SCORE_1 = 4
    SCORE_2 = 5
    SCORE_3 = 6
    SCORE_4 = 7
    SCORE_5 = 8
    COMMIT = 9
    NOTE = 10
    PITCH = 11


SENSES = tuple(sense.name.lower() for sense in Sense)
ACTIONS = tuple(action.name.lower() for action in KartAction)
SENSE_COUNT, ACTION_COUNT = len(SENSES), len(ACTIONS)
DRIVING_SENSES = Sense.TIME_LEFT.value  # the number of senses, from the first, that driving uses
CHOICES = 5
GATE_OPEN = 0.5

ACTION_ACTIVATIONS = ("tanh", "tanh", "sigmoid", "sigmoid", *["linear"] * CHOICES, "sigmoid", "sigmoid", "tanh")

SENSE_GROUPS = {
    "exteroception": range(Sense.RAY_RIGHT_90, Sense.FORWARD_SPEED),
    "proprioception": range(Sense.FORWARD_SPEED, Sense.OFFSET),
    "navigation": range(Sense.OFFSET, Sense.TIME_LEFT),
    "algebra": range(Sense.TIME_LEFT, Sense.STEP_PHASE),
    "beat": range(Sense.STEP_PHASE, Sense.CLOCK),
    "clock": range(Sense.CLOCK, SENSE_COUNT),
}
BLINDABLE = SENSE_GROUPS | {"equation": range(Sense.A, Sense.CHOICE_1)}


def sight_without(*groups: str, known: Mapping[str, Sequence[int]] = BLINDABLE, count: int = SENSE_COUNT) -> Floats:
    """A factor for each sense: 0 in the named groups, 1 elsewhere."""
    sight = np.ones(count, np.float32)
    for group in groups:
        if group.lower() not in known:
            raise InputError(f"unknown sense group '{group}'{suggestion(group, known)}")
        sight[known[group.lower()]] = 0
    return sight
