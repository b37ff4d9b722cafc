"""The whole state of a wave of eight karts, as one record with a lane for each kart.

Units are metres, seconds and radians; a tick is one physics step. Yes-or-no lanes hold 1 or 0.
"""

from enum import IntEnum
from typing import Annotated

from evoarena.kernels.lanes import WIDTH, Floats, Lanes
from evoarena.worlds.kart.racer.racer_channels import SENSE_COUNT as RACER_SENSE_COUNT
from evoarena.worlds.kart.sim.kart_channels import ACTION_COUNT, SENSE_COUNT

KARTS_PER_RACE = WIDTH
"""The most karts in a race or a wave. Each has a lane, and kernels expect every lane to have a kart."""

TICKS_PER_SECOND = 60
DT = 1 / TICKS_PER_SECOND

RAYS = 9
PITCHES = 13  # an octave of semitones, both ends included
SPACINGS = 8  # gaps between notes of 1 to 7 sequencer steps, and longer


class Drivers(IntEnum):
    """Which senses and actions a wave's networks have."""

    KARTS = 0
    ONLY_DRIVING = 1  # only a kart's driving senses and actions
    RACERS = 2


class Body:
    """A kart as a rigid body."""

    x: Lanes
    y: Lanes
    x_excess: Lanes  # what rounding to float32 has added to x, taken back on the next tick
    y_excess: Lanes
    vx: Lanes
    vy: Lanes
    heading_x: Lanes  # a unit vector
    heading_y: Lanes
    yaw_rate: Lanes
    acceleration: Lanes  # along the heading
    slip: Lanes  # 0 rolling, 1 sliding freely
    impact: Lanes  # the latest impulse in m/s, fading
    inverted_ticks: Lanes  # until a flipped kart is righted
    top_speed: Lanes  # the fields from here to on_off are those of a Car
    engine: Lanes
    grip: Lanes
    width: Lanes
    length: Lanes
    reverse_speed: Lanes
    grass_grip: Lanes
    turn_rate: Lanes
    turn_speed: Lanes
    drift: Lanes
    brakes: Lanes
    steer_lag: Lanes
    on_off: Lanes
    wheel: Lanes  # the steer that the wheels have reached, which may lag
    turn_rate_error: Lanes  # the true turn rate is turn_rate * (1 + this), but the driver is told turn_rate
    drift_error: Lanes  # the same for the drift
    freewheeling: Lanes  # 0 if drag slows a turn-rate car that is off the throttle, and 1 if nothing does


class Dials:
    """The settings that tell a racer how to drive, each from 0 to 1."""

    pace: Lanes
    aggression: Lanes
    is_versatile: Lanes  # 0 for a racer of version 0.2.0, which neither defends nor minds a narrow road


class Defence:
    """A racer's latest move to cover a car behind it."""

    start: Lanes  # where the move began, as a distance from the start line
    length: Lanes  # the distance for which the racer holds the new line; 0 once it may move again
    offset: Lanes  # of that line, from the centreline


class Controls:
    steer: Lanes
    throttle: Lanes
    brake: Lanes
    handbrake: Lanes
    asked_steer: Lanes  # what the driver asked for; with late or on-off steering, `steer` differs


class Station:
    """A cross-section of the road."""

    x: Lanes
    y: Lanes
    tangent_x: Lanes
    tangent_y: Lanes
    left: Lanes  # width from the centreline
    right: Lanes


class TrackPosition:
    """Which track a kart is on, and where."""

    first: Lanes  # the atlas column of the track's station 0
    stations: Lanes
    spacing: Lanes
    heat: Lanes  # karts meet only within a heat; others may be on other tracks
    station: Lanes  # the last one passed
    fraction: Lanes  # of the way to the next
    lap: Lanes  # signed crossings of the start line
    offset: Lanes  # from the centreline
    on_road: Lanes
    behind: Station
    ahead: Station
    here: Station


