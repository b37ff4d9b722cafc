"""Two small games for the search, which search_engines.py has again in each engine's language."""

import dataclasses
import functools
import tempfile

import evoarena
from evoarena import custom

TAKES = (1, 2, 3, 7)


class Pile:
    left: int = 0
    turn: int = 0


def reset_pile(state, dice):
    state.left = 9 + int(12 * custom.uniform(dice))


def sense_pile(state, player, senses):
    senses[0] = state.left / 20


def legal_pile(state, player, allowed):
    for option in range(4):
        allowed[option] = TAKES[option] <= state.left


def act_pile(state, actions, rewards, dice):
    """Whoever takes the last one wins, and whoever takes two from a multiple of five moves again."""
    taken = TAKES[int(actions[state.turn, 0])]
    moves_again = taken == 2 and state.left % 5 == 0
    state.left -= taken
    if state.left and not moves_again:
        state.turn = 1 - state.turn
    return state.left == 0


PILE = custom.World(
    name="pile", state=Pile, players=2, max_steps=20, senses=["left"], actions=[custom.Choice("take", TAKES)],
    reset=reset_pile, sense=sense_pile, legal=legal_pile, act=act_pile, winner=lambda state: state.turn,
    acting=lambda state, player: player == state.turn, perfect_information=True,
)  # fmt: skip

SAFE, ROLL, SECRET = range(3)


class Market:
    offer: int = 0
    secret: int = 0
    turn: int = 0
    moves: int = 0


def reset_market(state, dice):
    state.offer = int(4 * custom.uniform(dice))
    state.secret = int(6 * custom.uniform(dice))


def redeal_market(state, player, dice):
    state.secret = int(6 * custom.uniform(dice))


def sense_market(state, player, senses):
    senses[0] = state.offer / 4
    senses[1] = state.moves / 16


def legal_market(state, player, allowed):
    allowed[SECRET] = state.moves % 2 == 0


def act_market(state, actions, rewards, dice):
    """Take the offer, a roll from 0 to 2, or the secret from 0 to 5. At every fourth step nobody acts."""
    if state.moves % 4 == 3:
        state.offer = (state.offer + 3) % 5
    else:
        option = int(actions[state.turn, 0])
        rewards[state.turn] = (
            state.offer if option == SAFE else int(3 * custom.uniform(dice)) if option == ROLL else state.secret
        )
        if option == SECRET:
            state.secret = int(6 * custom.uniform(dice))
        state.turn = (state.turn + 1) % 3
    state.moves += 1
    return False


MARKET = custom.World(
    name="market", state=Market, players=3, max_steps=12, senses=["offer", "moves"],
    actions=[custom.Choice("take", ["offer", "roll", "secret"])], reset=reset_market, sense=sense_market,
    legal=legal_market, act=act_market, redeal=redeal_market, roles=["host", "guest", "guest"],
    acting=lambda state, player: player == state.turn and state.moves % 4 != 3,
)  # fmt: skip


@functools.cache
def trained(world, epochs=2):
    with tempfile.TemporaryDirectory() as run:
        settings = {"validation_episodes": 6, "policy_units": 16}
        return evoarena.train(world, run=run, epochs=epochs, workers=1, settings=settings).champion


def clueless(world, rng):
    """An agent whose value function is noise."""
    agent = trained(world)
    genome = agent.network.random_genome(rng)
    genome[-1] = 0.2
    return dataclasses.replace(agent, genome=genome)


def states_of(env):
    """The records of an Env's episodes, to be changed in place."""
    return env._batch.states.view(env._game._layout.dtype)[:, 0]
