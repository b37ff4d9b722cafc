"""Four games as OpenSpiel has them. Pentago and gomoku played no part in choosing the value learner's defaults."""

import numpy as np

from evoarena import custom

EMPTY, MINE, THEIRS = range(3)


def acting(state, player):
    return player == state.moves % 2


def sense(state, player, senses):
    for cell in range(len(state.board)):
        senses[cell] = EMPTY if state.board[cell] == 0 else MINE if state.board[cell] == 1 + player else THEIRS


PASS = 64
AROUND = np.array([(down, right) for down in (-1, 0, 1) for right in (-1, 0, 1) if down or right])


class Othello:
    board: np.ndarray = np.zeros(64, np.int8)  # 1 for the first player and 2 for the second
    moves: int = 0


def captured(state, cell, way, disc):
    """How many discs one placed in that cell would turn over in that direction."""
    row, column, count = cell // 8 + AROUND[way, 0], cell % 8 + AROUND[way, 1], 0
    while 0 <= row < 8 and 0 <= column < 8 and state.board[8 * row + column] == 3 - disc:
        row, column, count = row + AROUND[way, 0], column + AROUND[way, 1], count + 1
    return count if 0 <= row < 8 and 0 <= column < 8 and state.board[8 * row + column] == disc else 0


def can_place(state, cell, disc):
    if state.board[cell] == 0:
        for way in range(8):
            if captured(state, cell, way, disc):
                return True
    return False


def can_move(state, disc):
    for cell in range(64):  # noqa: SIM110
        if can_place(state, cell, disc):
            return True
    return False


def place_disc(state, cell):
    disc = 1 + state.moves % 2
    state.moves += 1
    if cell != PASS:
        for way in range(8):
            for step in range(1, 1 + captured(state, cell, way, disc)):
                state.board[cell + step * (8 * AROUND[way, 0] + AROUND[way, 1])] = disc
        state.board[cell] = disc


def reset_othello(state, dice):
    state.board[27] = state.board[36] = 2
    state.board[28] = state.board[35] = 1
    while state.moves < 2:
        cell = int(64 * custom.uniform(dice))
        if can_place(state, cell, 1 + state.moves):
            place_disc(state, cell)


def legal_othello(state, player, allowed):
    for cell in range(64):
        allowed[cell] = can_place(state, cell, 1 + player)
        allowed[PASS] = allowed[PASS] and not allowed[cell]


def act_othello(state, actions, rewards, dice):
    place_disc(state, int(actions[state.moves % 2, 0]))
    if can_move(state, 1 + state.moves % 2) or can_move(state, 2 - state.moves % 2):
        return False
    rewards[0] = np.sign((state.board == 1).sum() - (state.board == 2).sum())
    rewards[1] = -rewards[0]
    return True


OTHELLO = custom.World(
    name="othello", state=Othello, players=2, max_steps=128, senses=[custom.Grid("board", 8, 8, kinds=3)],
    actions=[custom.Choice("cell", PASS + 1)], reset=reset_othello, sense=sense, act=act_othello, legal=legal_othello,
    acting=acting, perfect_information=True,
)  # fmt: skip

SIDE = 11
CELLS = SIDE * SIDE
NEIGHBOURS = np.array([(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)])


class Hex:
    board: np.ndarray = np.zeros(CELLS, np.int8)  # the first player joins the top and the bottom
    links: np.ndarray = np.arange(CELLS + 4, dtype=np.int8)  # towards the root of a group; the edges follow the cells
    moves: int = 0


def root(state, cell):
    while state.links[cell] != cell:
        cell = state.links[cell]
    return cell


def place_stone(state, cell):
    """Returns whether it joins the player's edges."""
    player = state.moves % 2
    state.board[cell] = 1 + player
    state.moves += 1
    for way in range(6):
        row, column = cell // SIDE + NEIGHBOURS[way, 0], cell % SIDE + NEIGHBOURS[way, 1]
        along = column if player else row
        if along < 0 or along == SIDE:
            state.links[root(state, cell)] = root(state, CELLS + 2 * player + (along > 0))
        elif 0 <= row < SIDE and 0 <= column < SIDE and state.board[row * SIDE + column] == 1 + player:
            state.links[root(state, cell)] = root(state, row * SIDE + column)
    return root(state, CELLS + 2 * player) == root(state, CELLS + 2 * player + 1)


def reset_hex(state, dice):
    while state.moves < 2:
        cell = int(CELLS * custom.uniform(dice))
        if state.board[cell] == 0:
            place_stone(state, cell)


def legal_hex(state, player, allowed):
    for cell in range(CELLS):
        allowed[cell] = state.board[cell] == 0


