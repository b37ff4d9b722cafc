"""The agent that ships has all three skills, on tracks that it has never seen."""

import pytest

from evoarena import InputError, kart
from evoarena.worlds.kart.beats import markov_score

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
    assert kart.evaluate("champion", questions=questions, question_seconds=seconds).correct >= 0.8 * questions


def test_without_the_equation_it_only_guesses():
    result = kart.evaluate("champion", questions=2000, blind="equation")
    assert result.correct <= 0.25 * (result.correct + result.wrong) > 0


def test_it_passes_a_field_of_slower_karts():
    result = kart.evaluate("champion", track=TRACKS[0], rivals=7, rival_speed=30)
    assert (result.finished, result.passed) == (True, 7)


def test_a_driver_that_stands_still_passes_nobody():
    champion = kart.load_agent("champion")
    idle = type(champion)(**vars(champion) | {"genome": 0 * champion.genome})
    assert kart.evaluate(idle, rivals=3).passed == 0
    with pytest.raises(InputError, match="0 to 7 rivals"):
        kart.evaluate(idle, rivals=8)
