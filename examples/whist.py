"""Whist for two pairs, with 32 cards and spades as trumps. `redeal` lets a search imagine the hands that it cannot see.

evoarena train examples/whist.py --run runs/whist
evoarena eval runs/whist --against runs/whist --against-think 0 --episodes 400
"""

import numpy as np

from evoarena import custom

SEATS, SUITS, RANKS = 4, 4, 8
CARDS = SUITS * RANKS
TRUMPS, PLAYED = 0, -1
UNSEEN, IN_HAND, GONE, ON_TABLE = range(4)  # a card played n seats ago in this trick is ON_TABLE + n − 1
NAMES = [rank + suit for suit in "♠♥♦♣" for rank in ("7", "8", "9", "10", "J", "Q", "K", "A")]


class State:
    holders: np.ndarray = np.zeros(CARDS, np.int8)  # a seat, or PLAYED
    table: np.ndarray = np.full(SEATS, -1, np.int8)  # each seat's card in this trick
    lacks: np.ndarray = np.zeros((SEATS, SUITS), np.bool_)  # the suits that a seat has failed to follow
    tricks: np.ndarray = np.zeros(2, np.int8)
    leader: int = 0
    turn: int = 0


def reset(state, dice):
    for card in range(CARDS):
        state.holders[card] = card % SEATS
    deal(state, -1, dice)
    state.leader = state.turn = int(custom.uniform(dice) * SEATS)


def deal(state, viewer, dice):
    """Deal anew the cards in all hands but the viewer's. If possible, no seat gets a suit that it is known to lack.

    The new deal depends on the sizes of those hands, and not on who held which card.
    """
    sizes, room = np.zeros(SEATS), np.zeros(SEATS)
    for card in range(CARDS):
        if state.holders[card] != PLAYED and state.holders[card] != viewer:
            sizes[state.holders[card]] += 1
    for _ in range(20):
        room[:] = sizes
        is_plausible = True
        for card in range(CARDS):
            if state.holders[card] != PLAYED and state.holders[card] != viewer:
                weights = room * np.where(state.lacks[:, card // RANKS], 1e-6, 1.0)
                seat = (np.cumsum(weights) <= custom.uniform(dice) * weights.sum()).sum()
                state.holders[card] = seat
                room[seat] -= 1
                is_plausible = is_plausible and not state.lacks[seat, card // RANKS]
        if is_plausible:
            return


def acting(state, player):
    return player == state.turn


def sense(state, player, senses):
    for card in range(CARDS):
        senses[card] = IN_HAND if state.holders[card] == player else GONE if state.holders[card] == PLAYED else UNSEEN
    for back in range(1, SEATS):
        seat = (player - back) % SEATS
        if state.table[seat] >= 0:
            senses[state.table[seat]] = ON_TABLE + back - 1
        for suit in range(SUITS):
            senses[CARDS + (back - 1) * SUITS + suit] = state.lacks[seat, suit]


def legal(state, player, allowed):
    suit = state.table[state.leader] // RANKS  # −1 for the leader
    can_follow = False
    for card in range(CARDS):
        can_follow = can_follow or (state.holders[card] == player and card // RANKS == suit)
    for card in range(CARDS):
        allowed[card] = state.holders[card] == player and (card // RANKS == suit or not can_follow)


def act(state, actions, rewards, dice):
    player, card = state.turn, int(actions[state.turn, 0])
    state.holders[card] = PLAYED
    state.table[player] = card
    if card // RANKS != state.table[state.leader] // RANKS:
        state.lacks[player, state.table[state.leader] // RANKS] = True
    state.turn = (player + 1) % SEATS
    if state.turn == state.leader:
        for seat in range(SEATS):
            own, best = state.table[seat], state.table[state.turn]
            if own > best if own // RANKS == best // RANKS else own // RANKS == TRUMPS:
                state.turn = seat
        state.leader = state.turn
        state.table[:] = -1
        state.tricks[state.turn % 2] += 1
        rewards[state.turn % 2] = rewards[state.turn % 2 + 2] = 1
    return state.tricks[0] + state.tricks[1] == RANKS


WORLD = custom.World(
    name="whist",
    state=State,
    players=SEATS,
    teams=[0, 1, 0, 1],
    max_steps=CARDS,
    senses=[
        custom.Grid("cards", SUITS, RANKS, kinds=ON_TABLE + SEATS - 1),
        *(f"{who}_lacks_{suit}" for who in ("right", "partner", "left") for suit in range(SUITS)),
    ],
    actions=[custom.Choice("card", NAMES)],
    reset=reset,
    sense=sense,
    act=act,
    legal=legal,
    acting=acting,
    redeal=deal,
)
