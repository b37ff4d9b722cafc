"""The algebra game's rules: questions open on a schedule, and each kart may commit to one answer."""

import math

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, any_lane, load, maximum, spread, where
from evoarena.kernels.maths import decay, log, one_if
from evoarena.worlds.kart.channels import CHOICES, GATE_OPEN, Action
from evoarena.worlds.kart.questions import ANSWER
from evoarena.worlds.kart.state import Quiz, WaveState

_LOG_CHOICES = math.log(CHOICES)
_WORST_BELIEF = -6.0  # so that one wild answer does not outweigh many good ones


@inlined
def current_question(wave: WaveState, deck: Floats) -> int:
    return wave.tick // wave.rules.question_ticks % len(deck)


@inlined
def _close(quiz: Quiz, karts: Mask) -> None:
    quiz.evidence += where(karts, quiz.belief, 0.0)
    quiz.open = where(karts, 0.0, quiz.open)


@kernel
def open_due_question(wave: WaveState) -> None:
    """Ask a new question if this is its tick."""
    rules, quiz = wave.rules, wave.quiz
    if wave.tick % rules.question_ticks == 0 and wave.tick // rules.question_ticks < rules.question_limit:
        quiz.open = wave.race.alive
        quiz.asked += 1.0
        quiz.choice, quiz.belief = spread(-1.0), spread(0.0)


@kernel
def expire_question(wave: WaveState) -> None:
    """Close the question, unanswered, if its time ran out with the last tick."""
    if (wave.tick - 1) % wave.rules.question_ticks + 1 == wave.rules.answer_ticks:
        unanswered = wave.quiz.open > 0.0
        wave.quiz.outcome = where(unanswered, 0.0, wave.quiz.outcome)
        _close(wave.quiz, unanswered)


@inlined
def _favourite(actions: Floats) -> tuple[Lanes, Lanes]:
    """The choice with the highest score (the first of equals), and that score."""
    choice, best = spread(0.0), load(actions, Action.SCORE_1)
    for index in range(1, CHOICES):
        score = load(actions, Action.SCORE_1 + index)
        choice, best = where(score > best, index, choice), maximum(score, best)
    return choice, best


@kernel
def answer(wave: WaveState, deck: Floats) -> None:
    """Judge the karts whose commit gate is open. Scores count as logits."""
    quiz, actions = wave.quiz, wave.actions
    thinking = (quiz.open > 0.0) & (wave.race.alive > 0.0)
    if not any_lane(thinking):
        return
    truth = load(deck[current_question(wave, deck)], ANSWER)
    choice, best = _favourite(actions)
    odds, shortfall = spread(0.0), spread(0.0)
    for index in range(CHOICES):
        behind = maximum(best - load(actions, Action.SCORE_1 + index), 0.0)
        odds += decay(behind)
        shortfall = where(truth == index, behind, shortfall)
    quiz.belief = where(thinking, maximum(_LOG_CHOICES - shortfall - log(odds), _WORST_BELIEF), quiz.belief)

    commits = thinking & (load(actions, Action.COMMIT) > GATE_OPEN)
    right = commits & (choice == truth)
    quiz.correct += one_if(right)
    quiz.wrong += one_if(commits & ~right)
    quiz.confident += one_if(right & (odds * wave.rules.confidence <= 1.0))
    quiz.choice = where(commits, choice, quiz.choice)
    quiz.outcome = where(commits, where(right, 1.0, -1.0), quiz.outcome)
    _close(quiz, commits)