class DrivingRecord:
    """How the driving has gone."""

    alive: Lanes
    deaths: Lanes
    origin: Lanes  # where the kart started, as a distance from the start line
    progress: Lanes  # signed distance along the centreline since then
    milestone: Lanes  # progress when the kart last made headway
    stalled_ticks: Lanes  # since then
    ticks: Lanes  # for which the kart was alive
    road_progress: Lanes  # the part of progress that was made on the road
    off_road_ticks: Lanes
    inverted_ticks: Lanes
    impulse: Lanes
    barrier_hits: Lanes
    at_barrier: Lanes
    contacts: Lanes  # with other karts, at a closing speed above HARD_CONTACT
    blame: Lanes  # the sum of the closing speeds at which it ran into karts ahead
    speeding: Lanes  # metres that a racer has gained by going faster than its pace allows
    edging: Lanes  # seconds that it was at the road's edge or beyond, weighted by closeness
    pushing: Lanes  # seconds that it faced a barrier, weighted by throttle + 1
    alongside: Lanes  # seconds that it was level with another kart
    crowding: Lanes  # the same seconds, weighted by closeness
    jerking: Lanes  # the sum of the squared changes of a racer's steering
    laps: Lanes
    lap_ticks: Lanes
    last_lap: Lanes
    best_lap: Lanes  # 0 until there is one
    agreement: Lanes  # with the teacher, summed over ticks


class Quiz:
    """A kart's open question, and the tally of its answers."""

    open: Lanes
    choice: Lanes  # the answer given to the latest question; −1 for none
    outcome: Lanes  # of the last answer: 1 right, −1 wrong, 0 none
    belief: Lanes  # the open question's term of `evidence`
    asked: Lanes
    correct: Lanes
    wrong: Lanes
    confident: Lanes
    evidence: Lanes  # summed over questions: the log of (probability given to the right choice / chance)


class Musician:
    """A kart's notes."""

    gate: Lanes
    pitch: Lanes  # of the last note, in semitones above the voice's root
    since_note: Lanes  # in sequencer steps
    notes: Lanes
    on_grid: Lanes
    pitches: Annotated[Floats, PITCHES]  # how often each was played
    spacings: Annotated[Floats, SPACINGS]


class WaveRules:
    """What stays fixed through a wave."""

    decision_ticks: int
    question_ticks: int  # from one question to the next
    answer_ticks: int  # for which a question is open
    question_limit: int
    clock_ticks: int  # in which the clock sense goes from 0 to 1
    patience_ticks: int
    lap_goal: int  # `drive` stops once the first kart has driven this many laps or has died; 0 for no goal
    traffic: int  # whether any karts share a heat
    drivers: int  # one of Drivers
    has_kinds: int  # whether any car has other steering than the kart's
    racer_senses: int  # how many senses the racers have
    respawn: int
    teaching: int  # whether the teacher's controls are needed
    steps_per_minute: int  # of the sequencer
    confidence: float  # the probability at which an answer counts as confident
    authority: Lanes  # the actions' share of the controls; the teacher has the rest
    clock_start: Lanes
    sight: Annotated[Floats, SENSE_COUNT]  # 0 blinds a sense
    racer_sight: Annotated[Floats, RACER_SENSE_COUNT]


class Cast:
    """Working space for one ray of each kart: its line, and the piece of the road's edge that it meets."""

    line: Annotated[Floats, 4]  # the direction's x and y, origin × direction, and the kart's atlas column
    pieces: Annotated[Floats, 5 * RAYS]  # for each ray: x and y of the piece's two ends, and 1 if it met no piece


class WaveState:
    tick: int
    next_ray: int
    rules: WaveRules
    body: Body
    dials: Dials
    defence: Defence
    controls: Controls
    place: TrackPosition
    race: DrivingRecord
    quiz: Quiz
    player: Musician
    respawned: Lanes  # 1 if put back since the last decision, so that its memory must be cleared
    rays: Annotated[Floats, RAYS]
    actions: Annotated[Floats, ACTION_COUNT]
    cast: Cast