def act_hex(state, actions, rewards, dice):
    player = state.moves % 2
    if place_stone(state, int(actions[player, 0])):
        rewards[player], rewards[1 - player] = 1, -1
        return True
    return False


HEX = custom.World(
    name="hex", state=Hex, players=2, max_steps=CELLS, senses=[custom.Grid("board", SIDE, SIDE, kinds=3)],
    actions=[custom.Choice("cell", CELLS)], reset=reset_hex, sense=sense, act=act_hex, legal=legal_hex, acting=acting,
    roles=["down", "across"], winner=lambda state: (state.moves - 1) % 2, perfect_information=True,
)  # fmt: skip

LINES = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])


def is_in_five(board, side, cell):
    for way in range(4):
        count = 1
        for sign in (-1, 1):
            row, column = cell // side + sign * LINES[way, 0], cell % side + sign * LINES[way, 1]
            while 0 <= row < side and 0 <= column < side and board[row * side + column] == board[cell]:
                row, column, count = row + sign * LINES[way, 0], column + sign * LINES[way, 1], count + 1
        if count >= 5:
            return True
    return False


class Gomoku:
    board: np.ndarray = np.zeros(225, np.int8)
    moves: int = 0


def reset_gomoku(state, dice):
    while state.moves < 2:
        cell = int(225 * custom.uniform(dice))
        if state.board[cell] == 0:
            state.moves += 1
            state.board[cell] = state.moves


def legal_gomoku(state, player, allowed):
    for cell in range(225):
        allowed[cell] = state.board[cell] == 0


def act_gomoku(state, actions, rewards, dice):
    player = state.moves % 2
    cell = int(actions[player, 0])
    state.board[cell] = 1 + player
    state.moves += 1
    if is_in_five(state.board, 15, cell):
        rewards[player], rewards[1 - player] = 1, -1
        return True
    return state.moves == 225


GOMOKU = custom.World(
    name="gomoku", state=Gomoku, players=2, max_steps=225, senses=[custom.Grid("board", 15, 15, kinds=3)],
    actions=[custom.Choice("cell", 225)], reset=reset_gomoku, sense=sense, act=act_gomoku, legal=legal_gomoku,
    acting=acting, perfect_information=True,
)  # fmt: skip

CORNERS = 0, 3, 21, 18  # of the quarters, clockwise from the top left
RING = 0, 1, 2, 8, 14, 13, 12, 6  # the cells around a quarter's centre, clockwise
FIVES = np.array(
    [
        sum(1 << (6 * (row + n * down) + column + n * across) for n in range(5))
        for row in range(6)
        for column in range(6)
        for down, across in LINES.tolist()
        if row + 4 * down < 6 and 0 <= column + 4 * across < 6
    ]
)


class Pentago:
    board: np.ndarray = np.zeros(36, np.int8)
    moves: int = 0


def place_and_turn(state, option):
    """An option is 8 × the cell, plus 2 × the quarter, plus 1 to turn that clockwise."""
    state.board[option // 8] = 1 + state.moves % 2
    state.moves += 1
    corner, step = CORNERS[option % 8 // 2], 6 if option % 2 else 2
    for start in range(2):
        first, place = state.board[corner + RING[start]], start
        for _ in range(3):
            state.board[corner + RING[place]] = state.board[corner + RING[(place + step) % 8]]
            place = (place + step) % 8
        state.board[corner + RING[place]] = first


def has_five(state, stone):
    stones, found = 0, False
    for cell in range(36):
        stones |= (state.board[cell] == stone) << cell
    for five in FIVES:
        found |= stones & five == five
    return found


def reset_pentago(state, dice):
    while state.moves < 2:
        option = int(288 * custom.uniform(dice))
        if state.board[option // 8] == 0:
            place_and_turn(state, option)


def legal_pentago(state, player, allowed):
    for option in range(288):
        allowed[option] = state.board[option // 8] == 0


def act_pentago(state, actions, rewards, dice):
    place_and_turn(state, int(actions[state.moves % 2, 0]))
    first, second = has_five(state, 1), has_five(state, 2)
    rewards[0] = int(first) - int(second)
    rewards[1] = -rewards[0]
    return first or second or state.moves == 36


PENTAGO = custom.World(
    name="pentago", state=Pentago, players=2, max_steps=36, senses=[custom.Grid("board", 6, 6, kinds=3)],
    actions=[custom.Choice("move", 288)], reset=reset_pentago, sense=sense, act=act_pentago, legal=legal_pentago,
    acting=acting, perfect_information=True,
)  # fmt: skip
