import dataclasses
import random
import runpy

import pytest
from support import MEMORY_EXAMPLE

from evoarena import InputError, custom

EXAMPLE = runpy.run_path(str(MEMORY_EXAMPLE))


@pytest.mark.slow
def test_on_the_memory_example_the_lstm_succeeds_and_a_dense_network_does_not():
    assert EXAMPLE["success"]("lstm", {"dense_layers": [], "lstm_layers": 1, "lstm_hidden": 8}) > 0.97
    assert EXAMPLE["success"]("dense", {"dense_layers": [16, 16]}) < 0.58
    assert len(MEMORY_EXAMPLE.read_text().splitlines()) < 100


def overruns(state, senses):
    senses[3] = 1


def forgets(state, senses):
    senses[0] = 1


def half_resets(state, dice):
    state.sign, state.length, state.graffiti = 1, 5, 0


def gambles(state, actions, dice):
    return random.random(), True


def ignores(state, actions, dice):
    return 1.0, True


def misspells(state, actions, dice):
    return state.sing, True


@pytest.mark.parametrize(
    ("change", "fault"),
    [
        ({"sense": overruns}, "out of bounds"),
        ({"sense": forgets}, "'at_entrance' was left unwritten"),
        ({"reset": half_resets}, "reset must set every field"),
        ({"act": gambles}, "all chance from uniform"),
        ({"act": ignores}, "nothing to learn"),
        ({"act": misspells}, "act cannot be compiled"),
    ],
)
def test_the_checker_names_a_world_s_fault(change, fault):
    with pytest.raises(InputError, match=fault):
        custom.check(dataclasses.replace(EXAMPLE["WORLD"], **change))
