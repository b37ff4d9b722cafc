"""Four in a row with plain senses in groups, for the tests of the mind. The example has a bare board."""

import numpy as np

from evoarena import custom

ROWS, COLUMNS = 6, 7
WORTH = (0.0, 0.0, 0.25, 0.6, 1.5)  # how a line of each length is sensed


class State:
    board: np.ndarray = np.zeros((ROWS, COLUMNS), np.int8)  # 1 for the first player and −1 for the second
    heights: np.ndarray = np.zeros(COLUMNS, np.int8)
    moves: int = 0


def reset(state, dice):
    """The defaults are the empty board. One random move each makes every game a new one."""
    for _ in range(2):
        drop(state, int(custom.uniform(dice) * COLUMNS))


def line(state, row, column, disc):
    """The length of the longest line that a disc in this place would be part of."""
    longest = 1
    for up, right in ((0, 1), (1, 0), (1, 1), (1, -1)):
        run = 1
        for way in (1, -1):
            r, c = row + way * up, column + way * right
            while 0 <= r < ROWS and 0 <= c < COLUMNS and state.board[r, c] == disc:
                run, r, c = run + 1, r + way * up, c + way * right
        longest = max(longest, run)
    return min(longest, 4)


def drop(state, column):
    """Returns whether that made four in a row."""
    row, disc = state.heights[column], 1 - 2 * (state.moves % 2)
    state.board[row, column], state.heights[column], state.moves = disc, row + 1, state.moves + 1
    return line(state, row, column, disc) == 4


def acting(state, player):
    return player == state.moves % 2


def sense(state, player, senses):
    for column in range(COLUMNS):
        row = state.heights[column]
        for side, disc in enumerate((1 - 2 * player, 2 * player - 1)):
            senses[side * COLUMNS + column] = WORTH[line(state, row, column, disc)] if row < ROWS else 0
        senses[2 * COLUMNS + column] = row / ROWS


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
        canvas.circle(column + 0.5, ROWS - row - 0.5, 0.4, ("#10151c", "gold", "tomato")[disc])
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
    senses=[f"{what}_{column + 1}" for what in ("my_line", "its_line", "height") for column in range(COLUMNS)],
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
