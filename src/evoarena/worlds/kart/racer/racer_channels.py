"""A racer's senses and actions. Positive is to the car's left. portable/race.py has the senses' formulas."""

from enum import IntEnum

from evoarena.brains.encoding import Mirror


class RacerSense(IntEnum):
    SPEED = 0
    CRAWL = 1
    SLIP = 2
    TURNING = 3
    ROOM_LEFT = 4
    ROOM_RIGHT = 5
    HEADING_ERROR = 6
    WRONG_WAY = 7
    BARRIER_LEFT = 8
    BARRIER_RIGHT = 9
    LINE_OFFSET = 10
    AIM_NEAR = 11
    AIM_FAR = 12
    BEND_HERE = 13
    BEND_NEAR = 14
    BEND_FAR = 15
    TOO_FAST = 16
    TOO_FAST_SOON = 17
    STRAIN = 18
    TOP_SPEED = 19
    ENGINE = 20
    GRIP = 21
    PACE = 22
    AGGRESSION = 23
    OVER_PACE = 24
    BLOCKED_LEFT = 25
    BLOCKED_AHEAD = 26
    BLOCKED_RIGHT = 27
    MUST_BRAKE = 28
    BESIDE_LEFT = 29
    BESIDE_RIGHT = 30
    RIVAL_SIDE = 31
    RIVAL_OFFSET = 32
    RIVAL_DRIFT = 33
    CHASED = 34
    COVERING = 35
    NARROWNESS = 36
    STEER_LAG = 37
    ON_OFF = 38
    LATE_TURNING = 39
    HAS_TURN_RATE = 40
    DRIFT = 41
    DRIFT_TURNING = 42
    DRIFT_AIM_NEAR = 43
    DRIFT_AIM_FAR = 44


SENSES = tuple(sense.name.lower() for sense in RacerSense)
SENSE_COUNT = len(SENSES)
FIRST_SENSE_COUNT = RacerSense.CHASED.value  # a racer of version 0.2.0 has only the senses before CHASED
ACTIONS = ("steer", "throttle", "brake")
ACTION_ACTIVATIONS = ("tanh", "tanh", "sigmoid")
ACTION_COUNT = len(ACTIONS)

_GROUPS = {
    "motion": range(RacerSense.ROOM_LEFT),
    "road": [*range(RacerSense.ROOM_LEFT, RacerSense.LINE_OFFSET), RacerSense.NARROWNESS.value],
    "line": range(RacerSense.LINE_OFFSET, RacerSense.TOP_SPEED),
    "car": range(RacerSense.TOP_SPEED, RacerSense.PACE),
    "dials": range(RacerSense.PACE, RacerSense.BLOCKED_LEFT),
    "rivals": range(RacerSense.BLOCKED_LEFT, RacerSense.NARROWNESS),
    "steering": range(RacerSense.STEER_LAG, RacerSense.HAS_TURN_RATE),
    "drift": range(RacerSense.HAS_TURN_RATE, SENSE_COUNT),
}


def sense_groups(count: int) -> dict[str, list[int]]:
    """The indices of the senses in each group, for a racer that has only the first `count` senses."""
    groups = {name: [sense for sense in senses if sense < count] for name, senses in _GROUPS.items()}
    return {name: senses for name, senses in groups.items() if senses}


SENSE_MIRROR = Mirror.of(
    SENSE_COUNT,
    odd=[
        *(RacerSense.SLIP, RacerSense.TURNING, RacerSense.HEADING_ERROR),
        *range(RacerSense.LINE_OFFSET, RacerSense.TOO_FAST),
        *range(RacerSense.RIVAL_SIDE, RacerSense.CHASED),
        *(RacerSense.COVERING, RacerSense.LATE_TURNING),
        *range(RacerSense.DRIFT_TURNING, SENSE_COUNT),
    ],
    pairs=[
        (RacerSense.ROOM_LEFT, RacerSense.ROOM_RIGHT),
        (RacerSense.BARRIER_LEFT, RacerSense.BARRIER_RIGHT),
        (RacerSense.BLOCKED_LEFT, RacerSense.BLOCKED_RIGHT),
        (RacerSense.BESIDE_LEFT, RacerSense.BESIDE_RIGHT),
    ],
)
