"""Breakthrough, by Dan Troyka. Pawns step straight or diagonally ahead, and take diagonally. Reach the far row to win.

evoarena train examples/breakthrough.py --run runs/breakthrough
evoarena play runs/breakthrough

Each player sees the board from its own side, with its home at the bottom, and its options are counted that way too.
"""

import numpy as np

from evoarena import custom

SIDE = 8
CELLS = SIDE * SIDE
EMPTY, MINE, THEIRS = range(3)
WAYS = "left", "ahead", "right"


class State:
    boards: np.ndarray = np.zeros((2, CELLS), np.int8)  # as each player sees it
    pawns: np.ndarray = np.full(2, 2 * SIDE)
    moves: int = 0


def reset(state, dice):
    """Set up the pawns. Each player then moves a random pawn of its front row, so that games differ."""
    for cell in range(2 * SIDE):
        put(state, 0, CELLS - 1 - cell, MINE)
        put(state, 0, cell, THEIRS)
    for _ in range(2):
        move(state, 3 * (CELLS - 2 * SIDE) + 1 + int(custom.uniform(dice) * (3 * SIDE - 2)))


def put(state, player, cell, kind):
    state.boards[player, cell] = kind
    state.boards[1 - player, CELLS - 1 - cell] = EMPTY if kind == EMPTY else MINE + THEIRS - kind


def move(state, option):
    """Make a move, where option = 3 × cell + way. Returns whether the move wins."""
    player, cell = state.moves % 2, option // 3
    target = cell - SIDE + option % 3 - 1
    state.pawns[1 - player] -= state.boards[player, target] == THEIRS
    put(state, player, cell, EMPTY)
    put(state, player, target, MINE)
    state.moves += 1
    return target < SIDE or state.pawns[1 - player] == 0


def acting(state, player):
    return player == state.moves % 2


def sense(state, player, senses):
    for cell in range(CELLS):
        senses[cell] = state.boards[player, cell]


def legal(state, player, allowed):
    allowed[:] = False
    for cell in range(SIDE, CELLS):
        if state.boards[player, cell] == MINE:
            allowed[3 * cell] = cell % SIDE > 0 and state.boards[player, cell - SIDE - 1] != MINE
            allowed[3 * cell + 1] = state.boards[player, cell - SIDE] == EMPTY
            allowed[3 * cell + 2] = cell % SIDE < SIDE - 1 and state.boards[player, cell - SIDE + 1] != MINE


def act(state, actions, rewards, dice):
    player = state.moves % 2
    if move(state, int(actions[player, 0])):
        rewards[player], rewards[1 - player] = 1, -1
        return True
    return False


def draw(state, canvas):
    for cell, kind in enumerate(state.boards[0]):
        row, column = divmod(cell, SIDE)
        canvas.rect(column, row, 1, 1, "#5d6f57" if (row + column) % 2 else "#8fa184")
        if kind != EMPTY:
            canvas.circle(column + 0.5, row + 0.5, 0.34, "ivory" if kind == MINE else "#1c1c24")


def click(state, x, y):
    """Click the left, the middle or the right third of a pawn's square, to move it that way."""
    if not (0 <= x < SIDE and 0 <= y < SIDE):
        return -1
    option = 3 * SIDE * int(y) + int(3 * x)
    return 3 * CELLS - 1 - option if state.moves % 2 else option


WORLD = custom.World(
    name="breakthrough",
    state=State,
    players=2,
    max_steps=220,
    decisions_per_second=2,
    senses=[custom.Grid("board", SIDE, SIDE, kinds=3)],
    actions=[
        custom.Choice(
            "move", [f"{file}{SIDE - row} {way}" for row in range(SIDE) for file in "abcdefgh" for way in WAYS]
        )
    ],
    reset=reset,
    sense=sense,
    act=act,
    legal=legal,
    acting=acting,
    perfect_information=True,
    draw=draw,
    click=click,
)
