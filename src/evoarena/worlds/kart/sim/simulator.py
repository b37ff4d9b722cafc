"""The one simulator: training, evaluation and every adapter step a wave through these kernels."""

from typing import Any

from numpy.typing import NDArray

from evoarena.brains.forward import Plan, forget, forward
from evoarena.kernels.compiler import entry_point, inlined, kernel
from evoarena.kernels.lanes import Floats, any_lane, load, spread, store, where
from evoarena.kernels.maths import clip
from evoarena.kernels.records import lanewise
from evoarena.worlds.kart.racer.racer_senses import sense_race, tally_conduct
from evoarena.worlds.kart.sim.car_kinds import accelerate_any
from evoarena.worlds.kart.sim.collisions import hit_barriers, hit_karts
from evoarena.worlds.kart.sim.dynamics import accelerate, move
from evoarena.worlds.kart.sim.kart_channels import KartAction
from evoarena.worlds.kart.sim.placing import locate, put_back
from evoarena.worlds.kart.sim.racing import retire_stalled, track_progress
from evoarena.worlds.kart.sim.sensing import sense, sense_road
from evoarena.worlds.kart.sim.teacher import advise
from evoarena.worlds.kart.sim.wave_state import Drivers, WaveState
from evoarena.worlds.kart.skills.algebra import answer, expire_question, open_due_question
from evoarena.worlds.kart.skills.sequencer import play

Waves = NDArray[Any]  # of WaveState records


@kernel
def _take_controls(wave: WaveState, atlas: Floats) -> None:
    """Pass the actions to the wheels: unchanged, unless the teacher has a share."""
    controls = wave.controls
    actions = wave.actions
    share = wave.rules.authority
    controls.steer = clip(load(actions, KartAction.STEER), -1.0, 1.0)
    controls.throttle = clip(load(actions, KartAction.THROTTLE), -1.0, 1.0)
    controls.brake = clip(load(actions, KartAction.BRAKE), 0.0, 1.0)
    controls.handbrake = clip(load(actions, KartAction.HANDBRAKE), 0.0, 1.0)
    if wave.rules.teaching:
        steer, throttle, brake = advise(wave, atlas)
        discord = abs(controls.steer - steer) + abs(controls.throttle - throttle)
        discord += abs(controls.brake - brake) + controls.handbrake
        wave.race.agreement += wave.race.alive * (1.0 - discord * (1 / 6)) * wave.rules.decision_ticks
        controls.steer = share * controls.steer + (1.0 - share) * steer
        controls.throttle = share * controls.throttle + (1.0 - share) * throttle
        controls.brake = share * controls.brake + (1.0 - share) * brake
        controls.handbrake *= share
    change = controls.steer - controls.asked_steer
    wave.race.jerking += change * change
    controls.asked_steer = controls.steer


@kernel
def _tick(wave: WaveState, atlas: Floats, deck: Floats) -> None:
    """Run one physics step. If a decision is due, first carry out its actions."""
    body, place, race = wave.body, wave.place, wave.race
    if _decision_is_due(wave):
        _take_controls(wave, atlas)
        if wave.rules.drivers == Drivers.KARTS:
            answer(wave, deck)
            play(wave)
        elif wave.rules.drivers == Drivers.RACERS:
            tally_conduct(wave, atlas)
    if wave.rules.has_kinds:
        accelerate_any(body, wave.controls, place.on_road)
    else:
        accelerate(body, wave.controls, place.on_road)
    move(body, race.alive)
    if wave.rules.traffic:
        hit_karts(body, place, race)
    locate(place, body, atlas)
    hit_barriers(body, place, race)
    track_progress(race, place, body)
    stalled = retire_stalled(race, wave.rules)
    if wave.rules.respawn and any_lane(stalled):
        put_back(body, place, stalled)
        locate(place, body, atlas)
        wave.respawned = where(stalled, 1.0, wave.respawned)
    wave.tick += 1
    if wave.rules.drivers == Drivers.KARTS:
        expire_question(wave)


@inlined
def _decision_is_due(wave: WaveState) -> bool:
    return wave.tick % wave.rules.decision_ticks == 0


@kernel
def _perceive(wave: WaveState, atlas: Floats, deck: Floats, senses: Floats) -> None:
    if wave.tick == 0:
        locate(wave.place, wave.body, atlas)
    if wave.rules.drivers == Drivers.RACERS:
        sense_race(wave, atlas, senses)
    elif wave.rules.drivers == Drivers.ONLY_DRIVING:
        sense_road(wave, atlas, senses)
    else:
        open_due_question(wave)
        sense(wave, atlas, deck, senses)


@inlined
def _decide(wave: WaveState, atlas: Floats, deck: Floats, plan: Plan, weights: Floats, values: Floats) -> None:
    if any_lane(wave.respawned > 0.0):
        forget(values, wave.respawned > 0.0)
        wave.respawned = spread(0.0)
    _perceive(wave, atlas, deck, values)
    first = forward(plan, weights, values)
    for action in range(plan.outputs):
        store(wave.actions, action, load(values, first + action))


@entry_point
def drive(waves: Waves, atlas: Floats, deck: Floats, plan: Plan, weights: Floats, values: Floats, ticks: int) -> None:
    """Let networks drive each wave for some ticks. `weights` and `values` have an entry for each wave."""
    for index in range(len(waves)):
        wave: WaveState = lanewise(waves[index])
        race = wave.race
        goal = wave.rules.lap_goal
        for _ in range(ticks):
            if goal and (race.laps[0] >= goal or race.deaths[0] > 0.0):
                break
            if _decision_is_due(wave):
                _decide(wave, atlas, deck, plan, weights[index], values[index])
            _tick(wave, atlas, deck)


@entry_point
def observe(waves: Waves, atlas: Floats, deck: Floats, senses: Floats) -> None:
    """Fill `senses` for the first wave. A driver outside the kernel calls this once at each decision."""
    _perceive(lanewise(waves[0]), atlas, deck, senses)


@entry_point
def observe_as_racers(waves: Waves, atlas: Floats, senses: Floats) -> None:
    """Fill `senses` with the racers' senses. Call this after `observe`, for a wave that mixes racers and karts."""
    sense_race(lanewise(waves[0]), atlas, senses)


@entry_point
def advance(waves: Waves, atlas: Floats, deck: Floats, ticks: int) -> None:
    """Carry out the first wave's `actions`, for a driver outside the kernel. Do not go past the next decision."""
    for _ in range(ticks):
        _tick(lanewise(waves[0]), atlas, deck)
