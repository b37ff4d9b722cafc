"""Four in a row. The agent senses only the bare board, learns what positions are worth, and searches.

evoarena train examples/connect_four.py --run runs/four
evoarena eval runs/four --think 10000 --against runs/four --against-think 0
evoarena play runs/four
"""

import numpy as np

from evoarena import custom

ROWS, COLUMNS = 6, 7
EMPTY, MINE, THEIRS = range(3)


class State:
    board: np.ndarray = np.zeros((ROWS, COLUMNS), np.int8)  # 1 for the first player and 2 for the second
    heights: np.ndarray = np.zeros(COLUMNS, np.int8)
    moves: int = 0


def reset(state, dice):
    """The board starts empty. Each player then makes one random move, so that games differ."""
    for _ in range(2):
        drop(state, int(custom.uniform(dice) * COLUMNS))


def drop(state, column):
    """Drop a disc, and return whether it makes four in a row. Row 0 is at the top."""
    row = ROWS - 1 - state.heights[column]
    disc = state.board[row, column] = 1 + state.moves % 2
    state.heights[column] += 1
    state.moves += 1
    for down, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        run = 1
        for way in (1, -1):
            r, c = row + way * down, column + way * right
            while 0 <= r < ROWS and 0 <= c < COLUMNS and state.board[r, c] == disc:
                run, r, c = run + 1, r + way * down, c + way * right
        if run >= 4:
            return True
    return False


def acting(state, player):
    return player == state.moves % 2


def sense(state, player, senses):
    for row in range(ROWS):
        for column in range(COLUMNS):
            disc = state.board[row, column]
            senses[row * COLUMNS + column] = EMPTY if disc == 0 else MINE if disc == 1 + player else THEIRS


def legal(state, player, allowed):
    for column in range(COLUMNS):
        allowed[column] = state.heights[column] < ROWS


def act(state, actions, rewards, dice):
    player = state.moves % 2
    if drop(state, int(actions[player, 0])):
        rewards[player], rewards[1 - player] = 1, -1
        return True
    return state.moves == ROWS * COLUMNS


def draw(state, canvas):
    canvas.rect(0, 0, COLUMNS, ROWS, "#24499c")
    for (row, column), disc in np.ndenumerate(state.board):
        canvas.circle(column + 0.5, row + 0.5, 0.4, ("#10151c", "gold", "tomato")[disc])
    for column in range(COLUMNS):
        canvas.text(column + 0.4, ROWS + 0.1, column + 1, size=0.4)


def click(state, x, y):
    return int(x) if 0 <= x < COLUMNS else -1


WORLD = custom.World(
    name="connect_four",
    state=State,
    players=2,
    max_steps=ROWS * COLUMNS,
    decisions_per_second=2,
    senses=[custom.Grid("board", ROWS, COLUMNS, kinds=3)],
    actions=[custom.Choice("column", [str(column + 1) for column in range(COLUMNS)])],
    reset=reset,
    sense=sense,
    act=act,
    legal=legal,
    acting=acting,
    perfect_information=True,
    draw=draw,
    click=click,
)
