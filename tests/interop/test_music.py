import wave

import mido
import numpy as np
import pytest
from support import cli

import evoarena
from evoarena.worlds.kart.skills.music import record


def test_midi_holds_the_notes_that_the_agent_played():
    assert cli("export", "champion", "--to", "midi", "--out", "beat.mid", "--seconds", 8).returncode == 0
    now, played = 0, []
    for message in mido.MidiFile("beat.mid"):
        now += message.time
        if message.type == "note_on":
            played.append((message.note, now))
    notes = sorted((note.midi, note.seconds) for note in record("champion", seconds=8, seed=0).notes)
    assert len(notes) > 20
    assert np.array(sorted(played)) == pytest.approx(np.array(notes), abs=2e-3)


def test_wav_sounds_from_the_first_note_at_the_lead_voice_s_pitch():
    evoarena.export("champion", to="wav", out="beat.wav", seconds=8)
    with wave.open("beat.wav") as file:
        rate, samples = file.getframerate(), np.frombuffer(file.readframes(file.getnframes()), "<i2")
    notes = record("champion", seconds=8, seed=0).notes
    assert np.flatnonzero(samples)[0] / rate == pytest.approx(notes[0].seconds, abs=0.002)
    lead = next(note for note in notes if note.voice.name == "lead")
    spectrum = np.abs(np.fft.rfft(samples[round(lead.seconds * rate) :][: rate // 10]))
    assert 400 + 10 * spectrum[40:100].argmax() == pytest.approx(440 * 2 ** ((lead.midi - 69) / 12), abs=10)


@pytest.mark.parametrize(("agent", "to", "cause"), [("teacher", "wav", "no network"), ("champion", "mp3", "mp3")])
def test_what_cannot_be_exported_is_named(agent, to, cause):
    with pytest.raises(evoarena.InputError, match=cause):
        evoarena.export(agent, to=to, out="beat")
