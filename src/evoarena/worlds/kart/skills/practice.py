"""Algebra and beats without a kart, for subnetworks that have only that skill's senses and actions."""

from evoarena.brains.forward import Plan, forward
from evoarena.kernels.compiler import entry_point
from evoarena.kernels.lanes import Floats, load, spread, store
from evoarena.kernels.maths import clip, log
from evoarena.kernels.records import lanewise
from evoarena.worlds.kart.sim.kart_channels import CHOICES, KartAction, Sense
from evoarena.worlds.kart.sim.sensing import listen
from evoarena.worlds.kart.sim.simulator import Waves
from evoarena.worlds.kart.sim.wave_state import WaveState
from evoarena.worlds.kart.skills.algebra import belief_in
from evoarena.worlds.kart.skills.questions import ANSWER, SHOWN
from evoarena.worlds.kart.skills.sequencer import play

_SUREST = 0.0003  # as near to open or shut as `log` can tell


@entry_point
def sit_exam(deck: Floats, plan: Plan, weights: Floats, values: Floats, totals: Floats) -> None:
    """Show each network every question once. `totals` has three rows for each, summed over the questions.

    With p for the probability that it gave to the right choice, and g for its commit gate, they are
    log(p / chance), p · log(g) and (1 − p) · log(1 − g).
    """
    for member in range(len(weights)):
        evidence, boldness, caution = spread(0.0), spread(0.0), spread(0.0)
        for question in range(len(deck)):
            for row in range(SHOWN):
                store(values, row, load(deck[question], row))
            first = forward(plan, weights[member], values)
            belief, chance = belief_in(load(deck[question], ANSWER), values, first)
            gate = clip(load(values, first + CHOICES), _SUREST, 1 - _SUREST)
            evidence += belief
            boldness += chance * log(gate)
            caution += (1.0 - chance) * log(1.0 - gate)
        store(totals[member], 0, evidence)
        store(totals[member], 1, boldness)
        store(totals[member], 2, caution)


@entry_point
def rehearse(waves: Waves, plan: Plan, weights: Floats, values: Floats, ticks: int) -> None:
    """Let networks play for some ticks, while their karts stand still. `weights` and `values` have an entry a wave."""
    for index in range(len(waves)):
        wave: WaveState = lanewise(waves[index])
        senses = values[index]
        for _ in range(ticks // wave.rules.decision_ticks):
            listen(wave, senses, 0)
            for row in range(Sense.CLOCK - Sense.STEP_PHASE):
                store(senses, row, load(senses, row) * load(wave.rules.sight, Sense.STEP_PHASE + row))
            first = forward(plan, weights[index], senses)
            store(wave.actions, KartAction.NOTE, load(senses, first))
            store(wave.actions, KartAction.PITCH, load(senses, first + 1))
            play(wave)
            wave.tick += wave.rules.decision_ticks
