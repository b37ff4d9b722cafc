"""Beats as sound, from a small synthesizer."""

import functools
import io
import wave

import numpy as np
from numpy.typing import NDArray

from evoarena import seeds
from evoarena.exports.exporter import Exporter
from evoarena.worlds.kart.skills.music import Performance, record

RATE = 44_100
_TIME = np.arange(int(0.45 * RATE)) / RATE
_SNARES, _HATS = (37, 38, 39, 40), (42, 44, 46)


def to_wav(recording: Performance) -> bytes:
    mix = np.zeros(int(recording.seconds * RATE) + len(_TIME) + 1)
    for note in recording.notes:
        mix[round(note.seconds * RATE) :][: len(_TIME)] += _sound(note.voice.name, note.midi)
    content = io.BytesIO()
    with wave.open(content, "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((np.tanh(0.45 * mix) * 30_000).astype("<i2").tobytes())
    return content.getvalue()


@functools.cache
def _sound(voice: str, midi: int) -> NDArray[np.float64]:
    edges = np.minimum(np.minimum(_TIME, _TIME[::-1]) / 0.004, 1)  # against clicks
    if voice == "percussion":
        return np.asarray(edges * _drum(midi))
    phase = 2 * np.pi * 440 * 2 ** ((midi - 69) / 12) * _TIME
    harmonics, fade, level = ((1, 3, 5), 9, 0.5) if voice == "lead" else ((1, 2, 3, 4), 6, 0.7)
    return np.asarray(edges * level * np.exp(-fade * _TIME) * sum(np.sin(n * phase) / n**1.3 for n in harmonics))


def _drum(midi: int) -> NDArray[np.float64]:
    noise = seeds.stream(0, "drum").uniform(-1, 1, len(_TIME))
    if midi in _HATS:
        return np.asarray(0.25 * np.diff(noise, prepend=0) * np.exp(-(14 if midi == 46 else 60) * _TIME))
    pitch = 180 if midi in _SNARES else 50 + 10 * (midi - 36)
    thump = np.sin(2 * np.pi * pitch * (_TIME + 0.04 * (1 - np.exp(-40 * _TIME)))) * np.exp(-14 * _TIME)
    return np.asarray(0.4 * thump + 0.6 * noise * np.exp(-22 * _TIME) if midi in _SNARES else thump)


EXPORTER = Exporter([".wav"], lambda agent, options: to_wav(record(agent, seconds=options.seconds, seed=options.seed)))
