"""A hare against a pack: two teams with a role each. The hare wins with five carrots, and the wolves by catching it.

The wolves are slower, so they must cut the hare off. Two wolves that collide sit dazed, and do not act for a while.

evoarena train examples/wolves.py --run runs/wolves                             # both roles evolve
evoarena train examples/wolves.py --run runs/pack --stand-in hare=instinct      # only the wolves do
evoarena eval runs/wolves --against instinct
evoarena play runs/wolves
"""

import math

import numpy as np

from evoarena import custom

HARE, PLAYERS, CARROT = 0, 4, 4  # the rows of `place`: the hare, three wolves and the carrot
HARE_SPEED, WOLF_SPEED, REACH = 0.06, 0.02, 0.1
CARROTS, DAZE_STEPS = 5, 15


class State:
    place: np.ndarray = np.zeros((PLAYERS + 1, 2))
    dazed: np.ndarray = np.zeros(PLAYERS, np.int64)  # the steps for which each seat still sits out
    eaten: int = 0
    is_caught: bool = False


def gap(state, one, other):
    x, y = state.place[other, 0] - state.place[one, 0], state.place[other, 1] - state.place[one, 1]
    return math.sqrt(x * x + y * y)


def towards(state, one, other, axis):
    """The direction from one row of `place` to another: its x for axis 0, and its y for axis 1."""
    return (state.place[other, axis] - state.place[one, axis]) / (gap(state, one, other) + 0.01)


def scent(state, player, axis):
    """The summed directions to the other wolves, along one axis. A nearer wolf counts for more."""
    total = 0.0
    for wolf in range(1, PLAYERS):
        total += 0.3 * towards(state, player, wolf, axis) / (gap(state, player, wolf) + 0.1)
    return total


def plant(state, dice):
    for axis in range(2):
        state.place[CARROT, axis] = 1.6 * custom.uniform(dice) - 0.8


def reset(state, dice):
    turn = custom.uniform(dice)
    for wolf in range(1, PLAYERS):
        angle = 2 * math.pi * (turn + wolf / (PLAYERS - 1))
        state.place[wolf, 0], state.place[wolf, 1] = 0.9 * math.cos(angle), 0.9 * math.sin(angle)
    plant(state, dice)


def acting(state, player):
    return state.dazed[player] == 0


def sense(state, player, senses):
    """Every role has the same senses, and its own network to make use of them."""
    for axis in range(2):
        senses[axis] = state.place[player, axis]
        senses[2 + axis] = towards(state, player, CARROT, axis)
        senses[4 + axis] = towards(state, player, HARE, axis)
        senses[6 + axis] = scent(state, player, axis)
    senses[8] = gap(state, player, CARROT) - 1
    senses[9] = gap(state, player, HARE) - 1


def run(state, player, x, y):
    speed = (HARE_SPEED if player == HARE else WOLF_SPEED) / max(math.sqrt(x * x + y * y), 1.0)
    state.place[player, 0] = min(max(state.place[player, 0] + speed * x, -1.0), 1.0)
    state.place[player, 1] = min(max(state.place[player, 1] + speed * y, -1.0), 1.0)


def collide(state, wolf, other):
    """Daze two wolves, and push them apart so that they do not collide again as they wake."""
    for axis in range(2):
        push = REACH * towards(state, wolf, other, axis)
        state.place[wolf, axis] -= push
        state.place[other, axis] += push
    state.dazed[wolf] = state.dazed[other] = DAZE_STEPS


def act(state, actions, rewards, dice):
    """The hare earns 1 for a carrot and −3 for being caught. Each wolf earns the opposite."""
    gain = 0
    for player in range(PLAYERS):
        run(state, player, actions[player, 0], actions[player, 1])  # a seat that does not act has actions of 0
        state.dazed[player] = max(state.dazed[player] - 1, 0)
    for wolf in range(1, PLAYERS):
        for other in range(1, wolf):
            if gap(state, wolf, other) < REACH:
                collide(state, wolf, other)
        if acting(state, wolf) and gap(state, wolf, HARE) < REACH:
            state.is_caught = True
            gain = -3
    if not state.is_caught and gap(state, HARE, CARROT) < REACH:
        state.eaten += 1
        gain = 1
        plant(state, dice)
    for player in range(PLAYERS):
        rewards[player] += gain if player == HARE else -gain
    return state.is_caught or state.eaten == CARROTS


def winner(state):
    return 1 if state.is_caught else 0 if state.eaten == CARROTS else -1


def forage(state, axis):
    return 3 * (towards(state, HARE, CARROT, axis) - scent(state, HARE, axis))


def hunt(state, wolf, axis):
    return 3 * towards(state, wolf, HARE, axis) - 2 * scent(state, wolf, axis)


def instinct(state, player, actions, dice):
    """A scripted player may be given any seat, so this one has a script for each role."""
    for axis in range(2):
        actions[axis] = math.tanh(forage(state, axis) if player == HARE else hunt(state, player, axis))


def draw_animal(canvas, x, y, radius, ears, color):
    for side in (-1, 1):
        canvas.line(x + 0.5 * side * radius, y, x + 0.8 * side * radius, y - ears, color, 0.5 * radius)
    canvas.circle(x, y, radius, color)
    for side in (-1, 1):
        canvas.circle(x + 0.4 * side * radius, y - 0.1 * radius, 0.17 * radius, "black")


def draw_carrot(canvas, x, y):
    canvas.line(x, y, x + 0.03, y - 0.06, "lawngreen", 0.02)
    canvas.line(x - 0.03, y + 0.06, x, y, "darkorange", 0.035)


def draw(state, canvas):
    canvas.view(-1.2, -1.2, 2.4, 2.4)
    canvas.rect(-1.2, -1.2, 2.4, 2.4, "#1f3d2b")
    draw_carrot(canvas, *state.place[CARROT])
    for count in range(state.eaten):
        draw_carrot(canvas, 0.1 * count - 1.1, -1.11)
    draw_animal(canvas, *state.place[HARE], 0.045, 0.13, "tomato" if state.is_caught else "white")
    for wolf in range(1, PLAYERS):
        draw_animal(canvas, *state.place[wolf], 0.065, 0.09, "darkgray" if acting(state, wolf) else "slateblue")


WORLD = custom.World(
    name="wolves",
    state=State,
    players=PLAYERS,
    teams=[0, 1, 1, 1],
    roles=["hare", "wolf", "wolf", "wolf"],
    max_steps=200,
    decisions_per_second=20,
    senses=["x", "y", "carrot_x", "carrot_y", "hare_x", "hare_y", "scent_x", "scent_y", "carrot_gap", "hare_gap"],
    actions=["run_x", "run_y"],
    reset=reset,
    sense=sense,
    act=act,
    acting=acting,
    winner=winner,
    perfect_information=True,
    scripted={"instinct": instinct},
    draw=draw,
)
