"""Small games with turns, teams, roles and a winner."""

import dataclasses
import math

import numpy as np

from evoarena import custom


class Raid:
    """A hero acts on every step, against two guards who take turns, and who drop out when they are hit."""

    tick: int = 0
    alive: np.ndarray = np.ones(3, np.int8)
    secret: int


def reset_raid(state, dice):
    state.secret = int(3 * custom.uniform(dice))


def raid_acting(state, player):
    return state.alive[player] > 0 and (player == 0 or state.tick % 2 == player - 1)


def sense_raid(state, player, senses):
    if not raid_acting(state, player):
        raise ValueError("a seat that does not act was sensed")
    senses[0], senses[1], senses[2] = state.secret - 1, state.tick / 8, state.alive[1] - state.alive[2]


def raid_legal(state, player, allowed):
    allowed[(state.secret + player) % 3] = False


def act_raid(state, actions, rewards, dice):
    for player in range(3):
        if not raid_acting(state, player) and (actions[player, 0] != 0 or actions[player, 1] != 0):
            raise ValueError("a seat that does not act has an action")
        rewards[player] += actions[player, 0] * actions[player, 1] + 0.25 * player
    target = int(actions[0, 0])
    if target and actions[0, 1] > 0 and custom.uniform(dice) < 0.5:
        state.alive[target] = 0
    state.tick += 1
    state.secret = int(3 * custom.uniform(dice))
    return state.alive[1] + state.alive[2] == 0


def raid_result(state):
    left = state.alive[1] + state.alive[2]
    return 0 if left == 0 else -1 if left == 1 else 1


def redeal_raid(state, player, dice):
    state.secret = int(3 * custom.uniform(dice))


def lunge(state, player, actions, dice):
    actions[0] = (state.secret + player + 1 + int(2 * custom.uniform(dice))) % 3
    actions[1] = 1


RAID = custom.World(
    name="raid", state=Raid, players=3, max_steps=8, teams=[0, 1, 1], roles=["hero", "guard", "guard"],
    senses=["secret", "tick", "balance"], actions=[custom.Choice("target", 3), "force"],
    reset=reset_raid, sense=sense_raid, legal=raid_legal, act=act_raid, acting=raid_acting, winner=raid_result,
    redeal=redeal_raid, scripted={"lunge": lunge},
    draw=lambda state, canvas: canvas.rect(0, 0, 3, 1), click=lambda state, x, y: int(x) if 0 <= x < 3 else -1,
)  # fmt: skip


class Wind:
    wind: float = 0.0


def reset_wind(state, dice):
    state.wind = 2 * custom.uniform(dice) - 1


def sense_wind(state, player, senses):
    senses[0] = state.wind


def carry(state, actions, rewards, dice):
    if abs(actions[0, 0] + state.wind) < 0.3 and abs(actions[1, 0] + state.wind) < 0.3:
        rewards[0] += 1
        rewards[1] += 1
    state.wind = 2 * custom.uniform(dice) - 1
    return False


UNDECLARED_CARRY = custom.World(
    name="carry", state=Wind, players=2, max_steps=20, senses=["wind"], actions=["lean"],
    reset=reset_wind, sense=sense_wind, act=carry,
)  # fmt: skip
CARRY = dataclasses.replace(UNDECLARED_CARRY, teams=[0, 0])


class Colours:
    colour: int = 0
    round: int = 0
    score: np.ndarray = np.zeros(2, np.int64)


def reset_colours(state, dice):
    state.colour = int(3 * custom.uniform(dice))


def sense_colour(state, player, senses):
    for colour in range(3):
        senses[colour] = state.colour == colour


def name_colour(state, actions, rewards, dice):
    for player in range(4):
        state.score[player % 2] += int(actions[player, 0]) == state.colour
    state.colour, state.round = int(3 * custom.uniform(dice)), state.round + 1
    for player in range(4 * (state.round == 12)):
        rewards[player] += np.sign(state.score[player % 2] - state.score[1 - player % 2])
    return state.round == 12


UNDECLARED_DOUBLES = custom.World(
    name="doubles", state=Colours, players=4, max_steps=12, senses=["red", "green", "blue"],
    actions=[custom.Choice("say", ["red", "green", "blue"])], reset=reset_colours, sense=sense_colour, act=name_colour,
)  # fmt: skip
DOUBLES = dataclasses.replace(UNDECLARED_DOUBLES, teams=[0, 1, 0, 1])


class Field:
    at: np.ndarray = np.zeros((2, 2))


def reset_field(state, dice):
    for player in range(2):
        state.at[player, 0] = (2 * player - 1) * (0.7 + 0.3 * custom.uniform(dice))
        state.at[player, 1] = 2 * custom.uniform(dice) - 1


def sense_field(state, player, senses):
    senses[0] = 2 * player - 1
    for axis in range(2):
        senses[1 + axis] = state.at[player, axis]
        senses[3 + axis] = state.at[1 - player, axis] - state.at[player, axis]


def chase(state, actions, rewards, dice):
    for player in range(2):
        for axis in range(2):
            moved = state.at[player, axis] + (0.06, 0.045)[player] * actions[player, axis]
            state.at[player, axis] = min(max(moved, -1.0), 1.0)
    if math.hypot(state.at[0, 0] - state.at[1, 0], state.at[0, 1] - state.at[1, 1]) < 0.12:
        rewards[0] += 1
        return True
    rewards[1] += 0.1
    return False


UNDECLARED_TAG = custom.World(
    name="tag", state=Field, players=2, max_steps=60, senses=["is_prey", "x", "y", "dx", "dy"],
    actions=["east", "north"], reset=reset_field, sense=sense_field, act=chase,
)  # fmt: skip
TAG = dataclasses.replace(UNDECLARED_TAG, roles=["hunter", "prey"])


class Cards:
    """The second seat faces a bet. A fold loses 1; a call wins 5 a third of the time, and else loses 5."""

    card: int


def deal(state, dice):
    state.card = int(2 * custom.uniform(dice))


def sense_card(state, player, senses):
    senses[0], senses[1] = state.card, player


def showdown(state, actions, rewards, dice):
    won = -1 if actions[1, 0] == 0 else 5 if custom.uniform(dice) < 1 / 3 else -5
    rewards[0] -= won
    rewards[1] += won
    return True


BET = custom.World(
    name="bet", state=Cards, players=2, max_steps=1, senses=["card", "seat"],
    actions=[custom.Choice("answer", ["fold", "call"])], reset=deal, sense=sense_card, act=showdown,
)  # fmt: skip


class Relay:
    """On its turn a seat sees a colour, and must name the colour of its turn before."""

    shown: np.ndarray = np.zeros(2, np.int64)
    before: np.ndarray = np.zeros(2, np.int64)
    moves: int = 0


def reset_relay(state, dice):
    for player in range(2):
        state.shown[player] = int(2 * custom.uniform(dice))


def sense_relay(state, player, senses):
    senses[0] = 2 * state.shown[player] - 1


def recall(state, actions, rewards, dice):
    player = state.moves % 2
    if state.moves > 1:
        rewards[player] += int(actions[player, 0]) == state.before[player]
    state.before[player] = state.shown[player]
    state.shown[player] = int(2 * custom.uniform(dice))
    state.moves += 1
    return False


RELAY = custom.World(
    name="relay", state=Relay, players=2, max_steps=22, senses=["colour"],
    actions=[custom.Choice("say", ["red", "blue"])], reset=reset_relay, sense=sense_relay, act=recall,
    acting=lambda state, player: state.moves % 2 == player,
)  # fmt: skip
