"""Noughts and crosses, which is a draw."""

import numpy as np

from evoarena import custom

LINES = np.array([(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)])


class State:
    board: np.ndarray = np.zeros(9, np.int8)  # 1 for the first player and 2 for the second
    moves: int = 0


def sense(state, player, senses):
    for cell in range(9):
        senses[cell] = 0 if state.board[cell] == 0 else 1 if state.board[cell] == 1 + player else 2


def legal(state, player, allowed):
    for cell in range(9):
        allowed[cell] = state.board[cell] == 0


def act(state, actions, rewards, dice):
    player = state.moves % 2
    state.board[int(actions[player, 0])] = 1 + player
    state.moves += 1
    for line in range(8):
        if state.board[LINES[line, 0]] == state.board[LINES[line, 1]] == state.board[LINES[line, 2]] == 1 + player:
            rewards[player], rewards[1 - player] = 1, -1
            return True
    return state.moves == 9


WORLD = custom.World(
    name="noughts", state=State, players=2, max_steps=9, senses=[custom.Grid("board", 3, 3, kinds=3)],
    actions=[custom.Choice("cell", 9)], reset=lambda state, dice: None, sense=sense, legal=legal, act=act,
    acting=lambda state, player: player == state.moves % 2, perfect_information=True,
)  # fmt: skip
