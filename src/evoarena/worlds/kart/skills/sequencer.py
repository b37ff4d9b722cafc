"""The shared 16-step sequencer: a note sounds when a kart's note gate opens."""

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, any_lane, floor, load, minimum, store, where
from evoarena.kernels.maths import clip, one_if
from evoarena.worlds.kart.sim.kart_channels import GATE_OPEN, KartAction
from evoarena.worlds.kart.sim.wave_state import PITCHES, SPACINGS, WaveState

STEPS_PER_BAR = 16
GRID_TOLERANCE = 0.15  # of a step: 19 ms at 120 BPM


@inlined
def position(wave: WaveState) -> tuple[int, float]:
    """The step of the bar, and how much of it has passed."""
    steps = wave.tick * wave.rules.steps_per_minute / 3600
    return int(steps) % STEPS_PER_BAR, steps - int(steps)


@inlined
def _count(histogram: Floats, karts: Mask, bins: Lanes) -> None:
    for row in range(len(histogram)):
        store(histogram, row, load(histogram, row) + one_if(karts & (bins == row)))


@kernel
def play(wave: WaveState) -> None:
    """Sound and tally the notes of one decision."""
    player = wave.player
    gate = one_if(load(wave.actions, KartAction.NOTE) > GATE_OPEN) * wave.race.alive
    struck = gate > player.gate
    player.gate = gate
    if any_lane(struck):
        _, phase = position(wave)
        pitch = minimum(
            floor((clip(load(wave.actions, KartAction.PITCH), -1.0, 1.0) + 1.0) * (PITCHES / 2)), PITCHES - 1
        )
        _count(player.pitches, struck, pitch)
        _count(player.spacings, struck & (player.notes > 0.0), clip(floor(player.since_note - 0.5), 0.0, SPACINGS - 1))
        if min(phase, 1 - phase) <= GRID_TOLERANCE:
            player.on_grid += one_if(struck)
        player.notes += one_if(struck)
        player.pitch = where(struck, pitch, player.pitch)
        player.since_note = where(struck, 0.0, player.since_note)
    steps = wave.rules.decision_ticks * wave.rules.steps_per_minute / 3600
    player.since_note = minimum(player.since_note + steps, STEPS_PER_BAR)
