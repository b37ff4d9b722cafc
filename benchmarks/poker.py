"""How exploitable self-play leaves an agent in Kuhn and Leduc poker, by OpenSpiel's best response.

pip install open_spiel
python benchmarks/poker.py kuhn --seconds 60 --seeds 11 12 13
python benchmarks/poker.py leduc --seconds 300 --seeds 11 12 13

Each seed trains with default settings for that much CPU time on one worker. The senses are a player's own card, any
public card, and the bets so far.
"""

import argparse

import numpy as np
from training import trained_for

import evoarena
from evoarena import custom

FOLD, CALL, RAISE = range(3)


class Kuhn:
    cards: np.ndarray = np.zeros(2, np.int64)
    bets: np.ndarray = np.zeros(3, np.int64)
    moves: int = 0


def deal_kuhn(state, dice):
    state.cards[0] = int(3 * custom.uniform(dice))
    state.cards[1] = (state.cards[0] + 1 + int(2 * custom.uniform(dice))) % 3


def sense_kuhn(state, player, senses):
    for card in range(3):
        senses[card] = state.cards[player] == card
    for move in range(2):
        for bet in range(2):
            senses[3 + 2 * move + bet] = move < state.moves and state.bets[move] == bet


def act_kuhn(state, actions, rewards, dice):
    player = state.moves % 2
    bet = state.bets[state.moves] = int(actions[player, 0])
    state.moves += 1
    if state.moves == 1 or (bet and not state.bets[state.moves - 2]):
        return False
    has_folded = not bet and state.bets[state.moves - 2]
    winner = 1 - player if has_folded else int(state.cards[1] > state.cards[0])
    rewards[winner], rewards[1 - winner] = 1 + bet, -1 - bet
    return True


KUHN = custom.World(
    name="kuhn", state=Kuhn, players=2, max_steps=3, reset=deal_kuhn, sense=sense_kuhn, act=act_kuhn,
    senses=["jack", "queen", "king", "first_passed", "first_bet", "second_passed", "second_bet"],
    actions=[custom.Choice("move", ["pass", "bet"])], acting=lambda state, player: player == state.moves % 2,
)  # fmt: skip


class Leduc:
    cards: np.ndarray = np.zeros(3, np.int64)  # of six: each player's, and the public one
    history: np.ndarray = np.zeros((2, 4), np.int64)  # by round: CALL or RAISE, and 0 where none was made
    paid: np.ndarray = np.ones(2, np.int64)
    round: int = 0
    moves: int = 0
    raises: int = 0


def deal_leduc(state, dice):
    for place in range(3):
        state.cards[place] = int(6 * custom.uniform(dice))
        while (place > 0 and state.cards[place] == state.cards[0]) or (place > 1 and state.cards[2] == state.cards[1]):
            state.cards[place] = int(6 * custom.uniform(dice))


def sense_leduc(state, player, senses):
    for rank in range(3):
        senses[rank] = state.cards[player] // 2 == rank
        senses[3 + rank] = state.round == 1 and state.cards[2] // 2 == rank
    for move in range(8):
        senses[6 + 2 * move] = state.history[move // 4, move % 4] == CALL
        senses[7 + 2 * move] = state.history[move // 4, move % 4] == RAISE


def legal_leduc(state, player, allowed):
    allowed[FOLD], allowed[RAISE] = state.paid[0] != state.paid[1], state.raises < 2


def note(state, move):
    """Take a call or a raise. Returns whether it ends the round."""
    player = state.moves % 2
    state.history[state.round, state.moves] = move
    state.paid[player] = state.paid[1 - player] + (2 + 2 * state.round) * (move == RAISE)
    state.moves, state.raises = state.moves + 1, state.raises + (move == RAISE)
    if move == RAISE or state.moves == 1:
        return False
    state.round, state.moves, state.raises = state.round + 1, 0, 0
    return True


def strength(state, player):
    return state.cards[player] // 2 + 3 * (state.cards[player] // 2 == state.cards[2] // 2)


def act_leduc(state, actions, rewards, dice):
    player = state.moves % 2
    if actions[player, 0] == FOLD:
        rewards[player], rewards[1 - player] = -state.paid[player], state.paid[player]
        return True
    if not note(state, int(actions[player, 0])) or state.round < 2:
        return False
    rewards[0] = state.paid[0] * np.sign(strength(state, 0) - strength(state, 1))
    rewards[1] = -rewards[0]
    return True


LEDUC = custom.World(
    name="leduc", state=Leduc, players=2, max_steps=8, reset=deal_leduc, sense=sense_leduc, act=act_leduc,
    senses=[f"{whose}_{rank}" for whose in ("my", "public") for rank in ("jack", "queen", "king")]
    + [f"move_{move}_{kind}" for move in range(8) for kind in ("call", "raise")],
    actions=[custom.Choice("move", ["fold", "call", "raise"])], legal=legal_leduc,
    acting=lambda state, player: player == state.moves % 2,
)  # fmt: skip


def senses_of(world, theirs):
    """What the player to move senses in one of OpenSpiel's states."""
    state, senses = world.state(), np.zeros(len(world.senses))
    vars(state).update({name: np.copy(value) for name, value in vars(world.state).items() if hasattr(value, "shape")})
    cards = [step.action for step in theirs.full_history() if step.player < 0]
    state.cards[: len(cards)] = cards
    for move in (step.action for step in theirs.full_history() if step.player >= 0):
        if world is KUHN:
            state.bets[state.moves], state.moves = move, state.moves + 1
        else:
            note(state, move)
    world.sense(state, theirs.current_player(), senses)
    return senses


def exploitability(world, agent) -> float:
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms import exploitability as measures

    game = pyspiel.load_game(f"{world.name}_poker")
    table = policy.TabularPolicy(game)
    senses = [senses_of(world, state) for state in table.states]
    table.action_probability_array[:] = evoarena.Player(agent).probabilities(senses, table.legal_actions_mask)
    return measures.exploitability(game, table)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("game", choices=["kuhn", "leduc"])
    parser.add_argument("--seconds", type=float, nargs="+", default=[60], help="measure after each of these")
    parser.add_argument("--seeds", type=int, nargs="+", default=[11, 12, 13])
    parser.add_argument("--set", nargs="+", default=[], metavar="KEY=VALUE")
    options = parser.parse_args()
    world = KUHN if options.game == "kuhn" else LEDUC
    for seed in options.seeds:
        for seconds, result in zip(
            options.seconds, trained_for(world, seed, options.seconds, options.set), strict=True
        ):
            found = exploitability(world, result.champion)
            print(f"{world.name}, seed {seed}, {seconds:g} s, {result.agent_steps:,} steps: {found:.4f}", flush=True)
