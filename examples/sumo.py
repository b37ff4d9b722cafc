"""Two discs on a round ring that shrinks. Whoever is pushed out, or slides out, loses.

WORLD has no scripted player, so its agents learn from each other alone. EXAM adds one to test them against.

evoarena train examples/sumo.py --run runs/sumo
evoarena eval runs/sumo --game examples/sumo.py:EXAM --against wrestler
"""

import dataclasses
import math

import numpy as np

from evoarena import custom

STEPS, RADIUS, PUSH, DRAG, BOUNCE = 200, 0.15, 0.012, 0.93, 0.9


class State:
    """Points and velocities are complex numbers, x + iy."""

    place: np.ndarray = np.zeros(2, np.complex64)
    speed: np.ndarray = np.zeros(2, np.complex64)
    ring: float = 1.0


def size(z):
    return math.sqrt(z.real * z.real + z.imag * z.imag)


def reset(state, dice):
    turn = np.exp(2j * np.pi * custom.uniform(dice))
    for player in range(2):
        spot = complex(0.3 + 0.3 * custom.uniform(dice), 0.6 * custom.uniform(dice) - 0.3)
        state.place[player] = turn * spot * (1 - 2 * player)


def facing(state, player):
    """The direction to the other disc. Senses and pushes are measured along this direction and across it."""
    gap = state.place[1 - player] - state.place[player]
    return gap * (1 / (size(gap) + 1e-9))


def sense(state, player, senses):
    view = facing(state, player).conjugate()
    for n, who in enumerate((player, 1 - player)):
        place, speed = state.place[who] * view, state.speed[who] * view * 10
        senses[4 * n], senses[4 * n + 1] = place.real, place.imag
        senses[4 * n + 2], senses[4 * n + 3] = speed.real, speed.imag
    senses[8] = state.ring


def act(state, actions, rewards, dice):
    for player in range(2):
        push = complex(actions[player, 0], actions[player, 1])
        state.speed[player] = DRAG * state.speed[player] + facing(state, player) * push * (PUSH / max(size(push), 1))
    for player in range(2):
        state.place[player] += state.speed[player]
    overlap, normal = 2 * RADIUS - size(state.place[1] - state.place[0]), facing(state, 0)
    if overlap > 0:
        closing = max(((state.speed[0] - state.speed[1]) * normal.conjugate()).real, 0)
        for player, side in enumerate((-0.5, 0.5)):
            state.speed[player] += side * (1 + BOUNCE) * closing * normal
            state.place[player] += side * overlap * normal
    state.ring -= 0.9 / STEPS
    first, second = size(state.place[0]), size(state.place[1])
    if max(first, second) > state.ring:
        rewards[0], rewards[1] = np.sign(second - first), np.sign(first - second)
    return max(first, second) > state.ring


def wrestle(state, player, actions, dice):
    """Ram the spot where the other disc will be, or make for the centre when about to slide out."""
    mine, theirs = (
        state.place[player] + 5 * state.speed[player],
        state.place[1 - player] + 5 * state.speed[1 - player],
    )
    aim = -mine if size(mine) > 0.7 * state.ring else theirs - mine - 0.5 * mine
    push = aim * facing(state, player).conjugate() * (1 / (size(aim) + 1e-9))
    actions[0], actions[1] = push.real, push.imag


def draw(state, canvas):
    canvas.view(-1.2, -1.2, 2.4, 2.4)
    canvas.circle(0, 0, state.ring, "#c9b07a")
    for place, color in zip(state.place, ("royalblue", "crimson"), strict=True):
        canvas.circle(place.real, place.imag, RADIUS, color)


WORLD = custom.World(
    name="sumo",
    state=State,
    players=2,
    max_steps=STEPS,
    decisions_per_second=20,
    senses=[*(f"{who}_{what}" for who in ("my", "its") for what in ("x", "y", "speed_x", "speed_y")), "ring"],
    actions=["charge", "sidestep"],
    reset=reset,
    sense=sense,
    act=act,
    draw=draw,
)
EXAM = dataclasses.replace(WORLD, scripted={"wrestler": wrestle})
