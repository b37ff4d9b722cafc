"""What makes a good beat: the voices and their scales, the score, and the Markov walk to beat."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.kernels.records import dtype_of
from evoarena.worlds.kart.sim.wave_state import KARTS_PER_RACE, PITCHES, SPACINGS, Musician

Numbers = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Voice:
    name: str
    root: int  # the MIDI note of pitch 0
    scale: tuple[int, ...]


VOICES = (
    Voice("lead", 69, (0, 2, 3, 5, 7, 8, 10, 12)),  # A minor
    Voice("bass", 33, (0, 3, 5, 7, 10, 12)),  # A minor pentatonic
    Voice("percussion", 36, (0, 2, 3, 5, 6, 7, 10, 12)),  # General MIDI kick, snare, clap, toms and hi-hats
)

_IN_SCALE = np.array(
    [[pitch in VOICES[k % len(VOICES)].scale for k in range(KARTS_PER_RACE)] for pitch in range(PITCHES)]
)
SHARED_SCALE = np.asarray(_IN_SCALE.all(axis=1, keepdims=True))
_MELODY_BITS = 2.0  # four pitches, evenly used, are a melody
_SPARSE, _BUSY = 1 / 8, 1 / 2  # notes a step


def scales_of(voices: NDArray[np.int64]) -> NDArray[np.bool]:
    """For `beat_parts`, from a number for each kart that counts round through VOICES."""
    return np.moveaxis(_IN_SCALE[:, voices % len(VOICES)], 0, -2)


def entropy(counts: Numbers) -> Numbers:
    """In bits, of histograms that run along the axis before the karts."""
    shares = counts / np.maximum(counts.sum(axis=-2, keepdims=True), 1)
    return np.asarray(-(shares * np.log2(np.maximum(shares, 1e-9))).sum(axis=-2))


def beat_parts(player: NDArray[Any], steps: float, scale: NDArray[np.bool] | None = None) -> dict[str, Numbers]:
    """The measures behind the score of each kart in some Musician records, after `steps` of the sequencer.

    `scale` has a flag for each pitch, in place of those of the karts' voices.
    """
    notes = np.maximum(player["notes"], 1)
    in_scale = player["pitches"] * (_IN_SCALE if scale is None else scale)
    return {
        "on_grid": player["on_grid"] / notes,
        "in_scale": in_scale.sum(axis=-2) / notes,
        "melody": np.minimum(entropy(in_scale) / _MELODY_BITS, 1),
        "variety": entropy(player["spacings"]) / np.log2(SPACINGS),
        "density": player["notes"] / steps,
    }


def beat_score(parts: dict[str, Numbers]) -> Numbers:
    """From 0 for silence to 3. The scale counts only as far as there is a melody, and a few notes earn only a part."""
    merit = parts["on_grid"] + parts["in_scale"] * parts["melody"] + parts["variety"]
    crowding = np.maximum(parts["density"] / _BUSY - 1, 0)
    return np.asarray(merit * np.minimum(parts["density"] / _SPARSE, 1) - crowding)


def markov_notes(rng: np.random.Generator, voice: Voice, steps: int) -> list[tuple[int, int]]:
    """The baseline's (step, pitch) notes: a walk over the scale in sixteenths, eighths and quarters."""
    notes, step, degree = [], 0, 0
    while step < steps:
        notes.append((step, voice.scale[degree]))
        step += rng.choice([1, 2, 4], p=[0.2, 0.5, 0.3])
        degree = int(np.clip(degree + rng.choice([-2, -1, 1, 2], p=[0.15, 0.35, 0.35, 0.15]), 0, len(voice.scale) - 1))
    return notes


def score_of_notes(notes: list[tuple[int, int]], steps: int) -> float:
    """The score of (step, pitch) notes on the lead voice."""
    player = np.zeros((), dtype_of(Musician))
    times, pitches = np.array(notes, int).reshape(-1, 2).T
    player["notes"] = player["on_grid"] = len(notes)
    player["pitches"] = np.bincount(pitches, minlength=PITCHES)[:, None]
    player["spacings"] = np.bincount(np.clip(np.diff(times), 1, SPACINGS) - 1, minlength=SPACINGS)[:, None]
    return float(beat_score(beat_parts(player, steps))[0])


def markov_score(seed: int = 0) -> float:
    """The baseline's score over 150 bars."""
    steps = 2400
    return score_of_notes(markov_notes(seeds.stream(seed, "markov"), VOICES[0], steps), steps)
