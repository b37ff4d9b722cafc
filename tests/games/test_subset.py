"""Ordinary Python that must mean the same once it is compiled."""

import dataclasses
from typing import NamedTuple

import numpy as np
import pytest

from evoarena import Env, custom
from evoarena.games.compiled.state import StateLayout


class Weapon(NamedTuple):
    damage: float
    reach: int


WAYS, COSTS, LINKS = [(0, 1), (1, 0), (0, -1)], [[1, 2], [3, 4]], [[1, 2], [], [0]]
PRIZES, SIZES, WEAPONS = (0, 0.5, 2), [2, 0.5], [Weapon(1, 0), Weapon(2.5, 1)]


@dataclasses.dataclass(slots=True)
class State:
    one: int = 1
    alive: np.ndarray = dataclasses.field(default_factory=lambda: np.array([True, False, False]))
    health: np.ndarray = dataclasses.field(default_factory=lambda: np.array([10.0, 20.0, 30.0]))
    armour: np.ndarray = dataclasses.field(default_factory=lambda: np.array([1.0, 2.0, 3.0]))
    board: np.ndarray = dataclasses.field(default_factory=lambda: np.array([[1, 2], [3, 4]]))


def flags(state, out):
    out[0], out[1] = state.health[state.alive].sum(), (~state.alive).sum()
    state.alive[1] = 2
    state.alive &= state.health > 15
    out[2], out[3] = state.alive.sum(), not ~state.alive[1]


def assignments(state, out):
    state.health, state.armour = state.armour, state.health
    out[0], out[1] = state.health[0], state.armour[0]
    row, other = state.board[0], state.health
    state.board = state.board.T
    out[2], out[3] = row[1], state.board[0, 1] + 10 * state.board[1, 0]
    state.armour = state.armour + 1
    state.armour += 1
    other[0] = 5
    out[4], out[5] = state.armour[0], state.health[0]


def tables(state, out):
    _, out[0] = WAYS[state.one + 1]
    out[1], out[2] = COSTS[state.one][0], len(LINKS[state.one]) + LINKS[state.one - 1][1]
    out[3], out[4] = PRIZES[state.one], COSTS[PRIZES[0]][SIZES[0] - 1] * SIZES[1]
    out[5] = WEAPONS[state.one].damage + WAYS[WEAPONS[state.one].reach][0]
    out[6] = 0
    for prize in PRIZES:
        out[6] += prize


def clips(state, out):
    out[0], out[1] = np.clip(2.5 * state.one, -1, 1), np.clip(-state.one, 0, None)
    out[2] = COSTS[np.clip(5 * state.one, 0, 1)][0]


def sense(state, senses):
    flags(state, senses[:4])
    assignments(state, senses[4:10])
    tables(state, senses[10:17])
    clips(state, senses[17:])


WORLD = custom.World(
    name="probes",
    state=State,
    senses=[f"probe_{number}" for number in range(20)],
    actions=["none"],
    max_steps=1,
    reset=lambda state, dice: None,
    sense=sense,
    act=lambda state, actions, dice: (0.0, True),
)


@pytest.fixture(scope="module")
def probes():
    compiled, plain = Env(WORLD).senses()[0, 0], np.zeros(20)
    sense(State(), plain)
    assert compiled.tolist() == plain.tolist()
    return compiled.tolist()


def test_arrays_of_flags_mask_and_invert_as_numpy_s_do(probes):
    assert probes[:4] == [10, 2, 1, 1]


def test_an_array_field_can_be_assigned_swapped_and_transposed(probes):
    assert probes[4:10] == [1, 10, 2, 23, 12, 5]


def test_lists_and_tuples_of_mixed_numbers_serve_as_tables(probes):
    assert probes[10:17] == [-1, 3, 2, 0.5, 1, 3.5, 2.5]


def test_a_number_can_be_clipped(probes):
    assert probes[17:] == [1, 0, 3]


class Initialised:
    lives: int

    def __init__(self):
        self.lives = 7


@dataclasses.dataclass(slots=True)
class PartlyGiven:
    x: float
    lives: int = 7


@pytest.mark.parametrize("declaration", [Initialised, PartlyGiven])
def test_defaults_are_found_in_slots_and_in_init(declaration):
    layout = StateLayout(declaration)
    assert layout.view(layout.first()).lives == 7
