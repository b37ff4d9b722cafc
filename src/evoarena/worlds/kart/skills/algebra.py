"""The algebra game's rules: questions open on a schedule, and each kart may commit to one answer."""

import math

from evoarena.kernels.compiler import inlined, kernel
from evoarena.kernels.lanes import Floats, Lanes, Mask, any_lane, load, maximum, spread, where
from evoarena.kernels.maths import decay, log, one_if
from evoarena.worlds.kart.sim.kart_channels import CHOICES, GATE_OPEN, KartAction
from evoarena.worlds.kart.sim.wave_state import Quiz, WaveState
from evoarena.worlds.kart.skills.questions import ANSWER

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
def _favourite(actions: Floats, first: int) -> tuple[Lanes, Lanes]:
    """The choice with the highest score (the first of equals), and that score."""
    choice, best = spread(0.0), load(actions, first)
    for index in range(1, CHOICES):
        score = load(actions, first + index)
        choice, best = where(score > best, index, choice), maximum(score, best)
    return choice, best


@inlined
def belief_in(choice: Lanes, actions: Floats, first: int) -> tuple[Lanes, Lanes]:
    """The log of (a choice's probability / chance), and that probability. The scores from row `first` are logits."""
    _, best = _favourite(actions, first)
    odds, shortfall = spread(0.0), spread(0.0)
    for index in range(CHOICES):
        behind = maximum(best - load(actions, first + index), 0.0)
        odds += decay(behind)
        shortfall = where(choice == index, behind, shortfall)
    return maximum(_LOG_CHOICES - shortfall - log(odds), _WORST_BELIEF), decay(shortfall) / odds


@kernel
def answer(wave: WaveState, deck: Floats) -> None:
    """Judge the karts whose commit gate is open."""
    quiz, actions = wave.quiz, wave.actions
    thinking = (quiz.open > 0.0) & (wave.race.alive > 0.0)
    if not any_lane(thinking):
        return
    truth = load(deck[current_question(wave, deck)], ANSWER)
    choice, _ = _favourite(actions, KartAction.SCORE_1.value)
    belief, chance = belief_in(truth, actions, KartAction.SCORE_1.value)
    quiz.belief = where(thinking, belief, quiz.belief)

    commits = thinking & (load(actions, KartAction.COMMIT) > GATE_OPEN)
    right = commits & (choice == truth)
    quiz.correct += one_if(right)
    quiz.wrong += one_if(commits & ~right)
    quiz.confident += one_if(right & (chance >= wave.rules.confidence))
    quiz.choice = where(commits, choice, quiz.choice)
    quiz.outcome = where(commits, where(right, 1.0, -1.0), quiz.outcome)
    _close(quiz, commits)
