"""The search against plain recursion, and what it must not know."""

import dataclasses
import functools

import numpy as np
import pytest
from search_games import MARKET, PILE, ROLL, SAFE, SECRET, TAKES, clueless, states_of, trained
from support import EXAMPLES

import evoarena
from evoarena import Env, InputError, Player, custom
from evoarena.players.search import searcher
from evoarena.players.search.searcher import Searcher


@functools.cache
def moves_to_win(left, option):
    """With best play after that option: n if the mover wins at the nth move, and −n if it loses then."""
    rest = left - TAKES[option]
    if not rest:
        return 1
    best = max((moves_to_win(rest, n) for n in range(4) if TAKES[n] <= rest), key=lambda moves: 1 / moves)
    return (best + np.sign(best)) * (1 if TAKES[option] == 2 and left % 5 == 0 else -1)


def thoughts_in(env, agent, episode=0, seed=0):
    return Searcher(env._batch, agent, seed=seed).thoughts(env._batch, episode, int(env.acting()[episode].argmax()))


@pytest.mark.parametrize("seed", range(3))
def test_it_finds_the_shortest_forced_win_whatever_its_value_function_says(seed):
    env, agent = Env(PILE, 19), clueless(PILE, np.random.default_rng(seed)).thinking(500_000)
    states_of(env)["left"] = piles = np.arange(1, 20)
    choices = 0
    for episode, left in enumerate(piles.tolist()):
        wins = [moves for n in range(4) if TAKES[n] <= left and (moves := moves_to_win(left, n)) > 0]
        found = thoughts_in(env, agent, episode)
        assert (found.values[found.option] > 0.99) == bool(wins)
        if wins:
            assert moves_to_win(left, found.option) == min(wins)
            choices += len(set(wins)) > 1
    assert choices >= 3


def test_think_counts_positions_and_a_split_search_gives_the_same(monkeypatch):
    env, agent = Env(MARKET), trained(MARKET)
    whole = thoughts_in(env, agent.thinking(5000))
    monkeypatch.setattr(searcher, "_STRIDE", 7)
    split = thoughts_in(env, agent.thinking(5000))
    assert 5000 <= whole.positions == split.positions < 5100
    np.testing.assert_array_equal(whole.values, split.values)


def test_a_time_limit_ends_a_search_before_its_count():
    found = thoughts_in(Env(MARKET), trained(MARKET).thinking(None, 1))
    assert 0 < found.positions < 2_000_000 and np.isfinite(found.values).all()


def test_choices_depend_neither_on_what_is_hidden_nor_on_the_games_dice():
    env, agent = Env(MARKET, 24), trained(MARKET).thinking(600)
    states = states_of(env)
    states["offer"], states["secret"] = np.repeat([2, 3], 12), np.arange(24) % 6
    assert len(set(env._batch.dice.tolist())) == 24
    before = env._batch.states.copy(), env._batch.dice.copy()
    found = [thoughts_in(env, agent, episode) for episode in range(24)]
    assert [len({one.values.tobytes() for one in part}) for part in (found[:12], found[12:], found)] == [1, 1, 2]
    assert Player(agent).decide(env, 0)[:, 0].tolist() == [SECRET] * 12 + [SAFE] * 12
    assert all(map(np.array_equal, before, (env._batch.states, env._batch.dice)))


def test_it_weighs_dice_and_secrets_by_their_means():
    env = Env(MARKET)
    states_of(env)["offer"] = 4
    states_of(env)["moves"] = env._batch.steps[:] = 10  # the last decision
    found = thoughts_in(env, trained(MARKET).thinking(30_000))
    assert found.values[[SAFE, ROLL, SECRET]] == pytest.approx([4, 1, 2.5], abs=0.2)
    assert thoughts_in(env, trained(MARKET).thinking(30_000), seed=1).values[ROLL] != found.values[ROLL]


