"""The driver against its slow twin, and the contract of a compiled game."""

import dataclasses
import itertools
import math

import numpy as np
import pytest
from support import EXAMPLES, begun, play_out, random_agents

import evoarena
from evoarena import InputError, custom
from evoarena.games.compiled.compiled_game import CompiledGame
from evoarena.games.loading import load_game
from evoarena.games.rounds import Round
from evoarena.matches.playing import play

SEATS, FORBIDDEN = 3, 1000.0


class Auction:
    banned: int
    rounds: int = 0
    purse: np.ndarray = np.zeros(SEATS, np.float32)


def reset(state, dice):
    state.banned = int(custom.uniform(dice) * 4)


def sense(state, player, senses):
    senses[0], senses[1], senses[2] = state.banned / 2 - 1, state.purse[player] / 9, player - 1


def legal(state, player, allowed):
    allowed[(state.banned + player) % 4] = False
    allowed[4] = False  # the first option of the second choice


def act(state, actions, rewards, dice):
    for player in range(SEATS):
        lot, bid, bluff = actions[player]
        is_foul = lot == (state.banned + player) % 4 or bluff == 0 or abs(bid) > 1
        rewards[player] += lot * bid + bluff + player - FORBIDDEN * is_foul
        state.purse[player] += bid
    state.banned, state.rounds = int(custom.uniform(dice) * 4), state.rounds + 1
    return state.rounds > 2 + state.banned


def greedy(state, player, actions, dice):
    actions[0], actions[1], actions[2] = 3, 5, 0


def greedy_by_table(state, player, actions, dice):
    actions[player, 0], actions[player, 1], actions[player, 2] = 3, 5, 0


AUCTION = custom.World(
    name="auction",
    state=Auction,
    players=SEATS,
    max_steps=5,
    senses=["banned", "purse", "seat"],
    actions=[custom.Choice("lot", range(4)), "bid", custom.Choice("bluff", ["no", "a little", "a lot"])],
    reset=reset,
    sense=sense,
    act=act,
    legal=legal,
    scripted={"greedy": greedy, "table": greedy_by_table},
)


def slowly(game, players, seed, seat):
    return play_out(begun(game, seed), [players[(place - seat) % len(players)] for place in range(len(players))])


@pytest.mark.parametrize("scaled", [False, True])
def test_the_driver_plays_as_its_slow_twin_does_with_memory_choices_and_every_seat(scaled):
    game = CompiledGame(AUCTION)
    *members, rival = random_agents(game, 12, memory=3)
    if scaled:
        members = [dataclasses.replace(one, inputs=evoarena.Scaling([1, 0, -1], [2, 0.5, 1])) for one in members]
    episodes = Round.of(np.arange(21), [rival, "greedy"])
    played = play(game, members[0], np.array([member.genome for member in members]), episodes)
    assert (episodes.seeds[:4].tolist(), episodes.teams[:4].tolist()) == ([0, 0, 0, 1], [0, 1, 2, 0])
    for (row, member), column in itertools.product(enumerate(members), range(21)):
        returns, steps = slowly(game, [member, rival, "greedy"], episodes.seeds[column], episodes.teams[column])
        assert (played.returns[row, column], played.steps[row, column]) == (pytest.approx(returns, abs=1e-4), steps)
    assert len(np.unique(played.steps)) > 1


def test_nobody_takes_an_option_that_is_not_allowed():
    game = CompiledGame(AUCTION)
    agent, rival = random_agents(game, 2)
    broken = np.array([agent.genome, agent.genome * 1e38])
    for opponents in (["random", "greedy"], [rival, "table"]):
        returns = play(game, agent, broken, Round.of(np.arange(300), opponents, noise=0.5)).returns
        assert np.nanmin(returns) > -FORBIDDEN / 2 and np.ptp(returns[0, :, 1]) > 5


def test_a_scripted_player_may_write_its_own_row_or_the_table_and_is_told_when_it_is_overruled():
    game, episodes, notices = CompiledGame(AUCTION), Round.of(np.arange(9), ["random"] * 2), []
    assert np.array_equal(play(game, "greedy", None, episodes).returns, play(game, "table", None, episodes).returns)
    evoarena.check(AUCTION, notify=notices.append)
    assert "'greedy' asks for an action beyond ±1, or an option that is not allowed" in notices[0]


def test_an_agent_with_choices_keeps_them_in_its_file():
    random_agents(CompiledGame(AUCTION), 1)[0].save("agent.json")
    agent, outputs = evoarena.Agent.load("agent.json"), [0, 3, 2, np.nan, -0.5, 9, 1, 2]
    assert agent.actions[3:6] == ("lot=3", "bid", "bluff=no")
    assert agent.decode(outputs).tolist() == [1, -0.5, 0]
    assert agent.decode(outputs, [0, 0, 0, 1, 0, 1, 1]).tolist() == [3, -0.5, 2]
    with pytest.raises(InputError, match="a flag for each of 7 options"):
        agent.decode(outputs, [1])


def test_evaluation_swaps_sides_and_counts_wins():
    game = EXAMPLES / "sumo.py:EXAM"
    agent, other = random_agents(load_game(game, print), 2)
    itself = evoarena.evaluate(agent, against=agent, episodes=40)
    assert itself.wins[0] == itself.wins[1] == (40 - itself.draws) / 2 > 0
    assert evoarena.evaluate(agent, against=other).wins == evoarena.evaluate(other, against=agent).wins[::-1]
    assert evoarena.evaluate(agent, against="wrestler").wins[1] > 90
    with pytest.raises(InputError, match="no such opponent; expected random, a run folder"):
        evoarena.evaluate(agent, against="wrestler", game=EXAMPLES / "sumo.py")
    with pytest.raises(InputError, match="expected an agent with the senses of auction"):
        evoarena.evaluate(agent, game=AUCTION)


class Angle:
    narrow: float
    wide: np.float64


def test_sines_are_exact_to_the_last_places_and_alike_in_a_full_vector():
    def reset(state, dice):
        state.narrow = state.wide = (custom.uniform(dice) - 0.5) * 10 ** (8 * custom.uniform(dice) - 2)

    def sense(state, senses):
        senses[0], senses[1], senses[2] = state.narrow, math.sin(state.narrow), np.cos(state.narrow)

    def act(state, actions, dice):
        return math.sin(state.wide) + 3 * math.cos(state.wide), True

    names = {"senses": ["angle", "sine", "cosine"], "actions": ["none"]}
    game = CompiledGame(custom.World(name="", state=Angle, max_steps=1, reset=reset, sense=sense, act=act, **names))
    played = play(game, "random", None, Round.of(np.arange(400))).own[0]
    for seed in range(400):
        env = begun(game, seed)
        (angle, *senses), wide = env.senses()[0, 0], game._layout.view(env._batch.states[0]).wide
        assert senses == pytest.approx([math.sin(angle), math.cos(angle)], abs=1.5e-7)
        assert played[seed] == env.step([[[0]]])[0] == pytest.approx(math.sin(wide) + 3 * math.cos(wide), abs=2e-15)
