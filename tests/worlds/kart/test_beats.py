import numpy as np
import pytest
from support import actions, runway, wave

from evoarena.worlds.kart.skills.beats import VOICES, markov_notes, markov_score, score_of_notes
from evoarena.worlds.kart.training import skill_fitness

STEPS = 160
TUNE = markov_notes(np.random.default_rng(0), VOICES[0], STEPS)


def perform(notes, *, late_ticks=0, stuck=False):
    """Play (step, semitone) notes through the simulator, where a step lasts 7.5 ticks."""
    karts, due = wave(runway()), {round(step * 7.5) + late_ticks: pitch for step, pitch in notes}
    for tick in range(int(STEPS * 7.5)):
        karts.step(actions(note=stuck or tick in due, pitch=(due.get(tick, 0) + 0.5) / 6.5 - 1))
    return karts.state[None]


def test_the_simulator_scores_a_tune_as_its_notes_do():
    assert skill_fitness.beat(perform(TUNE))[0, 0] == pytest.approx(score_of_notes(TUNE, STEPS), abs=1e-5)


def test_notes_off_the_grid_or_the_scale_count_against():
    assert skill_fitness.beat_measures(perform(TUNE, late_ticks=3))["on_grid"][0, 0] == 0
    in_scale = skill_fitness.beat_measures(perform([(0, 0), (2, 2), (4, 6), (6, 1)]))["in_scale"]
    assert in_scale[0, :3].tolist() == [0.5, 0.25, 0.75]  # lead, bass, percussion


@pytest.mark.parametrize(
    "performance",
    [
        {"notes": []},
        {"notes": TUNE, "stuck": True},
        {"notes": [(step, 0) for step in range(0, STEPS, 2)]},
        {"notes": [(step, 0) for step in np.cumsum([1, 2, 3, 4, 5, 6, 7, 8] * 4)]},
        {"notes": [(step, (0, 3, 5, 7)[step % 4]) for step in range(STEPS)]},
        {"notes": TUNE[:5]},
    ],
    ids=["silence", "stuck gate", "one note", "one note in a rich rhythm", "every step", "a few notes"],
)
def test_degenerate_music_scores_below_the_markov_walk(performance):
    assert skill_fitness.beat(perform(**performance)).max() < min(map(markov_score, range(3))) - 0.3


def test_training_prefers_a_clean_tune_and_counts_a_stuck_gate_as_silence():
    sour = [(step, pitch if number % 6 else 1) for number, (step, pitch) in enumerate(TUNE)]
    clean, dirty, stuck, silent = (
        np.array([skill_fitness.playing(waves, strictness)[0, 0] for strictness in (0, 5)])
        for waves in (perform(TUNE), perform(sour), perform(TUNE, stuck=True), perform([]))
    )
    assert 0 < (clean - dirty)[0] < (clean - dirty)[1] / 4
    assert stuck.tolist() == silent.tolist() and (silent < dirty).all()