@pytest.mark.slow
def test_in_whist_the_other_hands_do_not_matter_and_in_2048_the_next_tiles_do_not():
    for name in ("whist", "game_2048"):
        settings = {"validation_episodes": 2, "tuple_cells": 1, "policy_units": 16}
        agent = evoarena.train(EXAMPLES / f"{name}.py", epochs=1, settings=settings).champion.thinking(500)
        env, rng = Env(EXAMPLES / f"{name}.py"), np.random.default_rng(0)
        player = Player(agent)
        for _ in range(25):
            seat, twin = int(env.acting()[0].argmax()), env.copy()
            twin._batch.dice[:] = rng.integers(2**63)
            if name == "whist":
                holders = states_of(twin)["holders"][0]
                hidden = np.flatnonzero((holders >= 0) & (holders != seat))
                holders[hidden] = rng.permutation(holders[hidden])
            np.testing.assert_array_equal(thoughts_in(env, agent).values, thoughts_in(twin, agent).values)
            env.step(np.broadcast_to(player.decide(env, seat)[:, None], (1, env.players, 1)))


def test_what_cannot_think_is_refused_with_the_cause():
    agent = trained(PILE)
    with pytest.raises(InputError, match="neither perfect_information nor redeal"):
        Player(agent).decide(Env(dataclasses.replace(PILE, perfect_information=False)), 0)
    assert Player(agent, think=0).decide(Env(dataclasses.replace(PILE, perfect_information=False)), 0).shape == (1, 1)
    for think in (-1, 1.5, 10**9):
        with pytest.raises(InputError, match="whole number of positions"):
            Player(agent, think=think)
    with pytest.raises(InputError, match="no value function"):
        Player("champion", think=10)
    with pytest.raises(InputError, match="only an agent can think"):
        Player("random", think=10)


def act_badly(state, actions, rewards, dice):
    state.left -= 1
    rewards[state.left - 8] = 1
    return False


def test_a_fault_that_a_search_meets_names_the_games_function():
    env = Env(dataclasses.replace(PILE, act=act_badly))
    with pytest.raises(InputError, match=r"in a search.*act fails"):
        Player(trained(PILE)).decide(env, 0)


class Lottery:
    weather: float = 0.0


def reset_lottery(state, dice):
    state.weather = custom.uniform(dice)


def act_in_lottery(state, actions, rewards, dice):
    """Seat 1 chooses: it loses, or seat 0 does, or a coin decides between seats 1 and 2."""
    option = int(actions[1, 0])
    rewards[1 if option == 0 else 0 if option == 1 else 1 + int(2 * custom.uniform(dice))] = -1
    return True


def test_among_three_a_shared_lead_is_a_draw_and_a_coin_between_others_is_weighed():
    world = custom.World(
        name="lottery", state=Lottery, players=3, max_steps=1, senses=["weather"], actions=[custom.Choice("way", 3)],
        reset=reset_lottery, sense=lambda state, player, senses: senses.fill(state.weather), act=act_in_lottery,
        acting=lambda state, player: player == 1, perfect_information=True,
    )  # fmt: skip
    found = thoughts_in(Env(world), trained(world, 1).thinking(1000))
    assert found.is_for_wins and found.option == 1
    assert found.values == pytest.approx([-1, 0, -0.5], abs=0.15)


class Crowd:
    picked: int = -1


def act_on_many(state, actions, dice):
    reward = 1.0 if state.picked == 211 and actions[0] == 211 * 7 % 300 else 0.0
    is_over = state.picked >= 0
    state.picked = int(actions[0])
    return reward, is_over


def sense_pick(state, senses):
    senses[0] = state.picked / 300


@pytest.mark.slow
def test_alone_it_finds_the_one_reward_among_hundreds_of_options_twice_over():
    world = custom.World(
        name="needle", state=Crowd, max_steps=2, senses=["picked"], actions=[custom.Choice("pick", 300)],
        reset=lambda state, dice: None, sense=sense_pick, act=act_on_many, perfect_information=True,
    )  # fmt: skip
    found = thoughts_in(Env(world), trained(world, 1).thinking(100_000))
    assert found.line == [211, 211 * 7 % 300] and found.values[211] == 1
