"""2048, by Gabriele Cirulli. Slide the tiles; two equal ones merge and score their sum, and then a new one appears.

evoarena train examples/game_2048.py --run runs/2048
evoarena eval runs/2048 --think 1000 --episodes 20
evoarena play runs/2048
"""

import numpy as np

from evoarena import custom

WAYS = "left", "right", "up", "down"
GRID = np.arange(16).reshape(4, 4)
LINES = np.array([GRID, GRID[:, ::-1], GRID.T, GRID.T[:, ::-1]])  # by way: the cells of each line, the front one first
COLOURS = "#3b3631", "#eee4da", "#ede0c8", "#f2b179", "#f59563", "#f67c5f", "#f65e3b", "#edcf72", "#edc850", "#edc22e"


class State:
    tiles: np.ndarray = np.zeros(16, np.int8)  # n for the tile 2ⁿ, and 0 for none
    score: int = 0


def reset(state, dice):
    for _ in range(2):
        add_tile(state, dice)


def add_tile(state, dice):
    """Put a 2 or a 4 on a random empty cell. Returns how many cells are still empty."""
    empty = 0
    for cell in range(16):
        empty += state.tiles[cell] == 0
    left = int(custom.uniform(dice) * empty)
    tile = 1 if custom.uniform(dice) < 0.9 else 2
    for cell in range(16):
        left -= state.tiles[cell] == 0
        if left < 0:
            state.tiles[cell] = tile
            break
    return empty - 1


def can_slide(state, way):
    for line in range(4):
        for place in range(3):
            front, back = state.tiles[LINES[way, line, place]], state.tiles[LINES[way, line, place + 1]]
            if back and (front == 0 or front == back):
                return True
    return False


def sense(state, senses):
    for cell in range(16):
        senses[cell] = min(state.tiles[cell], 15)


def legal(state, allowed):
    for way in range(4):
        allowed[way] = can_slide(state, way)


def act(state, actions, dice):
    way, points = int(actions[0]), 0
    for line in range(4):
        filled = unmerged = 0  # `unmerged` is the last tile placed, while another may still merge with it
        for place in range(4):
            tile = state.tiles[LINES[way, line, place]]
            state.tiles[LINES[way, line, place]] = 0
            if tile and tile == unmerged:
                state.tiles[LINES[way, line, filled - 1]] = tile + 1
                points += 2 << int(tile)
                unmerged = 0
            elif tile:
                state.tiles[LINES[way, line, filled]] = unmerged = tile
                filled += 1
    state.score += points
    is_full = add_tile(state, dice) == 0
    return points, is_full and not can_slide(state, 0) and not can_slide(state, 2)


def draw(state, canvas):
    canvas.rect(0, 0, 4, 4, "#26221e")
    for cell, tile in enumerate(state.tiles):
        row, column = divmod(cell, 4)
        canvas.rect(column + 0.05, row + 0.05, 0.9, 0.9, COLOURS[min(tile, len(COLOURS) - 1)])
        if tile:
            number = str(2 ** int(tile))
            canvas.text(column + 0.5 - 0.085 * len(number), row + 0.35, number, "#3b3631", size=0.3)
    canvas.text(0.05, 4.1, f"score {state.score}", size=0.25)


def click(state, x, y):
    """Click near an edge to slide towards it."""
    if not (0 <= x < 4 and 0 <= y < 4):
        return -1
    return int(x > 2) if abs(x - 2) > abs(y - 2) else 2 + int(y > 2)


WORLD = custom.World(
    name="2048",
    state=State,
    max_steps=20_000,
    decisions_per_second=8,
    senses=[custom.Grid("board", 4, 4, kinds=16)],
    actions=[custom.Choice("slide", WAYS)],
    reset=reset,
    sense=sense,
    act=act,
    legal=legal,
    perfect_information=True,
    draw=draw,
    click=click,
)
