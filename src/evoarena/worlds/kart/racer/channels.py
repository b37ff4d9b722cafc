"""A racer's senses and actions, defined once. Positive is to the car's left. docs/racers.md has their formulas."""

from enum import IntEnum

from evoarena.brains.encoding import Mirror


class Sense(IntEnum):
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


SENSES = tuple(sense.name.lower() for sense in Sense)
SENSE_COUNT = len(SENSES)
ACTIONS, ACTION_ACTIVATIONS = ("steer", "throttle", "brake"), ("tanh", "tanh", "sigmoid")
ACTION_COUNT = len(ACTIONS)

SENSE_GROUPS = {
    "motion": range(Sense.ROOM_LEFT),
    "road": range(Sense.ROOM_LEFT, Sense.LINE_OFFSET),
    "line": range(Sense.LINE_OFFSET, Sense.TOP_SPEED),
    "car": range(Sense.TOP_SPEED, Sense.PACE),
    "dials": range(Sense.PACE, Sense.BLOCKED_LEFT),
    "rivals": range(Sense.BLOCKED_LEFT, SENSE_COUNT),
}

SENSE_MIRROR = Mirror.of(
    SENSE_COUNT,
    odd=[
        *(Sense.SLIP, Sense.TURNING, Sense.HEADING_ERROR),
        *range(Sense.LINE_OFFSET, Sense.TOO_FAST),
        *range(Sense.RIVAL_SIDE, SENSE_COUNT),
    ],
    pairs=[
        (Sense.ROOM_LEFT, Sense.ROOM_RIGHT),
        (Sense.BARRIER_LEFT, Sense.BARRIER_RIGHT),
        (Sense.BLOCKED_LEFT, Sense.BLOCKED_RIGHT),
        (Sense.BESIDE_LEFT, Sense.BESIDE_RIGHT),
    ],
)
