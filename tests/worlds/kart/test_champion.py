"""The agent that ships has all three skills, on tracks that it has never seen."""

import pytest

from evoarena import InputError, kart
from evoarena.worlds.kart.drivers import Driver
from evoarena.worlds.kart.exhibition import Exhibition
from evoarena.worlds.kart.skills.beats import VOICES, markov_score

TRACKS = [kart.generate_track(seed) for seed in (901, 902, 903)]


@pytest.mark.parametrize("track", TRACKS, ids=lambda track: track.name)
def test_it_laps_cleanly_and_faster_than_the_teacher_while_it_plays(track):
    result = kart.evaluate("champion", track=track)
    assert (result.finished, result.barrier_hits) == (True, 0) and result.off_road_share < 0.01
    assert result.best_lap_s < kart.evaluate("teacher", track=track).best_lap_s
    assert result.beat_score > markov_score() and min(result.on_grid_share, result.in_scale_share) >= 0.9
    assert result.pitches >= 4 and result.spacings >= 3


@pytest.mark.parametrize(("seconds", "questions"), [(None, 2000), (45, 100)])
def test_it_solves_equations_at_either_rate(seconds, questions):
    assert kart.evaluate("champion", questions=questions, question_seconds=seconds).correct >= 0.95 * questions


def test_it_answers_when_it_knows_and_not_when_it_cannot_see_the_equation():
    seeing, blind = (kart.evaluate("champion", questions=2000, blind=group) for group in ((), "equation"))
    assert seeing.correct >= 0.98 * (seeing.correct + seeing.wrong)
    assert blind.correct + blind.wrong <= 0.25 * blind.asked


def test_each_voice_plays_four_pitches_of_its_scale():
    race = Exhibition(TRACKS[0], [Driver.of("champion")] * len(VOICES), question_seconds=10, seed=0)
    for _ in range(1800):
        race.step()
    for voice, counts in zip(VOICES, race.wave.state["player"]["pitches"].T, strict=False):
        assert (counts[list(voice.scale)] >= 0.05 * counts.sum()).sum() >= 4


def test_it_passes_a_field_of_slower_karts():
    result = kart.evaluate("champion", track=TRACKS[0], rivals=7, rival_speed=30)
    assert (result.finished, result.passed) == (True, 7)


def test_a_driver_that_stands_still_passes_nobody():
    champion = kart.load_agent("champion")
    idle = type(champion)(**vars(champion) | {"genome": 0 * champion.genome})
    assert kart.evaluate(idle, rivals=3).passed == 0
    with pytest.raises(InputError, match="0 to 7 rivals"):
        kart.evaluate(idle, rivals=8)
