import numpy as np
import pytest
from support import actions, hold, runway, wave

from evoarena.worlds.kart.kart_settings import PRESETS, KartSettings
from evoarena.worlds.kart.sim.kart_channels import KartAction, Sense
from evoarena.worlds.kart.skills.questions import draw_questions
from evoarena.worlds.kart.training import skill_fitness

QUESTIONS = draw_questions(
    np.random.default_rng(0), 4000, a_range=(2, 5), b_range=(1, 9), x_range=(1, 10), shared=False
)


def test_exactly_the_marked_choice_solves_each_question():
    q = QUESTIONS
    left_side = q.a[..., None] * q.choices + np.where(q.template == -1, -q.b, q.b)[..., None]
    assert np.array_equal(left_side == q.c[..., None], np.arange(5) == q.answer[..., None])
    assert (np.diff(q.choices) > 0).all()
    assert set(q.a[q.template != 0].flat) == {2, 3, 4, 5}
    assert set(q.a[q.template == 0].flat) == {1}
    assert (set(q.b.flat), set(q.choices.flat)) == (set(range(1, 10)), set(range(1, 11)))


def test_the_choices_alone_say_nothing():
    sets = (2**QUESTIONS.choices).sum(axis=-1)
    table = np.zeros((2048, 5))
    np.add.at(table, (sets[:2000], QUESTIONS.answer[:2000]), 1)
    assert (table.argmax(axis=1)[sets[2000:]] == QUESTIONS.answer[2000:]).mean() == pytest.approx(0.2, abs=0.012)


def test_senses_show_the_question_and_nothing_of_its_answer():
    karts = wave(runway())
    q, senses = karts.scenario.questions, karts.senses.copy()
    assert senses[Sense.A] == pytest.approx((q.a[0] - 3) / 2)
    assert senses[Sense.B] == pytest.approx((q.b[0] - 5) / 4)
    assert senses[Sense.C] == pytest.approx((q.c[0] - 26) / 33)
    assert senses[Sense.CHOICE_1 : Sense.CHOICE_5 + 1] == pytest.approx((q.choices[0].T - 5.5) / 4.5)
    q.deck[:, -1] = (q.deck[:, -1] + 1) % 5
    assert np.array_equal(type(karts)(karts.scenario).senses, senses)


def answering(choices, strength=1.0, commit=1.0):
    table = actions(commit=commit)
    table[KartAction.SCORE_1 + choices, np.arange(8)] = strength
    return table


def test_only_the_first_commit_counts_and_only_through_the_gate():
    karts = wave(runway(), question_seconds=2)
    truth, quiz = karts.scenario.questions.answer[0], karts.state["quiz"]
    karts.step(answering(truth, commit=0.49))
    assert not (quiz["correct"] + quiz["wrong"]).any()
    karts.step(answering((truth + np.arange(8) % 2) % 5))
    karts.step(answering(truth))
    assert (quiz["correct"].tolist(), quiz["wrong"].tolist()) == ([1, 0] * 4, [0, 1] * 4)
    assert karts.senses[Sense.LAST_OUTCOME].tolist() == [1, -1] * 4
    assert not karts.senses[Sense.TIME_LEFT : Sense.LAST_OUTCOME].any()


def test_questions_come_at_the_set_rate_and_run_out():
    karts = wave(runway(), question_seconds=45, seconds=300)
    hold(karts, 22.5)
    assert karts.senses[Sense.TIME_LEFT, 0] == pytest.approx(0.5)
    hold(karts, 70)
    assert karts.state["quiz"]["asked"][0] == 3


def test_fitness_follows_the_design_and_evidence_is_the_log_probability():
    karts = wave(runway())
    truth, strength = karts.scenario.questions.answer[0], np.array([3, 0.1, 3, 3, 3, 3, 3, 3])
    karts.step(answering((truth + (np.arange(8) == 2)) % 5, strength, commit=np.arange(8) != 3))
    assert skill_fitness.algebra(karts.state[None], KartSettings.parse(PRESETS["classic"]))[0, :4].tolist() == [
        1.25,
        1,
        -0.5,
        0,
    ]
    probabilities = np.array([np.e**3, np.e**0.1, 1]) / (np.exp(strength[:3]) + 4)
    assert karts.state["quiz"]["evidence"][:3] == pytest.approx(np.log(5 * probabilities), abs=1e-3)
