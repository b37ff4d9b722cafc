"""Snake on a 12×12 grid. The return is the number of apples.

evoarena train examples/snake.py --run runs/snake
"""

import numpy as np

from evoarena import custom

SIZE, PATIENCE = 12, 150
DX, DY = np.array([1, 0, -1, 0]), np.array([0, 1, 0, -1])


class State:
    entered: np.ndarray = np.full((SIZE, SIZE), -SIZE * SIZE, np.int16)  # the step at which the head was last there
    step: int = 0
    length: int = 3
    hunger: int = 0
    x: int
    y: int
    heading: int
    apple_x: int
    apple_y: int


def is_free(state, x, y):
    return 0 <= x < SIZE and 0 <= y < SIZE and state.step - state.entered[y, x] >= state.length


def drop_apple(state, dice):
    while True:
        state.apple_x, state.apple_y = int(custom.uniform(dice) * SIZE), int(custom.uniform(dice) * SIZE)
        if is_free(state, state.apple_x, state.apple_y):
            return


def reset(state, dice):
    state.x, state.y, state.heading = SIZE // 2, SIZE // 2, int(custom.uniform(dice) * 4)
    state.entered[state.y, state.x] = 0
    drop_apple(state, dice)


def sense(state, senses):
    for turn in range(3):
        way, room = (state.heading + turn - 1) % 4, 0
        while is_free(state, state.x + (room + 1) * DX[way], state.y + (room + 1) * DY[way]):
            room += 1
        senses[turn], senses[3 + turn] = room == 0, room / SIZE
    x, y, way = state.apple_x - state.x, state.apple_y - state.y, state.heading
    senses[6], senses[7] = np.sign(x * DX[way] + y * DY[way]), np.sign(y * DX[way] - x * DY[way])


def act(state, actions, dice):
    state.heading = (state.heading + int(actions[0]) - 1) % 4
    state.x, state.y = state.x + DX[state.heading], state.y + DY[state.heading]
    if not is_free(state, state.x, state.y):
        return 0.0, True
    state.step, state.hunger = state.step + 1, state.hunger + 1
    state.entered[state.y, state.x] = state.step
    if (state.x, state.y) != (state.apple_x, state.apple_y):
        return 0.0, state.hunger > PATIENCE
    state.length, state.hunger = state.length + 1, 0
    if state.length < SIZE * SIZE:
        drop_apple(state, dice)
    return 1.0, state.length == SIZE * SIZE


def draw(state, canvas):
    canvas.view(-0.5, -1.5, SIZE + 1, SIZE + 2)
    canvas.rect(0, 0, SIZE, SIZE, "#1d2733")
    canvas.circle(state.apple_x + 0.5, state.apple_y + 0.5, 0.4, "tomato")
    for y, x in np.argwhere(state.step - state.entered < state.length):
        canvas.rect(x + 0.05, y + 0.05, 0.9, 0.9, "palegreen" if state.entered[y, x] == state.step else "seagreen")
    canvas.text(0, -1, f"{state.length - 3} apples")


WORLD = custom.World(
    name="snake",
    state=State,
    max_steps=3000,
    decisions_per_second=10,
    senses=[
        *("blocked_left", "blocked_ahead", "blocked_right", "room_left", "room_ahead", "room_right"),
        *("apple_ahead", "apple_right"),
    ],
    actions=[custom.Choice("turn", ["left", "straight", "right"])],
    reset=reset,
    sense=sense,
    act=act,
    draw=draw,
)
