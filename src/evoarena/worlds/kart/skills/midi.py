"""Beats as a standard MIDI file, a track a voice."""

import io
import itertools

import mido

from evoarena.exports.exporter import Exporter
from evoarena.worlds.kart.skills.beats import VOICES
from evoarena.worlds.kart.skills.music import Performance, record

_CHANNELS = {"lead": 0, "bass": 1, "percussion": 9}
_PROGRAMS = {"lead": 80, "bass": 38, "percussion": 0}  # square lead, synth bass, standard kit
_TICKS_PER_BEAT = 480


def to_midi(recording: Performance) -> bytes:
    file, tempo = mido.MidiFile(ticks_per_beat=_TICKS_PER_BEAT), mido.bpm2tempo(recording.bpm)
    file.add_track("evoarena").append(mido.MetaMessage("set_tempo", tempo=tempo))
    for voice in VOICES:
        track, channel, now = file.add_track(voice.name), _CHANNELS[voice.name], 0
        track.append(mido.Message("program_change", channel=channel, program=_PROGRAMS[voice.name]))
        notes = [note for note in recording.notes if note.voice == voice]
        times = [mido.second2tick(t, _TICKS_PER_BEAT, tempo) for t in (*(n.seconds for n in notes), recording.seconds)]
        for note, (start, following) in zip(notes, itertools.pairwise(times), strict=True):
            length = min(following - start, _TICKS_PER_BEAT // 2)
            track.append(mido.Message("note_on", channel=channel, note=note.midi, velocity=96, time=start - now))
            track.append(mido.Message("note_off", channel=channel, note=note.midi, time=length))
            now = start + length
    content = io.BytesIO()
    file.save(file=content)
    return content.getvalue()


EXPORTER = Exporter(
    [".mid", ".midi"], lambda agent, options: to_midi(record(agent, seconds=options.seconds, seed=options.seed))
)
