"""What a kart perceives, scaled to [0, 1] or [−1, 1]. docs/kart.md lists the scales."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, floor, load, minimum, spread, store, where
from evoarena.kernels.maths import clip, length, one_if
from evoarena.worlds.kart.sim.dynamics import GRIP, TOP_SPEED
from evoarena.worlds.kart.sim.kart_channels import SENSE_COUNT, Sense
from evoarena.worlds.kart.sim.placing import centreline_ahead
from evoarena.worlds.kart.sim.rays import refresh_rays
from evoarena.worlds.kart.sim.wave_state import PITCHES, RAYS, SPACINGS, WaveState
from evoarena.worlds.kart.skills.algebra import current_question
from evoarena.worlds.kart.skills.questions import SHOWN
from evoarena.worlds.kart.skills.sequencer import STEPS_PER_BAR, position

_LOOKAHEADS = 15.0, 40.0, 80.0
_SIDEWAYS_SCALE = 5.0
_YAW_SCALE = 2.0
_IMPACT_SCALE = 10.0


@inlined
def _signed(value: Lanes) -> Lanes:
    return clip(value, -1.0, 1.0)


@inlined
def _bearing(forwards: Lanes, leftwards: Lanes) -> Lanes:
    """The sine of a direction's angle from straight ahead, held at ±1 behind the kart."""
    return where(forwards > 0.0, _signed(leftwards / length(forwards, leftwards)), where(leftwards > 0.0, 1.0, -1.0))


@inlined
def _sense_body(wave: WaveState, senses: Floats) -> None:
    body = wave.body
    forward = body.vx * body.heading_x + body.vy * body.heading_y
    sideways = body.vy * body.heading_x - body.vx * body.heading_y
    store(senses, Sense.FORWARD_SPEED, _signed(forward * (1 / TOP_SPEED)))
    store(senses, Sense.SIDEWAYS_SPEED, _signed(sideways * (1 / _SIDEWAYS_SCALE)))
    store(senses, Sense.YAW_RATE, _signed(body.yaw_rate * (1 / _YAW_SCALE)))
    store(senses, Sense.FORWARD_ACCELERATION, _signed(body.acceleration * (1 / GRIP)))
    store(senses, Sense.UPRIGHT, one_if(body.inverted_ticks == 0.0))
    store(senses, Sense.RECENT_IMPACT, minimum(body.impact * (1 / _IMPACT_SCALE), 1.0))
    store(senses, Sense.LAST_STEER, wave.controls.steer)
    store(senses, Sense.LAST_THROTTLE, wave.controls.throttle)
    store(senses, Sense.TYRE_SLIP, body.slip)


@inlined
def _sense_course(wave: WaveState, atlas: Floats, senses: Floats) -> None:
    body, place, here = wave.body, wave.place, wave.place.here
    store(senses, Sense.OFFSET, _signed(place.offset / (where(place.offset > 0.0, here.left, here.right) + 1e-3)))
    aligned = body.heading_x * here.tangent_x + body.heading_y * here.tangent_y
    turned = body.heading_y * here.tangent_x - body.heading_x * here.tangent_y
    store(senses, Sense.HEADING_ERROR, _bearing(aligned, turned))
    for index in range(len(_LOOKAHEADS)):
        forwards, leftwards = centreline_ahead(place, body, atlas, spread(_LOOKAHEADS[index]))
        store(senses, Sense.BEARING_15M + index, _bearing(forwards, leftwards))


@inlined
def _read_question(wave: WaveState, deck: Floats, senses: Floats) -> None:
    question = deck[current_question(wave, deck)]
    is_open = wave.quiz.open
    elapsed = wave.tick % wave.rules.question_ticks / wave.rules.answer_ticks
    store(senses, Sense.TIME_LEFT, where(is_open > 0.0, 1.0 - elapsed, 0.0))
    for row in range(SHOWN):
        store(senses, Sense.A + row, is_open * load(question, row))
    store(senses, Sense.LAST_OUTCOME, wave.quiz.outcome)


@inlined
def listen(wave: WaveState, senses: Floats, first: int) -> None:
    """Fill the four senses of the beat, from row `first` on."""
    step, phase = position(wave)
    store(senses, first, phase)
    store(senses, first + 1, step / STEPS_PER_BAR)
    store(senses, first + 2, minimum(wave.player.since_note * (1 / SPACINGS), 1.0))
    store(senses, first + 3, wave.player.pitch * (2 / (PITCHES - 1)) - 1.0)


@kernel
def sense_road(wave: WaveState, atlas: Floats, senses: Floats) -> None:
    """Fill the first 24 rows of `senses`."""
    refresh_rays(wave, atlas)
    for ray in range(RAYS):
        store(senses, Sense.RAY_RIGHT_90 + ray, load(wave.rays, ray))
    store(senses, Sense.ON_ROAD, wave.place.on_road)
    _sense_body(wave, senses)
    _sense_course(wave, atlas, senses)


@kernel
def sense(wave: WaveState, atlas: Floats, deck: Floats, senses: Floats) -> None:
    """Fill the first 40 rows of `senses`."""
    sense_road(wave, atlas, senses)
    _read_question(wave, deck, senses)
    listen(wave, senses, Sense.STEP_PHASE.value)
    clock = wave.rules.clock_start + wave.tick % wave.rules.clock_ticks / wave.rules.clock_ticks
    store(senses, Sense.CLOCK, clock - floor(clock))
    for row in range(SENSE_COUNT):
        store(senses, row, load(senses, row) * load(wave.rules.sight, row))
