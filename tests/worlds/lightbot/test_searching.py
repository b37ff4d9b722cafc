import itertools
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import lightbot_boards

from evoarena import lightbot
from evoarena.evaluators.threads import Threads
from evoarena.kernels.compiler import entry_point
from evoarena.worlds.lightbot.answers import outcome_of
from evoarena.worlds.lightbot.classic import select_best
from evoarena.worlds.lightbot.machine import machine_of, new_results, new_tape, run_all
from evoarena.worlds.lightbot.program import SIZE, blank_code, format_program, parse_program
from evoarena.worlds.lightbot.settings import LightbotSettings
from evoarena.worlds.lightbot.solving import winner_of_length

LONGEST = 7


def brute_force(machine, rules):
    """The shortest length that wins, trying every program of up to seven commands."""
    allowed = [range(7)] * 3 if rules.recursion else [range(7), [0, 1, 2, 3, 4, 6], range(5)]
    shapes = itertools.product(*(range(slots + 1) for slots in rules.slots))
    for sizes in sorted((sizes for sizes in shapes if sizes[0] and sum(sizes) <= LONGEST), key=sum):
        places = [(routine, slot) for routine, size in enumerate(sizes) for slot in range(size)]
        grids = np.meshgrid(*(np.array(allowed[routine], np.uint8) for routine, _ in places), copy=False)
        codes, results = blank_code(grids[0].size), new_results(grids[0].size)
        codes[:, :, SIZE] = sizes
        for (routine, slot), grid in zip(places, grids, strict=True):
            codes[:, routine, slot] = grid.ravel()
        run_all(machine, codes, new_tape(), results)
        if not results["dark"].all():
            return sum(sizes)
    return None


def exhaustive(machine, rules):
    """Without the annealing that would hide a program that it misses."""
    with Threads() as threads:
        for length in range(1, LONGEST + 1):
            if (code := winner_of_length(machine, length, rules, threads, np.zeros(1, bool))) is not None:
                assert outcome_of(machine, parse_program(format_program(code), rules)).solved
                return length
    return None


@settings(max_examples=60)
@given(
    lightbot_boards(),
    st.sampled_from([(2, 2, 3), (1, 3, 3), (3, 4, 0), (2, 0, 5), (5, 2, 0), (3, 2, 2), (1, 2, 4)]),
    st.booleans(),
)
def test_the_exact_search_agrees_with_unpruned_brute_force(board, slots, recursion):
    rules = LightbotSettings(main_slots=slots[0], f1_slots=slots[1], f2_slots=slots[2], recursion=recursion)
    assert exhaustive(machine_of(board), rules) == brute_force(machine_of(board), rules)


def test_solve_proves_an_optimum_and_keeps_an_equally_short_program_of_one_s_own():
    solution = lightbot.solve("stairs", program=(own := "main: 2 2 2 | f1: | f2: J J X"))
    assert (solution.program, solution.proven, solution.lower_bound) == (own, True, 6)
    assert lightbot.solve("stairs", settings={"recursion": True}).length == 4


def test_solve_proves_that_nothing_fits_and_admits_when_time_ran_out():
    none = lightbot.solve("stairs", settings={"main_slots": 5, "f1_slots": 0, "f2_slots": 0})
    assert (none.solved, none.proven) == (False, True)
    hurried = lightbot.solve("citadel", duration=0.3)
    assert not hurried.proven and 1 <= hurried.lower_bound < 14


@pytest.mark.parametrize(("method", "generations"), [("anneal", 4), ("classic", 300)])
def test_evolution_reaches_the_optimum_and_repeats_with_any_workers(method, generations):
    first, second = (lightbot.evolve("zigzag", method=method, generations=generations, workers=n) for n in (1, 3))
    assert (first.program, first.evaluations) == (second.program, second.evaluations)
    assert (first.solved, first.length) == (True, lightbot.solve("zigzag").length)


def test_patience_counts_generations_without_improvement():
    improvements = []
    best = lightbot.evolve("corner", method="classic", patience=7, on_improvement=improvements.append)
    assert best.generations == improvements[-1].generations + 7


def test_searches_cross_pollinate_through_files():
    feeble = {"method": "classic", "generations": 1, "settings": {"cohort": 4, "promote": 1, "inject": 0, "islands": 1}}
    assert not lightbot.evolve("tower", **feeble).solved
    strong = lightbot.evolve("tower", generations=3, exchange="pond")
    Path("pond/notes.txt").write_text("not a program")
    assert lightbot.evolve("tower", exchange="pond", **feeble).length == strong.length


@entry_point
def select(order, scores, count):
    select_best(order, scores, count)


@given(st.lists(st.integers(0, 9), min_size=1, max_size=40), st.integers(1, 40))
def test_the_best_are_selected_without_sorting(scores, count):
    select(order := np.arange(len(scores)), np.array(scores), count := min(count, len(scores)))
    assert sorted(np.array(scores)[order[:count]]) == sorted(scores)[:count]
    assert sorted(order) == list(range(len(scores)))
