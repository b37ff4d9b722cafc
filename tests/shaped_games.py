"""Small games whose senses are a grid or entities."""

import numpy as np

from evoarena import custom

SIDE = 4


class Board:
    cells: np.ndarray = np.zeros((SIDE, SIDE), np.int8)
    wind: float = 0.0


def scatter(state, dice):
    for row in range(SIDE):
        for column in range(SIDE):
            state.cells[row, column] = custom.uniform(dice) < 0.3
    state.cells[int(SIDE * custom.uniform(dice)), int(SIDE * custom.uniform(dice))] = 2
    state.wind = custom.uniform(dice) - 0.5


def sense_board(state, senses):
    senses[0] = state.wind
    for cell in range(SIDE * SIDE):
        senses[1 + cell] = state.cells[cell // SIDE, cell % SIDE]


def not_a_wall(state, allowed):
    for cell in range(SIDE * SIDE):
        allowed[cell] = state.cells[cell // SIDE, cell % SIDE] != 1


def pick(state, actions, dice):
    """1 for the cell with the prize, less the error in the aim."""
    cell = int(actions[1])
    is_found = cell < SIDE * SIDE and state.cells[cell // SIDE, cell % SIDE] == 2
    return is_found - abs(actions[0] - state.wind), True


PRIZE = custom.World(
    name="prize", state=Board, max_steps=1, senses=["wind", custom.Grid("board", SIDE, SIDE, kinds=3)],
    actions=["aim", custom.Choice("cell", SIDE * SIDE + 1)], reset=scatter, sense=sense_board, legal=not_a_wall,
    act=pick,
)  # fmt: skip


class Crowd:
    count: int = 0
    at: np.ndarray = np.zeros((5, 2))
    lamp: int = 0


def gather(state, dice):
    state.count, state.lamp = 1 + int(5 * custom.uniform(dice)), int(9 * custom.uniform(dice))
    for person in range(state.count):
        state.at[person, 0], state.at[person, 1] = 2 * custom.uniform(dice) - 1, custom.uniform(dice)


def sense_crowd(state, senses):
    for person in range(state.count):
        senses[3 * person], senses[3 * person + 1], senses[3 * person + 2] = 1, state.at[person, 0], state.at[person, 1]
    senses[15 + 2 * state.lamp] = 1


def point(state, actions, dice):
    """Less the distance from the rightmost person."""
    rightmost = -1.0
    for person in range(state.count):
        rightmost = max(rightmost, state.at[person, 0])
    return -abs(actions[0] - rightmost), True


CROWD = custom.World(
    name="crowd", state=Crowd, max_steps=1, actions=["point"], reset=gather, sense=sense_crowd, act=point,
    senses=[custom.Entities("people", 5, ["x", "y"]), custom.Grid("lamps", 3, 3, planes=2)],
)  # fmt: skip


class Hands:
    last: int = 0


def throw(state, actions, rewards, dice):
    """Stone, paper, shears, where a win with stone counts twice. The equilibrium is ¼, ½ and ¼."""
    for player in range(2):
        if (actions[player, 0] - actions[1 - player, 0]) % 3 == 1:
            stake = 2 if actions[player, 0] == 0 else 1
            rewards[player], rewards[1 - player] = stake, -stake
    return True


def sense_seat(state, player, senses):
    senses[0] = player


HANDS = custom.World(
    name="hands", state=Hands, players=2, max_steps=1, senses=["seat"], reset=lambda state, dice: None,
    actions=[custom.Choice("hand", ["stone", "paper", "shears"])], sense=sense_seat, act=throw,
)  # fmt: skip
